package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"strconv"
	"sync"
	"syscall"

	"github.com/monoplane/monoplane/internal/kubeconfig"
)

var hostName = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)

// A listener holds its port from the start, and leaves clients in the queue until it is opened.
type listener struct {
	net.Listener
	bind   string
	ip     net.IP
	port   int
	opened chan struct{}
	open   func()
}

func listen(ctx context.Context, bind string, port int) (*listener, error) {
	if net.ParseIP(bind) == nil && !hostName.MatchString(bind) {
		return nil, fmt.Errorf("--bind %q is neither an IP address nor a host name: pass one of this machine's, or 0.0.0.0 for all", bind)
	}
	address := net.JoinHostPort(bind, strconv.Itoa(port))
	socket, err := (&net.ListenConfig{}).Listen(ctx, "tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is already in use: pass another --port, or --port 0 for any free one", address)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: check --bind and --port", err)
	}
	bound := socket.Addr().(*net.TCPAddr)
	l := &listener{Listener: socket, bind: bind, ip: bound.IP, port: bound.Port, opened: make(chan struct{})}
	l.open = sync.OnceFunc(func() { close(l.opened) })
	return l, nil
}

func (l *listener) Accept() (net.Conn, error) {
	<-l.opened
	return l.Listener.Accept()
}

func (l *listener) Close() error {
	defer l.open() // Lets a waiting Accept find the socket closed.
	return l.Listener.Close()
}

func (l *listener) addresses() kubeconfig.Addresses {
	url := func(host string) string { return "https://" + net.JoinHostPort(host, strconv.Itoa(l.port)) }
	if l.ip.IsUnspecified() {
		return kubeconfig.Addresses{Local: url("127.0.0.1"), Shared: url(machineName())}
	}
	return kubeconfig.Addresses{Local: url(l.bind), Shared: url(l.bind)}
}

// hosts returns every name and address by which a client may reach the listener.
func (l *listener) hosts() []string {
	hosts := []string{"localhost", "127.0.0.1", "::1"}
	if !l.ip.IsUnspecified() {
		return append(hosts, l.bind, l.ip.String())
	}
	hosts = append(hosts, machineName())
	addresses, _ := net.InterfaceAddrs() // Without them, the machine's name still works.
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
			hosts = append(hosts, network.IP.String())
		}
	}
	return hosts
}

func machineName() string {
	if name, err := os.Hostname(); err == nil && hostName.MatchString(name) {
		return name
	}
	return "localhost"
}
