package config

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
)

const standardSecretRef = "credentials.secretRef"

var (
	byConfig    = &kube.Index{Values: func(managed *unstructured.Unstructured) []string { return []string{Key(managed)} }}
	byFinalizer = &kube.Index{Values: (*unstructured.Unstructured).GetFinalizers}
)

// Users returns the managed resources that name a config. They are counted themselves, since their
// ProviderConfigUsages go first when a namespace is deleted.
func Users(ctx context.Context, client *kube.Client, provider *external.Provider, ref kube.Ref) ([]*unstructured.Unstructured, error) {
	namespaced := ref.Kind.Group != provider.Config.Group
	var users []*unstructured.Unstructured
	kinds, _ := provider.CurrentKinds()
	for _, kind := range kinds {
		if namespaced && kind.ClusterOnly {
			continue
		}
		more, err := client.ListByIndex(ctx, kind.GroupVersionKind(namespaced), byConfig, keyOf(ref.Kind.Kind, ref.Namespace, ref.Name))
		if err != nil {
			return nil, err
		}
		users = append(users, more...)
	}
	return users, nil
}

// secretFinalizer differs from config to config, so that those that share a Secret need no counting.
func (f Found) secretFinalizer() string {
	sum := sha256.Sum256([]byte(f.Ref.Kind.Group + "/" + f.Ref.String()))
	return "monoplane.dev/credentials-in-use-" + hex.EncodeToString(sum[:8])
}

func (f Found) secrets() []kube.Ref {
	paths := f.Kind.SecretRefs
	if f.Kind.StandardCredentials {
		paths = append(slices.Clone(paths), standardSecretRef)
	}
	var refs []kube.Ref
	for _, use := range SecretUses(f.spec(), f.Kind.Secrets, f.Ref.Namespace) {
		refs = append(refs, use.Secret)
	}
	for _, path := range paths {
		if ref, set := f.secretAt(path); set {
			refs = append(refs, ref)
		}
	}
	return refs
}

// Protect puts finalizers on a config and its Secrets before a resource comes to depend on them.
// A config that is being deleted is left to its controller, which may have let go of it already.
func (f Found) Protect(ctx context.Context, client *kube.Client) error {
	if f.Object == nil || f.Object.GetDeletionTimestamp() != nil {
		return nil
	}
	if err := SetFinalizer(ctx, client, f.Ref, resource.FinalizerInUse, true); err != nil {
		return err
	}
	return f.HoldSecrets(ctx, client, true)
}

// HoldSecrets keeps the config's finalizer on the Secrets that it names while it is in use, and on no others.
func (f Found) HoldSecrets(ctx context.Context, client *kube.Client, inUse bool) error {
	var wanted []kube.Ref
	if inUse {
		wanted = f.secrets()
	}
	finalizer := f.secretFinalizer()
	for _, ref := range wanted {
		if err := SetFinalizer(ctx, client, ref, finalizer, true); err != nil {
			return err
		}
	}
	held, err := client.ListByIndex(ctx, kube.SecretKind, byFinalizer, finalizer)
	if err != nil {
		return err
	}
	for _, secret := range held {
		if ref := kube.RefOf(secret); !slices.Contains(wanted, ref) {
			if err := SetFinalizer(ctx, client, ref, finalizer, false); err != nil {
				return err
			}
		}
	}
	return nil
}

// Release lets go of a config that has no users, and of its Secrets.
func Release(ctx context.Context, client *kube.Client, ref kube.Ref) error {
	if err := (Found{Ref: ref}).HoldSecrets(ctx, client, false); err != nil {
		return err
	}
	return SetFinalizer(ctx, client, ref, resource.FinalizerInUse, false)
}

// SetFinalizer puts a finalizer on an object, unless it is being deleted, or takes it off.
func SetFinalizer(ctx context.Context, client *kube.Client, ref kube.Ref, finalizer string, want bool) error {
	for {
		object, err := client.Get(ctx, ref)
		if object == nil || slices.Contains(object.GetFinalizers(), finalizer) == want || want && object.GetDeletionTimestamp() != nil {
			return err
		}
		finalizers := slices.DeleteFunc(object.GetFinalizers(), func(name string) bool { return name == finalizer })
		if want {
			finalizers = append(finalizers, finalizer)
		}
		object = object.DeepCopy()
		object.SetFinalizers(finalizers)
		switch _, err := client.Update(ctx, object); {
		case err == nil, apierrors.IsNotFound(err):
			return nil
		case !apierrors.IsConflict(err) || !changedSince(ctx, client, object):
			return fmt.Errorf("cannot update the finalizers of %s: %w", ref, err)
		}
	}
}

func changedSince(ctx context.Context, client *kube.Client, old *unstructured.Unstructured) bool {
	current, err := client.Get(ctx, kube.RefOf(old))
	return err == nil && (current == nil || current.GetResourceVersion() != old.GetResourceVersion())
}
