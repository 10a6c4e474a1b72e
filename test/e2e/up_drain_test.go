package e2e

import (
	"fmt"
	"testing"

	"github.com/monoplane/monoplane/test/postgres"
)

func TestUpWaitsForExternalChanges(t *testing.T) {
	t.Parallel()
	server, p := postgres.Start(t), startPlane(t)
	p.apply(t, "", postgresqlSecret("admin", server, server.Admin)+`
---
apiVersion: `+postgresqlCluster+`
kind: ProviderConfig
metadata: {name: default}
spec:
  sslMode: disable
  credentials: {source: PostgreSQLConnectionSecret, connectionSecretRef: {namespace: default, name: admin}}`)
	const sleeping = "FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
	// interruptCreate presses Ctrl-C while a create is stuck behind another session's, which never commits.
	interruptCreate := func(name string) (release func()) {
		go func() { _, _ = server.Psql(server.Admin, "BEGIN; CREATE ROLE "+name+"; SELECT pg_sleep(600)") }()
		waitSQL(t, server, "postgres", "SELECT count(*) "+sleeping, "1")
		p.apply(t, "", fmt.Sprintf("{apiVersion: %s, kind: Role, metadata: {name: %s}, spec: {forProvider: {}}}", postgresqlCluster, name))
		waitSQL(t, server, "postgres", "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'", "1")
		p.interrupt(t)
		p.waitLog(t, `press Ctrl-C again to stop at once change="creating Role `+name)
		return func() { server.SQL(t, "SELECT pg_terminate_backend(pid) "+sleeping) }
	}

	release := interruptCreate("finished")
	p.namespace(t) // The API server stays up.
	release()
	if status := p.waitExit(t); status != 0 {
		t.Fatalf("the plane exited with status %d", status)
	}
	waitSQL(t, server, "postgres", "SELECT count(*) FROM pg_roles WHERE rolname = 'finished'", "1")
	p.start(t)
	if role := p.get(t, objectRef(postgresqlCluster, "Role", "", "finished")); role.GetAnnotations()["crossplane.io/external-create-succeeded"] == "" {
		t.Errorf("the create was not recorded:\n%s", asYAML(role))
	}

	release = interruptCreate("forced")
	p.interrupt(t)
	if status := p.waitExit(t); status != 1 {
		t.Fatalf("the plane exited with status %d", status)
	}
	wantText(t, p.logs(), "forced to stop in the middle of: creating Role forced")
	release()
	p.start(t)
	p.waitCondition(t, objectRef(postgresqlCluster, "Role", "", "forced"), "Ready", "True")
}
