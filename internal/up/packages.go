package up

import (
	"context"
	"net"
	"net/url"
	"path/filepath"

	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/monoplane/monoplane/internal/pki"
	"github.com/monoplane/monoplane/internal/runner/local"
	packagelogs "github.com/monoplane/monoplane/internal/runner/logs"
	"github.com/monoplane/monoplane/internal/xpkg"
)

// newRunner comes before the API server, which asks it where providers answer webhooks.
func (c *controlPlane) newRunner() *local.Runner {
	dir := c.options.Dir
	return local.New(local.Options{
		Dir: filepath.Join(dir.Run(), "packages"), Logs: packagelogs.Folder(dir.Logs()), Packages: xpkg.NewClient(dir.Packages()), Logger: c.options.Plane.Logger,
	})
}

// connectRunner lets programs reach the API server, and its clients reach their logs.
func (c *controlPlane) connectRunner(programs *local.Runner) error {
	address, err := url.Parse(c.server.URL())
	if err != nil {
		return err
	}
	accounts, err := corev1client.NewForConfig(c.server.Config())
	if err != nil {
		return err
	}
	programs.Connect(local.API{
		Host: address.Hostname(), Port: address.Port(), LoopbackOnly: c.options.Bind == "localhost" || net.ParseIP(c.options.Bind).IsLoopback(),
		AuthorityFile: pki.CertificateFile(c.options.Dir.PKI()), Accounts: accounts,
	})
	serving, stop := context.WithCancel(context.Background())
	c.undo = append(c.undo, func() error { stop(); return nil })
	c.server.Handle(packagelogs.Path, packagelogs.Folder(c.options.Dir.Logs()).Handler(serving))
	return nil
}
