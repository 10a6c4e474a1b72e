package driver

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/monoplane/monoplane/internal/provider/terraform/layout"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

const (
	// shortestSecret keeps a very short secret from garbling a message, which would also give it away.
	shortestSecret = 4
	// shortestLine is the same for a single line of a secret, such as a key's.
	shortestLine = 16
	// longestMessage keeps a condition readable when a provider quotes a whole response.
	longestMessage = 4000
)

// secrets are the values that a plugin knows and that its messages must not show.
type secrets []string

func (s secrets) with(l *layout.Layout, values tfschema.Values) secrets {
	return slices.AppendSeq(slices.Clip(s), maps.Values(l.Secrets(values)))
}

// hide also finds a secret that was quoted, escaped or encoded on its way into the text.
func (s secrets) hide(text string) string {
	var forms []string
	for _, secret := range s {
		if len(secret) < shortestSecret {
			continue
		}
		quoted := strconv.Quote(secret)
		inJSON, _ := json.Marshal(secret) // A string always can be.
		forms = append(forms, secret, quoted[1:len(quoted)-1], string(inJSON[1:len(inJSON)-1]), url.QueryEscape(secret), url.PathEscape(secret),
			strings.ReplaceAll(secret, "'", "''"), base64.RawStdEncoding.EncodeToString([]byte(secret)))
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); len(line) >= shortestLine {
				forms = append(forms, line)
			}
		}
	}
	slices.SortFunc(forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, form := range forms {
		text = strings.ReplaceAll(text, form, "(secret)")
	}
	return text
}

// hideIn returns an error of one line, from which the original cannot be unwrapped.
func (s secrets) hideIn(err error) error {
	if err == nil {
		return nil
	}
	message := strings.Join(strings.Fields(s.hide(err.Error())), " ")
	if len(message) > longestMessage {
		message = strings.ToValidUTF8(message[:longestMessage], "") + "…"
	}
	return errors.New(message)
}
