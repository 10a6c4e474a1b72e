package approval

import (
	"encoding/json"
	"fmt"
	"strings"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	plan "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
)

// These keep an Approval small enough to store.
const (
	fieldsOfOne  = 200
	fieldsOfMany = 20
	longestValue = 1000
)

// shown returns at most so many fields as text, the destructive ones first.
func shown(fields []plan.Field, secrets map[string]external.Secret, most int) []api.Field {
	var destructive, others []api.Field
	for _, f := range fields {
		field := api.Field{
			Path: cut(external.Redact(f.Path, secrets)), Unknown: f.Unknown, Replaces: f.Replaces, Destroys: cut(external.Redact(f.Destroys, secrets)),
			Sensitive: f.Sensitive || holdsAny(f.From, secrets) || holdsAny(f.To, secrets),
		}
		if !field.Sensitive {
			field.From, field.To = cut(text(f.From)), cut(text(f.To))
		}
		if field.Replaces || field.Destroys != "" {
			destructive = append(destructive, field)
		} else {
			others = append(others, field)
		}
	}
	all := destructive
	if all = append(all, others...); len(all) > most {
		all = append(all[:most], api.Field{Path: fmt.Sprintf("(and %d more)", len(all)-most)})
	}
	return all
}

func holdsAny(value any, secrets map[string]external.Secret) bool {
	switch value := value.(type) {
	case string:
		return external.Redact(value, secrets) != value
	case []any:
		for _, item := range value {
			if holdsAny(item, secrets) {
				return true
			}
		}
	case map[string]any:
		for key, item := range value {
			if holdsAny(key, secrets) || holdsAny(item, secrets) {
				return true
			}
		}
	}
	return false
}

func text(value any) string {
	if plain, isText := value.(string); isText || value == nil {
		return plain
	}
	encoded, _ := json.Marshal(value) // It was decoded from JSON.
	return string(encoded)
}

func cut(value string) string {
	if len(value) > longestValue {
		value = fmt.Sprintf("%s… (%d bytes)", value[:longestValue], len(value))
	}
	return strings.ToValidUTF8(value, "")
}
