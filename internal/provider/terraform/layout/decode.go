package layout

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// Decode turns a spec into Terraform's arguments. Secrets holds the values that its …SecretRef fields
// name, by path. A field that the provider does not have is a *tfschema.PathError, in the spec's names.
func (l *Layout) Decode(spec external.Fields, secrets map[string]string) (tfschema.Values, error) {
	return decoder{secrets: secrets}.object(l.root, map[string]any(spec), nil)
}

// Recall is Decode for a spec of the past. It skips what no longer fits, and every secret is external.Unknown.
func (l *Layout) Recall(spec external.Fields) tfschema.Values {
	values, _ := decoder{lenient: true}.object(l.root, map[string]any(spec), nil) // A lenient decoder never fails.
	return values
}

type decoder struct {
	secrets map[string]string
	lenient bool
}

func (d decoder) refuse(path tfschema.Path, problem string) error {
	if d.lenient {
		return nil
	}
	return &tfschema.PathError{Path: path, Problem: problem}
}

func (d decoder) object(n *node, value any, path tfschema.Path) (tfschema.Values, error) {
	fields, isObject := value.(map[string]any)
	if !isObject {
		return tfschema.Values{}, d.refuse(path, "must be an object")
	}
	values := tfschema.Values{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var err error
		switch child := n.specChild(name); {
		case fields[name] == nil:
		case child != nil:
			values[child.Name], err = d.field(child, fields[name], path.With(name))
		case !slices.Contains(n.others, name):
			err = d.refuse(path.With(name), "the installed version of the provider has no such field: remove it")
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (d decoder) field(n *node, value any, path tfschema.Path) (any, error) {
	items, isList := value.([]any)
	entries, isObject := value.(map[string]any)
	switch {
	case n.IsSecret():
		return d.secret(n, len(items), path)
	case n.nesting == "" || value == external.Unknown:
		return value, nil
	case n.nesting == tfschema.Map && isObject:
		decoded := tfschema.Values{}
		for key, entry := range entries {
			var err error
			if decoded[key], err = d.object(n, entry, path.With(tfschema.Key(key))); err != nil {
				return nil, err
			}
		}
		return decoded, nil
	case n.isList() && isList:
		// Where the schema ends, a singleton may arrive in the form of any version.
		decoded := make([]any, len(items))
		for i, item := range items {
			var err error
			if decoded[i], err = d.object(n, item, path.With(i)); err != nil {
				return nil, err
			}
		}
		return decoded, nil
	case n.isList():
		item, err := d.object(n, value, path)
		return []any{item}, err
	}
	return d.object(n, value, path)
}

func (d decoder) secret(n *node, keys int, path tfschema.Path) (any, error) {
	if d.lenient {
		return external.Unknown, nil
	}
	if n.secretForm() == external.ManyKeys {
		values := make([]any, keys)
		for i := range values {
			values[i] = d.secrets[path.With(i).String()]
		}
		return values, nil
	}
	text, found := d.secrets[path.String()]
	switch {
	case !found:
		return nil, d.refuse(path, "its Secret was not read")
	case n.holds(cty.String) || text == external.Unknown:
		return text, nil
	}
	var value any
	parser := json.NewDecoder(strings.NewReader(text))
	if parser.UseNumber(); !json.Valid([]byte(text)) || parser.Decode(&value) != nil {
		return nil, d.refuse(path, fmt.Sprintf("the Secret's value must be JSON for a %s", n.ValueType().FriendlyName()))
	}
	return value, nil
}
