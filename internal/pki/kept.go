package pki

import (
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"time"
)

// Keep is Create for an authority that the caller stores. It takes the stored pair, which is empty at first,
// and returns the pair to store.
func Keep(name string, stored Pair, now time.Time) (*Authority, Pair, error) {
	if len(stored.Certificate)+len(stored.Key) == 0 {
		key, encoded, err := newKey()
		if err != nil {
			return nil, Pair{}, err
		}
		return renew(name, key, encoded, now)
	}
	parsed, err := tls.X509KeyPair(stored.Certificate, stored.Key)
	if err != nil {
		return nil, Pair{}, err
	}
	key, ok := parsed.PrivateKey.(crypto.Signer)
	if !ok || !parsed.Leaf.IsCA {
		return nil, Pair{}, errors.New("it is not an authority's certificate and key")
	}
	if due(parsed.Leaf, now) {
		return renew(name, key, stored.Key, now)
	}
	return &Authority{certificate: parsed.Leaf, key: key}, stored, nil
}

func renew(name string, key crypto.Signer, encodedKey []byte, now time.Time) (*Authority, Pair, error) {
	signed, err := selfSign(name, key, now)
	if err != nil {
		return nil, Pair{}, err
	}
	certificate, err := x509.ParseCertificate(signed)
	return &Authority{certificate: certificate, key: key}, Pair{Certificate: encodeCertificate(signed), Key: encodedKey}, err
}

// Server issues a certificate for serving under a name and its aliases, and for nothing else.
func (a *Authority) Server(name string, now time.Time, aliases ...string) (Pair, error) {
	return a.issue(&x509.Certificate{
		Subject:     pkix.Name{Organization: []string{"Monoplane"}},
		DNSNames:    append([]string{name}, aliases...),
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, now, now.Add(Lifetime))
}
