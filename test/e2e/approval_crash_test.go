package e2e

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/postgres"
)

func TestApprovalAcrossACrashAndWithoutAnEdit(t *testing.T) {
	t.Parallel()
	r, server := newApprovalRig(t, startPlane(t, "--brake-threshold=2")), postgres.Start(t)
	r.connect(server)
	database := func(name, parameters string) *unstructured.Unstructured {
		return r.put(fmt.Sprintf(`{apiVersion: %s, kind: Database, metadata: {name: %s, annotations: {monoplane.dev/replace: allow}},
  spec: {providerConfigRef: {kind: ProviderConfig, name: main}, forProvider: {%s}}}`, postgresqlNamespaced, name, parameters))[0]
	}

	// The create keeps failing, so the crash finds its approval in use.
	policy := r.policy("actions: [create]")
	shop := database("shop", "owner: late")
	first := r.pending("create Database")
	r.run("approve", first)
	r.waitPhase(first, "Applying")
	r.waitCondition(t, shop, "Synced", "False", "late")
	r.kill()
	server.SQL(t, "CREATE ROLE late")
	r.start(t)
	r.waitPhase(first, "Interrupted")
	second := r.pending("create Database", first)
	r.waitCondition(t, shop, "ChangesApproved", "False", second)
	before := r.settledWrites(t)
	r.patch(t, shop, "{metadata: {annotations: {crossplane.io/poll-interval: 1s}}}")
	r.settledWrites(t)
	if writes := r.settledWrites(t).since(before); writes.total() != 1 {
		t.Errorf("want only the patch while it waits, and got the writes %v", writes)
	}
	waitSQL(t, server, "postgres", "SELECT count(*) FROM pg_database WHERE datname = 'shop'", "0")
	r.removeAll(t, policy)
	r.waitCondition(t, shop, "Ready", "True")
	r.waitPhase(second, "Withdrawn")

	// As after a provider's upgrade, replacements are called for by specs that nobody has touched.
	const plain = "template: template0, encoding: UTF8, lcCollate: C, lcCType: C"
	pair := []*unstructured.Unstructured{database("a", plain), database("b", plain)}
	r.waitAll(pair, "Ready", "True")
	server.SQL(t, "UPDATE pg_database SET encoding = pg_char_to_encoding('LATIN1') WHERE datname IN ('a', 'b')")
	for _, object := range pair {
		r.patch(t, object, "{metadata: {annotations: {crossplane.io/reconcile-requested-at: now}}}")
	}
	replacement := r.pending("replace 2 resources")
	r.waitAll(pair, "ChangesApproved", "False", replacement)
	const latin = "SELECT count(*) FROM pg_database WHERE encoding = pg_char_to_encoding('LATIN1')"
	waitSQL(t, server, "postgres", latin, "2")
	r.run("approve", replacement)
	waitSQL(t, server, "postgres", latin, "0")
	r.waitPhase(replacement, "Applied")
}
