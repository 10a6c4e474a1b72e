package server

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	testclock "k8s.io/utils/clock/testing"
	"k8s.io/utils/ptr"

	"github.com/monoplane/monoplane/internal/admission"
	"github.com/monoplane/monoplane/internal/datadir"
	"github.com/monoplane/monoplane/internal/kubeconfig"
	"github.com/monoplane/monoplane/internal/logs"
	"github.com/monoplane/monoplane/internal/pki"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestServer has one server for all its parts, because a process can run only one.
// The server's clock starts in the past, when certificates that are due today were new.
func TestServer(t *testing.T) {
	dir := datadir.Dir(t.TempDir())
	unlock, err := dir.Lock(t.Context())
	check(t, err)
	defer func() { check(t, unlock()) }()
	clock := testclock.NewFakeClock(time.Now().Add(-pki.Lifetime * 3 / 4))
	logger := logs.New(io.Discard, logs.Text, false)
	server, err := Start(t.Context(), Options{
		Dir: dir, Bind: "127.0.0.1", Metrics: prometheus.NewRegistry(), Clock: clock, Logger: slog.Default(), Libraries: logs.Capture(logger).Logger(),
	})
	check(t, err)
	defer func() { check(t, server.Stop()) }()
	inside := kubernetes.NewForConfigOrDie(server.Config())
	outside := kubernetes.NewForConfigOrDie(adminConfig(t, dir))

	// A write that arrives before the reviewer is refused from inside, and kept waiting from outside.
	_, err = inside.CoreV1().ConfigMaps("default").Create(t.Context(), configMap("early", "refuse"), metav1.CreateOptions{})
	if !apierrors.IsServiceUnavailable(err) {
		t.Errorf("an early write from inside got %v", err)
	}
	early := make(chan error)
	go func() {
		_, err := outside.CoreV1().ConfigMaps("kube-system").Create(t.Context(), configMap("early", "refuse"), metav1.CreateOptions{})
		early <- err
	}()
	reviewer := &recordingReviewer{}
	check(t, server.Open(reviewer))
	if err := <-early; !apierrors.IsForbidden(err) {
		t.Errorf("an early write from outside got %v", err)
	}

	t.Run("own user", func(t *testing.T) {
		review, err := inside.AuthenticationV1().SelfSubjectReviews().Create(t.Context(), &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
		if err != nil || review.Status.UserInfo.Username != User {
			t.Errorf("got %v, %v", review.Status.UserInfo, err)
		}
	})
	t.Run("a slow endpoint has no deadline", func(t *testing.T) {
		const path = "/apis/example.org/v1/questions"
		server.Handle(path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, limited := r.Context().Deadline()
			_, _ = fmt.Fprint(w, limited)
		}))
		for suffix, want := range map[string]string{"/new/proxy": "false", "/new": "true"} {
			got, err := outside.RESTClient().Get().AbsPath(path + suffix).DoRaw(t.Context())
			if err != nil || string(got) != want {
				t.Errorf("%s has a deadline: %s, %v; want %s", suffix, got, err, want)
			}
		}
	})
	t.Run("review", func(t *testing.T) { testReview(t, server.Config(), reviewer) })
	t.Run("renewal", func(t *testing.T) { testRenewal(t, dir, clock) })
}

func adminConfig(t *testing.T, dir datadir.Dir) *rest.Config {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", dir.Kubeconfig())
	check(t, err)
	return config
}

func configMap(name, verdict string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"verdict": verdict}}}
}

// recordingReviewer is concerned with objects that have a label "verdict", and does as it says.
type recordingReviewer struct {
	mu   sync.Mutex
	seen []string
}

func (*recordingReviewer) Concerns(_ schema.GroupKind, _ admissionv1.Operation, labels map[string]string) bool {
	return labels["verdict"] != ""
}

func (r *recordingReviewer) Review(_ context.Context, request admission.Request) ([]string, error) {
	var verdict string
	describe := func(object *unstructured.Unstructured) string {
		if object == nil {
			return "-"
		}
		verdict = object.GetLabels()["verdict"]
		return fmt.Sprintf("%s/%s/%s=%s", object.GetAPIVersion(), object.GetKind(), object.GetName(), verdict)
	}
	r.record(fmt.Sprintf("%s %s %s %s dry=%t", request.Operation, describe(request.Old), describe(request.Object), ptr.Deref(request.Propagation, "-"), request.DryRun))
	switch {
	case verdict == "refuse":
		return nil, errors.New("not that one")
	case verdict == "keep" && request.Operation == admissionv1.Delete:
		return nil, fmt.Errorf("wrapped: %w", apierrors.NewConflict(corev1.Resource("configmaps"), "kept", errors.New("in use")))
	case verdict == "warn":
		return []string{"think again"}, nil
	}
	return nil, nil
}

func (r *recordingReviewer) HandleWarningHeader(_ int, _, text string) { r.record("warning: " + text) }

func (r *recordingReviewer) record(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen = append(r.seen, line)
}

