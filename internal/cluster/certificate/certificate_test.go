package certificate

import (
	"bytes"
	"crypto/x509"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/monoplane/monoplane/internal/pki"
)

const host = "monoplane.example.svc"

func renew(t *testing.T, keeper *Keeper, now time.Time) *Set {
	t.Helper()
	if err := keeper.Renew(t.Context(), now); err != nil {
		t.Fatal(err)
	}
	return keeper.Current()
}

func TestReplicasTrustEachOtherThroughEveryRenewal(t *testing.T) {
	secrets := fake.NewSimpleClientset().CoreV1().Secrets("example")
	one, other := &Keeper{Secrets: secrets, Host: host}, &Keeper{Secrets: secrets, Host: host}
	start := time.Now()
	first := renew(t, one, start)
	if renew(t, one, start.Add(time.Hour)) != first {
		t.Error("certificates were replaced before they were due")
	}
	behind := renew(t, other, start)
	for now := start; now.Before(start.Add(25 * pki.Lifetime)); now = now.Add(pki.Lifetime / 4) {
		ahead := renew(t, one, now)
		for _, pair := range [][2]*Set{{ahead, behind}, {behind, ahead}} {
			_, serving := pair[0].Serving.Leaf.Verify(x509.VerifyOptions{Roots: pair[1].Roots, DNSName: host, CurrentTime: now})
			_, client := pair[0].Client.Leaf.Verify(x509.VerifyOptions{Roots: pair[1].Roots, CurrentTime: now, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}})
			if serving != nil || client != nil {
				t.Fatalf("after %s: %v, %v", now.Sub(start), serving, client)
			}
		}
		behind = renew(t, other, now)
	}
}

func TestABrokenAuthorityIsNamedAndADeletedOneComesBack(t *testing.T) {
	secrets := fake.NewSimpleClientset().CoreV1().Secrets("example")
	keeper := &Keeper{Secrets: secrets, Host: host}
	first := renew(t, keeper, time.Now())
	secret, err := secrets.Get(t.Context(), SecretName, metav1.GetOptions{})
	if err != nil {
		t.Fatal(err)
	}
	secret.Data["tls.key"] = []byte("broken")
	if _, err := secrets.Update(t.Context(), secret, metav1.UpdateOptions{}); err != nil {
		t.Fatal(err)
	}
	if err := keeper.Renew(t.Context(), time.Now()); err == nil || !strings.Contains(err.Error(), "delete the Secret") || keeper.Current() != first {
		t.Fatalf("got %v, want advice and the certificates kept", err)
	}
	if err := secrets.Delete(t.Context(), SecretName, metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}
	renew(t, keeper, time.Now())
	if !bytes.Equal(renew(t, &Keeper{Secrets: secrets, Host: host}, time.Now()).Bundle(), first.Bundle()) {
		t.Error("a replica that started later has another authority")
	}
}
