package pki

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"os"
	"path/filepath"
	"testing"
	"time"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestServingCertificateIsReplacedOnlyWhenItMustBe(t *testing.T) {
	for name, test := range map[string]struct {
		later    time.Duration
		host     string
		replaced bool
	}{
		"half its life":       {Lifetime / 2, "a.example.org", false},
		"three quarters":      {Lifetime * 3 / 4, "a.example.org", true},
		"expired":             {2 * Lifetime, "a.example.org", true},
		"the clock went back": {-24 * time.Hour, "a.example.org", true},
		"another name":        {0, "b.example.org", true},
		"another address":     {0, "192.0.2.1", true},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			renew := func(host string, now time.Time) []byte {
				authority := must(Create(folder, now))
				if err := authority.RenewServing([]string{host}, now); err != nil {
					t.Fatal(err)
				}
				stored := must(os.ReadFile(ServingFile(folder)))
				verify(t, Pair{stored, stored}, authority, x509.VerifyOptions{DNSName: host, CurrentTime: now})
				return stored
			}
			if replaced := !bytes.Equal(renew("a.example.org", start), renew(test.host, start.Add(test.later))); replaced != test.replaced {
				t.Errorf("replaced is %t", replaced)
			}
		})
	}
}

func verify(t *testing.T, pair Pair, authority *Authority, options x509.VerifyOptions) {
	t.Helper()
	options.Roots = x509.NewCertPool()
	options.Roots.AppendCertsFromPEM(authority.Certificate())
	if _, err := must(tls.X509KeyPair(pair.Certificate, pair.Key)).Leaf.Verify(options); err != nil {
		t.Error(err)
	}
}

func TestRenewingTheAuthorityKeepsCredentialsGood(t *testing.T) {
	folder, later := t.TempDir(), start.Add(7*Lifetime)
	old := must(Create(folder, start))
	renewed := must(Create(folder, later))
	if !renewed.certificate.NotAfter.After(old.certificate.NotAfter) {
		t.Fatal("the authority was not renewed")
	}
	options := x509.VerifyOptions{CurrentTime: later, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	verify(t, must(old.Client("a", nil, start, later.Add(time.Hour))), renewed, options)
	verify(t, must(renewed.Client("b", nil, later, later.Add(time.Hour))), old, options)

	if foreign := must(Create(t.TempDir(), start)); old.Current(must(foreign.Client("a", nil, start, later)), start) {
		t.Error("another authority's certificate counts as current")
	}
}

func TestDamagedKeysAreNotReplaced(t *testing.T) {
	for name, load := range map[string]func(folder string) error{
		"ca.key":      func(folder string) error { _, err := Create(folder, start); return err },
		"tokens.key":  func(folder string) error { _, err := TokenKeyFile(folder); return err },
		"secrets.key": func(folder string) error { _, err := SecretsKey(folder, true); return err },
	} {
		folder := t.TempDir()
		path := filepath.Join(folder, name)
		if err := load(folder); err != nil {
			t.Fatal(err)
		}
		if err := os.Truncate(path, 5); err != nil {
			t.Fatal(err)
		}
		if err := load(folder); err == nil || len(must(os.ReadFile(path))) != 5 {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
