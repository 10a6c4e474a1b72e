// Package config finds the ProviderConfig of a managed resource, reads its credentials, and keeps
// both from being deleted while they are in use.
package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed/crd"
)

const defaultName = "default"

// Kinds returns the kinds of config that a provider has.
func Kinds(kind external.ConfigKind) []schema.GroupVersionKind {
	if kind.None {
		return nil
	}
	if kind.ClusterOnly {
		return []schema.GroupVersionKind{kind.GroupVersionKind(false)}
	}
	twin := kind.GroupVersionKind(true).GroupVersion()
	return []schema.GroupVersionKind{kind.GroupVersionKind(false), twin.WithKind(crd.KindConfig), twin.WithKind(crd.KindClusterConfig)}
}

// Key tells apart the configs that managed resources of one kind can use.
func Key(managed *unstructured.Unstructured) string { return keyOf(named(managed)) }

func keyOf(kind, namespace, name string) string { return kind + "/" + namespace + "/" + name }

func named(managed *unstructured.Unstructured) (kind, namespace, name string) {
	kind, _, _ = unstructured.NestedString(managed.Object, "spec", "providerConfigRef", "kind")
	name, _, _ = unstructured.NestedString(managed.Object, "spec", "providerConfigRef", "name")
	if kind = cmp.Or(kind, crd.KindConfig); kind == crd.KindConfig {
		namespace = managed.GetNamespace()
	}
	return kind, namespace, name
}

// RefOf names the config that a managed resource uses.
func RefOf(kind external.ConfigKind, managed *unstructured.Unstructured) (kube.Ref, error) {
	configKind, namespace, name := named(managed)
	if configKind != crd.KindConfig && configKind != crd.KindClusterConfig {
		return kube.Ref{}, fmt.Errorf("spec.providerConfigRef.kind is %q: write %s or %s", configKind, crd.KindConfig, crd.KindClusterConfig)
	}
	version := kind.GroupVersionKind(managed.GetNamespace() != "").GroupVersion()
	return kube.Ref{Kind: version.WithKind(configKind), Namespace: namespace, Name: name}, nil
}

// A Found is a config that has been looked up.
type Found struct {
	Ref kube.Ref
	// Object is nil for an optional config that does not exist.
	Object *unstructured.Unstructured
	Kind   external.ConfigKind
}

// Find looks a config up in the cache.
func Find(ctx context.Context, client *kube.Client, kind external.ConfigKind, ref kube.Ref) (Found, error) {
	if kind.None {
		return Found{Ref: ref, Kind: kind}, nil
	}
	object, err := client.Get(ctx, ref)
	if err == nil && object == nil && (!kind.Optional || ref.Name != defaultName || ref.Namespace != "") {
		err = cause.Mark(cause.ProviderConfigMissing, ref.Object(),
			fmt.Errorf("%s (%s) does not exist: create it, or name another in spec.providerConfigRef", ref, ref.Kind.GroupVersion()))
	}
	return Found{Ref: ref, Object: object, Kind: kind}, err
}

// Tenant reports whether the config is a tenant's own.
func (f Found) Tenant() bool { return f.Ref.Namespace != "" }

// AllowsAdoption reports whether an administrator lets a namespace take over what it did not create.
func (f Found) AllowsAdoption(namespace string) bool {
	return f.lists(resource.AnnotationAllowAdoption, namespace) || f.lists(resource.AnnotationAllowAdoption, "*")
}

// MovedFrom reports whether the config says that the resources of another server are now on its own.
func (f Found) MovedFrom(server string) bool { return f.lists(resource.AnnotationMovedFrom, server) }

func (f Found) lists(annotation, value string) bool {
	if f.Object == nil {
		return false
	}
	// A server's name may itself hold a comma.
	list := f.Object.GetAnnotations()[annotation]
	return list == value || slices.ContainsFunc(strings.Split(list, ","), func(item string) bool { return strings.TrimSpace(item) == value })
}

func (f Found) spec() external.Fields {
	if f.Object == nil {
		return nil
	}
	spec, _ := f.Object.Object["spec"].(map[string]any)
	return spec
}

// Read returns what a provider connects with.
func (f Found) Read(ctx context.Context, client *kube.Client) (external.Config, error) {
	config, err := f.read(ctx, client)
	return config, cause.Mark(cause.CredentialsMissing, cmp.Or(cause.Of(err).About, f.Ref.Object()), err)
}

