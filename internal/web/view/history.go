package view

import (
	"cmp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/internal/mask"
	"github.com/monoplane/monoplane/internal/web/feed"
	"github.com/monoplane/monoplane/internal/web/inventory"
)

const mostEvents = 100

// History is the newest events of an object and of all that is below it.
type History struct {
	Events []inventory.Event `json:"events"`
	Drift  []inventory.Event `json:"drift"`
	// Loading, Refused and Failure say that there may be others.
	Loading bool   `json:"loading,omitempty"`
	Refused bool   `json:"refused,omitempty"`
	Failure string `json:"failure,omitempty"`
}

// isDrift goes by the words, since the reasons are those of any update and creation.
func isDrift(event inventory.Event) bool {
	return event.Reason == "UpdatedExternalResource" && strings.Contains(event.Message, "Undid drift in ") ||
		event.Reason == "CreatedExternalResource" && strings.HasSuffix(event.Message, "removed outside the control plane")
}

func (v *Viewer) history(top *Node, hidden *mask.Mask) History {
	uids, feeds := map[types.UID]bool{}, map[*feed.Feed[inventory.Event]]bool{}
	top.each(func(node *Node) {
		if node.Readable {
			uids[node.object.GetUID()], feeds[v.inventory.Events(node.object.GetNamespace())] = true, true
		}
	})
	h := History{Events: []inventory.Event{}, Drift: []inventory.Event{}}
	var all []inventory.Event
	for events := range feeds {
		switch state := events.State(); {
		case !state.Tried:
			h.Loading = true
		case apierrors.IsForbidden(state.Err):
			h.Refused = true
		case state.Err != nil:
			h.Failure = state.Err.Error()
		}
		all = events.AppendTo(all)
	}
	all = slices.DeleteFunc(all, func(event inventory.Event) bool { return !uids[event.UID] })
	slices.SortFunc(all, func(a, b inventory.Event) int {
		return cmp.Or(cmp.Compare(b.Last, a.Last), cmp.Compare(b.Name, a.Name))
	})
	keep := func(list *[]inventory.Event, event inventory.Event) {
		if len(*list) < mostEvents {
			event.Message = hidden.Text(event.Message)
			*list = append(*list, event)
		}
	}
	for _, event := range all {
		if keep(&h.Events, event); isDrift(event) {
			keep(&h.Drift, event)
		}
	}
	return h
}
