package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/monoplane/monoplane/test/cluster"
)

const (
	// testImage holds the binary under test.
	testImage = "localhost/monoplane:test"
	leaseName = "crossplane-leader-election-core"
)

// A testCluster is a stock Kubernetes. Its client is the administrator's.
type testCluster struct {
	*cluster.Cluster
	*testClient
}

var (
	clusterMu     sync.Mutex
	sharedCluster *testPlane
	clusterTried  bool
)

// clusterPlane returns the plane that the chart installed, in monoplane-system, in the cluster that tests share.
// It has no process to stop or start.
func clusterPlane(t testing.TB) *testPlane {
	t.Helper()
	clusterPrograms(t)
	clusterMu.Lock()
	defer clusterMu.Unlock()
	if !clusterTried {
		clusterTried = true
		c := newCluster(t)
		stopAfterAll(c.Stop)
		c.showLogsOnFailure(t)
		sharedCluster = c.install(t, "monoplane-system", "--set=sharedVolume.claimName=shared")
		c.awaitAdmission(t)
		return sharedCluster
	}
	if sharedCluster == nil {
		t.Fatal("the shared cluster did not start")
	}
	sharedCluster.cluster.showLogsOnFailure(t)
	return sharedCluster
}

// startCluster returns a cluster for this test alone, without Monoplane. It checks the rights over owners, as OpenShift does.
// The shared one does not, since that check refuses a new kind as an owner for up to 30 seconds.
func startCluster(t testing.TB) *testCluster {
	t.Helper()
	c := newCluster(t, "OwnerReferencesPermissionEnforcement")
	t.Cleanup(c.Stop)
	c.showLogsOnFailure(t)
	return c
}

func clusterPrograms(t testing.TB) cluster.Programs {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the kubelet's stand-in needs Linux")
	}
	program(t, "helm")
	return cluster.Programs{APIServer: program(t, "kube-apiserver"), ControllerManager: program(t, "kube-controller-manager"), Bubblewrap: program(t, "bwrap")}
}

func newCluster(t testing.TB, plugins ...string) *testCluster {
	t.Helper()
	dir, err := os.MkdirTemp(scratch, "cluster-")
	noError(t, err)
	started, err := cluster.Start(dir, clusterPrograms(t), plugins...)
	noError(t, err)
	started.Provide(testImage, binary)
	client, err := newTestClient(started.Kubeconfig, dir)
	noError(t, err)
	return &testCluster{started, client}
}

func (c *testCluster) showLogsOnFailure(t testing.TB) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the Pods printed:\n%s", c.Logs("", 3<<10))
		}
	})
}

func (c *testCluster) env() []string { return append(isolatedEnv(c.home), "KUBECONFIG="+c.kubeconfig) }

func (c *testCluster) helm(t testing.TB, args ...string) string {
	t.Helper()
	output, err := runProgram(c.env(), "", program(t, "helm"), args...)
	noError(t, err)
	return output
}

// install runs helm upgrade --install with more arguments, and waits for the replicas. They may be waiting for the lease.
// That is a long one unless args are set, since a loaded machine starves the API server.
func (c *testCluster) install(t testing.TB, namespace string, args ...string) *testPlane {
	t.Helper()
	c.helm(t, append([]string{"upgrade", "--install", "monoplane", filepath.Join(repository, "charts", "monoplane"),
		"--namespace", namespace, "--create-namespace", "--set=image=" + testImage, "--set=args={--lease-duration=5m}"}, args...)...)
	eventuallyWithin(t, 2*patience, func() error {
		_, err := c.tryKubectl(t, "", "rollout", "status", "deployment", "monoplane", "--namespace", namespace)
		return err
	})
	return &testPlane{testClient: c.testClient, cluster: c, home: c.home, dataDir: c.ClaimFolder(namespace, "shared")}
}

// leader waits for a replica to hold the lease, and returns NAMESPACE/NAME of its Pod.
func (c *testCluster) leader(t testing.TB, namespace string) (pod string) {
	t.Helper()
	eventually(t, func() error {
		holder := c.leaseHolder(t, namespace)
		if parts := strings.Split(holder, "/"); parts[0] == "monoplane" {
			pod = namespace + "/" + parts[1]
			return nil
		}
		return fmt.Errorf("the lease is held by %q", holder)
	})
	return pod
}

func (c *testCluster) leaseHolder(t testing.TB, namespace string) string {
	t.Helper()
	return fieldOf(c.waitFor(t, objectRef("coordination.k8s.io/v1", "Lease", namespace, leaseName), nil), "spec", "holderIdentity")
}
