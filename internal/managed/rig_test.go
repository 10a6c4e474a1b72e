package managed_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/controller/providerconfig"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed"
	"github.com/monoplane/monoplane/internal/managed/crd"
)

const (
	patience = 45 * time.Second
	// fastPoll lets a test wait for further looks.
	fastPoll = 200 * time.Millisecond
)

// A rig is the life cycle of one test, with a world, a state namespace and two tenants of its own.
// The configs "default" of both scopes lead to the server "one".
type rig struct {
	*testing.T
	world        *world
	options      managed.Options
	teamA, teamB string
	wire         *wire
	stop         func()
}

func allKinds() (kinds []schema.GroupVersionKind) {
	for _, definition := range crd.All(new(world).provider()) {
		kinds = append(kinds, schema.GroupVersionKind{Group: definition.Spec.Group, Version: "v1", Kind: definition.Spec.Names.Kind})
	}
	return kinds
}

// newRig does not start the life cycle. It polls so rarely that only a watch can explain what a test sees.
func newRig(t *testing.T) *rig {
	r := &rig{T: t, world: &world{things: map[string]thing{}, calls: map[string]int{}}, stop: func() {}}
	r.options = managed.Options{Namespace: r.namespace(), PollInterval: time.Hour, Changes: &managed.Changes{}}
	r.teamA, r.teamB = r.namespace(), r.namespace()
	t.Cleanup(func() {
		r.stop()
		for _, kind := range allKinds() {
			objects, err := admin.ListLive(context.Background(), kind, "", 0)
			r.check(err)
			for _, object := range objects {
				r.erase(kube.RefOf(object))
			}
		}
	})
	r.apply("ProviderConfig default", "spec: {server: one, credentials: {source: None}}")
	r.apply("ClusterProviderConfig default", "spec: {server: one, credentials: {source: None}}")
	return r
}

func startRig(t *testing.T) *rig {
	r := newRig(t)
	r.start()
	return r
}

func startPolling(t *testing.T) *rig {
	r := newRig(t)
	r.options.PollInterval = fastPoll
	r.start()
	return r
}

// start runs the life cycle as a new process would: with nothing in memory.
func (r *rig) start() { r.startWith(&wire{}) }

func (r *rig) startWith(w *wire) {
	r.stop()
	config := rest.CopyConfig(restConfig)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { w.next = next; return w })
	client, err := kube.New(config)
	r.check(err)
	ctx, cancel := context.WithCancel(context.Background())
	provider := r.world.provider()
	var running sync.WaitGroup
	running.Go(func() { managed.Run(ctx, client, quiet, provider, r.options) })
	running.Go(func() { providerconfig.Run(ctx, client, quiet, provider) })
	r.wire, r.stop = w, func() { cancel(); running.Wait(); client.Close() }
}

// A wire counts the life cycle's writes, and can play its death: from some write on, none arrives.
type wire struct {
	next http.RoundTripper
	// diesAt counts the writes of managed resources and Secrets from 1. Zero is never.
	diesAt int

	mu      sync.Mutex
	writes  []string
	counted int
}

func (w *wire) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet {
		return w.next.RoundTrip(request)
	}
	w.mu.Lock()
	w.writes = append(w.writes, request.Method+" "+request.URL.Path)
	if !strings.Contains(request.URL.Path, "providerconfig") && !strings.Contains(request.URL.Path, "/events") {
		w.counted++
	}
	w.mu.Unlock()
	if w.dead() {
		return &http.Response{StatusCode: http.StatusUnprocessableEntity, Body: io.NopCloser(strings.NewReader("")), Request: request}, nil
	}
	return w.next.RoundTrip(request)
}

func (w *wire) dead() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.diesAt > 0 && w.counted >= w.diesAt
}

func (w *wire) written() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.writes)
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) equal(got, want any) {
	r.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		r.Fatalf("(-want +got):\n%s", diff)
	}
}

func (r *rig) eventually(check func() error) {
	r.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		if err := check(); err == nil {
			return
		} else if time.Now().After(deadline) {
			r.Fatal(err)
		}
	}
}

// until waits for a value.
func until[T any](r *rig, get func() T, want T) {
	r.Helper()
	r.eventually(func() error {
		if diff := gocmp.Diff(want, get(), cmpopts.EquateEmpty()); diff != "" {
			return fmt.Errorf("(-want +got):\n%s", diff)
		}
		return nil
	})
}

// looks waits until a name has been observed a few more times.
func (r *rig) looks(name string) {
	r.Helper()
	enough := r.world.count("observe "+name) + 3
	until(r, func() bool { return r.world.count("observe "+name) >= enough }, true)
}

func (r *rig) namespace() string {
	namespace := kube.Ref{Kind: kube.NamespaceKind}.Empty()
	namespace.SetGenerateName("test-")
	created, err := admin.Create(context.Background(), namespace)
	r.check(err)
	return created.GetName()
}

