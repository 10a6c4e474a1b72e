package e2e

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func TestUpAnswersStrangersOnlyAboutHealth(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	status := func(token, path string) int {
		config := rest.AnonymousClientConfig(p.config)
		config.BearerToken = token
		client, err := kubernetes.NewForConfig(config)
		noError(t, err)
		var code int
		client.Discovery().RESTClient().Get().AbsPath(path).Do(t.Context()).StatusCode(&code)
		return code
	}
	for _, path := range []string{"/healthz", "/livez", "/readyz"} {
		// These give etcd two seconds, which a busy machine can use up.
		eventually(t, func() error {
			code := status("", path)
			if code == http.StatusInternalServerError {
				return fmt.Errorf("%s says that the plane is unwell", path)
			}
			if code != http.StatusOK {
				t.Errorf("%s answers %d", path, code)
			}
			return nil
		})
	}
	for _, path := range []string{"/", "/version", "/metrics", "/api", "/apis", "/openapi/v3", "/api/v1/secrets", "/debug/pprof/"} {
		for _, token := range []string{"", "mistyped"} {
			if code := status(token, path); code != http.StatusUnauthorized {
				t.Errorf("%s answers %d to the token %q", path, code, token)
			}
		}
	}
}

func TestUpKeepsItsDataPrivate(t *testing.T) {
	t.Parallel()
	p := newPlane(t)
	noError(t, os.Mkdir(p.dataDir, 0o755))
	p.start(t)
	secret := p.apply(t, "", `
{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {password: the-secret-marker}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {text: the-plain-marker}}`)[0]
	p.stop(t)

	var stored []byte
	noError(t, filepath.WalkDir(p.dataDir, func(path string, entry fs.DirEntry, err error) error {
		noError(t, err)
		info, err := entry.Info()
		noError(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		if entry.Type().IsRegular() {
			content, err := os.ReadFile(path)
			noError(t, err)
			stored = append(stored, bytes.TrimRight(content, "\x00")...)
		}
		return nil
	}))
	if !bytes.Contains(stored, []byte("the-plain-marker")) {
		t.Error("the ConfigMap is not on disk in the clear, so this search proves nothing")
	}
	if bytes.Contains(stored, []byte("the-secret-marker")) {
		t.Error("the Secret is on disk in the clear")
	}
	if _, err := os.Stat(filepath.Join(p.home, ".kube")); err == nil {
		t.Error("the plane made ~/.kube")
	}

	key := filepath.Join(p.dataDir, "pki", "secrets.key")
	noError(t, os.Rename(key, key+".away"))
	wantOneLineError(t, p, "secrets.key", "restore it")
	wantAbsent(t, p.logs(), "Check the path")
	noError(t, os.Rename(key+".away", key))
	p.start(t)
	if got, want := fieldOf(p.get(t, secret), "data", "password"), fieldOf(secret, "data", "password"); got != want {
		t.Errorf("the Secret reads %q after a restart, want %q", got, want)
	}
}

func TestUpGivesTeammatesExpiringCredentials(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	alice := p.as(t, "alice", "readers, mostly", ns)
	wantText(t, alice.kubectl(t, "auth", "whoami"), "alice", "readers, mostly", ns)
	listConfigMaps := func(c *testClient, namespace string) error {
		_, err := c.typed.CoreV1().ConfigMaps(namespace).List(t.Context(), metav1.ListOptions{})
		return err
	}
	wantError(t, listConfigMaps(alice, ns), "forbidden")

	p.kubectl(t, "-n", ns, "create", "rolebinding", "readers", "--clusterrole", "view", "--group", ns)
	eventually(t, func() error { return listConfigMaps(alice, ns) })
	wantError(t, listConfigMaps(alice, "default"), "forbidden")
	_, err := alice.tryKubectl(t, "", "-n", ns, "get", "secrets")
	wantError(t, err, "forbidden")
	_, err = alice.tryKubectl(t, "", "get", "--raw", "/metrics")
	wantError(t, err, "forbidden")
	wantText(t, p.as(t, "prometheus", "system:monitoring").kubectl(t, "get", "--raw", "/metrics"), "apiserver_request_total")

	pair, err := tls.X509KeyPair(alice.config.CertData, alice.config.KeyData)
	noError(t, err)
	if days := time.Until(pair.Leaf.NotAfter).Hours() / 24; days < 29 || days > 30 {
		t.Errorf("the credentials last %.1f days, want 30", days)
	}
	text, err := p.monoplane("kubeconfig", "--user", "bob", "--group", ns, "--valid-for", "1s")
	noError(t, err)
	bob := clientFor(t, text)
	eventually(t, func() error {
		if err := listConfigMaps(bob, ns); !apierrors.IsUnauthorized(err) {
			return fmt.Errorf("bob is still signed in (%w)", err)
		}
		return nil
	})
}

func TestUpServesTheAddressItIsBoundTo(t *testing.T) {
	t.Parallel()
	p := startPlane(t, "--bind", "localhost")
	address, err := url.Parse(p.config.Host)
	noError(t, err)
	if address.Hostname() != "localhost" {
		t.Errorf("the kubeconfig points at %s", address)
	}
	p.namespace(t)

	// A teammate may come through a tunnel, under a name that is in no certificate.
	text, err := p.monoplane("kubeconfig", "--user", "carol", "--server", "https://tunnel.invalid")
	noError(t, err)
	wantText(t, text, "server: https://tunnel.invalid")
	tunnelled := clientFor(t, strings.Replace(text, "tunnel.invalid", address.Host, 1))
	wantText(t, tunnelled.config.ServerName, "monoplane")
	wantText(t, tunnelled.kubectl(t, "auth", "whoami"), "carol")
}

func TestUpClientCommandsFindTheirPlane(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	elsewhere := func(name string) string {
		return "{apiVersion: v1, kind: Config, current-context: " + name + ", contexts: [{name: " + name + ", context: {cluster: " + name + "}}], " +
			"clusters: [{name: " + name + ", cluster: {server: 'https://" + name + ".invalid'}}]}"
	}
	writeTree(t, p.home, map[string]string{".kube/config": elsewhere("usual"), "flag": elsewhere("flag"), "env": elsewhere("env")})
	wantServer := func(want string, env []string, args ...string) {
		t.Helper()
		args = append([]string{"kubectl", "config", "view", "--minify", "-ojsonpath={.clusters[0].cluster.server}"}, args...)
		if got, err := runProgram(append(isolatedEnv(p.home), env...), "", binary, args...); got != want {
			t.Errorf("%v %v chose %q (%v), want %s", env, args, got, err, want)
		}
	}
	env := []string{"KUBECONFIG=" + filepath.Join(p.home, "env")}
	wantServer("https://flag.invalid", env, "--kubeconfig", filepath.Join(p.home, "flag"))
	wantServer("https://usual.invalid", nil, "--context=usual")
	wantServer("https://env.invalid", env)
	wantServer(p.config.Host, nil)

	second := newPlane(t)
	second.home = p.home
	second.start(t)
	_, err := p.monoplane("kubectl", "get", "namespaces")
	wantError(t, err, "several planes", p.dataDir, second.dataDir, "KUBECONFIG")
	_, err = p.monoplane("kubeconfig", "--user", "dave")
	wantError(t, err, "several planes", "--data-dir")

	p.kill()
	wantServer(second.config.Host, nil)
	second.stop(t)
	wantServer("https://usual.invalid", nil)
}
