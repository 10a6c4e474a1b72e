// Package rbac keeps the ClusterRoles of every provider and XRD, and the aggregates that gather them. Call Start once.
package rbac

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"sync"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/rbac"
	"github.com/monoplane/monoplane/internal/xrd"
)

const (
	reasonRoles = "ApplyClusterRoles"
	retryPause  = time.Second
)

// Start runs the controllers until the context ends or stop is called. Providers run in the namespace.
func Start(ctx context.Context, client *kube.Client, log *slog.Logger, namespace string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	definitions := loop.Start(ctx, client, log, loop.Spec{Name: "rbac/definition", Kind: v1.CompositeResourceDefinitionGroupVersionKind, Reconcile: keepComposite})
	revisions := loop.Start(ctx, client, log, loop.Spec{Name: "rbac/provider", Kind: pkg.ProviderRevisionGroupVersionKind, Reconcile: providers{namespace}.keep})
	var running sync.WaitGroup
	for _, keep := range []func(context.Context, *kube.Client) error{keepSubstitutes, keepLeaving, keepAggregates} {
		running.Go(func() {
			client.Follow(ctx, retryPause, func(client *kube.Client) error {
				err := keep(ctx, client)
				if err != nil && ctx.Err() == nil && !loop.IsStale(err) {
					log.Warn("cannot keep the plane's roles", "error", err)
				}
				return err
			})
		})
	}
	return func() {
		cancel()
		definitions.Stop()
		revisions.Stop()
		running.Wait()
	}
}

// keepAggregates leaves alone the aggregates that exist, which may be an administrator's or Crossplane's.
func keepAggregates(ctx context.Context, client *kube.Client) error {
	failure := keepRoles(ctx, client, nil, rbac.Base())
	missing := []runtime.Object{rbac.Masters()}
	for _, aggregate := range rbac.Aggregates() {
		missing = append(missing, aggregate)
	}
	for _, typed := range missing {
		wanted, live, err := read(ctx, client, typed)
		if err == nil && live == nil {
			_, err = client.Create(ctx, wanted)
		}
		failure = errors.Join(failure, err)
	}
	return failure
}

var provided = &kube.Index{Values: func(crd *unstructured.Unstructured) []string {
	if custody.Ours(crd) || custody.Has(crd, custody.AnnotationImported) || custody.Has(crd, custody.AnnotationYielded) && custody.Owner(crd) == nil {
		return []string{"true"}
	}
	return nil
}}

// keepSubstitutes also covers the kinds that are changing hands, which no revision's role may cover at that moment.
func keepSubstitutes(ctx context.Context, client *kube.Client) error {
	crds, err := client.ListByIndex(ctx, kube.CRDKind, provided, "true")
	if err != nil {
		return err
	}
	return keepRoles(ctx, client, nil, rbac.OfSubstitutes(definedBy(crds)))
}

func definedBy(crds []*unstructured.Unstructured) (resources []schema.GroupResource) {
	for _, crd := range crds {
		if resource, err := rbac.Parse(crd.GetName()); err == nil {
			resources = append(resources, resource)
		}
	}
	return resources
}

var leaving = &kube.Index{Values: func(definition *unstructured.Unstructured) []string {
	if definition.GetDeletionTimestamp() != nil {
		return []string{"true"}
	}
	return nil
}}

// keepLeaving lets the plane finish the instances of a deleted XRD, whose own roles a deletion in the foreground takes first.
func keepLeaving(ctx context.Context, client *kube.Client) error {
	definitions, err := client.ListByIndex(ctx, v1.CompositeResourceDefinitionGroupVersionKind, leaving, "true")
	if err != nil {
		return err
	}
	var resources []schema.GroupResource
	for _, definition := range definitions {
		crds, err := client.ListByIndex(ctx, kube.CRDKind, kube.ByController, string(definition.GetUID()))
		if err != nil {
			return err
		}
		resources = append(resources, definedBy(crds)...)
	}
	return keep(ctx, client, nil, rbac.OfLeaving(resources), "rules")
}

// keepComposite grants nothing over a kind until its CRD is this XRD's: anybody's CRD could be named in one.
func keepComposite(ctx context.Context, pass *loop.Pass) error {
	x, err := xrd.Decode(pass.Object)
	if err != nil {
		return err
	}
	var resources [2][]schema.GroupResource
	for i, name := range xrd.CRDNames(x) {
		resource, err := rbac.Parse(name)
		if err != nil {
			pass.Warn(reasonRoles, "No role covers it, since "+err.Error())
			continue
		}
		crd, err := pass.Client.Get(ctx, kube.Ref{Kind: kube.CRDKind, Name: name})
		if err != nil {
			return err
		}
		if crd != nil && metav1.IsControlledBy(crd, pass.Object) {
			resources[i] = append(resources[i], resource)
		}
	}
	return loop.WithReason(reasonRoles, keepRoles(ctx, pass.Client, pass.Stored(), rbac.OfComposite(x.Name, resources[0], resources[1])))
}

func keepRoles(ctx context.Context, client *kube.Client, owner *unstructured.Unstructured, roles []*rbacv1.ClusterRole) (err error) {
	for _, role := range roles {
		err = errors.Join(err, keep(ctx, client, owner, role, "rules"))
	}
	return err
}

func read(ctx context.Context, client *kube.Client, typed runtime.Object) (wanted, live *unstructured.Unstructured, err error) {
	wanted = &unstructured.Unstructured{}
	if wanted.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(typed); err != nil {
		return nil, nil, err
	}
	live, err = client.Get(ctx, kube.RefOf(wanted))
	return wanted, live, err
}

// keep makes one field of an object as wanted, and adds the wanted labels and owner, which may be nil.
// It creates no object in which that field is empty.
func keep(ctx context.Context, client *kube.Client, owner *unstructured.Unstructured, typed runtime.Object, field string) error {
	wanted, live, err := read(ctx, client, typed)
	if err != nil || live == nil && wanted.Object[field] == nil {
		return err
	}
	next, write := wanted, client.Create
	if live != nil {
		if controller := metav1.GetControllerOf(live); controller != nil && (owner == nil || !apply.Names(*controller, owner)) {
			return fmt.Errorf("%s belongs to %s %s: delete it", kube.RefOf(live), controller.Kind, controller.Name)
		}
		if reflect.DeepEqual(live.Object[field], wanted.Object[field]) && (owner == nil || metav1.IsControlledBy(live, owner)) &&
			labels.SelectorFromValidatedSet(wanted.GetLabels()).Matches(labels.Set(live.GetLabels())) {
			return nil
		}
		next, write = live.DeepCopy(), client.Update
		next.Object[field] = wanted.Object[field]
		next.SetLabels(labels.Merge(live.GetLabels(), wanted.GetLabels()))
	}
	if owner != nil {
		next.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
	}
	if _, err := write(ctx, next); err != nil {
		return fmt.Errorf("cannot write %s: %w", kube.RefOf(next), err)
	}
	return nil
}
