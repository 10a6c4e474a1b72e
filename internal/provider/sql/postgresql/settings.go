package postgresql

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/api/sql/postgresql/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
)

const settingsField = "configurationParameters"

// listSettings are those whose items the server quotes one by one. It stores any other value as it is given.
var listSettings = []string{"search_path", "temp_tablespaces", "local_preload_libraries", "session_preload_libraries"}

// renamedSettings are old names that the server accepts, and stores under the current one.
var renamedSettings = map[string]string{"sort_mem": "work_mem", "vacuum_mem": "maintenance_work_mem"}

func settingKey(name string) string {
	name = strings.ToLower(name)
	if current, renamed := renamedSettings[name]; renamed {
		return current
	}
	return name
}

func checkSettings(settings []v1alpha1.ConfigurationParameter) error {
	seen := map[string]bool{}
	for i, setting := range settings {
		field := fmt.Sprintf("%s%s[%d]", forProvider, settingsField, i)
		for part := range strings.SplitSeq(setting.Name, ".") {
			if err := checkName(field+".name", part); err != nil {
				return err
			}
		}
		if err := checkText(field+".value", setting.Value); err != nil {
			return err
		}
		if seen[settingKey(setting.Name)] {
			return fmt.Errorf("%s sets %q a second time: keep one", field, setting.Name)
		}
		seen[settingKey(setting.Name)] = true
	}
	return nil
}

// parseSettings reads the catalog's name=value pairs.
func parseSettings(pairs []string) (settings []v1alpha1.ConfigurationParameter) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		settings = append(settings, v1alpha1.ConfigurationParameter{Name: name, Value: value})
	}
	return settings
}

func byKey(settings []v1alpha1.ConfigurationParameter) map[string]string {
	values := map[string]string{}
	for _, setting := range settings {
		values[settingKey(setting.Name)] = setting.Value
	}
	return values
}

// settingChanges returns how a role's settings differ from those asked for, and the statements that end the difference.
// Without a list in the spec, only the settings that it once had are removed.
func settingChanges(r roleResource, stored []v1alpha1.ConfigurationParameter) (changes external.Diff, statements []string) {
	have, want := byKey(stored), byKey(valueOf(r.Parameters.ConfigurationParameters))
	once := byKey(valueOf(valueOf(r.Applied).ConfigurationParameters))
	add := func(key, verb, value string) {
		changes = append(changes, external.Change{Field: settingsField + "[" + key + "]", From: have[key], To: want[key]})
		name := strings.ReplaceAll(identifier(key), ".", `"."`)
		statements = append(statements, "ALTER ROLE "+identifier(r.ExternalName)+" "+verb+" "+name+value)
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if value, set := have[key]; !set || settingValue(key, value) != settingValue(key, want[key]) {
			add(key, "SET", " = "+settingValue(key, want[key]))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(have)) {
		_, wanted := want[key]
		if _, was := once[key]; !wanted && (was || r.Parameters.ConfigurationParameters != nil) {
			add(key, "RESET", "")
		}
	}
	return changes, statements
}

// settingValue writes a value as SQL, the same for all spellings of one list.
func settingValue(key, value string) string {
	if !slices.Contains(listSettings, key) {
		return literal(value)
	}
	items := splitList(value)
	for i, item := range items {
		items[i] = literal(item)
	}
	return strings.Join(items, ", ")
}

// splitList splits at commas. An item in single or double quotes may hold commas, spaces and, doubled, its quote.
func splitList(list string) (items []string) {
	for more := true; more; {
		var quoted, rest string
		quoted, list = cutQuoted(strings.TrimSpace(list))
		rest, list, more = strings.Cut(list, ",")
		items = append(items, quoted+strings.TrimSpace(rest))
	}
	return items
}

// cutQuoted takes the quoted text, if any, off the front of text.
func cutQuoted(text string) (quoted, rest string) {
	if !strings.HasPrefix(text, `"`) && !strings.HasPrefix(text, `'`) {
		return "", text
	}
	quote := text[:1]
	var parts []string
	for strings.HasPrefix(text, quote) {
		var part string
		part, text, _ = strings.Cut(text[1:], quote)
		parts = append(parts, part)
	}
	return strings.Join(parts, quote), text
}
