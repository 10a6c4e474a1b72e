// Package plugin runs a Terraform provider's binary, and speaks protocol 5 or 6 to it.
//
// Start gives a Client, which is configured once and then serves any number of calls at a time.
// A Pool keeps clients running for as long as they are used.
package plugin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

const startTimeout = 2 * time.Minute

var handshake = goplugin.HandshakeConfig{
	MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
	MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
}

// A Client is one running plugin. It is safe for concurrent use.
type Client struct {
	process  *goplugin.Client
	conn     *grpc.ClientConn
	protocol int
	lastWord *lastWord
	// broken is set once a call has found the plugin gone, which may be before the process is reaped.
	broken atomic.Bool
	stop   func()
}

// Start runs a plugin in an empty folder of its own. The process ends with this one, however that ends.
func Start(ctx context.Context, path string, environment Environment) (*Client, error) {
	dir, err := os.MkdirTemp("", "monoplane-plugin-")
	if err != nil {
		return nil, err
	}
	command := exec.Command(path)
	command.Dir, command.Env, command.SysProcAttr = dir, environment.variables(dir), processAttributes()
	c := &Client{lastWord: &lastWord{}}
	plugins := goplugin.PluginSet{"provider": connector{}}
	c.process = goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig: handshake, VersionedPlugins: map[int]goplugin.PluginSet{5: plugins, 6: plugins},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC}, Cmd: command, SkipHostEnv: true, AutoMTLS: true,
		StartTimeout: startTimeout, Logger: hclog.NewNullLogger(), Stderr: c.lastWord,
	})

	started, stopping, stopped := make(chan error, 1), make(chan struct{}), make(chan struct{})
	c.stop = sync.OnceFunc(func() { close(stopping); <-stopped })
	go func() {
		// Linux sends the death signal when the thread that started the process ends, so this one must stay.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(stopped)
		defer os.RemoveAll(dir)
		unwatch, err := c.connect(command)
		started <- err
		<-stopping
		if command.Process != nil && !c.process.Exited() {
			_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) // With whatever it has started. It is idle, and keeps no state.
		}
		c.process.Kill()
		unwatch()
	}()
	select {
	case err = <-started:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		c.Stop()
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return nil, fmt.Errorf("%s does not start as a Terraform provider for this machine: %s%s", path, reason, c.lastWord)
	}
	return c, nil
}

func (c *Client) connect(command *exec.Cmd) (unwatch func(), err error) {
	protocol, err := c.process.Client()
	if err != nil {
		return func() {}, err
	}
	grpcClient, ok := protocol.(*goplugin.GRPCClient)
	if !ok {
		return func() {}, errors.New("it does not speak gRPC")
	}
	c.conn, c.protocol = grpcClient.Conn, c.process.NegotiatedVersion()
	return watch(command.Process.Pid)
}

// Stop ends the process, and returns once it is gone.
func (c *Client) Stop() { c.stop() }

// Exited reports whether the plugin has stopped or crashed.
func (c *Client) Exited() bool { return c.broken.Load() || c.process.Exited() }

// connector stands for the provider service, which is called through the connection itself.
type connector struct {
	goplugin.NetRPCUnsupportedPlugin
}

func (connector) GRPCServer(*goplugin.GRPCBroker, *grpc.Server) error { return errors.ErrUnsupported }

func (connector) GRPCClient(context.Context, *goplugin.GRPCBroker, *grpc.ClientConn) (any, error) {
	return nil, errors.ErrUnsupported
}

// lastWord drops a plugin's output, which may hold secrets, apart from the line that says why it crashed.
type lastWord struct{ line atomic.Pointer[string] }

func (w *lastWord) Write(line []byte) (int, error) {
	if bytes.HasPrefix(line, []byte("panic: ")) || bytes.HasPrefix(line, []byte("fatal error: ")) {
		w.line.CompareAndSwap(nil, new(" ("+string(bytes.TrimSpace(line))+")"))
	}
	return len(line), nil
}

func (w *lastWord) String() string {
	if line := w.line.Load(); line != nil {
		return *line
	}
	return ""
}
