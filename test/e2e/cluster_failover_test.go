package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/monoplane/monoplane/test/postgres"
)

// BenchmarkFailover measures from the death of the leader, with the default lease, to when another replica holds
// the lease and to when that has made its first database or role.
func BenchmarkFailover(b *testing.B) {
	var elected, resumed time.Duration
	for b.Loop() {
		c := startCluster(b)
		in := &installation{testPlane: c.install(b, installationNamespace, "--set=args={--poll-interval=10m}"), server: postgres.Start(b)}
		in.waitLog(b, "this replica leads")
		c.awaitAdmission(b)
		toLease, toWork := in.killLeaderAmidCreates(b)
		elected, resumed = elected+toLease, resumed+toWork
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(elected.Seconds()/float64(b.N), "s-to-lease")
	b.ReportMetric(resumed.Seconds()/float64(b.N), "s-to-work")
}

func (in *installation) survivesAKilledLeader(t *testing.T) {
	in.killLeaderAmidCreates(t)
	in.wantOneOfEach(t)
	for _, claim := range in.claims {
		noError(t, postgresqlUserIn(t, in.testClient, in.server, "team-a", claim.GetName()).run("CREATE SCHEMA mine; CREATE TABLE mine.kept ()"))
	}
}

// killLeaderAmidCreates makes 100 claims, kills the leader once a database exists, and waits for work to resume.
func (in *installation) killLeaderAmidCreates(t testing.TB) (elected, resumed time.Duration) {
	const count = 100
	in.apply(t, "", "{apiVersion: v1, kind: Namespace, metadata: {name: monoplane-system}}")
	in.apply(t, "monoplane-system", postgresqlSecret("postgresql-admin", in.server, in.server.Admin))
	for _, file := range []string{"definition.yaml", "composition.yaml", "providerconfig.yaml", "tenant.yaml"} {
		in.apply(t, "", repositoryFile(t, postgresqlExample, file))
	}
	for i := range count {
		in.claims = append(in.claims, in.apply(t, "", postgresqlClaim(t, fmt.Sprint("db-", i)))...)
	}
	leader := in.cluster.leader(t, installationNamespace)
	waitSQL(t, in.server, "postgres", "SELECT count(*) > 0 FROM pg_database WHERE datname LIKE 'db-%'", "t")
	before := in.cluster.leaseHolder(t, installationNamespace)
	noError(t, in.cluster.Signal(leader, syscall.SIGKILL))
	killed := time.Now()

	// Counted once another leads, since the server finishes the statements that it had.
	var done int
	made := func() int {
		databases, roles := postgresqlContents(t, in.server)
		return len(databases) + len(roles)
	}
	eventually(t, func() error {
		if in.cluster.leaseHolder(t, installationNamespace) == before {
			done = made()
			return fmt.Errorf("%s still holds the lease", before)
		}
		return nil
	})
	elected = time.Since(killed)
	if done == 2*count {
		t.Fatal("the leader was killed only after all creates")
	}
	eventually(t, func() error {
		if made() == done {
			return fmt.Errorf("there are still %d databases and roles", done)
		}
		return nil
	})
	resumed = time.Since(killed)
	t.Logf("killed with %d of %d databases and roles; another led after %.1f s, and made the next after %.1f s", done, 2*count, elected.Seconds(), resumed.Seconds())
	return elected, resumed
}

// wantOneOfEach expects each claim to have one composite resource, database and role, and that there are no others.
func (in *installation) wantOneOfEach(t *testing.T) {
	t.Helper()
	var names []string
	for _, claim := range in.claims {
		in.waitCondition(t, claim, "Ready", "True")
		names = append(names, postgresqlUserIn(t, in.testClient, in.server, "team-a", claim.GetName()).User)
	}
	slices.Sort(names)
	if databases, roles := postgresqlContents(t, in.server); !slices.Equal(databases, names) || !slices.Equal(roles, names) {
		t.Fatalf("the claims name %q, but the server has the databases %q and the roles %q", names, databases, roles)
	}
	if composites := strings.Fields(in.kubectl(t, "get", "xpostgresqlinstances", "-o", "name")); len(composites) != len(names) {
		t.Fatalf("%d claims have %d composite resources", len(names), len(composites))
	}
}
