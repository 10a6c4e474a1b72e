package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	promapi "github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"sigs.k8s.io/yaml"

	"github.com/monoplane/monoplane/test/tether"
)

// startPrometheus runs a real one on a folder's prometheus.yaml, and returns a way to query it.
func startPrometheus(t *testing.T, dir string) func(query string) (model.Vector, error) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	noError(t, err)
	address := listener.Addr().String()
	noError(t, listener.Close())
	process := exec.CommandContext(context.Background(), program(t, "prometheus"),
		"--config.file=prometheus.yaml", "--storage.tsdb.path=data", "--web.listen-address="+address)
	var output logBuffer
	process.Dir, process.Env, process.Stderr = dir, isolatedEnv(dir), &output
	tether.ToTests(process)
	noError(t, process.Start())
	t.Cleanup(func() {
		_, _ = process.Process.Kill(), process.Wait() // It has nothing to keep.
		if t.Failed() {
			t.Logf("Prometheus printed:\n%s", &output)
		}
	})
	client, err := promapi.NewClient(promapi.Config{Address: "http://" + address})
	noError(t, err)
	return func(query string) (model.Vector, error) {
		value, _, err := promv1.NewAPI(client).Query(t.Context(), query, time.Now())
		vector, _ := value.(model.Vector)
		return vector, err
	}
}

// TestMonitoringPage has Prometheus scrape a plane as docs/monitoring.md says, and expects data behind each panel and alert.
func TestMonitoringPage(t *testing.T) {
	t.Parallel()
	promtool, work := program(t, "promtool"), t.TempDir()
	noError(t, os.CopyFS(work, os.DirFS(filepath.Join(repository, "integrations", "monitoring"))))
	read := func(path ...string) string {
		text, err := os.ReadFile(filepath.Join(path...))
		noError(t, err)
		return string(text)
	}
	p := startPlane(t, "-f", "examples/quickstart")
	shell(t, isolatedEnv(p.home), fmt.Sprintf("cd %q\nPATH=%q:$PATH\n%s\npromtool test rules alerts.test.yaml",
		work, filepath.Dir(promtool), codeBlocks(t, "docs/monitoring.md")[0].script()))
	config := strings.NewReplacer("127.0.0.1:7443", strings.TrimPrefix(p.config.Host, "https://"), "30s", "2s").Replace(read(work, "prometheus.yaml"))
	noError(t, os.WriteFile(filepath.Join(work, "prometheus.yaml"), []byte(config), 0o600))
	query := startPrometheus(t, work)
	wantValue := func(expression string, want model.SampleValue) {
		t.Helper()
		eventually(t, func() error {
			if found, err := query(expression); err != nil || len(found) != 1 || found[0].Value != want {
				return errors.Join(fmt.Errorf("%s is %v, want %v", expression, found, want), err)
			}
			return nil
		})
	}
	wantValue(`monoplane_objects{group="quickstart.example.org", kind="Website", state="current"}`, 1)

	// Something of each sort happens: a new claim, drift, a failure and a passing error.
	p.waitCondition(t, p.apply(t, "", websiteSaying("second", "Hello"))[0], "Ready", "True")
	noError(t, os.WriteFile(filepath.Join(p.localRoot(), "default", "hello", "index.html"), nil, 0o600))
	const file = "{apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {name: %s}, spec: {forProvider: {%s}}}"
	p.apply(t, "", fmt.Sprintf(file, "waiting", "directoryRef: {name: later}"))
	p.waitCondition(t, p.apply(t, "", fmt.Sprintf(file, "owner", "path: a"))[0], "Ready", "True")
	rival := p.apply(t, "", fmt.Sprintf(file, "rival", "path: a"))[0]
	const files = `monoplane_objects{group="local.m.monoplane.dev", kind="File", state="%s"}`
	for _, state := range []string{"current", "in_progress", "failed"} {
		wantValue(fmt.Sprintf(files, state), 1)
	}

	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	noError(t, json.Unmarshal([]byte(read(work, "dashboard.json")), &dashboard))
	var rules struct {
		Groups []struct {
			Rules []struct{ Alert, Expr string }
		}
	}
	noError(t, yaml.Unmarshal([]byte(read(work, "alerts.yaml")), &rules))
	var expressions []string
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			expressions = append(expressions, strings.NewReplacer("$job", "monoplane", "$__rate_interval", "5m").Replace(target.Expr))
		}
	}
	// A healthy plane does not meet an alert's threshold, so there it is the series and their labels that must exist.
	page := read(repository, "docs", "monitoring.md")
	for _, rule := range rules.Groups[0].Rules {
		wantText(t, page, "`"+rule.Alert+"`")
		if rule.Alert == "MonoplaneHasNoLeader" { // The tests in a cluster read its metric.
			continue
		}
		var labels string
		for _, grouping := range regexp.MustCompile(`by \((.*?)\)`).FindAllStringSubmatch(rule.Expr, 1) {
			labels = strings.ReplaceAll(grouping[1], ",", `!="",`) + `!="", `
		}
		for _, selector := range regexp.MustCompile(`\w+\{.*?\}`).FindAllString(rule.Expr, -1) {
			expressions = append(expressions, strings.NewReplacer("{", "{"+labels, `grpc_code!=`, `grpc_code=`).Replace(selector))
		}
	}
	for _, name := range regexp.MustCompile("(?m)^\\| `([a-z_]+)` ").FindAllStringSubmatch(page, -1) {
		expressions = append(expressions, fmt.Sprintf(`{__name__=~"%s(_count)?"}`, name[1]))
	}
	for _, expression := range expressions {
		eventually(t, func() error {
			if found, err := query(expression); err != nil || len(found) == 0 {
				return errors.Join(fmt.Errorf("%s has no data", expression), err)
			}
			return nil
		})
	}

	p.delete(t, rival)
	wantValue(fmt.Sprintf(files, "failed"), 0)
}
