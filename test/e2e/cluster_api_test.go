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

func TestEveryReplicaAnswers(t *testing.T) {
	t.Parallel()
	p := clusterPlane(t)
	const kinds = "/apis/kinds.monoplane.dev/v1alpha1/kinds"
	eventually(t, func() error { _, err := p.monoplane("kinds", "nop"); return err })
	wantText(t, p.as(t, "alice").kubectl(t, "get", "--raw", kinds), "NopResource")
	eventually(t, func() error {
		return holdsAll(p.kubectl(t, "api-resources", "--api-group=kinds.monoplane.dev"), []string{"kinds.monoplane.dev/v1alpha1"})
	})

	authority, err := p.typed.CoreV1().Secrets("monoplane-system").Get(t.Context(), "monoplane-authority", metav1.GetOptions{})
	noError(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority.Data["tls.crt"])
	frontProxy, err := p.cluster.FrontProxy()
	noError(t, err)
	admin, err := tls.X509KeyPair(p.config.CertData, p.config.KeyData)
	noError(t, err)
	// get asks one replica, as the API server would for a user in a group.
	get := func(url, group string, certificates ...tls.Certificate) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		noError(t, err)
		response, err := transport.NewAuthProxyRoundTripper("alice", "", []string{group}, nil, &http.Transport{
			DialContext: p.cluster.Dial, DisableKeepAlives: true,
			TLSClientConfig: &tls.Config{ServerName: "monoplane.monoplane-system.svc", RootCAs: roots, Certificates: certificates},
		}).RoundTrip(request)
		noError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		noError(t, err)
		return response.Status + "\n" + string(body)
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
