package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const pollEachSecond = "metadata: {annotations: {crossplane.io/poll-interval: 1s}}"

var startRemote = sync.OnceValues(func() (*testPlane, error) {
	home := filepath.Join(scratch, "remote")
	remote := &testPlane{home: home, dataDir: filepath.Join(home, "plane")}
	stopAfterAll(remote.kill)
	return remote, remote.tryStart()
})

// remoteCluster returns a second plane that stands for somebody's cluster, and puts its kubeconfig in a Secret "cluster".
func (p *testPlane) remoteCluster(t testing.TB, namespace string) *testPlane {
	t.Helper()
	remote, err := startRemote()
	noError(t, err)
	p.putKubeconfig(t, namespace, remote)
	return remote
}

func (p *testPlane) putKubeconfig(t testing.TB, namespace string, of *testPlane) {
	t.Helper()
	kubeconfig, err := os.ReadFile(of.kubeconfig)
	noError(t, err)
	p.apply(t, namespace, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: cluster}, stringData: {kubeconfig: %q}}", kubeconfig))
}

// providerExample returns the manifests on a provider's page, with pairs of texts replaced.
func providerExample(t testing.TB, page string, replacements ...string) string {
	t.Helper()
	return strings.NewReplacer(replacements...).Replace(codeBlocks(t, "docs/providers/"+page)[0].text)
}

// wantHidden fails the test if a secret is in an object's status, its events or the log.
func (p *testPlane) wantHidden(t testing.TB, object *unstructured.Unstructured, secrets ...string) {
	t.Helper()
	shown := fmt.Sprint(p.get(t, object).Object["status"], p.events(t, object), p.logs())
	for _, secret := range secrets {
		if strings.Contains(shown, secret) {
			t.Errorf("%q is shown for %s", secret, nameOf(object))
		}
	}
}
