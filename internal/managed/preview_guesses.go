package managed

import (
	"context"
	"maps"
	"slices"

	"github.com/monoplane/monoplane/internal/external"
)

// unreached is the connection of a config whose address or credentials are known only after apply.
type unreached struct{}

func (unreached) Server(context.Context) (string, error) {
	return "a server that is known after apply", nil
}

func (unreached) Close() {}

func isGuessedConfig(config external.Config) bool {
	values := []any{map[string]any(config.Spec), string(config.Credentials)}
	for _, value := range config.Values {
		values = append(values, value)
	}
	for _, data := range config.Secrets {
		for _, value := range data {
			values = append(values, string(value))
		}
	}
	return external.IsGuessed(values)
}

// withUnknowns is a request as an external.Foreseer takes it.
func withUnknowns(r request) request {
	r.ExternalName = unknownIn(r.ExternalName).(string)
	if fields, isObject := unknownIn(map[string]any(r.Parameters)).(map[string]any); isObject {
		r.Parameters = fields
	}
	r.Secrets = maps.Clone(r.Secrets)
	for field, secret := range r.Secrets {
		if external.IsGuessed(secret.Value) {
			r.Secrets[field] = external.Secret{Value: external.Unknown}
		}
	}
	return r
}

func unknownIn(value any) any {
	if !external.IsGuessed(value) {
		return value
	}
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = unknownIn(item)
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for name, field := range value {
			if external.IsGuessed(name) {
				return external.Unknown
			}
			fields[name] = unknownIn(field)
		}
		return fields
	}
	return external.Unknown
}

// withoutGuesses is a request as any handler takes it: each made-up value is the former one, or left out.
// The diff has a change for each.
func withoutGuesses(r request, formerly external.Fields) (request, external.Diff) {
	var unknown external.Diff
	var strip func(fields, former map[string]any, prefix string) map[string]any
	strip = func(fields, former map[string]any, prefix string) map[string]any {
		known := maps.Clone(fields)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			nested, isObject := fields[name].(map[string]any)
			switch {
			case !external.IsGuessed(fields[name]) && !external.IsGuessed(name):
			case isObject && !external.IsGuessed(name):
				before, _ := former[name].(map[string]any)
				known[name] = strip(nested, before, prefix+name+".")
			default:
				unknown = append(unknown, external.Change{Field: prefix + name, To: external.Unknown})
				if known[name] = former[name]; known[name] == nil {
					delete(known, name)
				}
			}
		}
		return known
	}
	r.Parameters, r.Secrets = strip(r.Parameters, formerly, ""), maps.Clone(r.Secrets)
	for _, field := range slices.Sorted(maps.Keys(r.Secrets)) {
		if external.IsGuessed(r.Secrets[field].Value) {
			unknown = append(unknown, external.Sensitive(field)...)
			delete(r.Secrets, field)
		}
	}
	return r, unknown
}