// refOf reads "Kind name" or "Kind namespace/name".
func refOf(text string) kube.Ref {
	kind, name, _ := strings.Cut(text, " ")
	ref := kube.Ref{Kind: schema.GroupVersionKind{Group: "test.example.org", Version: "v1", Kind: kind}, Name: name}
	if namespace, name, namespaced := strings.Cut(name, "/"); namespaced {
		ref.Namespace, ref.Name = namespace, name
	}
	if kind == "Secret" || kind == "Namespace" {
		ref.Kind.Group = ""
	} else if ref.Namespace != "" || kind == crd.KindClusterConfig {
		ref.Kind.Group = "test.m.example.org"
	}
	return ref
}

func (r *rig) parse(text string) map[string]any {
	r.Helper()
	var content map[string]any
	r.check(yaml.Unmarshal([]byte("{"+text+"}"), &content))
	return content
}

// apply takes the inside of a YAML flow mapping.
func (r *rig) apply(name, content string) kube.Ref {
	r.Helper()
	ref, object := refOf(name), &unstructured.Unstructured{Object: r.parse(content)}
	object.SetGroupVersionKind(ref.Kind)
	object.SetNamespace(ref.Namespace)
	object.SetName(ref.Name)
	_, err := admin.As("user").Apply(context.Background(), object)
	r.check(err)
	return ref
}

func (r *rig) patch(ref kube.Ref, content string) {
	r.Helper()
	_, err := admin.As("user").Patch(context.Background(), ref, r.parse(content))
	r.check(err)
}

// annotate takes a YAML value, so null removes the annotation.
func (r *rig) annotate(ref kube.Ref, name, value string) {
	r.Helper()
	r.patch(ref, fmt.Sprintf("metadata: {annotations: {%s: %s}}", name, value))
}

func (r *rig) get(ref kube.Ref) *unstructured.Unstructured {
	r.Helper()
	object, err := admin.GetLive(context.Background(), ref)
	r.check(err)
	return object
}

func (r *rig) field(ref kube.Ref, path ...string) string {
	r.Helper()
	value, _, _ := unstructured.NestedFieldNoCopy(cmp.Or(r.get(ref), ref.Empty()).Object, path...)
	return strings.TrimPrefix(fmt.Sprint(value), "<nil>")
}

func (r *rig) delete(ref kube.Ref) {
	r.Helper()
	if object := r.get(ref); object != nil {
		_, err := admin.Delete(context.Background(), object, metav1.DeletePropagationBackground)
		r.check(err)
	}
}

// erase removes an object without its finalizers having their say.
func (r *rig) erase(ref kube.Ref) {
	_, _ = admin.Patch(context.Background(), ref, r.parse("metadata: {finalizers: null}")) // It may be gone already.
	r.delete(ref)
}

func (r *rig) gone(ref kube.Ref) {
	r.Helper()
	r.eventually(func() error {
		if object := r.get(ref); object != nil {
			return fmt.Errorf("%s is still there: %v %v", ref, object.GetFinalizers(), object.Object["status"])
		}
		return nil
	})
}

func (r *rig) remove(ref kube.Ref) { r.Helper(); r.delete(ref); r.gone(ref) }

// shows reports whether a condition of the current generation reads "Status Reason: message" with all the parts.
func (r *rig) shows(ref kube.Ref, conditionType string, parts ...string) error {
	object := cmp.Or(r.get(ref), ref.Empty())
	c := crossplane.ConditionOf(object.Object, conditionType)
	text := fmt.Sprintf("%s %s: %s", c.Status, c.Reason, c.Message)
	if c.ObservedGeneration != object.GetGeneration() || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) }) {
		return fmt.Errorf("%s: want %s with %q, have %v", ref, conditionType, parts, object.Object["status"])
	}
	return nil
}

func (r *rig) condition(ref kube.Ref, conditionType string, parts ...string) {
	r.Helper()
	r.eventually(func() error { return r.shows(ref, conditionType, parts...) })
}

func (r *rig) ready(ref kube.Ref) kube.Ref {
	r.Helper()
	r.condition(ref, "Ready", "True Available")
	r.condition(ref, "Synced", "True ReconcileSuccess")
	return ref
}

func (r *rig) stuck(ref kube.Ref, parts ...string) {
	r.Helper()
	r.condition(ref, "Synced", append(parts, "False ReconcileError")...)
}

func (r *rig) secret(namespace, name string) map[string]string {
	values := map[string]string{}
	for key, value := range kube.SecretData(r.get(kube.SecretRef(namespace, name))) {
		values[key] = string(value)
	}
	return values
}

func (r *rig) stateSecrets() []*unstructured.Unstructured {
	all, err := admin.ListLive(context.Background(), kube.SecretKind, "", 0)
	r.check(err)
	return slices.DeleteFunc(all, func(secret *unstructured.Unstructured) bool { return secret.GetNamespace() != r.options.Namespace })
}

func (r *rig) event(ref kube.Ref, parts ...string) {
	r.Helper()
	uid := string(r.get(ref).GetUID())
	until(r, func() bool {
		events, err := admin.List(context.Background(), schema.GroupVersionKind{Version: "v1", Kind: "Event"}, "", nil)
		r.check(err)
		return slices.ContainsFunc(events, func(event *unstructured.Unstructured) bool {
			text := fmt.Sprint(event.Object["involvedObject"], event.Object["reason"], event.Object["message"])
			return strings.Contains(text, uid) && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
		})
	}, true)
}
