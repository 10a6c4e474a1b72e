package importer

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/external"
)

var notInKeys = regexp.MustCompile(`[^-_a-zA-Z0-9]+`)

// referToSecrets fills in each reference to a Secret. A user who may not read the resource's secrets learns only of
// those in the state that they sent.
func (r *run) referToSecrets(it *item, found external.Description, mayRead bool) {
	values := found.SavedSecrets
	if mayRead {
		values = found.Secrets
	}
	keyed := Secret{Namespace: r.secretNamespace(), Name: it.name + "-" + strings.ToLower(it.kind.Kind), Values: map[string]string{}}
	refer := func(path string, form external.SecretForm) map[string]any {
		value, known := values[path]
		if !known && found.Secrets[path] != external.Unknown {
			if _, exists := found.Secrets[path]; exists {
				it.Notes = append(it.Notes, "left out, since you may not read its value: "+path)
			}
			return nil
		}
		ref := map[string]any{"name": keyed.Name}
		if r.Namespace == "" {
			ref["namespace"] = keyed.Namespace
		}
		if form == external.WholeSecret {
			whole := Secret{Namespace: keyed.Namespace, Name: fmt.Sprintf("%s-%d", keyed.Name, len(it.Secrets)+1)}
			_ = json.Unmarshal([]byte(value), &whole.Values) // It fails for one that is unknown.
			whole.Keys, ref["name"] = slices.Sorted(maps.Keys(whole.Values)), whole.Name
			it.Secrets = append(it.Secrets, whole)
			return ref
		}
		key := strings.Trim(notInKeys.ReplaceAllString(strings.ReplaceAll(path, "SecretRef", ""), "."), ".")
		for slices.Contains(keyed.Keys, key) {
			key += "_"
		}
		if keyed.Keys, ref["key"] = append(keyed.Keys, key), key; known && value != external.Unknown {
			keyed.Values[key] = value
		}
		return ref
	}
	for _, input := range it.kind.Secrets {
		holders, field := found.Parameters.Holders(input.Field)
		for _, holder := range holders {
			placed, set := holder.Fields[field]
			delete(holder.Fields, field)
			if items, isList := placed.([]any); isList {
				var refs []any
				for i := range items {
					if ref := refer(fmt.Sprintf("%s%s[%d]", holder.Prefix, field, i), input.Form); ref != nil {
						refs = append(refs, ref)
						holder.Fields[field] = refs
					}
				}
			} else if set {
				if ref := refer(holder.Prefix+field, input.Form); ref != nil {
					holder.Fields[field] = ref
				}
			}
		}
	}
	if len(keyed.Keys) > 0 {
		it.Secrets = append(it.Secrets, keyed)
	}
	for i := range it.Secrets {
		if !r.WithSecrets {
			it.Secrets[i].Values = nil
		}
	}
}