func (f Found) read(ctx context.Context, client *kube.Client) (external.Config, error) {
	config := external.Config{Spec: f.spec(), Tenant: f.Tenant(), Namespace: f.Ref.Namespace, Secrets: map[string]map[string][]byte{}}
	if f.Kind.Account != nil && !f.Tenant() {
		var err error
		if config.Account, err = f.Kind.Account(ctx); err != nil {
			return config, err
		}
	}
	for _, use := range SecretUses(f.spec(), f.Kind.Secrets, f.Ref.Namespace) {
		value, err := use.Read(ctx, client)
		if err != nil {
			return config, fmt.Errorf("%s: spec.%w", f.Ref, err)
		}
		if config.Values == nil {
			config.Values = map[string]string{}
		}
		config.Values[use.Path] = value
	}
	for _, path := range f.Kind.SecretRefs {
		ref, set := f.secretAt(path)
		if !set {
			continue
		}
		data, err := readSecret(ctx, client, ref)
		if err != nil {
			return config, fmt.Errorf("%s: spec.%s: %w", f.Ref, path, err)
		}
		config.Secrets[path] = data
	}
	if f.Kind.StandardCredentials {
		var err error
		if config.Credentials, err = f.readCredentials(ctx, client); err != nil {
			return config, fmt.Errorf("%s: spec.credentials: %w", f.Ref, err)
		}
	}
	return config, nil
}

// secretAt never leads out of a tenant's namespace.
func (f Found) secretAt(path string) (kube.Ref, bool) {
	fields, _, _ := unstructured.NestedStringMap(f.spec(), strings.Split(path, ".")...)
	return kube.SecretRef(cmp.Or(f.Ref.Namespace, fields["namespace"]), fields["name"]), fields["name"] != ""
}

func (f Found) readCredentials(ctx context.Context, client *kube.Client) ([]byte, error) {
	var spec struct {
		Credentials resource.Credentials `json:"credentials"`
	}
	if err := f.spec().Decode(&spec); err != nil {
		return nil, err
	}
	switch from := spec.Credentials; {
	case from.Source == resource.SourceNone:
		return nil, nil
	case from.Source == resource.SourceSecret && from.SecretRef != nil:
		if f.Tenant() && cmp.Or(from.SecretRef.Namespace, f.Ref.Namespace) != f.Ref.Namespace {
			return nil, fmt.Errorf("secretRef.namespace is %q, and a namespaced config reads only its own namespace", from.SecretRef.Namespace)
		}
		ref, _ := f.secretAt(standardSecretRef)
		return SecretValue(ctx, client, ref, from.SecretRef.Key)
	case from.Source != resource.SourceSecret && f.Tenant():
		return nil, fmt.Errorf("source %s belongs to the host, and a namespaced config may use only None and Secret", from.Source)
	case from.Source == resource.SourceInjectedIdentity:
		return nil, nil
	case from.Source == resource.SourceEnvironment && from.Env != nil:
		if value, set := os.LookupEnv(from.Env.Name); set {
			return []byte(value), nil
		}
		return nil, fmt.Errorf("the control plane has no environment variable %s", from.Env.Name)
	case from.Source == resource.SourceFilesystem && from.FS != nil:
		return os.ReadFile(from.FS.Path)
	}
	return nil, errors.New("source Secret needs secretRef, Environment needs env, and Filesystem needs fs")
}

func readSecret(ctx context.Context, client *kube.Client, ref kube.Ref) (map[string][]byte, error) {
	secret, err := client.Get(ctx, ref)
	if err == nil && secret == nil {
		err = cause.Mark(cause.SecretMissing, ref.Object(), fmt.Errorf("%s does not exist: create it", ref))
	}
	return kube.SecretData(secret), err
}

// SecretValue returns one value of a Secret, which must be there.
func SecretValue(ctx context.Context, client *kube.Client, ref kube.Ref, key string) ([]byte, error) {
	data, err := readSecret(ctx, client, ref)
	if _, found := data[key]; err == nil && !found {
		err = cause.Mark(cause.SecretMissing, ref.Object(), fmt.Errorf("%s has no key %q: add it", ref, key))
	}
	return data[key], err
}
