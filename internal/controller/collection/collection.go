// Package collection keeps, for each ObservedObjectCollection, one observing Object for every object that it matches.
package collection

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/api/crossplane"
	kubernetesapi "github.com/monoplane/monoplane/api/kubernetes"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/managed/config"
	"github.com/monoplane/monoplane/internal/provider/cluster"
)

const (
	membershipLabel = "kubernetes.crossplane.io/owned-by-collection"
	fieldManager    = "kubernetes.crossplane.io/observed-object-collection-controller"

	maxMembers  = 5000
	listTimeout = 2 * time.Minute
)

// A Reconciler says what the collections work with.
type Reconciler struct {
	// Collection and Object are the two kinds, and Config that of their configs.
	Collection, Object external.Shape
	Config             external.ConfigKind
	// Own is the control plane's API server.
	Own          *rest.Config
	PollInterval time.Duration
}

// Run reconciles the collections of both scopes until the context ends.
func (r Reconciler) Run(ctx context.Context, client *kube.Client, log *slog.Logger) {
	for _, namespaced := range r.Collection.Scopes() {
		kind := r.Collection.GroupVersionKind(namespaced)
		defer loop.Start(ctx, client, log, loop.Spec{
			Name: "collection/" + strings.ToLower(kind.GroupKind().String()), Kind: kind, Synced: true, Reconcile: r.reconcile,
		}).Stop()
	}
	<-ctx.Done()
}

func (r Reconciler) reconcile(ctx context.Context, pass *loop.Pass) error {
	pass.Poll(pass.PollInterval(r.PollInterval))
	collection, err := kube.Decode[kubernetesapi.ObservedObjectCollection](pass.Object)
	if err != nil {
		return err
	}
	if len(collection.Name) > validation.LabelValueMaxLength {
		return loop.Waiting(fmt.Errorf("the name goes into a label, and so may have at most %d characters", validation.LabelValueMaxLength))
	}
	matches, err := r.matches(ctx, pass, collection.Spec.ObserveObjects)
	if err != nil {
		return err
	}
	// Untracked, or each change to a member's status would list the cluster again.
	client, kind := pass.Client.Untracked(), r.Object.GroupVersionKind(collection.Namespace != "")
	members, err := client.ListByIndex(ctx, kind, kube.ByController, string(collection.UID))
	if err != nil {
		return err
	}
	wanted := map[string]bool{}
	var failure error
	for _, match := range matches {
		member := memberFor(pass.Object, collection.Spec.ObjectTemplate.Metadata, kind, &match)
		wanted[member.GetName()] = true
		failure = cmp.Or(failure, keep(ctx, client, pass.Object, member))
	}
	for _, member := range members {
		if !wanted[member.GetName()] && member.GetDeletionTimestamp() == nil {
			_, err := client.Delete(ctx, member, metav1.DeletePropagationBackground)
			failure = cmp.Or(failure, err)
		}
	}
	if failure == nil {
		pass.Status()["membershipLabel"] = map[string]any{membershipLabel: collection.Name}
		pass.SetCondition(crossplane.True(crossplane.TypeReady, crossplane.ReasonAvailable))
	}
	return failure
}

func (r Reconciler) matches(ctx context.Context, pass *loop.Pass, criteria kubernetesapi.Criteria) ([]unstructured.Unstructured, error) {
	selector, err := metav1.LabelSelectorAsSelector(&criteria.Selector)
	if err != nil {
		return nil, loop.Waiting(fmt.Errorf("spec.observeObjects.selector: %w", err))
	}
	reached, err := r.connect(ctx, pass)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var list *unstructured.UnstructuredList
	pass.Slowly(func() {
		client, _, failure := reached.Resource(ctx, schema.FromAPIVersionAndKind(criteria.APIVersion, criteria.Kind), criteria.Namespace)
		if err = failure; err == nil {
			list, err = client.List(ctx, metav1.ListOptions{LabelSelector: selector.String(), Limit: maxMembers})
		}
	})
	if err == nil && list.GetContinue() != "" {
		err = fmt.Errorf("more than %d objects match: narrow the selector", maxMembers)
	}
	if err != nil {
		return nil, fmt.Errorf("spec.observeObjects: %w", err)
	}
	return list.Items, nil
}

func (r Reconciler) connect(ctx context.Context, pass *loop.Pass) (*cluster.Cluster, error) {
	ref, err := config.RefOf(r.Config, pass.Object)
	if err != nil {
		return nil, loop.Waiting(err)
	}
	found, err := config.Find(ctx, pass.Client, r.Config, ref)
	if err != nil {
		return nil, err
	}
	settings, err := found.Read(ctx, pass.Client)
	if err != nil {
		return nil, err
	}
	return cluster.Connect(settings, r.Own)
}

// memberFor names a member as Crossplane's provider does.
func memberFor(collection *unstructured.Unstructured, template kubernetesapi.TemplateMetadata, kind schema.GroupVersionKind, match *unstructured.Unstructured) *unstructured.Unstructured {
	sum := sha256.Sum256([]byte(match.GroupVersionKind().String() + "/" + match.GetNamespace() + "/" + match.GetName()))
	member := kube.Ref{Kind: kind, Namespace: collection.GetNamespace(), Name: fmt.Sprintf("%s-%.7s", collection.GetName(), fmt.Sprintf("%x", sum))}.Empty()
	labels := map[string]string{}
	maps.Copy(labels, template.Labels)
	labels[membershipLabel] = collection.GetName()
	member.SetLabels(labels)
	member.SetAnnotations(template.Annotations)
	member.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(collection, collection.GroupVersionKind())})
	configRef, _, _ := unstructured.NestedMap(collection.Object, "spec", "providerConfigRef")
	member.Object["spec"] = map[string]any{
		"providerConfigRef":  configRef,
		"managementPolicies": []any{string(resource.ActionObserve)},
		"forProvider":        map[string]any{"manifest": kube.RefOf(match).Empty().Object},
	}
	return member
}

func keep(ctx context.Context, client *kube.Client, collection, member *unstructured.Unstructured) error {
	live, err := client.Get(ctx, kube.RefOf(member))
	if err != nil {
		return err
	}
	if live != nil && live.GetLabels()[membershipLabel] != collection.GetName() {
		return errors.New(kube.RefOf(live).String() + " exists, and is not this collection's: rename one of them")
	}
	_, err = apply.Object(ctx, client, fieldManager, member, live)
	return err
}
