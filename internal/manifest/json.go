package manifest

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	strictjson "sigs.k8s.io/json"
)

// parseJSON reads a run of JSON values, and reports false if the text is not one. YAML would read most JSON,
// but not several objects in a row, nor every escape.
func (p *parser) parseJSON(line int, text string) bool {
	type located struct {
		line int
		raw  json.RawMessage
	}
	var values []located
	decoder := json.NewDecoder(strings.NewReader(text))
	for counted := 0; ; {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return false
		}
		start := int(decoder.InputOffset()) - len(raw)
		line += strings.Count(text[counted:start], "\n")
		counted = start
		values = append(values, located{line: line, raw: raw})
	}
	for _, value := range values {
		var decoded any
		duplicates, err := strictjson.UnmarshalStrict(value.raw, &decoded, strictjson.DisallowDuplicateFields)
		if err == nil && len(duplicates) > 0 {
			err = duplicates[0]
		}
		if err != nil {
			p.problem(value.line, err)
			continue
		}
		p.addDocument(value.line, decoded, nil)
	}
	return true
}
