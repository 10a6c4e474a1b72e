package terraform_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/controller/providerconfig"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed"
	"github.com/monoplane/monoplane/internal/managed/crd"
	"github.com/monoplane/monoplane/internal/provider/terraform"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/test/apiserver"
	"github.com/monoplane/monoplane/test/plugins"
)

func TestMain(m *testing.M) { apiserver.Main(m, nil) }

// A rig is one test's life cycles, with a namespace for its objects and another for their state.
// Tests run one after another, since a life cycle serves every namespace.
type rig struct {
	*testing.T
	client            *kube.Client
	namespace, states string
	// kinds finds a kind by its name, or for a data source by "data." and its name.
	kinds   map[string]terraform.Kind
	created []kube.Ref
	stops   []func()
	// cancel asks the latest life cycle to stop, and does not wait.
	cancel func()
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, client: apiserver.Client(t), kinds: map[string]terraform.Kind{}}
	r.namespace, r.states = apiserver.Namespace(t, r.client), apiserver.Namespace(t, r.client)
	t.Cleanup(func() {
		r.stop()
		for _, ref := range r.created {
			if object, _ := r.client.Patch(context.Background(), ref, map[string]any{"metadata": map[string]any{"finalizers": nil}}); object != nil {
				_, _ = r.client.Delete(context.Background(), object, metav1.DeletePropagationBackground) // It may be gone by now.
			}
		}
	})
	return r
}

func open(t testing.TB, provider plugins.Provider, own dialect.Dialect) *terraform.Release {
	t.Helper()
	return apiserver.Must(terraform.Open(t.Context(), terraform.Binary{Source: provider.Source, Version: provider.Version, Path: provider.Path}, plugins.SchemaCache(), own))(t)
}

func kindOf(t testing.TB, release *terraform.Release, name string) terraform.Kind {
	t.Helper()
	name, data := strings.CutPrefix(name, "data.")
	at := slices.IndexFunc(release.Kinds(), func(kind terraform.Kind) bool { return kind.Type.Name == name && kind.Type.Data == data })
	if at < 0 {
		t.Fatalf("%s has no %s", release.Source, name)
	}
	return release.Kinds()[at]
}

// run starts a provider's life cycle, and only then activates the types.
func (r *rig) run(release *terraform.Release, types ...string) {
	r.Helper()
	r.install(release.ConfigCRDs())
	client, log := apiserver.Client(r), slog.New(slog.DiscardHandler)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	options := managed.Options{Namespace: r.states, PollInterval: 300 * time.Millisecond, Changes: &managed.Changes{}}
	running.Go(func() { managed.Run(ctx, client, log, release.Provider(), options) })
	running.Go(func() { providerconfig.Run(ctx, client, log, release.Provider()) })
	r.cancel, r.stops = cancel, append(r.stops, func() { cancel(); running.Wait() })

	config := terraform.Kind{Shape: release.Provider().Config.Shape}
	r.kinds[crd.KindConfig] = config
	config.Kind = crd.KindClusterConfig
	r.kinds[crd.KindClusterConfig] = config
	for _, name := range types {
		r.check(release.Activate(r.serve(release, name)))
	}
}

// serve installs the CRDs of a type.
func (r *rig) serve(release *terraform.Release, name string) terraform.Kind {
	r.Helper()
	kind := kindOf(r, release, name)
	r.install(apiserver.Must(release.CRDs(kind))(r))
	if kind.Type.Data {
		r.kinds["data."+kind.Kind] = kind
	} else {
		r.kinds[kind.Kind] = kind
	}
	return kind
}

func (r *rig) stop() {
	for _, stop := range r.stops {
		stop()
	}
	r.stops = nil
}

