package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/transport"
)

// clientCertificates returns those of the API server and of the administrator.
func clientCertificates(t *testing.T, p *testPlane) (frontProxy, admin tls.Certificate) {
	t.Helper()
	frontProxy, err := p.cluster.FrontProxy()
	noError(t, err)
	admin, err = tls.X509KeyPair(p.config.CertData, p.config.KeyData)
	noError(t, err)
	return frontProxy, admin
}

// askReplica makes a request of one replica, as the API server would for a user in a group.
func askReplica(t *testing.T, p *testPlane, method, url, body, user, group string, certificates ...tls.Certificate) string {
	t.Helper()
	authority, err := p.typed.CoreV1().Secrets("monoplane-system").Get(t.Context(), "monoplane-authority", metav1.GetOptions{})
	noError(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority.Data["tls.crt"])
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	noError(t, err)
	response, err := transport.NewAuthProxyRoundTripper(user, "", []string{group}, nil, &http.Transport{
		DialContext: p.cluster.Dial, DisableKeepAlives: true,
		TLSClientConfig: &tls.Config{ServerName: "monoplane.monoplane-system.svc", RootCAs: roots, Certificates: certificates},
	}).RoundTrip(request)
	noError(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	noError(t, err)
	return response.Status + "\n" + string(answer)
}

func TestAMadeUpReviewIsRefusedAndLeavesNoTrace(t *testing.T) {
	t.Parallel()
	p := clusterPlane(t)
	const reviews, attempt = "/apis/admission.monoplane.dev/v1alpha1/reviews", "usage.crossplane.io/deletion-attempt-with-policy"
	made := p.apply(t, p.namespace(t), usedConfigMap)
	used := p.waitField(t, made[0], "true", "metadata", "labels", "crossplane.io/in-use")
	encoded, err := used.MarshalJSON()
	noError(t, err)
	review := `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {"operation": "DELETE",
		"kind": {"version": "v1", "kind": "ConfigMap"}, "oldObject": ` + string(encoded) + `}}`

	frontProxy, admin := clientCertificates(t, p)
	var replica string
	for _, pod := range p.list(t, "v1", "Pod", "monoplane-system", "app.kubernetes.io/name=monoplane") {
		replica = "https://" + net.JoinHostPort(fieldOf(pod, "status", "podIP"), "9443")
		wantText(t, askReplica(t, p, http.MethodPost, replica+reviews, review, "system:apiserver", "system:masters"), "401 Unauthorized")
		wantText(t, askReplica(t, p, http.MethodPost, replica+reviews, review, "system:apiserver", "system:masters", admin), "401 Unauthorized")
		wantText(t, askReplica(t, p, http.MethodPost, replica+"/validate", review, "system:apiserver", "system:masters"), "404 Not Found")
	}
	_, err = p.tryKubectl(t, review, "create", "--raw", reviews, "--filename", "-")
	wantError(t, err, "only the API server itself")
	if now := p.get(t, used); now.GetAnnotations()[attempt] != "" {
		t.Fatalf("a made-up review has left its mark:\n%s", asYAML(now))
	}

	// From the API server, the same review counts.
	eventually(t, func() error {
		return holdsAll(askReplica(t, p, http.MethodPost, replica+reviews, review, "system:apiserver", "system:masters", frontProxy), []string{"200 OK", "in-use by 1"})
	})
	p.waitField(t, used, "Background", "metadata", "annotations", attempt)
}

func TestEveryReplicaAnswers(t *testing.T) {
	t.Parallel()
	p := clusterPlane(t)
	const kinds = "/apis/kinds.monoplane.dev/v1alpha1/kinds"
	eventually(t, func() error { _, err := p.monoplane("kinds", "nop"); return err })
	wantText(t, p.as(t, "alice").kubectl(t, "get", "--raw", kinds), "NopResource")
	eventually(t, func() error {
		return holdsAll(p.kubectl(t, "api-resources", "--api-group=kinds.monoplane.dev"), []string{"kinds.monoplane.dev/v1alpha1"})
	})

	frontProxy, admin := clientCertificates(t, p)
	get := func(url, group string, certificates ...tls.Certificate) string {
		return askReplica(t, p, http.MethodGet, url, "", "alice", group, certificates...)
	}

	var leads []bool
	for _, pod := range p.list(t, "v1", "Pod", "monoplane-system", "app.kubernetes.io/name=monoplane") {
		address := fieldOf(pod, "status", "podIP")
		url := "https://" + net.JoinHostPort(address, "9443") + kinds
		wantText(t, get(url, "system:authenticated", frontProxy), "200 OK", "NopResource")
		wantText(t, get(url, "strangers", frontProxy), "403 Forbidden", "alice")
		wantText(t, get(url, "system:authenticated", admin), "401 Unauthorized")
		wantText(t, get(url, "system:authenticated"), "401 Unauthorized")
		metrics := get("http://"+net.JoinHostPort(address, "8080")+"/metrics", "")
		leads = append(leads, strings.Contains(metrics, "\nmonoplane_leader 1\n"))
	}
	if len(leads) != 2 || leads[0] == leads[1] {
		t.Errorf("whether each replica leads: %v, want one of two", leads)
	}
}

func TestControllerNeverUsesTheCurrentContext(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	env := append(isolatedEnv(p.home), "KUBECONFIG="+p.kubeconfig)
	for args, want := range map[string]string{
		"controller":                          "your current context is never used",
		"controller drain":                    "your current context is never used",
		"controller --kubeconfig absent.yaml": "cannot use --kubeconfig absent.yaml",
		"controller --namespace Not_One":      `--namespace is "Not_One"`,
		"controller --lease-duration 2s":      "--lease-duration must be at least 9s",
		"controller --poll-interval 0s":       "--poll-interval must be longer than zero",
	} {
		_, err := runProgram(env, "", binary, strings.Fields(args)...)
		wantError(t, err, want)
	}
}

func TestTheChartRefusesBadValues(t *testing.T) {
	t.Parallel()
	template := []string{"template", filepath.Join(repository, "charts", "monoplane"), "--set"}
	for values, want := range map[string]string{
		"replicas=2":                   "set the value image",
		"image=x,replica=3":            "replica",
		"image=x,replicas=two":         "replicas",
		"image=x,sharedVolume.claim=a": "claim",
	} {
		_, err := runProgram(isolatedEnv(t.TempDir()), "", program(t, "helm"), append(slices.Clone(template), values)...)
		wantError(t, err)
		_, said, _ := strings.Cut(err.Error(), "\n")
		wantText(t, said, want)
	}
}
