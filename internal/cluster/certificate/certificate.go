// Package certificate gives a replica the certificates with which it serves the API server and calls the leader.
//
// The replicas share only an authority, in a Secret. Each issues its own certificates from it, and holds them in
// memory. Call Renew before serving, and then now and again.
package certificate

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"

	"github.com/monoplane/monoplane/internal/pki"
)

// SecretName is that of the Secret that holds the authority.
const SecretName = "monoplane-authority"

// A Keeper holds one replica's certificates. Only one goroutine may call Renew.
type Keeper struct {
	Secrets coreclient.SecretInterface
	// Host is the name of the replicas' Service.
	Host string

	current atomic.Pointer[Set]
}

// A Set is the certificates of one moment.
type Set struct {
	Serving, Client tls.Certificate
	// Roots holds the authority.
	Roots *x509.CertPool

	authority, serving pki.Pair
}

// Bundle is the authority's certificate, as PEM.
func (s *Set) Bundle() []byte { return s.authority.Certificate }

// Current is nil until Renew has succeeded.
func (k *Keeper) Current() *Set { return k.current.Load() }

// Renew follows the Secret, and replaces what is missing or due. A renewed authority keeps its key,
// so its old and new certificates are trusted alike while the replicas and the API server catch up.
func (k *Keeper) Renew(ctx context.Context, now time.Time) error {
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	if err := retry.OnError(retry.DefaultRetry, lostRace, func() error { return k.renew(ctx, now) }); err != nil {
		return fmt.Errorf("cannot keep the certificate authority in the Secret %s: %w", SecretName, err)
	}
	return nil
}

func (k *Keeper) renew(ctx context.Context, now time.Time) error {
	authority, pair, err := k.sharedAuthority(ctx, now)
	if err != nil {
		return err
	}
	if old := k.Current(); old != nil && bytes.Equal(old.Bundle(), pair.Certificate) && authority.Current(old.serving, now, k.Host) {
		return nil
	}
	next := &Set{authority: pair, Roots: x509.NewCertPool()}
	next.Roots.AppendCertsFromPEM(pair.Certificate)
	if next.serving, err = authority.Server(k.Host, now); err != nil {
		return err
	}
	if next.Serving, err = tls.X509KeyPair(next.serving.Certificate, next.serving.Key); err != nil {
		return err
	}
	client, err := authority.Client(k.Host, nil, now, now.Add(pki.Lifetime))
	if err != nil {
		return err
	}
	if next.Client, err = tls.X509KeyPair(client.Certificate, client.Key); err != nil {
		return err
	}
	k.current.Store(next)
	return nil
}

// sharedAuthority puts back the one that it knows if the Secret has been deleted.
func (k *Keeper) sharedAuthority(ctx context.Context, now time.Time) (*pki.Authority, pki.Pair, error) {
	var stored pki.Pair
	secret, err := k.Secrets.Get(ctx, SecretName, metav1.GetOptions{})
	missing := apierrors.IsNotFound(err)
	switch {
	case err == nil:
		stored = pki.Pair{Certificate: secret.Data[corev1.TLSCertKey], Key: secret.Data[corev1.TLSPrivateKeyKey]}
	case !missing:
		return nil, stored, err
	case k.Current() != nil:
		stored = k.Current().authority
	}
	authority, pair, err := pki.Keep("Monoplane's replicas", stored, now)
	if err != nil {
		return nil, pair, fmt.Errorf("%w; delete the Secret, and it is made again", err)
	}
	data := map[string][]byte{corev1.TLSCertKey: pair.Certificate, corev1.TLSPrivateKeyKey: pair.Key}
	if missing {
		_, err = k.Secrets.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: SecretName}, Type: corev1.SecretTypeTLS, Data: data}, metav1.CreateOptions{})
	} else if !bytes.Equal(pair.Certificate, stored.Certificate) {
		secret.Data = data
		_, err = k.Secrets.Update(ctx, secret, metav1.UpdateOptions{})
	}
	return authority, pair, err
}
