package pki_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/monoplane/monoplane/internal/pki"
)

func TestAKeptAuthorityIsRenewedWithoutSpoilingWhatItSigned(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	_, made, err := pki.Keep("test", pki.Pair{}, start)
	if err != nil {
		t.Fatal(err)
	}
	later := start.Add(6 * pki.Lifetime)
	authority, kept, err := pki.Keep("test", made, later)
	if err != nil || !bytes.Equal(kept.Certificate, made.Certificate) {
		t.Fatalf("an authority that is not due changed, or: %v", err)
	}
	later = later.Add(pki.Lifetime / 2)
	server, err := authority.Server("a.example", later)
	if err != nil {
		t.Fatal(err)
	}

	later = later.Add(pki.Lifetime / 2)
	authority, renewed, err := pki.Keep("test", kept, later)
	if err != nil || bytes.Equal(renewed.Certificate, made.Certificate) {
		t.Fatalf("an authority that is due did not change, or: %v", err)
	}
	if !authority.Current(server, later, "a.example") {
		t.Error("the renewal spoiled a certificate")
	}
	if authority.Current(server, later, "b.example") || authority.Current(server, later.Add(pki.Lifetime/4), "a.example") {
		t.Error("a certificate counts as current for another name, or in the last third of its life")
	}
	if _, _, err := pki.Keep("test", server, later); err == nil {
		t.Error("a server's certificate passed for an authority")
	}
}