func (r *recordingReviewer) take() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	seen := r.seen
	r.seen = nil
	return seen
}

func testReview(t *testing.T, config *rest.Config, reviewer *recordingReviewer) {
	config.WarningHandler = reviewer
	ctx, maps := t.Context(), kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("kube-system")
	reviewer.take()
	want := func(err error, reason metav1.StatusReason, reviews ...string) {
		t.Helper()
		if (err != nil) != (reason != "") || apierrors.ReasonForError(err) != reason {
			t.Errorf("got %v, want reason %q", err, reason)
		}
		if diff := cmp.Diff(reviews, reviewer.take()); diff != "" {
			t.Error(diff)
		}
	}
	_, err := maps.Create(ctx, configMap("ignored", ""), metav1.CreateOptions{})
	want(err, "")
	_, err = maps.Create(ctx, configMap("a", "refuse"), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	want(err, metav1.StatusReasonForbidden, "CREATE - v1/ConfigMap/a=refuse - dry=true")
	_, err = maps.Create(ctx, configMap("a", "warn"), metav1.CreateOptions{})
	want(err, "", "CREATE - v1/ConfigMap/a=warn - dry=false", "warning: think again")
	_, err = maps.Update(ctx, configMap("a", "accept"), metav1.UpdateOptions{})
	want(err, "", "UPDATE v1/ConfigMap/a=warn v1/ConfigMap/a=accept - dry=false")
	_, err = maps.Create(ctx, configMap("b", "keep"), metav1.CreateOptions{})
	want(err, "", "CREATE - v1/ConfigMap/b=keep - dry=false")

	err = maps.DeleteCollection(ctx, metav1.DeleteOptions{PropagationPolicy: ptr.To(metav1.DeletePropagationBackground)}, metav1.ListOptions{})
	if !apierrors.IsConflict(err) {
		t.Errorf("deleting the collection got %v", err)
	}
	// The API server may ask twice about one deletion.
	if diff := cmp.Diff([]string{
		"DELETE v1/ConfigMap/a=accept - Background dry=false", "DELETE v1/ConfigMap/b=keep - Background dry=false",
	}, slices.Compact(reviewer.take())); diff != "" {
		t.Error(diff)
	}
	_, err = maps.Get(ctx, "b", metav1.GetOptions{})
	want(err, "")
}

func testRenewal(t *testing.T, dir datadir.Dir, clock *testclock.FakeClock) {
	// daysLeft connects as the administrator, and returns the life left in the shorter-lived of the two certificates.
	daysLeft := func(config *rest.Config) float64 {
		pair, err := tls.X509KeyPair(config.CertData, config.KeyData)
		check(t, err)
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(config.CAData)
		connection, err := (&tls.Dialer{Config: &tls.Config{RootCAs: roots}}).DialContext(t.Context(), "tcp", strings.TrimPrefix(config.Host, "https://"))
		check(t, err)
		served := connection.(*tls.Conn).ConnectionState().PeerCertificates[0]
		check(t, connection.Close())
		_, err = kubernetes.NewForConfigOrDie(config).CoreV1().Namespaces().List(t.Context(), metav1.ListOptions{})
		check(t, err)
		return min(time.Until(served.NotAfter), time.Until(pair.Leaf.NotAfter)).Hours() / 24
	}
	earlier := adminConfig(t, dir)
	if days := daysLeft(earlier); days > 100 {
		t.Fatalf("the certificates start with %.0f days left", days)
	}
	clock.SetTime(time.Now())
	check(t, wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, 90*time.Second, true, func(context.Context) (bool, error) {
		return daysLeft(adminConfig(t, dir)) > 360, nil
	}))
	if daysLeft(earlier) <= 0 {
		t.Error("a copy of the kubeconfig stopped working")
	}
}

func TestListenerNames(t *testing.T) {
	for _, test := range []struct {
		bind, ip  string
		addresses kubeconfig.Addresses
		hosts     []string
	}{
		{"::1", "::1", kubeconfig.Addresses{Local: "https://[::1]:7", Shared: "https://[::1]:7"}, nil},
		{"plane.example.org", "192.0.2.1", kubeconfig.Addresses{Local: "https://plane.example.org:7", Shared: "https://plane.example.org:7"},
			[]string{"plane.example.org", "192.0.2.1"}},
		{"0.0.0.0", "::", kubeconfig.Addresses{Local: "https://127.0.0.1:7", Shared: "https://" + machineName() + ":7"}, []string{machineName()}},
	} {
		l := &listener{bind: test.bind, ip: net.ParseIP(test.ip), port: 7}
		if got := l.addresses(); got != test.addresses {
			t.Errorf("%s: got %v, want %v", test.bind, got, test.addresses)
		}
		for _, host := range append(test.hosts, "localhost", "127.0.0.1", "::1") {
			if !slices.Contains(l.hosts(), host) {
				t.Errorf("%s: %s is not among %v", test.bind, host, l.hosts())
			}
		}
	}
}
