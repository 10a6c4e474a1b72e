package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/seed"
)

// ClientSideManagers hold the fields that `kubectl apply` set. An apply takes those over, or none could be removed.
var ClientSideManagers = sets.New("kubectl-client-side-apply")

// begin puts a request's change on the draft, and wakes what is to be looked at.
func (r *run) begin(ctx context.Context, request api.Request, trials []*trial) error {
	if len(trials) == 0 && len(request.Refresh) == 0 {
		return r.refreshAll(ctx, request.Namespace)
	}
	var changing []*unstructured.Unstructured
	for _, t := range trials {
		if t.err == nil {
			r.given[kube.RefOf(t.object).Unversioned()] = true
		}
		if !apierrors.IsForbidden(t.err) {
			changing = append(changing, t.object, t.live)
		}
	}
	if err := r.scoutReaders(ctx, slices.DeleteFunc(changing, func(object *unstructured.Unstructured) bool { return object == nil })); err != nil {
		return err
	}
	a := &applying{run: r, request: request, redefined: map[schema.GroupKind]bool{}, seen: map[kube.Ref]string{}}
	for _, original := range trials {
		if err := ctx.Err(); err != nil {
			return err
		}
		t := *original // Each run starts from the API server's own answer.
		t.object = t.object.DeepCopy()
		take := a.apply
		if request.Delete {
			take = a.delete
		}
		err := take(ctx, &t)
		about := new(objectOf(t.object))
		for _, warning := range t.warnings {
			r.warnings = append(r.warnings, api.Message{Object: about, Source: t.source, Text: warning})
		}
		if err != nil {
			r.errors = append(r.errors, api.Message{Object: about, Source: cmp.Or(t.source, "manifest"), Text: err.Error()})
		}
	}
	for _, object := range request.Refresh {
		if err := ctx.Err(); err != nil {
			return err
		}
		r.refresh(ctx, kube.Ref{Kind: schema.FromAPIVersionAndKind(object.APIVersion, object.Kind), Namespace: object.Namespace, Name: object.Name})
	}
	return nil
}

// applying is the state of a run while the manifests go in, one after another.
type applying struct {
	*run
	request api.Request
	// redefined are the kinds whose schemas the manifests change.
	redefined map[schema.GroupKind]bool
	seen      map[kube.Ref]string
}

func (a *applying) apply(ctx context.Context, t *trial) error {
	var err error
	var dormant bool
	if kube.IsNotServed(t.err) {
		if dormant, err = a.awaken(ctx, t.object.GroupVersionKind().GroupKind()); err != nil {
			return err
		}
	}
	switch {
	case dormant && !a.caller.administers(ctx):
		err = errDormant
	case dormant, a.restsOnPlan(t):
		err = a.tryOnDraft(ctx, t)
	case kube.IsNotServed(t.err):
		err = fmt.Errorf("%w: check the spelling, add the XRD or CRD that defines it to the files, or install its provider", t.err)
	case t.err != nil:
		err = t.err
	default:
		err = a.tryTakingOver(ctx, t)
	}
	ref := kube.RefOf(t.object)
	if earlier, twice := a.seen[ref.Unversioned()]; err == nil && twice {
		err = fmt.Errorf("it is also at %s: keep one of the two", earlier)
	}
	if err != nil {
		return err
	}
	a.seen[ref.Unversioned()], a.given[ref.Unversioned()] = t.source, true
	a.world.Store(ctx, t.live, t.result)
	if a.roleOf(ref) > roleComposition {
		a.refresh(ctx, ref)
	}
	return a.define(ctx, ref)
}

// restsOnPlan reports whether the API server could not judge a manifest without those before it.
func (a *applying) restsOnPlan(t *trial) bool {
	// Admission policies and webhooks refuse with any code, but in the same word.
	if apierrors.IsForbidden(t.err) || t.object.GetName() == "" || t.err != nil && strings.Contains(t.err.Error(), " denied ") && !strings.Contains(t.err.Error(), "monoplane") {
		return false
	}
	ref := kube.RefOf(t.object)
	namespace := a.ledger[kube.Ref{Kind: kube.NamespaceKind, Name: ref.Namespace}.Unversioned()]
	return a.redefined[ref.Kind.GroupKind()] || a.roleOf(ref) == roleComposition && len(a.redefined) > 0 || apierrors.IsNotFound(t.err) && namespace != nil
}

