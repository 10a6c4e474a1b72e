package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/test/postgres"
)

var (
	churnHours  = flag.Int("churn.hours", 3, "how many hours TestChurn plays, of which the first third warm up")
	churnClaims = flag.Int("churn.claims", 6, "how many claims come and go in each of them")
	churnHeaps  = flag.String("churn.heaps", "", "a `directory` for a heap profile of each hour")
)

var ownMetric, churnedName = regexp.MustCompile(`^(monoplane|crossplane|workqueue)_`), regexp.MustCompile(`\b(db-\d+|test-\w{5})\b`)

// A footprint is what a plane holds while it rests.
type footprint struct {
	goroutines, files, series int
	heapMiB, databaseMiB      float64
	folderMiB                 float64
	objects                   map[string]int
}

func (f footprint) String() string {
	return fmt.Sprintf("%d goroutines, %d open files, %d metric series, %.1f MiB of live heap, %.1f MiB of database, %.0f MiB in the data directory",
		f.goroutines, f.files, f.series, f.heapMiB, f.databaseMiB, f.folderMiB)
}

// TestChurn is described in docs/faults.md.
func TestChurn(t *testing.T) {
	t.Parallel()
	server := postgres.Start(t)
	p := startPlane(t, "--poll-interval", "2s", "--compaction-interval", "2s", "--snapshot-interval", "15s", "--snapshots", "3")
	installStacks(t, p, postgresqlLimitedAdmin(t, server), strconv.Itoa(server.Port))
	const standing = 3
	lasting := p.namespace(t)
	for serial := range standing {
		p.declare(t, newStack(lasting, onPostgreSQL, serial))
	}

	var warm footprint
	for hour := 1; hour <= *churnHours; hour++ {
		claims, namespace := make([]*stack, *churnClaims), p.namespace(t)
		for i := range claims {
			claims[i] = newStack(namespace, onPostgreSQL, hour**churnClaims+standing+i)
		}
		playHour(t, p, server, claims, standing)
		now := p.footprint(t)
		t.Logf("after hour %d: %s", hour, now)
		if *churnHeaps != "" {
			noError(t, os.WriteFile(filepath.Join(*churnHeaps, fmt.Sprint("hour-", hour)), p.collectGarbage(t), 0o600))
		}
		if hour == max(*churnHours/3, 1) {
			objects := p.countObjects(t)
			warm = p.footprint(t)
			warm.objects = objects
		}
	}
	eventually(t, func() error {
		now := p.footprint(t)
		now.objects = p.countObjects(t)
		return now.flatSince(warm)
	})
}

