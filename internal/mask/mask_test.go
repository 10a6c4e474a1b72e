package mask

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
)

func TestASecretIsFoundInEveryForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[A-Za-z0-9!&/"]{8,40}`).Draw(t, "secret")
		around := rapid.StringMatching(`[a-z:]{0,7}`)
		before, after := around.Draw(t, "before"), around.Draw(t, "after")
		m := New(nil)
		m.add(value, true)
		encoded := base64.StdEncoding.EncodeToString([]byte(before + value + after))
		for _, form := range []string{
			value, strings.ToUpper(value), url.QueryEscape(value), hex.EncodeToString([]byte(value)), encoded,
			base64.URLEncoding.EncodeToString([]byte(encoded)), value[:min(len(value), shortestPiece)],
		} {
			got := m.Fields([]api.Field{{Path: "a", From: "former", To: []any{before + form + after}}, {Path: "b", To: "?"}})
			if !got[0].Sensitive || got[0].From != nil || got[0].To != nil || got[1].To != "?" {
				t.Fatalf("%q: got %+v", form, got)
			}
		}
		if message := m.Hide("refused " + value + "."); strings.Contains(message, value) {
			t.Fatal(message)
		}
	})
}
