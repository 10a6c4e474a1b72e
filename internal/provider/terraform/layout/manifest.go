package layout

import (
	"encoding/json"

	"github.com/zclconf/go-cty/cty"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// Manifest is the reverse of Decode. Each …SecretRef in the spec is an empty object, with its value in secrets.
func (l *Layout) Manifest(arguments tfschema.Values) (spec external.Fields, secrets map[string]string) {
	spec, secrets = l.Spec(arguments), map[string]string{}
	l.root.addSecrets(arguments, map[string]any(spec), nil, secrets)
	return spec, secrets
}

// addSecrets walks an object and its encoded form side by side.
func (n *node) addSecrets(object, encoded any, path tfschema.Path, secrets map[string]string) {
	values, _ := object.(tfschema.Values)
	fields, isObject := encoded.(map[string]any)
	for name, value := range values {
		child := n.child(name)
		if !isObject || child == nil || !child.inSpec || !child.HoldsSecret() || value == nil {
			continue
		}
		at := path.With(child.specName())
		items, _ := value.([]any)
		switch {
		case child.IsSecret():
			fields[child.specName()] = child.secretRef(value, at, secrets)
		case child.singleton && len(items) > 0:
			child.addSecrets(items[0], fields[child.name], at, secrets)
		case child.isList():
			for i, item := range items {
				child.addSecrets(item, tfschema.Path{child.name, i}.In(fields), at.With(i), secrets)
			}
		case child.nesting == tfschema.Map:
			entries, _ := value.(map[string]any)
			for key, entry := range entries {
				child.addSecrets(entry, tfschema.Path{child.name, key}.In(fields), at.With(tfschema.Key(key)), secrets)
			}
		default:
			child.addSecrets(value, fields[child.name], at, secrets)
		}
	}
}

func (n *node) secretRef(value any, path tfschema.Path, secrets map[string]string) any {
	text, _ := value.(string)
	switch {
	case n.secretForm() == external.ManyKeys:
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		refs := make([]any, len(items))
		for i, item := range items {
			secrets[path.With(i).String()], _ = item.(string)
			refs[i] = map[string]any{}
		}
		return refs
	case !n.holds(cty.String) && text != external.Unknown:
		encoded, _ := json.Marshal(value) // Plain values always can be.
		text = string(encoded)
	}
	secrets[path.String()] = text
	return map[string]any{}
}
