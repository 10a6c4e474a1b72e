package comptest

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/manifest"
)

// shortestPart is the length from which a secret is also hidden inside other text. A shorter one would match by chance.
const shortestPart = 4

// secrets hides the values of Secrets and connection details, but for those that the test's own file has.
// Each gets a number, so that a diff still shows that one has changed.
type secrets struct {
	own map[string]bool
	// masks are by spelling: as it is, in base64, and quoted.
	masks map[string]string
	count int
}

func newSecrets(own []manifest.Value) *secrets {
	s := &secrets{own: map[string]bool{"": true}, masks: map[string]string{}}
	for _, value := range own {
		mapText(value.Content, func(text string) string {
			s.own[text] = true
			return text
		})
	}
	return s
}

func (s *secrets) learn(objects []*unstructured.Unstructured) {
	for _, candidate := range objects {
		if candidate.GroupVersionKind() != kube.SecretKind {
			continue
		}
		for _, field := range []string{"data", "stringData"} {
			values := function.Field[function.Object](candidate.Object, field)
			for _, key := range slices.Sorted(maps.Keys(values)) {
				value := fmt.Sprint(values[key])
				if decoded, err := base64.StdEncoding.DecodeString(value); err == nil && field == "data" {
					value = string(decoded)
				}
				s.add(value)
			}
		}
	}
}

func (s *secrets) learnData(data map[string][]byte) {
	for _, key := range slices.Sorted(maps.Keys(data)) {
		s.add(string(data[key]))
	}
}

func (s *secrets) add(value string) {
	encoded, quoted := base64.StdEncoding.EncodeToString([]byte(value)), strconv.Quote(value)
	if s.own[value] || s.own[encoded] || s.masks[value] != "" {
		return
	}
	s.count++
	for _, spelling := range []string{value, encoded, quoted[1 : len(quoted)-1]} {
		s.masks[spelling] = fmt.Sprintf("(secret %d)", s.count)
	}
}

func (s *secrets) hideIn(text string) string {
	if mask := s.masks[text]; mask != "" {
		return mask
	}
	// The longest come first, since one secret may hold another.
	spellings := slices.SortedFunc(maps.Keys(s.masks), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	for _, spelling := range spellings {
		if len(spelling) >= shortestPart {
			text = strings.ReplaceAll(text, spelling, s.masks[spelling])
		}
	}
	return text
}

func (s *secrets) hide(value any) any { return mapText(value, s.hideIn) }

// mapText returns a copy of a value with each string changed.
func mapText(value any, change func(string) string) any {
	switch typed := value.(type) {
	case string:
		return change(typed)
	case function.Object:
		copied := make(function.Object, len(typed))
		for key, element := range typed {
			copied[key] = mapText(element, change)
		}
		return copied
	case []any:
		copied := make([]any, len(typed))
		for i, element := range typed {
			copied[i] = mapText(element, change)
		}
		return copied
	}
	return value
}
