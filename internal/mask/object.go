package mask

import (
	"cmp"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
)

var (
	credentialName = regexp.MustCompile(`(?i)(password|passwd|passphrase|secret|token|(api|private|secret|access)[-_]?key)\W*$`)
	secretKindText = regexp.MustCompile(`kind\\*["']?\s*[:=]\s*\\*["']?Secret\b`)
	secretDataText = regexp.MustCompile(`(\bdata|stringData)\\*["']?\s*[:=]`)
)

// NamesCredential reports whether a field's name, or its path, says that its value is one.
func NamesCredential(name string) bool { return credentialName.MatchString(name) }

// QuotesSecret reports whether a text has the manifest of a Secret in it, with values.
func QuotesSecret(text string) bool {
	return strings.Contains(text, "Secret") && secretKindText.MatchString(text) && secretDataText.MatchString(text)
}

// Inspect learns the Secrets whose manifests an object holds, and returns the names of those that it refers to.
func (m *Mask) Inspect(object *unstructured.Unstructured) (named []kube.Ref) {
	eachObject("", object.Object, func(field string, fields map[string]any) {
		isSecret := fields["kind"] == kube.SecretKind.Kind
		if isSecret {
			data := map[string]any{}
			maps.Copy(data, function.Field[map[string]any](fields, "data"))
			for key := range function.Field[map[string]any](fields, "stringData") {
				data[key] = base64.StdEncoding.EncodeToString([]byte(function.Field[string](fields, "stringData", key)))
			}
			m.Learn(&unstructured.Unstructured{Object: map[string]any{"type": fields["type"], "data": data}})
		}
		if isSecret && fields["metadata"] != nil {
			fields = function.Field[map[string]any](fields, "metadata")
		}
		name, namespace := function.Field[string](fields, "name"), cmp.Or(function.Field[string](fields, "namespace"), object.GetNamespace())
		if name != "" && namespace != "" && (isSecret || strings.Contains(strings.ToLower(field), "secret")) {
			named = append(named, kube.SecretRef(namespace, name))
		}
	})
	return named
}

// eachObject visits every object within a value, with the name of the field that it, or its list, is in.
func eachObject(field string, value any, visit func(field string, fields map[string]any)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			eachObject(field, item, visit)
		}
	case map[string]any:
		visit(field, value)
		for key, entry := range value {
			eachObject(key, entry, visit)
		}
	}
}

// Object returns a copy that may be shown. Beside what the mask has learnt, it hides the values of any Secret within
// the object, and of fields that are named as credentials are.
func (m *Mask) Object(object *unstructured.Unstructured) map[string]any {
	return m.shownFields(object.Object)
}

func (m *Mask) shownFields(fields map[string]any) map[string]any {
	label := cmp.Or(function.Field[string](fields, "name"), function.Field[string](fields, "key"), function.Field[string](fields, "path"))
	shown := make(map[string]any, len(fields))
	for key, value := range fields {
		text, isText := value.(string)
		switch {
		case key == "managedFields" || key == corev1.LastAppliedConfigAnnotation: // Earlier values, which no mask knows.
		case fields["kind"] == kube.SecretKind.Kind && (key == "data" || key == "stringData"):
			shown[key] = keysOf(value)
		case text != "" && (NamesCredential(key) || NamesCredential(label) && slices.Contains([]string{"value", "from", "to"}, key)):
			shown[key] = Hidden
		case isText && slices.Contains([]string{"apiVersion", "kind", "name", "namespace"}, key):
			shown[key] = m.HideName(text)
		default:
			shown[m.HideName(key)] = m.shown(value)
		}
	}
	return shown
}

func (m *Mask) shown(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return m.shownFields(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = m.shown(item)
		}
		return items
	case string:
		return m.Text(value)
	}
	if !m.empty() && m.holds(value) {
		return Hidden
	}
	return value
}

// Text takes the secrets out of a value or a message. It hides all of one from which they cannot be cut.
func (m *Mask) Text(text string) string {
	if QuotesSecret(text) {
		return Hidden
	}
	if text = m.Hide(text); !m.empty() && m.holds(strings.ReplaceAll(text, Hidden, "…")) {
		return Hidden
	}
	return text
}

func keysOf(data any) any {
	values, isObject := data.(map[string]any)
	if !isObject {
		return Hidden
	}
	keys := make(map[string]any, len(values))
	for key := range values {
		keys[key] = Hidden
	}
	return keys
}
