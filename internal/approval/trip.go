package approval

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/internal/loop"
)

// longestList is what one Approval can hold, in bytes, with room to spare. A longer list takes several.
const longestList = 1 << 20

// trip stores the Approval for the changes. It takes in any that is undecided, so that there is one to decide on.
func (v *Visit) trip(ctx context.Context, loss Loss, changes []api.Change, open []*api.Approval) (*Grant, error) {
	client := v.client.Untracked()
	undecided := slices.DeleteFunc(slices.Clone(open), func(a *api.Approval) bool { return a.Phase() != api.Pending })
	for _, a := range undecided {
		for _, old := range a.Spec.Changes {
			if !v.gate.Released(a, old.Holder().UID) && !slices.ContainsFunc(changes, func(c api.Change) bool { return c.Object.UID == old.Object.UID }) {
				changes = append(changes, old)
			}
		}
	}
	slices.SortFunc(changes, byObject)
	var made []*api.Approval
	for _, part := range split(changes) {
		digest, err := v.gate.digest(ctx, client, part)
		if err != nil {
			return nil, err
		}
		a, err := ask(ctx, client, ofTheBrake, api.ApprovalSpec{Summary: summarize(part), Brake: loss.Cause.describe(), Digest: digest, Changes: part})
		if err != nil {
			return nil, err
		}
		made = append(made, a)
	}
	for _, a := range undecided {
		if !slices.ContainsFunc(made, func(kept *api.Approval) bool { return kept.UID == a.UID }) {
			if err := Finish(ctx, client, a, api.Withdrawn); err != nil {
				return nil, err
			}
		}
	}
	if a := listing(made, loss); a != nil {
		return v.grant(a)
	}
	return nil, loop.ErrStale
}

func (i Input) describe() string {
	if i.Name == "" {
		return "an edit to changes that the brake held before"
	}
	return i.Name
}

func split(changes []api.Change) (parts [][]api.Change) {
	size := longestList
	for _, c := range changes {
		encoded, _ := json.Marshal(c) // It holds only text.
		if size += len(encoded); size > longestList {
			parts, size = append(parts, nil), len(encoded)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], c)
	}
	return parts
}

func summarize(changes []api.Change) string {
	counts := map[api.Action]int{}
	for _, c := range changes {
		counts[c.Action]++
	}
	switch {
	case len(changes) == 1:
		return fmt.Sprint(changes[0].Action, " ", changes[0].Object)
	case len(counts) == 1:
		return fmt.Sprintf("%s %d resources", changes[0].Action, len(changes))
	}
	return fmt.Sprintf("delete %d and replace %d resources", counts[api.Delete], counts[api.Replace])
}
