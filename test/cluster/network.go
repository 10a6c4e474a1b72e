package cluster

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"
	corelisters "k8s.io/client-go/listers/core/v1"
	discoverylisters "k8s.io/client-go/listers/discovery/v1"
	"k8s.io/utils/ptr"
)

// A network stands in for kube-proxy and DNS. Kubernetes refuses loopback addresses as endpoints,
// so the Pod that listens at 127.a.b.c is reported at 10.a.b.c.
type network struct {
	services corelisters.ServiceLister
	slices   discoverylisters.EndpointSliceLister
	// proxy is the URL for Pods.
	proxy string
	// block keeps clusters that run at the same time apart.
	block string
	last  atomic.Int32
}

func listen(kind, address string) (net.Listener, error) {
	return (&net.ListenConfig{}).Listen(context.Background(), kind, address)
}

func newNetwork(ctx context.Context, caches informers.SharedInformerFactory, socket string) (*network, error) {
	n := &network{
		services: caches.Core().V1().Services().Lister(), slices: caches.Discovery().V1().EndpointSlices().Lister(),
		block: fmt.Sprintf("10.%d.%d.", 100+rand.N(150), rand.N(250)),
	}
	for kind, address := range map[string]string{"unix": socket, "tcp": "127.0.0.1:0"} {
		listener, err := listen(kind, address)
		if err != nil {
			return nil, err
		}
		if kind == "tcp" {
			n.proxy = "http://" + listener.Addr().String()
		}
		context.AfterFunc(ctx, func() { _ = listener.Close() })
		go func() { _ = http.Serve(listener, n) }()
	}
	return n, nil
}

// NewAddress returns an address for an endpoint, and the one on loopback to which it leads.
func (n *network) NewAddress() (reported, listening string) {
	reported = n.block + strconv.Itoa(int(n.last.Add(1)))
	return reported, onLoopback(reported)
}

func onLoopback(reported string) string { return "127" + strings.TrimPrefix(reported, "10") }

// Dial connects to a Pod by its reported address, or to a Service by its address or as NAME.NAMESPACE[.svc...].
func (n *network) Dial(ctx context.Context, _, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	switch {
	case net.ParseIP(host).IsLoopback():
	case strings.HasPrefix(host, n.block) && net.ParseIP(host) != nil:
		address = net.JoinHostPort(onLoopback(host), port)
	default:
		if address, err = n.endpoint(host, port); err != nil {
			return nil, err
		}
	}
	return (&net.Dialer{}).DialContext(ctx, "tcp", address)
}

// endpoint picks a ready one, and failing that, one that serves while it terminates.
func (n *network) endpoint(host, port string) (string, error) {
	services, _ := n.services.List(labels.Everything()) // A cache does not fail.
	i := slices.IndexFunc(services, func(service *corev1.Service) bool {
		name := service.Name + "." + service.Namespace
		return slices.Contains([]string{service.Spec.ClusterIP, name, name + ".svc", name + ".svc.cluster.local"}, host)
	})
	if i < 0 {
		return "", fmt.Errorf("%s is no Service or Pod of this cluster", host)
	}
	service := services[i]
	i = slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return strconv.Itoa(int(p.Port)) == port })
	if i < 0 {
		return "", fmt.Errorf("the Service %s has no port %s", service.Name, port)
	}
	var ready, serving []string
	parts, _ := n.slices.EndpointSlices(service.Namespace).List(labels.SelectorFromSet(labels.Set{discoveryv1.LabelServiceName: service.Name}))
	for _, part := range parts {
		at := slices.IndexFunc(part.Ports, func(p discoveryv1.EndpointPort) bool { return ptr.Deref(p.Name, "") == service.Spec.Ports[i].Name })
		for _, endpoint := range part.Endpoints {
			if at < 0 || !strings.HasPrefix(endpoint.Addresses[0], n.block) {
				continue
			}
			address := net.JoinHostPort(onLoopback(endpoint.Addresses[0]), strconv.Itoa(int(*part.Ports[at].Port)))
			if ptr.Deref(endpoint.Conditions.Ready, true) {
				ready = append(ready, address)
			} else if ptr.Deref(endpoint.Conditions.Serving, false) {
				serving = append(serving, address)
			}
		}
	}
	for _, candidates := range [][]string{ready, serving} {
		if len(candidates) > 0 {
			return candidates[rand.N(len(candidates))], nil
		}
	}
	return "", fmt.Errorf("the Service %s has no endpoints", service.Name)
}

// ServeHTTP answers CONNECT.
func (n *network) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if request.Method != http.MethodConnect {
		http.Error(w, "only CONNECT is served", http.StatusMethodNotAllowed)
		return
	}
	far, err := n.Dial(request.Context(), "tcp", request.RequestURI)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n") // Either side may hang up at any time.
	go func() { _, _ = io.Copy(far, buffered); _ = far.Close() }()
	_, _ = io.Copy(near, far)
}
