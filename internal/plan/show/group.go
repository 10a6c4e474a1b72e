package show

import (
	"encoding/json"
	"strings"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
)

// ownName stands, in a group, for the name of each member's claim or composite resource.
const ownName = "‹name›"

// A group is changes that are the same but for whose they are.
type group struct {
	// Change is the first member, with the fields that all have.
	api.Change
	members []api.Change
}

// grouped keeps the order of the changes. Those that are like no other get a second try, apart from their roots' names.
func grouped(changes []api.Change) []*group {
	alike := map[string]int{}
	signatures := make([]string, len(changes))
	for i, change := range changes {
		signatures[i] = signature(change)
		alike[signatures[i]]++
	}
	var groups []*group
	found := map[string]*group{}
	for i, change := range changes {
		shared, key := change, signatures[i]
		if alike[key] == 1 {
			shared = anonymous(change)
			key = signature(shared)
		}
		if found[key] == nil {
			found[key] = &group{Change: shared}
			groups = append(groups, found[key])
		}
		found[key].members = append(found[key].members, change)
	}
	for _, g := range groups {
		if len(g.members) == 1 {
			g.Change = g.members[0]
		}
	}
	return groups
}

func signature(change api.Change) string {
	place := func(o api.Object) api.Object {
		return api.Object{APIVersion: o.APIVersion, Kind: o.Kind, ResourceName: o.ResourceName}
	}
	owners := change.Owners
	change.Object, change.Owners = place(change.Object), nil
	for _, owner := range owners {
		change.Owners = append(change.Owners, place(owner))
	}
	if change.External != nil {
		// What it waits for quotes its identity.
		external := *change.External
		external.Identity, external.Waits = "", strings.ReplaceAll(external.Waits, external.Identity, "")
		change.External = &external
	}
	encoded, _ := json.Marshal(change) // It was decoded from JSON.
	return string(encoded)
}

func anonymous(change api.Change) api.Change {
	name := change.Root().Name
	replace := func(fields []api.Field) (replaced []api.Field) {
		for _, field := range fields {
			for _, value := range []*any{&field.From, &field.To} {
				if text, isText := (*value).(string); isText && name != "" {
					*value = strings.ReplaceAll(text, name, ownName)
				}
			}
			replaced = append(replaced, field)
		}
		return replaced
	}
	if change.Fields = replace(change.Fields); change.External != nil {
		external := *change.External
		external.Fields = replace(external.Fields)
		change.External = &external
	}
	return change
}
