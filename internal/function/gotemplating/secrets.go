package gotemplating

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"github.com/monoplane/monoplane/internal/function"
)

const (
	maxMessage = 2000
	hidden     = "[hidden]"
	// A shorter secret, such as a port or a user's name, is hidden only as a whole word, or no message could be read.
	longSecret = 8
)

// hideSecrets shortens the messages of results, and removes the request's secrets that a template put in them.
func hideSecrets(results []function.Result, request *function.Request) {
	if len(results) == 0 {
		return
	}
	secrets := secretsOf(request)
	for i := range results {
		results[i].Message = hide(results[i].Message, secrets)
	}
}

// A secretSet has each secret in each form that a template is likely to print it in.
type secretSet map[string]bool

func secretsOf(request *function.Request) secretSet {
	secrets := secretSet{}
	for _, data := range request.Credentials {
		secrets.addAll(data)
	}
	for _, state := range []function.State{request.Observed, request.Desired} {
		secrets.addAll(state.Composite.ConnectionDetails)
		for _, resource := range state.Resources {
			secrets.addAll(resource.ConnectionDetails)
			secrets.addObjects(resource.Object)
		}
	}
	for _, fetched := range []map[string][]function.Object{request.RequiredResources, request.ExtraResources} {
		for _, objects := range fetched {
			for _, object := range objects {
				secrets.addObjects(object)
			}
		}
	}
	secrets.addObjects(request.Context)
	delete(secrets, "")
	return secrets
}

func (s secretSet) addAll(data map[string][]byte) {
	for _, value := range data {
		s.add(value)
	}
}

func (s secretSet) add(value []byte) {
	quoted := strconv.Quote(string(value))
	s[strings.TrimSpace(string(value))] = true
	s[quoted[1:len(quoted)-1]] = true
	s[base64.StdEncoding.EncodeToString(value)] = true
	s[strings.Trim(fmt.Sprintf("%d", value), "[]")] = true
}

// addObjects adds the data of every Secret in unstructured content.
func (s secretSet) addObjects(value any) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			s.addObjects(element)
		}
	case function.Object:
		if function.Field[string](value, "kind") == "Secret" {
			s.addSecret(value)
			return
		}
		for _, element := range value {
			s.addObjects(element)
		}
	}
}

func (s secretSet) addSecret(secret function.Object) {
	data, plain := function.Field[function.Object](secret, "data"), function.Field[function.Object](secret, "stringData")
	for key := range data {
		decoded, _ := base64.StdEncoding.DecodeString(function.Field[string](data, key))
		s.add(decoded)
	}
	for key := range plain {
		s.add([]byte(function.Field[string](plain, key)))
	}
}

func hide(message string, secrets secretSet) string {
	covered := make([]bool, min(len(message), maxMessage))
	for secret := range secrets {
		for start := range covered {
			end := start + len(secret)
			if strings.HasPrefix(message[start:], secret) && (len(secret) >= longSecret || !inWord(message, start-1) && !inWord(message, end)) {
				for i := start; i < min(end, len(covered)); i++ {
					covered[i] = true
				}
			}
		}
	}
	var shown strings.Builder
	for i := range covered {
		if !covered[i] {
			shown.WriteByte(message[i])
		} else if i == 0 || !covered[i-1] {
			shown.WriteString(hidden)
		}
	}
	if len(message) > maxMessage {
		shown.WriteString("...")
	}
	return strings.ToValidUTF8(shown.String(), "")
}

func inWord(text string, i int) bool {
	if i < 0 || i >= len(text) {
		return false
	}
	c := text[i]
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
