package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/cluster"
)

// maxManagerLength is the longest name of a field manager that Kubernetes takes.
const maxManagerLength = 128

type mirror struct {
	Manifest map[string]any `json:"manifest"`
}

type (
	resource    = external.Resource[parameters]
	observation = external.Observation[parameters, mirror]
)

type objects struct{}

func (objects) Identity(r resource) (string, error) {
	manifest := r.Parameters.manifest()
	kind := manifest.GroupVersionKind()
	if kind.Version == "" || kind.Kind == "" {
		return "", errors.New("spec.forProvider.manifest needs an apiVersion and a kind")
	}
	_, err := readinessOf(r.Parameters.Readiness)
	return kind.GroupKind().String() + " " + strings.TrimPrefix(manifest.GetNamespace()+"/"+manifest.GetName(), "/"), err
}

// locate returns the client for the object, and the manifest as that client takes it.
func locate(ctx context.Context, c *connection, r resource) (dynamic.ResourceInterface, *unstructured.Unstructured, error) {
	manifest := r.Parameters.manifest().DeepCopy()
	if r.Deleting {
		// The recorded version may have been retired, while the object lives on in another.
		kind, err := c.Served(ctx, manifest.GroupVersionKind())
		if err != nil {
			return nil, nil, err
		}
		manifest.SetGroupVersionKind(kind)
	}
	client, namespaced, err := c.Resource(ctx, manifest.GroupVersionKind(), manifest.GetNamespace())
	if namespaced && manifest.GetNamespace() == "" {
		return nil, nil, fmt.Errorf("a %s needs a namespace: set spec.forProvider.manifest.metadata.namespace", manifest.GetKind())
	}
	if !namespaced {
		manifest.SetNamespace("")
	}
	// A manifest that was copied from a cluster has these.
	manifest.SetResourceVersion("")
	manifest.SetUID("")
	manifest.SetManagedFields(nil)
	return client, manifest, err
}

// applying uses the manager of Crossplane's provider, so that an object that it made loses the fields taken out later.
func applying(r resource, dryRun ...string) metav1.ApplyOptions {
	manager := "provider-kubernetes/" + r.Name
	return metav1.ApplyOptions{FieldManager: manager[:min(len(manager), maxManagerLength)], Force: true, DryRun: dryRun}
}

func (o objects) Observe(ctx context.Context, c *connection, r resource) (seen observation, err error) {
	client, manifest, err := locate(ctx, c, r)
	var live *unstructured.Unstructured
	if err == nil {
		live, err = client.Get(ctx, manifest.GetName(), metav1.GetOptions{})
	}
	if apierrors.IsNotFound(err) || errors.Is(err, cluster.ErrNotServed) {
		return seen, nil
	}
	if seen.Exists = true; err != nil || r.Deleting {
		return seen, err
	}
	if identity, _ := o.Identity(r); r.Parameters.Watch {
		c.watch(client, identity, live)
	}
	if !r.ReadOnly {
		if seen.Changes, err = changesOf(ctx, client, r, manifest, live); err != nil {
			return seen, err
		}
	}
	seen.AtProvider.Manifest = shown(live, r.Parameters.Hidden)
	ready, err := readinessOf(r.Parameters.Readiness)
	if err != nil {
		return seen, err
	}
	var missing string
	seen.ConnectionDetails, missing = c.Details(ctx, r.Parameters.Details, r.Parameters.manifest().GetNamespace(), nil)
	seen.NotReady, seen.DetailsUnknown = cmp.Or(ready(ctx, live), missing), missing != ""
	return seen, nil
}

// changesOf asks the cluster what applying would do, so that its defaults and spellings are no difference.
func changesOf(ctx context.Context, client dynamic.ResourceInterface, r resource, manifest, live *unstructured.Unstructured) (external.Diff, error) {
	applied, err := client.Apply(ctx, manifest.GetName(), manifest, applying(r, metav1.DryRunAll))
	if _, refused := errors.AsType[*apierrors.StatusError](err); refused {
		return external.Sensitive("manifest"), nil // Update says why, and the object that is there stays in use.
	} else if err != nil {
		return nil, err
	}
	if applied.GetResourceVersion() != live.GetResourceVersion() {
		// It changed between the two requests, so it is read once more.
		if live, err = client.Get(ctx, manifest.GetName(), metav1.GetOptions{}); err != nil {
			return nil, err
		}
	}
	return diff(live, applied, r.Parameters.Hidden), nil
}

func (objects) Create(ctx context.Context, c *connection, r resource) (external.Result, error) {
	client, manifest, err := locate(ctx, c, r)
	if err != nil {
		return external.Result{}, external.NothingCreated(err)
	}
	// No object has this version, so one that has appeared since is a conflict. A create ignores it.
	manifest.SetResourceVersion("1")
	_, err = client.Apply(ctx, manifest.GetName(), manifest, applying(r))
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok && refusal.Status().Code/100 == 4 {
		err = external.NothingCreated(err)
	}
	return external.Result{}, err
}

func (objects) Update(ctx context.Context, c *connection, r resource, _ external.Diff) (external.Result, error) {
	client, manifest, err := locate(ctx, c, r)
	if err == nil {
		_, err = client.Apply(ctx, manifest.GetName(), manifest, applying(r))
	}
	return external.Result{}, err
}

func (objects) Delete(ctx context.Context, c *connection, r resource) error {
	client, manifest, err := locate(ctx, c, r)
	if err != nil {
		return err
	}
	live, err := client.Get(ctx, manifest.GetName(), metav1.GetOptions{})
	if err == nil && live.GetDeletionTimestamp() == nil {
		err = client.Delete(ctx, live.GetName(), metav1.DeleteOptions{
			Preconditions:     metav1.NewUIDPreconditions(string(live.GetUID())),
			PropagationPolicy: new(cmp.Or(r.Parameters.Propagation, metav1.DeletePropagationBackground)),
		})
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
