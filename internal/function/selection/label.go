package selection

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
)

type labelSpec struct {
	Key                 string  `json:"key"`
	Type                string  `json:"type"`
	Value               *string `json:"value"`
	ValueFromFieldPath  string  `json:"valueFromFieldPath"`
	FromFieldPathPolicy string  `json:"fromFieldPathPolicy"`
}

// A label has a fixed value, or else a path to one in the composite resource.
type label struct {
	key, value string
	path       fieldpath.Path
	required   bool
}

func compileLabel(spec labelSpec) (compiled label, err error) {
	if spec.Key == "" {
		return compiled, errors.New("key is required")
	}
	compiled.key = spec.Key
	if compiled.required, err = function.Required("fromFieldPathPolicy", cmp.Or(spec.FromFieldPathPolicy, "Required")); err != nil {
		return compiled, err
	}
	switch cmp.Or(spec.Type, "FromCompositeFieldPath") {
	case "FromCompositeFieldPath":
		compiled.path, err = function.ParsePath("valueFromFieldPath", spec.ValueFromFieldPath)
		return compiled, err
	case "Value":
		if spec.Value == nil {
			return compiled, errors.New("value is required for type Value")
		}
		compiled.value = *spec.Value
		return compiled, nil
	}
	return compiled, function.NotOneOf("type", spec.Type, "FromCompositeFieldPath", "Value")
}

func (l label) read(composite function.Object) (string, error) {
	if l.path == nil {
		return l.value, nil
	}
	value, err := l.path.Get(composite)
	text, ok := value.(string)
	if err == nil && !ok {
		err = fmt.Errorf("%s is %s, not a string", l.path, fieldpath.TypeOf(value))
	}
	return text, err
}
