package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// plainCRD defines a namespaced kind that takes any content, in a group of its own.
func plainCRD(kind string) string {
	return fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]ss.%[2]s.example.org}
spec:
  group: %[2]s.example.org
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]ss}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
`, kind, strings.ToLower(kind))
}

// plainObject is an object of a kind from plainCRD.
func plainObject(kind, name string) string {
	return fmt.Sprintf("{apiVersion: %s.example.org/v1, kind: %s, metadata: {name: %s}}\n", strings.ToLower(kind), kind, name)
}

func TestUpRestartWritesNothing(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	ns := p.namespace(t)
	p.apply(t, ns, plainCRD("Pebble"))
	pebble := p.apply(t, ns, plainObject("Pebble", "one"))[0]
	p.settledWrites(t)

	p.restart(t)
	if got := p.get(t, pebble); got.GetResourceVersion() != pebble.GetResourceVersion() {
		t.Errorf("the object changed:\n%s", asYAML(got))
	}
	if writes := p.settledWrites(t); writes.total() > 0 {
		t.Errorf("the restart wrote %v", writes)
	}
	// Heartbeats come less often than a test can wait, so look for what they would renew.
	if leases := p.list(t, "coordination.k8s.io/v1", "Lease", "", ""); len(leases) > 0 {
		t.Errorf("the plane holds a lease:\n%s", asYAML(leases[0]))
	}
	if logs := p.logs(); strings.Contains(logs, "WRN") || strings.Contains(logs, "ERR") {
		t.Error("a healthy plane logged a problem")
	}
}

// wantOneLineError runs `monoplane up`, which must refuse to start.
func wantOneLineError(t *testing.T, p *testPlane, parts ...string) {
	t.Helper()
	earlier := len(p.logs())
	noError(t, p.launch())
	status, printed := p.waitExit(t), p.logs()[earlier:]
	line, nextStep, _ := strings.Cut(printed, "\n")
	if status != 1 || strings.Count(nextStep, "\n") > 1 {
		t.Fatalf("got status %d, want 1 and one line, with a next step at most", status)
	}
	wantText(t, line, parts...)
}

func TestUpRefusesToStart(t *testing.T) {
	t.Parallel()
	t.Run("on a directory in use", func(t *testing.T) {
		first, second := sharedPlane(t), newPlane(t)
		second.dataDir = first.dataDir
		wantOneLineError(t, second, "already running on "+first.dataDir, "--data-dir")
		first.namespace(t)
	})
	t.Run("on a taken port", func(t *testing.T) {
		taken, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
		noError(t, err)
		defer func() { noError(t, taken.Close()) }()
		port := strconv.Itoa(taken.Addr().(*net.TCPAddr).Port)
		wantOneLineError(t, newPlane(t, "--port", port), "127.0.0.1:"+port+" is already in use", "--port")
		wantOneLineError(t, newPlane(t, "--port", port, "--log-format", "json"), `"level":"ERROR"`, "already in use")
	})
	t.Run("on a directory from a newer version", func(t *testing.T) {
		p := newPlane(t)
		writeTree(t, p.dataDir, map[string]string{"format": "2\n"})
		wantOneLineError(t, p, "newer Monoplane", "upgrade")
	})
	t.Run("with a bad flag", func(t *testing.T) {
		wantOneLineError(t, newPlane(t, "-f", "missing.yaml"), "missing.yaml", "no such file")
		wantOneLineError(t, newPlane(t, "--log-format", "xml"), "--log-format", "text or json")
		wantOneLineError(t, newPlane(t, "--poll-interval", "0s"), "--poll-interval")
		wantOneLineError(t, newPlane(t, "--port", "70000"), "--port")
		wantOneLineError(t, newPlane(t, "--bind", ""), "--bind")
	})
}

// holdOpen leaves the plane with a watch, and with a request whose body never ends.
func holdOpen(t testing.TB, p *testPlane) {
	t.Helper()
	body, writer := io.Pipe()
	t.Cleanup(func() { noError(t, writer.Close()) })
	go p.typed.CoreV1().RESTClient().Post().Namespace("default").Resource("configmaps").Body(body).Do(t.Context())
	_, err := writer.Write([]byte("{"))
	noError(t, err)
	watch, err := p.typed.CoreV1().Secrets("").Watch(t.Context(), metav1.ListOptions{})
	noError(t, err)
	t.Cleanup(watch.Stop)
}

func TestUpStopsWithOpenWatches(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	holdOpen(t, p)
	start := time.Now()
	p.stop(t)
	// Waiting for the clients would take a minute. BenchmarkUpStop gives the real figure.
	if took := time.Since(start); took > 30*time.Second {
		t.Errorf("the plane waited %s for its clients", took)
	}
}

func TestUpStopsWhileStarting(t *testing.T) {
	t.Parallel()
	p := newPlane(t)
	noError(t, p.launch())
	eventually(t, func() error {
		_, err := os.Stat(filepath.Join(p.dataDir, "etcd", "member"))
		return err
	})
	p.stop(t)
	p.start(t)
	p.namespace(t)
}

func TestUpKeepsAcknowledgedWritesAfterKill(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	secrets := p.typed.CoreV1().Secrets("default")
	acknowledged := make(chan string)
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for {
				created, err := secrets.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{GenerateName: "s-"}}, metav1.CreateOptions{})
				if err != nil {
					return
				}
				acknowledged <- created.Name
			}
		})
	}
	go func() { writers.Wait(); close(acknowledged) }()
	const enough = 200
	missing := sets.New[string]()
	for name := range acknowledged {
		if missing.Insert(name); missing.Len() == enough {
			p.kill()
		}
	}
	if missing.Len() < enough {
		t.Fatalf("only %d writes were accepted", missing.Len())
	}

	p.start(t)
	for _, secret := range p.list(t, "v1", "Secret", "default", "") {
		missing.Delete(secret.GetName())
	}
	if missing.Len() > 0 {
		t.Errorf("lost %v", sets.List(missing))
	}
}

func TestUpTakesAnyDataDirectory(t *testing.T) {
	t.Parallel()
	p := newPlane(t)
	p.dataDir = filepath.Join(p.home, strings.Repeat("long ", 30), "it's 100% #1?")
	p.start(t)
	p.namespace(t)

	// The line that it prints can be pasted into a shell.
	export := regexp.MustCompile(`export KUBECONFIG=.*`).FindString(p.logs())
	path, err := runProgram(nil, "", "sh", "-c", export+`; printf %s "$KUBECONFIG"`)
	if err != nil || path != p.kubeconfig {
		t.Errorf("%s gave %q, %v", export, path, err)
	}
	p.stop(t)
}

func TestUpLogsJSON(t *testing.T) {
	t.Parallel()
	p := startPlane(t, "--log-format", "json", "--debug")
	p.apply(t, "", "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {password: not-for-the-log}}")
	p.stop(t)
	for line := range strings.Lines(p.logs()) {
		var record struct{ Time, Level, Msg string }
		if err := json.Unmarshal([]byte(line), &record); err != nil || record.Time == "" || record.Level == "" {
			t.Fatalf("not a log record (%v): %s", err, line)
		}
	}
	wantText(t, p.logs(), `"logger":"etcd"`, `"controller":"garbagecollector"`, `"kubeconfig":`)
	for _, secret := range []string{"not-for-the-log", base64.StdEncoding.EncodeToString([]byte("not-for-the-log"))} {
		if strings.Contains(p.logs(), secret) {
			t.Error("a Secret is in the log")
		}
	}
}

func TestUpServesMetrics(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	p.namespace(t)
	// The service account is made by a controller inside the process.
	eventually(t, func() error {
		if writes := p.writes(t); writes["POST serviceaccounts"] == 0 {
			return fmt.Errorf("requests from inside the process are not counted: %v", writes)
		}
		return nil
	})
	metrics := p.metrics(t)
	for _, name := range []string{"etcd_request_duration_seconds", "go_goroutines", "workqueue_depth", "monoplane_reconcile_total"} {
		if len(metrics[name].GetMetric()) == 0 {
			t.Errorf("%s is missing", name)
		}
	}
	if series := len(metrics["go_goroutines"].GetMetric()); series != 1 {
		t.Errorf("go_goroutines is there %d times", series)
	}
}

func BenchmarkUpStop(b *testing.B) {
	p := newPlane(b)
	for b.Loop() {
		b.StopTimer()
		p.start(b)
		holdOpen(b, p)
		b.StartTimer()
		p.stop(b)
	}
}

func TestUpUpdatesOnlyTheKindsThatChanged(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	// As an earlier version would have left it.
	crd := objectRef("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "compositions.apiextensions.crossplane.io")
	p.patch(t, crd, "{metadata: {annotations: {monoplane.dev/installed-digest: earlier, note: kept}}, spec: {names: {categories: [earlier]}}}")
	p.settledWrites(t)
	p.restart(t)
	if crd = p.get(t, crd); strings.Contains(fieldOf(crd, "spec", "names"), "earlier") || crd.GetAnnotations()["note"] != "kept" {
		t.Errorf("got names %s and annotations %v", fieldOf(crd, "spec", "names"), crd.GetAnnotations())
	}
	if writes := p.writes(t); writes["PUT customresourcedefinitions"] != 1 {
		t.Errorf("the restart wrote %v", writes)
	}
}

func TestUpKeepsItsOwnNamespace(t *testing.T) {
	t.Parallel()
	_, err := sharedPlane(t).tryKubectl(t, "", "delete", "namespace", "monoplane-system", "--dry-run=server")
	wantError(t, err, "forbidden", "state of every managed resource")
}
