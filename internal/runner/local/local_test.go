package local

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/runner"
)

func TestTheLastOutputIsShortAndHidesSecrets(t *testing.T) {
	var last lastOutput
	for range 3 * keptOutput / len("noise\n") {
		_, _ = io.WriteString(&last, "noise\n")
	}
	_, _ = io.WriteString(&last, "1 key-and-")
	_, _ = io.WriteString(&last, "more, key-\n")
	want := strings.Repeat("noise\n", shownLines-1) + "1 (hidden), (hidden)"
	if got := last.lines([]string{"1", "", "key-", "key-and-more"}); got != want || len(last.text) > 2*keptOutput {
		t.Errorf("got %q from %d bytes", got, len(last.text))
	}
}

func TestATokenIsRenewedAfterAThirdOfItsLife(t *testing.T) {
	var issued int
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		issued++
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"status": {"token": "token-%d", "expirationTimestamp": %q}}`, issued, time.Now().Add(time.Hour).Format(time.RFC3339))
	}))
	defer server.Close()
	programs := New(Options{Dir: t.TempDir()})
	programs.Connect(API{AuthorityFile: os.DevNull, Accounts: corev1client.NewForConfigOrDie(&rest.Config{Host: server.URL})})
	revision := runner.Revision{Namespace: "system"}
	revision.Ref.Name = "notes"
	wanted := &task{Workload: runner.Describe(revision, nil)}
	r := &run{instance: newInstance(programs, wanted), folder: t.TempDir()}

	for _, step := range []struct {
		passed time.Duration
		want   string
	}{{0, "token-1"}, {15 * time.Minute, "token-1"}, {10 * time.Minute, "token-2"}} {
		r.token.renewal = r.token.renewal.Add(-step.passed)
		err := r.renewToken(wanted)
		if got, _ := os.ReadFile(filepath.Join(r.account(), "token")); string(got) != step.want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, step.want)
		}
	}
}

func TestWhatNeedsAClusterIsNamed(t *testing.T) {
	for spec, want := range map[string]string{
		"{deploymentTemplate: {spec: {replicas: 1, selector: {}, template: {spec: {securityContext: {}, containers: [{name: package-runtime, args: [a]}]}}}}}": "",
		"{deploymentTemplate: {metadata: {labels: {a: b}}, spec: {replicas: 2, paused: true}}, serviceTemplate: {metadata: {labels: {a: b}}}}":                 "deploymentTemplate.metadata paused replicas serviceTemplate",
	} {
		var config v1beta1.DeploymentRuntimeConfig
		err := yaml.UnmarshalStrict([]byte(spec), &config.Spec)
		if got := strings.Join(ignoredFields(runner.Describe(runner.Revision{}, &config)), " "); got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}

func TestAPackageIsHeldByOneProgramAtATime(t *testing.T) {
	name := filepath.Join(t.TempDir(), "locks", "notes")
	first, err := hold(name)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := hold(name); err == nil || !strings.Contains(err.Error(), "an earlier program") {
		t.Errorf("got %v", err)
	}
	_ = first.Close()
	if _, err := hold(name); err != nil {
		t.Error(err)
	}
}
