package comptest

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/monoplane/monoplane/internal/function/functiontest"
	"github.com/monoplane/monoplane/internal/manifest"
)

func TestPartialMatch(t *testing.T) {
	const got = `{count: 1, text: "1", "off": false, list: [{a: 1, b: 2}, {a: 3}], labels: {a.io/b: c},
		status: {conditions: [{type: Synced, status: "True"}, {type: Ready, status: "False"}]}}`
	for wanted, fields := range map[string][]string{
		`{count: 1.0, list: [{a: 1}, {}], absent: null, deep: {absent: null}}`: nil,
		`{status: {conditions: [{type: Ready, status: "False"}]}}`:             nil,

		`{count: "1", text: 1}`:                                   {"xr.count", "xr.text"},
		`{"off": null, absent: false}`:                            {"xr.absent", "xr.off"},
		`{absent: {}, other: []}`:                                 {"xr.absent", "xr.other"},
		`{list: [{a: 1}]}`:                                        {"xr.list"},
		`{list: [{a: 3}, {a: 3}]}`:                                {"xr.list[0].a"},
		`{labels: {a.io/b: d}}`:                                   {"xr.labels[a.io/b]"},
		`{labels: c, list: 1, text: {a: null}}`:                   {"xr.labels", "xr.list", "xr.text"},
		`{status: {conditions: [{type: Ready, status: "True"}]}}`: {"xr.status.conditions[0].status"},
		`{status: {conditions: [{type: Healthy}]}}`:               {"xr.status.conditions[0].type"},
		`{status: {conditions: []}}`:                              {"xr.status.conditions"},
	} {
		var found []string
		for _, next := range differences("xr", functiontest.Object(t, wanted), functiontest.Object(t, got)) {
			found = append(found, next.field)
		}
		if diff := cmp.Diff(fields, found); diff != "" {
			t.Errorf("%s (-want +got):\n%s", wanted, diff)
		}
	}
}

func TestOnlyTheFilesOwnSecretsAreShown(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[A-Z"\\\n]{4,20}`).Draw(t, "secret")
		encoded := base64.StdEncoding.EncodeToString([]byte(secret))
		s := newSecrets([]manifest.Value{{Content: []any{"mine"}}})
		s.learnData(map[string][]byte{"a": []byte("mine"), "b": []byte(secret)})
		shown := show(s.hide([]any{"mine", secret, encoded, "db://" + secret + "@host"}))
		if want := `["mine","(secret 1)","(secret 1)","db://(secret 1)@host"]`; shown != want {
			t.Errorf("got %s, want %s", shown, want)
		}
		if message := s.hideIn("value " + show(secret)); !strings.Contains(message, "(secret 1)") {
			t.Errorf("a quoted secret is shown: %s", message)
		}
	})
}
