package external

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// A Foreseer is a Handler whose Observe understands Unknown. No other is ever given one.
type Foreseer interface {
	// Foresee returns status.atProvider as Create would leave it, with Unknown for what only Create can tell.
	// It changes nothing.
	Foresee(ctx context.Context, connection Connection, resource Resource[Fields]) (Fields, error)
}

type previewKey struct{}

// WithPreview marks the calls of a preview. They may overlap with others for the same resource.
func WithPreview(ctx context.Context) context.Context {
	return context.WithValue(ctx, previewKey{}, true)
}

// IsPreview is for a handler whose Observe keeps something on the host, which a preview must leave alone.
func IsPreview(ctx context.Context) bool { return ctx.Value(previewKey{}) != nil }

// A Guess makes up the values that are known only after apply. Unlike Unknown, they pass through templates, names and
// schemas. Two guesses differ in every value, so whatever differs between a preview with each depends on one.
type Guess int

const (
	guessMark = "knownafterapply"
	// guessDepth bounds the nesting of what is made up, as a cloud's schema may have thousands of fields.
	guessDepth = 4
)

// Text returns a string that is valid as a name.
func (g Guess) Text() string { return fmt.Sprint(guessMark, int(g)) }

// KnownLater is how a text shows a value that is not known yet.
const KnownLater = "(known after apply)"

var guessedText = regexp.MustCompile("(?i)" + guessMark + `\d(-\d+)?|` + Unknown)

// HideGuesses puts KnownLater in the place of what was made up.
func HideGuesses(text string) string {
	if !IsGuessed(text) {
		return text
	}
	return guessedText.ReplaceAllLiteralString(text, KnownLater)
}

// IsGuessed reports whether any part of a value is Unknown, or plainly holds the text of a Guess.
func IsGuessed(value any) bool {
	switch value := value.(type) {
	case string:
		return value == Unknown || len(value) >= len(guessMark) && strings.Contains(strings.ToLower(value), guessMark)
	case []any:
		return slices.ContainsFunc(value, IsGuessed)
	case map[string]any:
		for key, entry := range value {
			if IsGuessed(key) || IsGuessed(entry) {
				return true
			}
		}
	}
	return false
}

// Status makes up the atProvider of a resource that is still to be created, given the schema of its status.
func (g Guess) Status(status extv1.JSONSchemaProps) Fields {
	fields := Fields{}
	for name := range status.Properties["atProvider"].Properties {
		fields[name] = Unknown
	}
	return g.Complete(status, fields)
}

// Complete returns an atProvider with a value of the right type in place of each Unknown.
func (g Guess) Complete(status extv1.JSONSchemaProps, atProvider Fields) Fields {
	completed, _ := g.complete(status.Properties["atProvider"], map[string]any(atProvider), 0).(map[string]any)
	return completed
}

func (g Guess) complete(schema extv1.JSONSchemaProps, value any, depth int) any {
	var item extv1.JSONSchemaProps
	if schema.Items != nil && schema.Items.Schema != nil {
		item = *schema.Items.Schema
	}
	if value == Unknown {
		switch {
		case schema.Type == "integer" || schema.Type == "number":
			return int64(g) + 1
		case schema.Type == "boolean":
			return g%2 == 0
		case schema.Type != "array" && schema.Type != "object":
			return g.Text()
		case depth >= guessDepth:
			return nil
		case schema.Type == "array":
			value = []any{Unknown}
		default:
			unknown := map[string]any{}
			for name := range schema.Properties {
				unknown[name] = Unknown
			}
			value = unknown
		}
	}
	switch value := value.(type) {
	case []any:
		items := []any{}
		for _, part := range value {
			if part = g.complete(item, part, depth+1); part != nil {
				items = append(items, part)
			}
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for name, part := range value {
			if part = g.complete(schema.Properties[name], part, depth+1); part != nil {
				fields[name] = part
			}
		}
		return fields
	}
	return value
}