// tryOnDraft is for administrators alone, since it cannot ask the cluster's admission policies and webhooks.
func (a *applying) tryOnDraft(ctx context.Context, t *trial) error {
	if !a.caller.administers(ctx) {
		return errors.New("its kind or namespace comes with these files, so admission cannot be asked: apply the XRD, CRD or Namespace first")
	}
	mapping, err := a.world.Client.Mapping(ctx, t.object.GroupVersionKind())
	if err != nil {
		return err
	}
	seed.Place(t.object, mapping.Namespaced, a.request.Namespace)
	ref := kube.RefOf(t.object)
	if t.live, err = a.world.Client.Get(ctx, ref); err != nil {
		return err
	}
	if !a.caller.may(ctx, "patch", ref) || t.live == nil && !a.caller.may(ctx, "create", kube.Ref{Kind: ref.Kind, Namespace: ref.Namespace}) {
		return fmt.Errorf("user %q may not apply it", a.caller.user.Username)
	}
	if err := a.world.CheckNamespace(ctx, ref.Namespace); err != nil {
		return err
	}
	live, _, err := a.takenOver(t.live)
	if err != nil {
		return err
	}
	if t.result, err = a.world.Applied(ctx, managerOf(a.request), live, t.object); err == nil && a.roleOf(ref) == roleComposition {
		t.warnings, err = a.controllers.Review(ctx, a.world.Client, t.live, t.result)
	}
	return err
}

// takenOver returns an object as it is once the fields of `kubectl apply` are the field manager's.
func (a *applying) takenOver(live *unstructured.Unstructured) (_ *unstructured.Unstructured, differs bool, err error) {
	if live == nil || !slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return ClientSideManagers.Has(entry.Manager) }) {
		return live, false, nil
	}
	live = live.DeepCopy()
	return live, true, csaupgrade.UpgradeManagedFields(live, ClientSideManagers, managerOf(a.request))
}

// tryTakingOver works out two writes on the draft, since a dry run cannot follow another. The API server then judges the result.
func (a *applying) tryTakingOver(ctx context.Context, t *trial) error {
	live, differs, err := a.takenOver(t.live)
	if !differs || err != nil {
		return err
	}
	result, err := a.world.Applied(ctx, managerOf(a.request), live, t.object)
	if err != nil {
		return err
	}
	before, err := t.live.MarshalJSON()
	if err != nil {
		return err
	}
	after, err := result.MarshalJSON()
	if err != nil {
		return err
	}
	patch, err := jsonpatch.CreateMergePatch(before, after)
	if err != nil {
		return err
	}
	return a.caller.dryRun(ctx, t, http.MethodPatch, string(types.MergePatchType), json.RawMessage(patch), nil)
}

func (a *applying) delete(ctx context.Context, t *trial) error {
	if apierrors.IsNotFound(t.err) || kube.IsNotServed(t.err) || t.err == nil && t.live == nil {
		t.warnings = append(t.warnings, "it does not exist")
		return nil
	} else if t.err != nil {
		return t.err
	}
	ref := kube.RefOf(t.object)
	contents, err := a.contentsOf(ctx, ref)
	if err != nil {
		return err
	}
	packaged, err := a.packagedIn(ctx, ref)
	if err != nil {
		return err
	}
	for _, object := range append(slices.Concat(contents, packaged), t.live) {
		if _, err := a.world.Client.Delete(ctx, object, metav1.DeletePropagationBackground); err != nil {
			return err
		}
	}
	if ref.Kind == kube.NamespaceKind {
		t.warnings = append(t.warnings, "all else in the namespace is deleted too")
	}
	return nil
}
