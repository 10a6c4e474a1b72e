package scram_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/monoplane/monoplane/internal/provider/sql/postgresql/scram"
	"github.com/monoplane/monoplane/test/postgres"
)

func TestAgreesWithTheServer(t *testing.T) {
	server := postgres.Start(t)
	server.SQL(t, "CREATE ROLE app")
	agrees := func(password string) bool {
		stored := server.SQL(t, "ALTER ROLE app PASSWORD '"+strings.ReplaceAll(password, "'", "''")+"';"+
			"SELECT rolpassword FROM pg_authid WHERE rolname = 'app'")
		return scram.Matches(stored, password) && !scram.Matches(stored, password+"x")
	}
	for _, password := range []string{
		"plain", `'"\ $$`, "tab\there", "\ufb01ne", "I\u00adX", "\u00ad", "a\u00a0b", "a\u200bb", "a\u1806b", "e\u0301", "\u2168",
		"\ufb01\U0001F511", "\u0627\u00ad1", "\u0627\u00ad1\u0628", "\u0340\ufb01", "\u2122\u1d2c", "\ufe70",
	} {
		if !agrees(password) {
			t.Errorf("%+q is hashed differently", password)
		}
	}
	letters := rapid.OneOf(rapid.RuneFrom([]rune("a1 \u00ad\u00a0\ufb01\u0301\u0627\u05d0")), rapid.Int32Range(1, 0x33ff))
	for seed := range 50 {
		if password := rapid.StringOfN(letters, 1, 5, -1).Example(seed); !agrees(password) {
			t.Errorf("%+q is hashed differently", password)
		}
	}
}

func TestCostlyVerifierIsNotComputed(t *testing.T) {
	if scram.Matches("SCRAM-SHA-256$2000000000:c2FsdA==$a:b", "password") {
		t.Error("it matched")
	}
}

func FuzzMatches(f *testing.F) {
	f.Add("SCRAM-SHA-256$1:c2FsdA==$a:b", "password")
	f.Add("md5", "\xff")
	f.Fuzz(func(t *testing.T, junk, password string) {
		scram.Matches(junk, password)
		verifier, err := scram.Verifier(password, 1)
		if err != nil || !scram.Matches(verifier, password) {
			t.Errorf("%+q does not match its own verifier: %v", password, err)
		}
	})
}
