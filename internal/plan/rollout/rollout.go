// Package rollout carries out a plan from the client's side, with the user's own credentials.
//
// Apply writes the manifests, and Follow waits until all that the plan changes is ready or stuck.
package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/util/csaupgrade"
	"k8s.io/client-go/util/retry"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/plan"
	"github.com/monoplane/monoplane/internal/seed"
)

const (
	pause = 250 * time.Millisecond
	// catchUp is how long after an XRD or CRD was applied a refusal is put down to its kind not being served yet.
	catchUp = time.Minute
)

// A Rollout is the application of one request.
type Rollout struct {
	request api.Request
	rest    rest.Interface
	client  dynamic.Interface
	mapper  *restmapper.DeferredDiscoveryRESTMapper
	// report is told each step, in a line.
	report  func(line string)
	applied []api.Object
}

// New returns a rollout that has done nothing yet. The request must name its field manager.
func New(config *rest.Config, request api.Request, report func(line string)) (*Rollout, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{} // The plan has shown them.
	kinds, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	client, err := dynamic.NewForConfig(config)
	return &Rollout{
		request: request, rest: kinds.RESTClient(), client: client, report: report,
		mapper: restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(kinds)),
	}, err
}

// Apply writes the manifests in the order that the plan took them in. One that is refused does not stop the others.
func (r *Rollout) Apply(ctx context.Context) error {
	manifests := slices.Clone(r.request.Manifests)
	rank := func(m api.Manifest) int { return seed.Rank(&unstructured.Unstructured{Object: m.Object}) }
	slices.SortStableFunc(manifests, func(a, b api.Manifest) int { return rank(a) - rank(b) })
	var failures []error
	var patientUntil time.Time
	if unserved := slices.DeleteFunc(slices.Clone(manifests), r.isServed); len(unserved) > 0 {
		if _, err := plan.Ask(ctx, r.rest, api.Request{Manifests: unserved, Activate: true}); err != nil {
			return err
		}
		patientUntil = time.Now().Add(catchUp)
	}
	for _, manifest := range manifests {
		object := (&unstructured.Unstructured{Object: manifest.Object}).DeepCopy()
		err := r.apply(ctx, object)
		for ; err != nil && !apierrors.IsForbidden(err) && time.Now().Before(patientUntil) && ctx.Err() == nil; err = r.apply(ctx, object) {
			time.Sleep(pause)
			r.mapper.Reset()
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %s: %w", manifest.Source, kube.RefOf(object), err))
			continue
		}
		r.report(fmt.Sprintf("%s: applied", kube.RefOf(object)))
		r.applied = append(r.applied, api.Object{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()})
		if seed.Defines(object) {
			patientUntil = time.Now().Add(catchUp)
		}
	}
	return errors.Join(failures...)
}

func (r *Rollout) isServed(manifest api.Manifest) bool {
	_, _, err := r.mapping((&unstructured.Unstructured{Object: manifest.Object}).GroupVersionKind())
	return !meta.IsNoMatchError(err)
}

func (r *Rollout) mapping(kind schema.GroupVersionKind) (_ dynamic.NamespaceableResourceInterface, namespaced bool, err error) {
	mapping, err := r.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return nil, false, err
	}
	return r.client.Resource(mapping.Resource), mapping.Scope.Name() == meta.RESTScopeNameNamespace, nil
}

func (r *Rollout) apply(ctx context.Context, object *unstructured.Unstructured) error {
	all, namespaced, err := r.mapping(object.GroupVersionKind())
	if err != nil {
		return err
	}
	seed.Place(object, namespaced, r.request.Namespace)
	if err := seed.Normalise(object); err != nil {
		return err
	}
	resource := all.Namespace(object.GetNamespace())
	if err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return r.takeOver(ctx, resource, object.GetName()) }); err != nil {
		return err
	}
	body, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	_, err = resource.Patch(ctx, object.GetName(), types.ApplyPatchType, body,
		metav1.PatchOptions{FieldManager: r.request.FieldManager, Force: new(true), FieldValidation: metav1.FieldValidationStrict})
	return err
}

func (r *Rollout) takeOver(ctx context.Context, resource dynamic.ResourceInterface, name string) error {
	live, err := resource.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, plan.ClientSideManagers, r.request.FieldManager)
	if patch != nil {
		_, err = resource.Patch(ctx, name, types.JSONPatchType, patch, metav1.PatchOptions{})
	}
	return err
}
