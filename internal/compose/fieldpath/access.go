package fieldpath

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// MaxGrowIndex is the highest index that Set grows an array to reach.
const MaxGrowIndex = 1024

// ErrNotFound matches, by errors.Is, the error of a path that leads to nothing.
var ErrNotFound = errors.New("not found")

// notFoundError is worded on demand, because most missing fields are optional and never reported.
type notFoundError struct{ path Path }

func (e notFoundError) Error() string { return e.path.String() + " is not set" }
func (notFoundError) Unwrap() error   { return ErrNotFound }

// Get returns the value at the path, which the object still shares. A null at the end of the path is a value;
// a null on the way is ErrNotFound. A value of the wrong type on the way is another error.
func (p Path) Get(object map[string]any) (any, error) {
	var value any = object
	for i := range p {
		child, found, err := p.child(i, value)
		if err != nil {
			return nil, err
		}
		if !found {
			return nil, notFoundError{p}
		}
		value = child
	}
	return value, nil
}

// child follows segment i from parent.
func (p Path) child(i int, parent any) (value any, found bool, err error) {
	segment := p[i]
	switch parent := parent.(type) {
	case nil:
		return nil, false, nil
	case map[string]any:
		if segment.Kind != Index {
			value, found = parent[segment.Key]
			return value, found, nil
		}
	case []any:
		if segment.Kind == Index {
			if segment.Index >= len(parent) {
				return nil, false, nil
			}
			return parent[segment.Index], true, nil
		}
	}
	return nil, false, p.mismatch(i, parent)
}

func (p Path) mismatch(i int, parent any) error {
	where := "the root"
	if i > 0 {
		where = p[:i].String()
	}
	wanted := "an object"
	if p[i].Kind == Index {
		wanted = "an array"
	}
	return fmt.Errorf("%s is %s, but %s needs %s there", where, TypeOf(parent), p, wanted)
}

// TypeOf names the JSON type of a value for a message, as in "an array".
func TypeOf(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case map[string]any:
		return "an object"
	case []any:
		return "an array"
	case string:
		return "a string"
	case bool:
		return "a boolean"
	case int64, float64:
		return "a number"
	}
	return fmt.Sprintf("a %T", value)
}

// Set stores the value, uncopied, in an object that is not nil. It makes missing or null parents and pads arrays
// with nulls. After an error the object is unchanged.
func (p Path) Set(object map[string]any, value any) error {
	if len(p) == 0 || object == nil {
		return errors.New("setting a field takes a path and an object")
	}
	_, err := p.set(0, object, value)
	return err
}

// set returns parent, or its replacement, with the value stored. It writes only on the way back up.
func (p Path) set(i int, parent, value any) (any, error) {
	if i == len(p) {
		return value, nil
	}
	child, _, err := p.child(i, parent)
	if err != nil {
		return nil, err
	}
	segment := p[i]
	array, _ := parent.([]any)
	if segment.Kind == Index && segment.Index >= len(array) && segment.Index > MaxGrowIndex {
		return nil, fmt.Errorf("%s would grow an array past index %d", p[:i+1], MaxGrowIndex)
	}
	if child, err = p.set(i+1, child, value); err != nil {
		return nil, err
	}
	if segment.Kind == Index {
		if missing := segment.Index + 1 - len(array); missing > 0 {
			array = append(array, make([]any, missing)...)
		}
		array[segment.Index] = child
		return array, nil
	}
	object, _ := parent.(map[string]any)
	if object == nil {
		object = map[string]any{}
	}
	object[segment.Key] = child
	return object, nil
}

// Delete removes the value at the path, closing the gap in an array. A missing value is not an error.
func (p Path) Delete(object map[string]any) error {
	if len(p) == 0 {
		return errors.New("deleting a field takes a path")
	}
	if _, err := p.Get(object); err != nil {
		if errors.Is(err, ErrNotFound) {
			return nil
		}
		return err
	}
	parentPath, last := p[:len(p)-1], p[len(p)-1]
	parent, err := parentPath.Get(object)
	switch parent := parent.(type) {
	case map[string]any:
		delete(parent, last.Key)
	case []any:
		return parentPath.Set(object, slices.Delete(parent, last.Index, last.Index+1))
	}
	return err
}

// Expand returns the paths that match this one and exist in full, with keys in sorted order.
func (p Path) Expand(object map[string]any) ([]Path, error) {
	return p.expand(0, object, nil)
}

func (p Path) expand(i int, parent any, matches []Path) ([]Path, error) {
	if i == len(p) {
		return append(matches, p), nil
	}
	if p[i].Kind != Wildcard {
		child, found, err := p.child(i, parent)
		if !found {
			return matches, err
		}
		return p.expand(i+1, child, matches)
	}
	var segments []Segment
	switch parent := parent.(type) {
	case nil:
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(parent)) {
			segments = append(segments, Segment{Key: key})
		}
	case []any:
		for index := range parent {
			segments = append(segments, Segment{Kind: Index, Index: index})
		}
	default:
		return nil, fmt.Errorf("%s is %s, but [*] needs an array or an object", p[:i], TypeOf(parent))
	}
	for _, segment := range segments {
		concrete := slices.Clone(p)
		concrete[i] = segment
		var err error
		if matches, err = concrete.expand(i, parent, matches); err != nil {
			return nil, err
		}
	}
	return matches, nil
}
