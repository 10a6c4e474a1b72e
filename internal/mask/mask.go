// Package mask keeps the values of Secrets out of what people are shown: plans, approvals and the dashboard.
//
// A Mask learns the Secrets that may have gone into some objects, and then hides them in whatever form they appear.
package mask

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
)

const (
	// shortestSecret is the shortest that is looked for within a value. A shorter one must be the whole of it.
	shortestSecret = 4
	// shortestPiece is how much of a secret, or of an encoding of it, gives it away.
	shortestPiece = 12
)

// Hidden stands in the place of a secret.
const Hidden = "(sensitive)"

// publicDetails are the keys of a connection Secret that say where a resource is. Its spec and status do too.
var publicDetails = []string{"endpoint", "host", "address", "port", "username", "database"}

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/_-]{6,}`)

// A Mask knows the secrets that may have gone into the objects below one root. It holds no others, or a tenant
// could test guesses at other tenants' secrets by what is hidden.
type Mask struct {
	// forms are in lower case.
	forms  map[string]bool
	pieces map[string]bool
	seen   map[*unstructured.Unstructured]bool
	shared *Mask
}

// New returns a mask that also hides what another does. That one may be nil.
func New(shared *Mask) *Mask {
	return &Mask{forms: map[string]bool{}, pieces: map[string]bool{}, seen: map[*unstructured.Unstructured]bool{}, shared: shared}
}

// Learn adds the values of Secrets, any of which may be nil.
func (m *Mask) Learn(secrets ...*unstructured.Unstructured) {
	for _, secret := range secrets {
		if secret == nil || m.seen[secret] || strings.HasPrefix(function.Field[string](secret.Object, "type"), "monoplane.dev/") {
			continue
		}
		m.seen[secret] = true
		for key, value := range kube.SecretData(secret) {
			if secret.Object["type"] != crossplane.SecretTypeConnection || !slices.Contains(publicDetails, key) {
				m.add(strings.TrimSpace(string(value)), secret.Object["type"] != crossplane.SecretTypeConnection || key == "password")
			}
		}
	}
}

// add takes a value as a function might write it. The pieces of one that is a single word are secret too,
// but not those of a document or an address, which repeat what is public.
func (m *Mask) add(value string, inPieces bool) {
	if value == "" || external.IsGuessed(value) {
		return
	}
	quoted := strconv.Quote(value)
	for _, form := range []string{value, quoted[1 : len(quoted)-1], url.QueryEscape(value), url.PathEscape(value), hex.EncodeToString([]byte(value))} {
		m.forms[strings.ToLower(form)] = true
	}
	// A credential within a document is a long word of both letters and digits.
	for _, word := range base64Run.FindAllString(value, -1) {
		if len(word) >= 2*shortestPiece-4 && strings.ContainsAny(word, "0123456789") && strings.ToLower(word) != word {
			m.forms[strings.ToLower(word)] = true
		}
	}
	if lower := strings.ToLower(value); inPieces && !strings.ContainsAny(value, " \n:") && len(value) <= 256 {
		for i := range len(lower) - shortestPiece + 1 {
			m.pieces[lower[i:i+shortestPiece]] = true
		}
	}
}

func (m *Mask) empty() bool { return m == nil || len(m.forms) == 0 && m.shared.empty() }

func (m *Mask) holdsPlainly(lower string) bool {
	if m == nil {
		return false
	}
	for form := range m.forms {
		if lower == form || len(form) >= shortestSecret && strings.Contains(lower, form) {
			return true
		}
	}
	for i := 0; len(m.pieces) > 0 && i+shortestPiece <= len(lower); i++ {
		if m.pieces[lower[i:i+shortestPiece]] {
			return true
		}
	}
	return m.shared.holdsPlainly(lower)
}

// holdsText also looks inside base64, as in a header with a user and a password, to a depth.
func (m *Mask) holdsText(text string, depth int) bool {
	if m.holdsPlainly(strings.ToLower(text)) {
		return true
	}
	return depth > 0 && slices.ContainsFunc(base64Run.FindAllString(text, -1), func(run string) bool {
		run = strings.NewReplacer("-", "+", "_", "/").Replace(run)
		for skip := range 4 {
			if decoded, _ := base64.RawStdEncoding.DecodeString(run[skip:]); m.holdsText(string(decoded), depth-1) {
				return true
			}
		}
		return false
	})
}

func (m *Mask) holds(value any) bool {
	switch value := value.(type) {
	case string:
		return m.holdsText(value, 2)
	case int64:
		return value > 999 && m.holdsPlainly(fmt.Sprint(value))
	case []any:
		return slices.ContainsFunc(value, m.holds)
	case map[string]any:
		for key, entry := range value {
			if m.holds(key) || m.holds(entry) {
				return true
			}
		}
	}
	return false
}

// Fields hides both values if either is secret, since the other is most likely the one before or after it.
func (m *Mask) Fields(fields []api.Field) []api.Field {
	for i := range fields {
		field := &fields[i]
		if field.Path = m.HideName(field.Path); external.IsGuessed(field.To) {
			field.To, field.Unknown = nil, true
		}
		if field.Sensitive || !m.empty() && (m.holds(field.From) || m.holds(field.To)) {
			field.From, field.To, field.Sensitive = nil, nil, true
		}
	}
	return fields
}

// HideName is Hide for a name or a path. A short secret may well be a word that it has anyway.
func (m *Mask) HideName(text string) string { return m.without(text, shortestPiece) }

// Hide takes the secrets and the made-up values out of a message.
func (m *Mask) Hide(text string) string {
	text = m.without(text, shortestSecret)
	if m.empty() {
		return text
	}
	return base64Run.ReplaceAllStringFunc(text, func(word string) string {
		if m.holds(word) {
			return Hidden
		}
		return word
	})
}

func (m *Mask) without(text string, shortest int) string {
	for text = external.HideGuesses(text); !m.empty(); m = m.shared {
		for _, form := range slices.SortedFunc(maps.Keys(m.forms), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
			if len(form) >= shortest && strings.Contains(strings.ToLower(text), form) {
				text = regexp.MustCompile("(?i)"+regexp.QuoteMeta(strings.ToValidUTF8(form, "\uFFFD"))).ReplaceAllLiteralString(text, Hidden)
			}
		}
	}
	return text
}
