package state

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// Every later release must find and read these.
func TestFormatOne(t *testing.T) {
	key := Key{Group: "local.m.monoplane.dev", Kind: "File", Namespace: "team", Name: "a"}
	place := Place{Provider: "local.monoplane.dev", Server: "the local root", Identity: `path "team/a"`}
	if got, want := key.secretName()+" "+place.secretName(), "state-8f3f61d46837aa29b9ad4c03e232d791 owner-9096d5e67aab375a5fa2ca35bec43d75"; got != want {
		t.Errorf("the Secrets are named %s, want %s", got, want)
	}

	const (
		keyJSON   = `{"group":"local.m.monoplane.dev","kind":"File","namespace":"team","name":"a"}`
		placeJSON = `{"provider":"local.monoplane.dev","server":"the local root","identity":"path \"team/a\""}`
	)
	for content, c := range map[string]struct{ got, want any }{
		`{"place":` + placeJSON + `,"holder":` + keyJSON + `,"released":true}`: {&Lock{}, &Lock{Place: place, Holder: key, Released: true}},
		`{"key":` + keyJSON + `,"phase":"Exists","released":true,"place":` + placeJSON + `,"externalName":"a","parameters":{"size":9007199254740993},
		"applied":true,"tenant":"team","ownCredentials":true,"createdAt":"2026-01-02T03:04:05Z","warnedUID":"u",
		"passwords":{"p":"x"},"digests":{"p":"d"},"connectionDetails":{"k":"dg=="},"private":"cA=="}`: {&Record{}, &Record{
			Key: key, Phase: Exists, Released: true, Place: place, ExternalName: "a", Parameters: map[string]any{"size": int64(9007199254740993)},
			Applied: true, Tenant: "team", OwnCredentials: true, CreatedAt: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), WarnedUID: "u",
			Passwords: map[string]string{"p": "x"}, Digests: map[string]string{"p": "d"},
			ConnectionDetails: map[string][]byte{"k": []byte("v")}, Private: []byte("p"),
		}},
	} {
		if err := decode(map[string][]byte{"version": []byte("1"), "content": []byte(content)}, c.got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(c.want, c.got, cmpopts.IgnoreUnexported(Record{}, Lock{})); diff != "" {
			t.Error(diff)
		}
	}
}

func TestUnreadableStateIsAnErrorThatQuotesNothing(t *testing.T) {
	for _, c := range [][3]string{{"2", "{}", "upgrade"}, {"", "{}", "damaged"}, {"1", "", "damaged"}, {"1", `{"passwords":hunter2}`, "damaged"}} {
		err := decode(map[string][]byte{"version": []byte(c[0]), "content": []byte(c[1])}, &Record{})
		if err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q: got %v", c, err)
		}
	}
}