func (r *rig) install(definitions []*extv1.CustomResourceDefinition) {
	r.Helper()
	for _, definition := range definitions {
		ref := kube.Ref{Kind: kube.CRDKind, Name: definition.Name}
		apiserver.Eventually(r, func() error {
			write := r.client.Create
			if stored := r.get(ref); stored != nil {
				crd.KeepRetired(definition, apiserver.Must(kube.Decode[extv1.CustomResourceDefinition](stored))(r))
				definition.ResourceVersion, write = stored.GetResourceVersion(), r.client.Update
			}
			_, err := write(r.Context(), &unstructured.Unstructured{Object: apiserver.Must(runtime.DefaultUnstructuredConverter.ToUnstructured(definition))(r)})
			return err
		})
		kind := schema.GroupVersionKind{Group: definition.Spec.Group, Version: definition.Spec.Versions[0].Name, Kind: definition.Spec.Names.Kind}
		apiserver.Eventually(r, func() error { _, err := r.client.ListLive(r.Context(), kind, "", 1); return err })
	}
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// ref reads "Kind name" for an object in the rig's namespace, and "Kind /name" for a cluster-scoped one.
func (r *rig) ref(text string) kube.Ref {
	kind, name, _ := strings.Cut(text, " ")
	name, cluster := strings.CutPrefix(name, "/")
	ref := kube.Ref{Kind: r.kinds[kind].GroupVersionKind(!cluster), Name: name}
	if !cluster && kind != crd.KindClusterConfig {
		ref.Namespace = r.namespace
	}
	if kind == "Secret" {
		ref.Kind = kube.SecretKind
	}
	return ref
}

// try applies the inside of a YAML flow mapping.
func (r *rig) try(ref kube.Ref, format string, args ...any) error {
	object := apiserver.Object(r, "{kind: any, "+format+"}", args...)
	object.SetGroupVersionKind(ref.Kind)
	object.SetNamespace(ref.Namespace)
	object.SetName(ref.Name)
	r.created = append(r.created, ref)
	_, err := r.client.As("user").Apply(r.Context(), object)
	return err
}

func (r *rig) apply(name, format string, args ...any) kube.Ref {
	r.Helper()
	r.check(r.try(r.ref(name), format, args...))
	return r.ref(name)
}

func (r *rig) patch(ref kube.Ref, format string, args ...any) {
	r.Helper()
	apiserver.Must(r.client.Patch(r.Context(), ref, apiserver.Object(r, "{kind: %s, "+format+"}", append([]any{ref.Kind.Kind}, args...)...).Object))(r)
}

func (r *rig) get(ref kube.Ref) *unstructured.Unstructured {
	r.Helper()
	return apiserver.Must(r.client.GetLive(r.Context(), ref))(r)
}

// field returns a string as it is, and anything else as JSON.
func (r *rig) field(ref kube.Ref, path string) string {
	r.Helper()
	value, _, _ := unstructured.NestedFieldNoCopy(cmp.Or(r.get(ref), ref.Empty()).Object, strings.FieldsFunc(path, func(c rune) bool { return c == '.' })...)
	if text, is := value.(string); is || value == nil {
		return text
	}
	return string(apiserver.Must(json.Marshal(value))(r))
}

func (r *rig) externalName(ref kube.Ref) string {
	return r.get(ref).GetAnnotations()[crossplane.AnnotationExternalName]
}

func (r *rig) secret(name, key string) string {
	return string(kube.SecretData(r.get(r.ref("Secret " + name)))[key])
}

// until waits for a value.
func until[T comparable](r *rig, get func() T, want T) {
	r.Helper()
	apiserver.Eventually(r, func() error {
		if got := get(); got != want {
			return fmt.Errorf("got %v, want %v", got, want)
		}
		return nil
	})
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

// condition waits until one of the current generation reads "Status: message" with all the parts.
func (r *rig) condition(ref kube.Ref, conditionType string, parts ...string) {
	r.Helper()
	apiserver.Eventually(r, func() error {
		object := cmp.Or(r.get(ref), ref.Empty())
		c := crossplane.ConditionOf(object.Object, conditionType)
		text := fmt.Sprintf("%s: %s", c.Status, c.Message)
		if c.ObservedGeneration != object.GetGeneration() || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) }) {
			return fmt.Errorf("%s: want %s with %q, have %v", ref, conditionType, parts, r.field(ref, "status.conditions"))
		}
		return nil
	})
}

func (r *rig) ready(ref kube.Ref) kube.Ref {
	r.Helper()
	r.condition(ref, "Ready", "True:")
	r.condition(ref, "Synced", "True:")
	return ref
}

func (r *rig) stuck(ref kube.Ref, parts ...string) {
	r.Helper()
	r.condition(ref, "Synced", append(parts, "False:")...)
}

// look has the object looked at once more.
func (r *rig) look(ref kube.Ref) {
	r.Helper()
	token := time.Now().Format(time.RFC3339Nano)
	r.patch(ref, `metadata: {annotations: {crossplane.io/reconcile-requested-at: "%s"}}`, token)
	until(r, func() string { return r.field(ref, "status.lastHandledReconcileAt") }, token)
}

// steady checks that further looks change neither the external resource nor the stored state.
func (r *rig) steady(refs ...kube.Ref) {
	r.Helper()
	versions := func() (all string) {
		for _, ref := range refs {
			r.look(r.ready(ref))
		}
		for _, secret := range apiserver.Must(r.client.ListLive(r.Context(), kube.SecretKind, "", 0))(r) {
			if secret.GetNamespace() == r.states || secret.GetNamespace() == r.namespace {
				all += secret.GetResourceVersion() + " "
			}
		}
		for _, event := range apiserver.Must(r.client.ListLive(r.Context(), schema.GroupVersionKind{Version: "v1", Kind: "Event"}, "", 0))(r) {
			if event.Object["reason"] == "UpdatedExternalResource" && strings.HasPrefix(fmt.Sprint(event.Object["message"]), "Undid") {
				all += fmt.Sprint(event.Object["message"], event.Object["count"])
			}
		}
		return all
	}
	versions()
	equal(r, versions(), versions())
}

func (r *rig) delete(ref kube.Ref) {
	r.Helper()
	apiserver.Must(r.client.Delete(r.Context(), r.get(ref), metav1.DeletePropagationBackground))(r)
}

func (r *rig) gone(ref kube.Ref) {
	r.Helper()
	apiserver.Eventually(r, func() error {
		if object := r.get(ref); object != nil {
			return fmt.Errorf("%s is still there: %v", ref, object.Object["status"])
		}
		return nil
	})
}

func (r *rig) remove(ref kube.Ref) { r.Helper(); r.delete(ref); r.gone(ref) }
