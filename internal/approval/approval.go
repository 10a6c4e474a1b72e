// Package approval holds changes until a person has approved them.
//
// Whoever is about to change something opens a Visit for the object that it is working on. Visit.Check asks the
// policies about one change, and Visit.Brake asks about a deletion or replacement that a shared input may have caused.
// Both answer with a Held error, having stored an Approval that people can decide on. Visit.End gives up the Approvals
// that the visit did not ask for, since their changes are no longer wanted.
//
// A nil Gate, as in a preview, opens nil visits, and those hold nothing.
package approval

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	plan "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
)

// Options are a gate's settings.
type Options struct {
	// Namespace is the plane's own.
	Namespace string
	// BrakeThreshold is how many deletions and replacements it takes to hold them all. Zero turns the brake off.
	BrakeThreshold int
	// Impact tells what the controllers are about to do to all objects of some kinds.
	Impact func(ctx context.Context, kinds ...schema.GroupKind) (*plan.Plan, error)
	// Describe lists the fields of a change, with whatever came from the Secrets masked.
	Describe func(before, after map[string]any, changes external.Diff, secrets []*unstructured.Unstructured) []plan.Field
}

// A Gate is shared by all that makes changes in one process. It is safe for concurrent use.
type Gate struct {
	options Options
	// run tells a change that this process began from one that a crash cut short.
	run     string
	decoded sync.Map // An Approval's name to a decoded.
	brake   brake
	causes  causes

	mu sync.Mutex
	// released has, for each open Approval, the holders whose last visit did not ask for it.
	released map[types.UID]map[types.UID]bool
	wake     func(name string)
}

// New returns a gate.
func New(options Options) *Gate {
	return &Gate{options: options, run: rand.Text()[:10], released: map[types.UID]map[types.UID]bool{}, wake: func(string) {}}
}

// OnRelease names who is to be told when an Approval may no longer be wanted.
func (g *Gate) OnRelease(wake func(name string)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.wake = wake
}

// Released reports whether a holder has looked at an Approval since this process started, and last had no use for it.
func (g *Gate) Released(approval *api.Approval, holder types.UID) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.released[approval.UID][holder]
}

func (g *Gate) release(approval *api.Approval, holder types.UID, released bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.released[approval.UID][holder] == released {
		return
	}
	if g.released[approval.UID] == nil {
		g.released[approval.UID] = map[types.UID]bool{}
	}
	if g.released[approval.UID][holder] = released; released {
		g.wake(approval.Name)
	}
}

// Forget lets go of what is kept in memory for a finished Approval.
func (g *Gate) Forget(approval *api.Approval) {
	g.decoded.Delete(approval.Name)
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.released, approval.UID)
}

// Held is the answer for a change that may not be made yet.
type Held struct {
	Approval *api.Approval
}

// AsHeld returns the hold in an error, or nil.
func AsHeld(err error) *Held {
	held, _ := errors.AsType[*Held](err)
	return held
}

// Rejected reports whether a person has said no.
func (h *Held) Rejected() bool { return h.Approval.Phase() == api.Rejected }

// Error tells nothing of what else the brake holds, which may be other tenants'.
func (h *Held) Error() string {
	a, decision := h.Approval, h.Approval.Decision()
	what := fmt.Sprintf("the %s of %s", nouns[a.Spec.Changes[0].Action], a.Spec.Changes[0].Object)
	if a.Spec.Brake != "" {
		what = "a change that would delete or replace many resources"
	}
	if !h.Rejected() {
		return fmt.Sprintf("%s waits for Approval %s: see it with 'monoplane approvals %[2]s', then approve or reject it", what, a.Name)
	}
	reason := ""
	if decision.Reason != "" {
		reason = fmt.Sprintf(" (%q)", decision.Reason)
	}
	return fmt.Sprintf("%s was rejected by %s%s in Approval %s: undo the change, or have it approved after all", what, decision.By, reason, a.Name)
}

// Condition is what the object at which the change waits is to show.
func (h *Held) Condition() crossplane.Condition {
	if h.Rejected() {
		return crossplane.False(api.TypeApproved, api.ReasonRejected, h.Error())
	}
	return crossplane.False(api.TypeApproved, api.ReasonPending, h.Error())
}

// CompareHeld orders holds by the names of their Approvals.
func CompareHeld(a, b *Held) int { return strings.Compare(a.Approval.Name, b.Approval.Name) }

var nouns = map[api.Action]string{api.Create: "creation", api.Update: "update", api.Replace: "replacement", api.Delete: "deletion"}

func objectOf(object *unstructured.Unstructured) api.Object {
	return api.Object{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID()}
}

// Find returns the very object that is named, or nil, and whether it is gone or being deleted.
func Find(ctx context.Context, client *kube.Client, named api.Object) (live *unstructured.Unstructured, deleted bool, err error) {
	kind, err := client.AnyVersion(ctx, named.GroupVersionKind())
	if kube.IsNotServed(err) {
		return nil, true, nil
	} else if err != nil {
		return nil, false, err
	}
	ref := kube.Ref{Kind: kind, Namespace: named.Namespace, Name: named.Name}
	if live, err = client.Get(ctx, ref); err == nil && (live == nil || live.GetUID() != named.UID) {
		live, err = client.GetLive(ctx, ref)
	}
	if err != nil || live == nil || live.GetUID() != named.UID {
		return nil, err == nil, err
	}
	return live, live.GetDeletionTimestamp() != nil, nil
}
