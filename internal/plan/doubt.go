package plan

import (
	"maps"
	"reflect"
	"slices"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
)

// doubt marks as unknown whatever came out otherwise in a run with other guesses.
func (o *outcome) doubt(other *outcome) {
	for at, theirs := range other.objects {
		if own, found := o.objects[at]; found {
			if own.Namespace != theirs.Namespace {
				own.Namespace = ""
			}
			if own.Name != theirs.Name {
				own.Name = ""
			}
			theirs = own
		}
		o.objects[at] = theirs
	}
	for at, own := range o.changes {
		theirs := other.changes[at]
		if theirs == nil {
			theirs = &located{}
			own.Notes = append(own.Notes, noteMaybe)
		}
		own.Fields = doubtFields(own.Fields, theirs.Fields)
		switch a, b := own.External, theirs.External; {
		case a != nil && b != nil:
			if a.Fields = doubtFields(a.Fields, b.Fields); a.Identity != b.Identity {
				a.Identity = ""
			}
			if b.Destructive() {
				a.Action, a.Waits = b.Action, b.Waits
			}
		case b != nil:
			own.External, own.Notes = b, append(own.Notes, noteMaybe)
		}
	}
	for at, theirs := range other.changes {
		if o.changes[at] == nil {
			theirs.Fields, theirs.Notes = doubtFields(theirs.Fields, nil), append(theirs.Notes, noteMaybe)
			o.changes[at] = theirs
		}
	}
	// An error that only one guess leads to is that guess's fault.
	failing := map[address]bool{}
	for _, theirs := range other.remarks {
		failing[theirs.about] = failing[theirs.about] || theirs.isError
	}
	for i := range o.remarks {
		o.remarks[i].isError = o.remarks[i].isError && failing[o.remarks[i].about]
	}
}

func doubtFields(own, theirs []api.Field) []api.Field {
	remaining := map[string][]api.Field{}
	for _, field := range theirs {
		remaining[field.Path] = append(remaining[field.Path], field)
	}
	unknown := func(field api.Field) api.Field {
		field.To, field.Unknown = nil, true
		return field
	}
	var fields []api.Field
	for _, field := range own {
		namesakes := remaining[field.Path]
		if len(namesakes) == 0 || !reflect.DeepEqual(namesakes[0].To, field.To) {
			field = unknown(field)
		}
		fields, remaining[field.Path] = append(fields, field), namesakes[min(1, len(namesakes)):]
	}
	for _, path := range slices.Sorted(maps.Keys(remaining)) {
		for _, field := range remaining[path] {
			fields = append(fields, unknown(field))
		}
	}
	return fields
}
