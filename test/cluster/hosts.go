package cluster

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
)

// keepHosts stands in for the DNS of headless Services, and returns bubblewrap's arguments for it. No name server is asked.
func (n *network) keepHosts(caches informers.SharedInformerFactory, dir string) ([]string, error) {
	hosts, order := filepath.Join(dir, "hosts"), filepath.Join(dir, "nsswitch.conf")
	write := func() error {
		text := []byte("127.0.0.1 localhost\n")
		parts, _ := n.slices.List(labels.Everything()) // A cache does not fail.
		for _, part := range parts {
			_, headless := part.Labels[corev1.IsHeadlessService]
			for _, endpoint := range part.Endpoints {
				if headless && ptr.Deref(endpoint.Conditions.Ready, true) {
					text = fmt.Appendf(text, "%s %s %[2]s.svc\n", onLoopback(endpoint.Addresses[0]), part.Labels[discoveryv1.LabelServiceName]+"."+part.Namespace)
				}
			}
		}
		return os.WriteFile(hosts, text, 0o600) // In place, since the file itself is mounted.
	}
	_, err := caches.Discovery().V1().EndpointSlices().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(any) { _ = write() }, UpdateFunc: func(_, _ any) { _ = write() }, DeleteFunc: func(any) { _ = write() },
	})
	return []string{"--ro-bind", hosts, "/etc/hosts", "--ro-bind", order, "/etc/nsswitch.conf"},
		errors.Join(err, os.MkdirAll(dir, 0o700), write(), os.WriteFile(order, []byte("hosts: files\n"), 0o600))
}
