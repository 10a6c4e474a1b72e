package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	approval "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/plan"
)

const (
	stateReady   = "ready"
	longestPause = 5 * time.Second
)

// awaitsSibling matches the failure of a reference whose target is still being created, which may take long.
var awaitsSibling = regexp.MustCompile(`waiting for \S+ \S+ to be created`)

// Patience says how long Follow waits.
type Patience struct {
	// Stuck is how long a failure must last to count, and Total bounds the whole wait.
	Stuck, Total time.Duration
}

// A watched object is one that was applied, or whose resources the plan changes.
type watched struct {
	api.Object
	// reconciled is set if it is certain to get conditions.
	reconciled bool
	state      string
	failing    bool
	since      time.Time
}

// Follow reports each change of state, and returns nil once everything is ready and a fresh plan has nothing left to do.
// That plan is what tells a resource that is ready from one that has not noticed the change yet.
func (r *Rollout) Follow(ctx context.Context, planned *api.Plan, patience Patience) error {
	all := r.watchedIn(planned)
	again := api.Request{}
	for _, w := range all {
		again.Refresh = append(again.Refresh, w.Object)
	}
	started := time.Now()
	for ; ctx.Err() == nil; time.Sleep(min(longestPause, max(pause, time.Since(started)/20))) {
		if err := r.look(ctx, all); err != nil {
			return err
		}
		unready := slices.DeleteFunc(slices.Clone(all), func(w *watched) bool { return w.state == stateReady })
		late := time.Since(started) > patience.Total
		stuck := !slices.ContainsFunc(unready, func(w *watched) bool { return !w.failing || time.Since(w.since) < patience.Stuck })
		if !stuck && !late {
			continue
		}
		if len(unready) > 0 && late {
			return causes(fmt.Sprintf("not ready after %s", patience.Total), unready)
		}
		if len(unready) > 0 && !slices.ContainsFunc(unready, func(w *watched) bool { return awaitsSibling.MatchString(w.state) }) {
			return causes("stuck", unready)
		}
		rest, err := plan.Ask(ctx, r.rest, again)
		switch {
		case err != nil:
			return err
		case len(rest.Errors) > 0 && (len(unready) > 0 || late || time.Since(started) > patience.Stuck):
			return fmt.Errorf("stuck: %s: %s", rest.Errors[0].Object, rest.Errors[0].Text)
		case len(unready) == 0 && len(rest.Changes)+len(rest.Errors) == 0 && !isBusy(rest):
			return nil
		case late:
			return fmt.Errorf("not everything has been changed after %s: see 'monoplane plan'", patience.Total)
		}
	}
	return ctx.Err()
}

func isBusy(rest *api.Plan) bool {
	return slices.ContainsFunc(rest.Warnings, func(warning api.Message) bool { return warning.Text == plan.WarningBusy })
}

func causes(verdict string, unready []*watched) error {
	lines := []string{verdict + ":"}
	for _, w := range unready {
		lines = append(lines, fmt.Sprintf("  %s: %s", w.Object, w.state))
	}
	return errors.New(strings.Join(lines, "\n"))
}

func (r *Rollout) watchedIn(planned *api.Plan) []*watched {
	var all []*watched
	known := map[string]*watched{}
	add := func(object api.Object, reconciled bool) {
		key := schema.FromAPIVersionAndKind(object.APIVersion, object.Kind).Group + " " + object.String()
		if known[key] == nil {
			known[key] = &watched{Object: object}
			all = append(all, known[key])
		}
		known[key].reconciled = known[key].reconciled || reconciled
	}
	for _, object := range r.applied {
		add(object, false)
	}
	for _, change := range planned.Changes {
		if reconciled := len(change.Owners) > 0 || change.External != nil || slices.Contains(change.Notes, plan.NotePackaged); reconciled && change.Root().Name != "" {
			add(change.Root(), true)
		}
	}
	for _, failure := range planned.Errors {
		if failure.Object != nil && failure.Object.Name != "" && failure.Object.ResourceName == "" {
			add(*failure.Object, true)
		}
	}
	return all
}

// look lists each kind once, where the user may.
func (r *Rollout) look(ctx context.Context, all []*watched) error {
	type shelf struct{ apiVersion, kind, namespace string }
	shelves := map[shelf][]*watched{}
	var order []shelf
	for _, w := range all {
		key := shelf{w.APIVersion, w.Kind, w.Namespace}
		if shelves[key] == nil {
			order = append(order, key)
		}
		shelves[key] = append(shelves[key], w)
	}
	const fewGets = 5
	for _, key := range order {
		resource, _, err := r.mapping(schema.FromAPIVersionAndKind(key.apiVersion, key.kind))
		if err != nil {
			return err
		}
		listed := map[string]*unstructured.Unstructured{}
		if len(shelves[key]) > fewGets {
			if list, err := resource.Namespace(key.namespace).List(ctx, metav1.ListOptions{}); err == nil {
				for i := range list.Items {
					listed[list.Items[i].GetName()] = &list.Items[i]
				}
			}
		}
		for _, w := range shelves[key] {
			object := listed[w.Name]
			if object == nil {
				if object, err = resource.Namespace(key.namespace).Get(ctx, w.Name, metav1.GetOptions{}); err != nil && !apierrors.IsNotFound(err) {
					return fmt.Errorf("it is applied, but %s cannot be followed: %w", w.Object, err)
				}
			}
			r.note(w, object)
		}
	}
	return nil
}

func (r *Rollout) note(w *watched, object *unstructured.Unstructured) {
	state, failing := "it has been deleted", true
	if object != nil {
		state, failing = stateOf(object, w.reconciled)
	}
	if state == w.state {
		return
	}
	// A message that keeps changing, as with a request's ID, is still one failure.
	if !failing || !w.failing {
		w.since = time.Now()
	}
	if state != stateReady || w.reconciled || w.state != "" {
		r.report(fmt.Sprintf("%s: %s", w.Object, state))
	}
	w.state, w.failing = state, failing
}

func stateOf(object *unstructured.Unstructured, reconciled bool) (state string, failing bool) {
	condition := func(name string) crossplane.Condition { return crossplane.ConditionOf(object.Object, name) }
	synced, ready, approved := condition(crossplane.TypeSynced), condition(crossplane.TypeReady), condition(approval.TypeApproved)
	switch {
	case reconciled && ready.Status == "" && synced.Status == "", synced.ObservedGeneration != 0 && synced.ObservedGeneration < object.GetGeneration():
		return "waiting for its controller", false
	case approved.IsFalse():
		return approved.Message, true
	case synced.IsFalse() || synced.Message != "":
		return cmp.Or(synced.Message, synced.Reason), true
	case ready.IsFalse() || synced.IsTrue() && !ready.IsTrue():
		return cmp.Or(ready.Message, strings.ToLower(ready.Reason), "not ready"), false
	}
	// These are what definitions and packages have in place of Ready.
	for _, name := range []string{"Established", "Offered", "Installed", "Healthy"} {
		if other := condition(name); other.Status != "" && !other.IsTrue() {
			return cmp.Or(other.Message, other.Reason), name == "Established" || name == "Offered"
		}
	}
	return stateReady, false
}
