package sandbox

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"text/template"
	"time"
	_ "time/tzdata" // dateInZone has to work on a host without a time zone database.

	"go.yaml.in/yaml/v3"

	"github.com/monoplane/monoplane/internal/function/gotemplating/yamltext"
)

// ownFunctions returns the functions that Sprig lacks, and those whose usual form depends on the host or on chance.
func ownFunctions(sprig template.FuncMap) template.FuncMap {
	inZone, _ := sprig["dateInZone"].(func(string, any, string) string)
	fromJSON, _ := sprig["mustFromJson"].(func(string) (any, error))
	mustFromJSON := func(text string) (any, error) {
		if err := yamltext.CheckCount(text); err != nil {
			panic(err)
		}
		return fromJSON(text)
	}
	mustToDate := func(layout, text string) (time.Time, error) { return time.ParseInLocation(layout, text, time.UTC) }

	return template.FuncMap{
		"eq": equalsAny, "ne": differs, "keys": sortedKeys, "values": sortedValues,
		"toYaml": toYAML, "fromYaml": yamltext.Value, "randomChoice": randomChoice,
		"mustFromJson": mustFromJSON,
		"fromJson": func(text string) any {
			value, _ := mustFromJSON(text)
			return value
		},
		"getHostByName": func(string) (string, error) {
			return "", errors.New("a built-in function cannot use the network")
		},

		// Local time is UTC, as it is in a function's container.
		"now":        func() time.Time { return time.Now().UTC() },
		"date":       func(layout string, date any) string { return inZone(layout, date, "UTC") },
		"htmlDate":   func(date any) string { return inZone(time.DateOnly, date, "UTC") },
		"mustToDate": mustToDate,
		"toDate": func(layout, text string) time.Time {
			date, _ := mustToDate(layout, text)
			return date
		},
	}
}

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return string(text), err
}

func randomChoice(choices ...string) (string, error) {
	if len(choices) == 0 {
		return "", errors.New("there is nothing to choose from")
	}
	return choices[rand.IntN(len(choices))], nil
}

// sortedKeys and sortedValues fix an order that Sprig leaves to chance, which would rewrite a resource on each run.
func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := make([]any, 0, len(dict))
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}
