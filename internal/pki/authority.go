// Package pki is a plane's certificate authority, and the keys kept beside it.
//
// Create makes or loads the authority in a folder; Load only loads; Keep is for one stored elsewhere.
// The Authority then issues client and serving certificates. Nothing here reads a clock: callers pass the time.
package pki

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/util/keyutil"

	"github.com/monoplane/monoplane/internal/datadir"
)

const (
	// Lifetime is how long the serving certificate and the administrator's last.
	Lifetime = 365 * 24 * time.Hour

	authorityLifetime = 10 * Lifetime
	// clockSkew lets a machine whose clock is behind accept a new certificate.
	clockSkew = time.Hour
)

// An Authority signs certificates.
type Authority struct {
	folder      string
	certificate *x509.Certificate
	key         crypto.Signer
}

// CertificateFile is where the authority in a folder keeps its certificate.
func CertificateFile(folder string) string { return filepath.Join(folder, "ca.crt") }

func keyFile(folder string) string { return filepath.Join(folder, "ca.key") }

// Load reads an existing authority.
func Load(folder string) (*Authority, error) {
	pair, err := tls.LoadX509KeyPair(CertificateFile(folder), keyFile(folder))
	if err != nil {
		return nil, fmt.Errorf("cannot load the certificate authority in %s: %w", folder, err)
	}
	key, ok := pair.PrivateKey.(crypto.Signer)
	if !ok {
		return nil, fmt.Errorf("%s is not a signing key", keyFile(folder))
	}
	return &Authority{folder: folder, certificate: pair.Leaf, key: key}, nil
}

// Create returns the authority in a folder, making it if there is none and renewing it if it is due.
// A renewal keeps the key and the name, so certificates signed before it stay good.
func Create(folder string, now time.Time) (*Authority, error) {
	authority, err := Load(folder)
	if _, missing := os.Stat(CertificateFile(folder)); errors.Is(missing, fs.ErrNotExist) {
		authority = &Authority{folder: folder}
		authority.key, err = signingKey(keyFile(folder))
	}
	if err != nil {
		return nil, err
	}
	if authority.certificate != nil && !due(authority.certificate, now) {
		return authority, nil
	}
	signed, err := selfSign("Monoplane", authority.key, now)
	if err != nil {
		return nil, err
	}
	if err := datadir.WriteFile(CertificateFile(folder), encodeCertificate(signed)); err != nil {
		return nil, err
	}
	return Load(folder)
}

func selfSign(name string, key crypto.Signer, now time.Time) ([]byte, error) {
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		NotBefore:             now.Add(-clockSkew),
		NotAfter:              now.Add(authorityLifetime),
		KeyUsage:              x509.KeyUsageCertSign,
		IsCA:                  true,
		BasicConstraintsValid: true,
		MaxPathLenZero:        true,
	}
	return x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
}

// Certificate returns the authority's own certificate, as PEM.
func (a *Authority) Certificate() []byte { return encodeCertificate(a.certificate.Raw) }

// due reports whether less than a third of a certificate's life is left, or the clock has been set back past its start.
func due(certificate *x509.Certificate, now time.Time) bool {
	life := certificate.NotAfter.Sub(certificate.NotBefore)
	return now.Before(certificate.NotBefore) || certificate.NotAfter.Sub(now) < life/3
}

func encodeCertificate(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

func newKey() (*ecdsa.PrivateKey, []byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	encoded, err := keyutil.MarshalPrivateKeyToPEM(key)
	return key, encoded, err
}
