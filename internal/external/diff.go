package external

import (
	"fmt"
	"slices"
	"strings"
)

// A Change is one field in which an external resource differs from what is asked.
type Change struct {
	// Field is the path below forProvider.
	Field string
	// From is the value found and To the value asked for, as text. Both are empty if Sensitive.
	From, To string
	// Replaces is set if the change can only be made by deleting the resource and creating it again.
	Replaces bool
	// Destroys names a part of the resource that Update would destroy. That needs the same consent as a replacement.
	Destroys  string
	Sensitive bool
}

// A Diff is the changes that an external resource needs.
type Diff []Change

// InPlace returns the change, if any, of a field that Update can set. A nil want asks for nothing.
func InPlace[T comparable](field string, have T, want *T) Diff {
	if want == nil || *want == have {
		return nil
	}
	return Diff{{Field: field, From: fmt.Sprint(have), To: fmt.Sprint(*want)}}
}

// Replacing returns the change, if any, of a field that only Create can set. A nil want asks for nothing.
func Replacing[T comparable](field string, have T, want *T) Diff {
	diff := InPlace(field, have, want)
	for i := range diff {
		diff[i].Replaces = true
	}
	return diff
}

// Sensitive returns an in-place change of a field whose values must not be shown.
func Sensitive(field string) Diff { return Diff{{Field: field, Sensitive: true}} }

// Has reports whether the field needs a change.
func (d Diff) Has(field string) bool {
	return slices.ContainsFunc(d, func(change Change) bool { return change.Field == field })
}

// Replacements returns the changes that cannot be made in place.
func (d Diff) Replacements() Diff {
	return slices.DeleteFunc(slices.Clone(d), func(change Change) bool { return !change.Replaces })
}

// Destroyed returns the parts that the changes would destroy.
func (d Diff) Destroyed() []string {
	var parts []string
	for _, change := range d {
		if change.Destroys != "" {
			parts = append(parts, change.Destroys)
		}
	}
	return parts
}

// String names the fields, and none of their values.
func (d Diff) String() string {
	fields := make([]string, len(d))
	for i, change := range d {
		fields[i] = "spec.forProvider." + change.Field
	}
	slices.Sort(fields)
	return strings.Join(slices.Compact(fields), ", ")
}
