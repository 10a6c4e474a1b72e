package kubeconfig

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/monoplane/monoplane/internal/datadir"
	"github.com/monoplane/monoplane/internal/pki"
)

const (
	// UnrestrictedGroup is the group whose members may do anything, whatever the roles say.
	UnrestrictedGroup = "system:masters"

	name  = "monoplane"
	admin = "monoplane-admin"
)

// Addresses are the URLs at which a plane answers.
type Addresses struct {
	// Local works on the plane's own machine, and Shared is the best guess for other machines.
	Local, Shared string
}

// RenewAdmin brings the data directory's kubeconfig up to date, and keeps what its owner added, such as a default namespace.
func RenewAdmin(dir datadir.Dir, authority *pki.Authority, addresses Addresses, now time.Time) error {
	// Whatever cannot be read is written afresh.
	stored, _ := os.ReadFile(dir.Kubeconfig())
	config, err := clientcmd.Load(stored)
	if err != nil {
		config = api.NewConfig()
	}
	var pair pki.Pair
	if user := config.AuthInfos[admin]; user != nil {
		pair = pki.Pair{Certificate: user.ClientCertificateData, Key: user.ClientKeyData}
	}
	if !authority.Current(pair, now) {
		if pair, err = authority.Client(admin, []string{UnrestrictedGroup}, now, now.Add(pki.Lifetime)); err != nil {
			return err
		}
	}
	text, err := encode(config, &api.Cluster{Server: addresses.Local, CertificateAuthorityData: authority.Certificate()}, admin, pair)
	if err != nil {
		return err
	}
	if shared, _ := os.ReadFile(addressFile(dir)); string(shared) != addresses.Shared {
		if err := datadir.WriteFile(addressFile(dir), []byte(addresses.Shared)); err != nil {
			return err
		}
	}
	if bytes.Equal(text, stored) {
		return os.Chmod(dir.Kubeconfig(), 0o600)
	}
	return datadir.WriteFile(dir.Kubeconfig(), text)
}

// A Teammate is someone to whom credentials are given.
type Teammate struct {
	User     string
	Groups   []string
	ValidFor time.Duration
	// Server is the URL at which they reach the plane, if not the one it last listened on.
	Server string
}

// Issue returns a kubeconfig for a teammate. The plane need not be running.
func Issue(dir datadir.Dir, teammate Teammate, now time.Time) ([]byte, error) {
	if err := dir.Check(); err != nil {
		return nil, err
	}
	authority, err := pki.Load(dir.PKI())
	if err != nil {
		return nil, err
	}
	cluster := &api.Cluster{Server: teammate.Server, CertificateAuthorityData: authority.Certificate()}
	if teammate.Server == "" {
		shared, err := os.ReadFile(addressFile(dir))
		if err != nil {
			return nil, fmt.Errorf("the plane's address is not known (%w): pass --server", err)
		}
		cluster.Server = strings.TrimSpace(string(shared))
	} else {
		if parsed, err := url.Parse(teammate.Server); err != nil || parsed.Scheme != "https" || parsed.Host == "" {
			return nil, fmt.Errorf("the server %q is not a URL like https://plane.example.org:7443", teammate.Server)
		}
		cluster.TLSServerName = pki.ServerName
	}
	pair, err := authority.Client(teammate.User, teammate.Groups, now, now.Add(teammate.ValidFor))
	if err != nil {
		return nil, err
	}
	return encode(api.NewConfig(), cluster, teammate.User, pair)
}

func addressFile(dir datadir.Dir) string { return filepath.Join(dir.Run(), "address") }

func encode(config *api.Config, cluster *api.Cluster, user string, pair pki.Pair) ([]byte, error) {
	config.Clusters[name] = cluster
	config.AuthInfos[user] = &api.AuthInfo{ClientCertificateData: pair.Certificate, ClientKeyData: pair.Key}
	if config.Contexts[name] == nil {
		config.Contexts[name] = &api.Context{Cluster: name, AuthInfo: user}
	}
	config.CurrentContext = cmp.Or(config.CurrentContext, name)
	return clientcmd.Write(*config)
}
