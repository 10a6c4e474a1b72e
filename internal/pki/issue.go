package pki

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/monoplane/monoplane/internal/datadir"
)

// ServerName is in every serving certificate, for clients that reach the plane by an address it cannot know.
const ServerName = "monoplane"

// A Pair is a certificate and its key, as PEM.
type Pair struct {
	Certificate, Key []byte
}

// Client issues a certificate that identifies a user until the given time.
func (a *Authority) Client(user string, groups []string, now, until time.Time) (Pair, error) {
	if until.After(a.certificate.NotAfter) {
		return Pair{}, fmt.Errorf("credentials cannot outlast the certificate authority, which is valid until %s",
			a.certificate.NotAfter.Format(time.DateOnly))
	}
	return a.issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: user, Organization: groups},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, now, until)
}

// ServingFile holds the serving certificate together with its key, so that the two are replaced at once.
func ServingFile(folder string) string { return filepath.Join(folder, "serving.pem") }

// RenewServing writes ServingFile, unless the one there is current and names all the hosts.
func (a *Authority) RenewServing(hosts []string, now time.Time) error {
	hosts = append([]string{ServerName}, hosts...)
	stored, err := os.ReadFile(ServingFile(a.folder))
	if err == nil && a.Current(Pair{Certificate: stored, Key: stored}, now, hosts...) {
		return nil
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: ServerName + " API server"},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	pair, err := a.issue(template, now, now.Add(Lifetime))
	if err != nil {
		return err
	}
	return datadir.WriteFile(ServingFile(a.folder), slices.Concat(pair.Certificate, pair.Key))
}

// Current reports whether a pair is this authority's, names all the hosts, and is not yet due for renewal.
func (a *Authority) Current(pair Pair, now time.Time, hosts ...string) bool {
	parsed, err := tls.X509KeyPair(pair.Certificate, pair.Key)
	if err != nil || parsed.Leaf.CheckSignatureFrom(a.certificate) != nil || due(parsed.Leaf, now) {
		return false
	}
	return !slices.ContainsFunc(hosts, func(host string) bool { return parsed.Leaf.VerifyHostname(host) != nil })
}

func (a *Authority) issue(template *x509.Certificate, now, until time.Time) (Pair, error) {
	key, encodedKey, err := newKey()
	if err != nil {
		return Pair{}, err
	}
	template.NotBefore, template.NotAfter = now.Add(-clockSkew), until
	template.KeyUsage = x509.KeyUsageDigitalSignature
	signed, err := x509.CreateCertificate(rand.Reader, template, a.certificate, key.Public(), a.key)
	if err != nil {
		return Pair{}, err
	}
	return Pair{Certificate: encodeCertificate(signed), Key: encodedKey}, nil
}
