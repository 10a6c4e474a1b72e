// Package cluster runs a stock Kubernetes for tests: kube-apiserver, kube-controller-manager, and a stand-in for
// the kubelet and the network. It needs Linux with user namespaces.
//
// The stand-in runs each Pod's first container as a process in a root of its own, with its service account,
// environment, volumes and probes. Its image is one that Provide names, or one in a registry on loopback.
//
// Pods share this machine's network, so each has a loopback address of its own, and must listen only there. It is in
// $POD_IP, and in any variable that takes status.podIP. The API server, and Pods through $HTTPS_PROXY, reach
// Services and Pods by a proxy that leads nowhere else. Headless Services are also in /etc/hosts.
package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/monoplane/monoplane/internal/pki"
	"github.com/monoplane/monoplane/internal/server/etcd"
	"github.com/monoplane/monoplane/test/ports"
	"github.com/monoplane/monoplane/test/tether"
)

const (
	patience = 3 * time.Minute
	// controllers are those that mean something without real nodes.
	controllers = "deployment,replicaset,job,endpointslice,disruption,garbagecollector,namespace,resourcequota," +
		"serviceaccount,serviceaccount-token,clusterrole-aggregation,root-ca-cert-publisher"
)

const egressSelector = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections: [{name: cluster, connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %q}}}}]
`

// Programs are the paths of what a cluster runs.
type Programs struct{ APIServer, ControllerManager, Bubblewrap string }

// A Cluster is a running Kubernetes.
type Cluster struct {
	// Kubeconfig is the path of the administrator's, and Config its content.
	Kubeconfig string
	Config     *rest.Config
	*kubelet

	dir, port string
	plugins   []string
	authority *pki.Authority
	undo      []func()
}

// Start returns once Pods can run. The folder's path must be short enough for a socket in it.
// Plugins are admission plugins to enable beside the default ones.
func Start(dir string, programs Programs, plugins ...string) (*Cluster, error) {
	c := &Cluster{dir: dir, plugins: plugins, Kubeconfig: filepath.Join(dir, "kubeconfig")}
	if err := c.start(programs); err != nil {
		c.Stop()
		log, _ := os.ReadFile(c.path("kube-apiserver.log"))
		return nil, fmt.Errorf("cannot start a cluster: %w\n%s", err, log[max(0, len(log)-4096):])
	}
	return c, nil
}

// Stop ends every process of the cluster.
func (c *Cluster) Stop() {
	for _, undo := range slices.Backward(c.undo) {
		undo()
	}
	c.undo = nil
}

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *Cluster) start(programs Programs) error {
	ctx, cancel := context.WithCancel(context.Background())
	c.undo = append(c.undo, cancel)
	if err := c.writeCredentials(); err != nil {
		return err
	}
	client, err := kubernetes.NewForConfig(c.Config)
	if err != nil {
		return err
	}
	caches := informers.NewSharedInformerFactory(client, 0)
	network, err := newNetwork(ctx, caches, c.path("egress.sock"))
	if err != nil {
		return err
	}
	database, err := etcd.Start(ctx, c.path("etcd"), c.dir, etcd.Options{}, slog.New(slog.DiscardHandler), slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	c.undo = append(c.undo, func() { _ = database.Close() })
	if err := c.startAPIServer(ctx, programs.APIServer, database.Endpoint(), client); err != nil {
		return err
	}
	if _, err := c.run(programs.ControllerManager, "--kubeconfig="+c.Kubeconfig, "--controllers="+controllers,
		"--leader-elect=false", "--secure-port=0", "--use-service-account-credentials", "--kube-api-qps=500", "--kube-api-burst=500",
		"--root-ca-file="+pki.CertificateFile(c.dir), "--service-account-private-key-file="+c.path("tokens.key")); err != nil {
		return err
	}
	c.kubelet = &kubelet{client: client, network: network, dir: c.path("pods"), bubblewrap: programs.Bubblewrap, apiPort: c.port}
	stop, err := c.kubelet.start(ctx, caches)
	c.undo = append(c.undo, cancel, stop)
	return err
}

func (c *Cluster) writeCredentials() (err error) {
	now := time.Now()
	if c.authority, err = pki.Create(c.dir, now); err != nil {
		return err
	}
	front, frontPair, err := pki.Keep("front proxy", pki.Pair{}, now)
	if err != nil {
		return err
	}
	proxy, err := front.Client("front-proxy", nil, now, now.Add(24*time.Hour))
	if err != nil {
		return err
	}
	port, err := ports.Reserve()
	if err != nil {
		return err
	}
	c.port = strconv.Itoa(port)
	admin, adminErr := c.KubeconfigFor("admin", "system:masters")
	_, keyErr := pki.TokenKeyFile(c.dir)
	err = errors.Join(adminErr, keyErr, c.authority.RenewServing([]string{"127.0.0.1"}, now), writeFiles(c.dir, map[string][]byte{
		"kubeconfig": admin, "front-ca.crt": frontPair.Certificate, "front.crt": proxy.Certificate, "front.key": proxy.Key,
		"egress.yaml": fmt.Appendf(nil, egressSelector, c.path("egress.sock")),
	}))
	if err != nil {
		return err
	}
	if c.Config, err = clientcmd.RESTConfigFromKubeConfig(admin); err == nil {
		c.Config.QPS = -1
	}
	return err
}

// KubeconfigFor returns the credentials of a user, who has no rights until roles are bound.
func (c *Cluster) KubeconfigFor(user string, groups ...string) ([]byte, error) {
	pair, err := c.authority.Client(user, groups, time.Now(), time.Now().Add(24*time.Hour))
	if err != nil {
		return nil, err
	}
	return clientcmd.Write(api.Config{
		Clusters:  map[string]*api.Cluster{"test": {Server: "https://127.0.0.1:" + c.port, CertificateAuthorityData: c.authority.Certificate()}},
		AuthInfos: map[string]*api.AuthInfo{"test": {ClientCertificateData: pair.Certificate, ClientKeyData: pair.Key}},
		Contexts:  map[string]*api.Context{"test": {Cluster: "test", AuthInfo: "test"}}, CurrentContext: "test",
	})
}

// FrontProxy returns the certificate with which the API server calls an aggregated API.
func (c *Cluster) FrontProxy() (tls.Certificate, error) {
	return tls.LoadX509KeyPair(c.path("front.crt"), c.path("front.key"))
}

func (c *Cluster) startAPIServer(ctx context.Context, program, database string, client kubernetes.Interface) error {
	exited, err := c.run(program, "--etcd-servers="+database, "--authorization-mode=RBAC",
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--secure-port="+c.port,
		"--service-cluster-ip-range=10.96.0.0/20", "--egress-selector-config-file="+c.path("egress.yaml"),
		"--enable-admission-plugins="+strings.Join(c.plugins, ","), "--client-ca-file="+pki.CertificateFile(c.dir),
		"--tls-cert-file="+pki.ServingFile(c.dir), "--tls-private-key-file="+pki.ServingFile(c.dir),
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file="+c.path("tokens.key"), "--service-account-signing-key-file="+c.path("tokens.key"),
		"--requestheader-client-ca-file="+c.path("front-ca.crt"), "--requestheader-allowed-names=front-proxy",
		"--requestheader-username-headers=X-Remote-User", "--requestheader-group-headers=X-Remote-Group", "--requestheader-extra-headers-prefix=X-Remote-Extra-",
		"--proxy-client-cert-file="+c.path("front.crt"), "--proxy-client-key-file="+c.path("front.key"))
	if err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
		select {
		case <-exited:
			return false, errors.New("the API server ended")
		default:
			return client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error() == nil, nil
		}
	})
}

// run starts a server, whose output goes to a file named after it.
func (c *Cluster) run(program string, args ...string) (exited <-chan struct{}, err error) {
	log, err := os.Create(c.path(filepath.Base(program) + ".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	process := exec.CommandContext(context.Background(), program, args...)
	process.Env, process.Stdout, process.Stderr = []string{"GOGC=200"}, log, log
	tether.ToTests(process)
	if err := process.Start(); err != nil {
		return nil, err
	}
	done := make(chan struct{})
	go func() { _ = process.Wait(); close(done) }()
	c.undo = append(c.undo, func() { _ = process.Process.Kill(); <-done })
	return done, nil
}

// writeFiles replaces each file at once, and only if it differs.
func writeFiles(dir string, files map[string][]byte) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if stored, err := os.ReadFile(path); err == nil && slices.Equal(stored, content) {
			continue
		}
		next := filepath.Join(dir, "."+strings.ReplaceAll(name, "/", "-"))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(next, content, 0o600), os.Rename(next, path)); err != nil {
			return err
		}
	}
	return nil
}