// playHour has a tenant come, create its claims, edit each twice, delete them and go.
func playHour(t *testing.T, p *testPlane, server *postgres.Server, claims []*stack, standing int) {
	t.Helper()
	for step := range 3 {
		for _, c := range claims {
			c.size, c.schema = c.size+1, step == 1
			if step == 2 {
				c.rotatedAt = time.Now().UTC().Format(time.RFC3339)
			}
			p.declare(t, c)
		}
		eventuallyWithin(t, soakPatience, func() error {
			got := server.SQL(t, fmt.Sprintf("SELECT count(*) FROM pg_database JOIN pg_roles r ON r.oid = datdba WHERE datconnlimit = %d AND rolconnlimit = %[1]d", claims[0].size))
			if got != strconv.Itoa(len(claims)) {
				return fmt.Errorf("%s of %d databases are as declared", got, len(claims))
			}
			return nil
		})
		eventuallyWithin(t, soakPatience, func() error {
			return asError(p.compareObjects(t, sqlResource("schemas"), map[bool]int{true: len(claims)}[step == 1]))
		})
		eventuallyWithin(t, soakPatience, func() error { return asError(p.compareObjects(t, stacks, standing+len(claims))) })
	}
	for _, c := range claims {
		p.withdraw(t, c)
	}
	eventuallyWithin(t, soakPatience, func() error { return asError(p.compareObjects(t, compositeStacks, standing)) })
	namespace := objectRef("v1", "Namespace", "", claims[0].namespace)
	p.deleteSlowly(t, namespace)
	// The API server does this for events that are an hour old, but by the real clock.
	noError(t, p.typed.CoreV1().Events(corev1.NamespaceDefault).DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
}

// collectGarbage returns a profile of what is left.
func (c *testClient) collectGarbage(t testing.TB) (profile []byte) {
	t.Helper()
	// The second collection empties the pools that the first has aged.
	for range 2 {
		var err error
		profile, err = c.typed.Discovery().RESTClient().Get().AbsPath("/debug/pprof/heap").Param("gc", "1").DoRaw(t.Context())
		noError(t, err)
	}
	return profile
}

func (p *testPlane) footprint(t testing.TB) (f footprint) {
	t.Helper()
	const mebibyte = 1 << 20
	p.collectGarbage(t)
	families := p.metrics(t)
	gauge := func(name string) float64 {
		if families[name] == nil {
			t.Fatalf("there is no metric %s", name)
		}
		return families[name].GetMetric()[0].GetGauge().GetValue()
	}
	f.goroutines, f.files, f.heapMiB = int(gauge("go_goroutines")), int(gauge("process_open_fds")), gauge("go_gc_heap_live_bytes")/mebibyte
	for name, family := range families {
		// Kubernetes adds a series for each verb, kind and status code as it first meets them, which takes long to level off.
		if ownMetric.MatchString(name) {
			f.series += len(family.GetMetric())
		}
		for _, metric := range family.GetMetric() {
			if labels := fmt.Sprint(metric.GetLabel()); churnedName.MatchString(labels) {
				t.Fatalf("%s has a series for one object: %s", name, labels)
			}
		}
	}
	noError(t, filepath.Walk(p.dataDir, func(path string, info fs.FileInfo, err error) error {
		if err == nil { // A file may go meanwhile.
			f.folderMiB += float64(info.Size()) / mebibyte
			if strings.HasSuffix(path, filepath.Join("snap", "db")) {
				f.databaseMiB = float64(info.Size()) / mebibyte
			}
		}
		return nil
	}))
	return f
}

// countObjects counts all that is stored, by resource. Events are left out, since they expire.
func (c *testClient) countObjects(t testing.TB) map[string]int {
	t.Helper()
	groups, err := c.typed.Discovery().ServerPreferredResources()
	noError(t, err)
	counts := map[string]int{}
	for _, group := range groups {
		version, err := schema.ParseGroupVersion(group.GroupVersion)
		noError(t, err)
		for _, served := range group.APIResources {
			if resource := version.WithResource(served.Name); slices.Contains(served.Verbs, "list") && served.Name != "events" {
				counts[resource.GroupResource().String()] = len(c.everyOf(t, resource))
			}
		}
	}
	return counts
}

// flatSince allows for connections that come and go, and for buffers that fill and are emptied: etcd's log, in memory and on disk.
func (f footprint) flatSince(warm footprint) error {
	var problems []string
	atMost := func(what string, now, then, slack float64) {
		if now > then+slack {
			problems = append(problems, fmt.Sprintf("%s: from %.1f to %.1f", what, then, now))
		}
	}
	atMost("goroutines", float64(f.goroutines), float64(warm.goroutines), 25)
	atMost("open files", float64(f.files), float64(warm.files), 10)
	atMost("metric series", float64(f.series), float64(warm.series), 40)
	atMost("MiB of live heap", f.heapMiB, warm.heapMiB, 48)
	atMost("MiB of database", f.databaseMiB, warm.databaseMiB, 16)
	atMost("MiB in the data directory", f.folderMiB, warm.folderMiB, 96)
	for _, resource := range slices.Sorted(maps.Keys(f.objects)) {
		atMost(resource, float64(f.objects[resource]), float64(warm.objects[resource]), 0)
	}
	return asError(problems)
}
