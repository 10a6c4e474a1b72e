package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/plugins"
)

// A toyShelf is the toy provider's external system. It keeps whatever it is given.
type toyShelf struct {
	mu               sync.Mutex
	things           map[any]map[string]any
	created, deleted int
}

func (s *toyShelf) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	var call struct {
		Verb   string
		Record map[string]any
	}
	if err := json.NewDecoder(request.Body).Decode(&call); err != nil {
		return // The plugin was stopped.
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch call.Verb {
	case "create":
		s.created++
		call.Record["id"], call.Record["key"] = fmt.Sprint("t-", s.created), "key"
		fallthrough
	case "update":
		s.things[call.Record["id"]] = call.Record
	case "delete":
		s.deleted++
		delete(s.things, call.Record["id"])
	}
	_ = json.NewEncoder(response).Encode(map[string]any{"Record": s.things[call.Record["id"]]}) // The provider reports an answer that is cut short.
}

func (s *toyShelf) has(created, deleted int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.created != created || s.deleted != deleted {
		return fmt.Errorf("%d things were created and %d deleted, want %d and %d", s.created, s.deleted, created, deleted)
	}
	return nil
}

func TestBrakeOnAnotherProviderVersion(t *testing.T) {
	t.Parallel()
	const count = 3
	shelf, dir := &toyShelf{things: map[any]map[string]any{}}, t.TempDir()
	server := httptest.NewServer(shelf)
	t.Cleanup(server.Close)
	plugins.Link(t, dir, plugins.Toy(t, "1.0.0"))
	plugins.Link(t, dir, plugins.Toy(t, "3.0.0"))
	r := newApprovalRig(t, startPlane(t, "--plugin-dir", dir, fmt.Sprint("--brake-threshold=", count)))
	run := func(version string) {
		provider := r.put(terraformProviderManifest("toy", "test/toy", version))[0]
		r.waitField(t, provider, version, "status", "version")
		r.waitCondition(t, provider, "Healthy", "True")
	}
	run("1.0.0")
	r.put(fmt.Sprintf("{apiVersion: toy.terraform.m.monoplane.dev/v1alpha1, kind: ClusterProviderConfig, metadata: {name: default}, spec: {endpoint: %q}}", server.URL))
	var things []*unstructured.Unstructured
	for i := range count {
		things = append(things, r.put(fmt.Sprintf(`{apiVersion: toy.terraform.m.monoplane.dev/v1alpha1, kind: Thing,
  metadata: {name: x%d, annotations: {monoplane.dev/replace: allow}}, spec: {forProvider: {name: x%[1]d, zone: north}}}`, i))...)
	}
	r.waitAll(things, "Ready", "True")
	held := func(not ...string) string {
		t.Helper()
		name := r.pending("replace 3 resources", not...)
		r.waitAll(things, "ChangesApproved", "False", name)
		noError(t, shelf.has(count, 0))
		return name
	}

	run("3.0.0")
	first := held()
	wantText(t, r.run("approvals", first), "the provider's version", `zone: "legacy" -> "north"`)
	run("1.0.0")
	r.waitPhase(first, "Withdrawn")
	for _, thing := range things {
		r.waitUnheld(thing)
	}

	run("3.0.0")
	second := held(first)
	r.kill()
	r.start(t)
	for _, thing := range things {
		r.patch(t, thing, "{metadata: {annotations: {crossplane.io/reconcile-requested-at: again}}}")
		r.waitField(t, thing, "again", "status", "lastHandledReconcileAt")
	}
	if held() != second {
		t.Error("the restart made another approval")
	}
	r.run("approve", second)
	r.waitPhase(second, "Applied")
	eventually(t, func() error { return shelf.has(2*count, count) })
	r.waitAll(things, "Synced", "True")
	noError(t, shelf.has(2*count, count))
}
