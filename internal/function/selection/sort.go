package selection

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
)

// sortBy returns the objects in the order of a field that holds strings or numbers. A missing one counts as "" or 0.
func sortBy(path fieldpath.Path, objects []function.Object) ([]function.Object, error) {
	if len(objects) < 2 {
		return objects, nil
	}
	type entry struct {
		object function.Object
		text   string
		number float64
	}
	entries := make([]entry, len(objects))
	var texts, numbers bool
	for i, object := range objects {
		value, err := path.Get(object)
		if err != nil && !errors.Is(err, fieldpath.ErrNotFound) {
			return nil, fmt.Errorf("in %q, %w", function.Field[string](object, "metadata", "name"), err)
		}
		entries[i].object = object
		switch value := value.(type) {
		case nil:
		case string:
			entries[i].text, texts = value, true
		case int64:
			entries[i].number, numbers = float64(value), true
		case float64:
			entries[i].number, numbers = value, true
		default:
			return nil, fmt.Errorf("in %q, %s is %s, not a string or a number",
				function.Field[string](object, "metadata", "name"), path, fieldpath.TypeOf(value))
		}
	}
	if texts && numbers {
		return nil, fmt.Errorf("%s is a string in some objects and a number in others", path)
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.text, b.text), cmp.Compare(a.number, b.number)) })
	sorted := make([]function.Object, len(entries))
	for i, entry := range entries {
		sorted[i] = entry.object
	}
	return sorted, nil
}
