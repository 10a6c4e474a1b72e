package patchandtransform

import (
	"crypto/sha1" //nolint:gosec // Compositions derive names from it; nothing is protected by it.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"hash/adler32"
	"strconv"
	"strings"

	"github.com/monoplane/monoplane/internal/function"
)

type stringSpec struct {
	Type    string  `json:"type"`
	Format  *string `json:"fmt"`
	Convert string  `json:"convert"`
	Trim    *string `json:"trim"`
	Regexp  struct {
		Match string `json:"match"`
		Group int    `json:"group"`
	} `json:"regexp"`
	Join *struct {
		Separator string `json:"separator"`
	} `json:"join"`
	Replace struct {
		Search  string `json:"search"`
		Replace string `json:"replace"`
	} `json:"replace"`
}

func compileString(spec *stringSpec) (transform, error) {
	switch spec.Type {
	case "Format":
		if spec.Format == nil {
			return nil, needs("string.fmt", spec.Type)
		}
		format := compileFormat(*spec.Format, 1)
		return func(value any) (any, error) { return format.render(value) }, nil
	case "Convert":
		if conversion, known := stringConversions[spec.Convert]; known {
			return conversion, nil
		}
		return nil, notAKey("string.convert", spec.Convert, stringConversions)
	case "TrimPrefix", "TrimSuffix":
		if spec.Trim == nil {
			return nil, needs("string.trim", spec.Type)
		}
		trim := strings.TrimPrefix
		if spec.Type == "TrimSuffix" {
			trim = strings.TrimSuffix
		}
		return onText(func(text string) string { return trim(text, *spec.Trim) }), nil
	case "Regexp":
		return compileRegexp(spec.Regexp.Match, spec.Regexp.Group)
	case "Join":
		if spec.Join == nil {
			return nil, needs("string.join", spec.Type)
		}
		return join(spec.Join.Separator), nil
	case "Replace":
		if spec.Replace.Search == "" {
			return nil, needs("string.replace.search", spec.Type)
		}
		return replace(spec.Replace.Search, spec.Replace.Replace), nil
	}
	return nil, function.NotOneOf("string.type", spec.Type, "Convert", "Format", "Join", "Regexp", "Replace", "TrimPrefix", "TrimSuffix")
}

var stringConversions = map[string]transform{
	"ToUpper":  onText(strings.ToUpper),
	"ToLower":  onText(strings.ToLower),
	"ToBase64": onText(func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }),
	"FromBase64": func(value any) (any, error) {
		decoded, err := base64.StdEncoding.DecodeString(asText(value))
		if err != nil {
			return nil, errors.New("is not base64")
		}
		return string(decoded), nil
	},
	"ToJson": func(value any) (any, error) {
		encoded, err := json.Marshal(value)
		return string(encoded), err
	},
	"ToSha1":   digest(sha1.New),
	"ToSha256": digest(sha256.New),
	"ToSha512": digest(sha512.New),
	"ToAdler32": func(value any) (any, error) {
		data, err := asBytes(value)
		return strconv.FormatUint(uint64(adler32.Checksum(data)), 10), err
	},
}

// asText is a value as %v prints it.
func asText(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return fmt.Sprint(value)
}

// asBytes is a string as it is, and anything else as JSON.
func asBytes(value any) ([]byte, error) {
	if text, ok := value.(string); ok {
		return []byte(text), nil
	}
	return json.Marshal(value)
}

func onText(change func(string) string) transform {
	return func(value any) (any, error) { return change(asText(value)), nil }
}

func digest(newHash func() hash.Hash) transform {
	return func(value any) (any, error) {
		data, err := asBytes(value)
		sum := newHash()
		sum.Write(data)
		return hex.EncodeToString(sum.Sum(nil)), err
	}
}

func compileRegexp(match string, group int) (transform, error) {
	if match == "" {
		return nil, needs("string.regexp.match", "Regexp")
	}
	expression, size, err := compileSized(match)
	if err != nil {
		return nil, fmt.Errorf("string.regexp.match: %w", err)
	}
	if group < 0 || group > expression.NumSubexp() {
		return nil, fmt.Errorf("string.regexp.group is %d, but the groups of %q run from 0 to %d", group, match, expression.NumSubexp())
	}
	return func(value any) (any, error) {
		text := asText(value)
		if len(text)*size > maxMatching {
			return nil, errMatching
		}
		groups := expression.FindStringSubmatch(text)
		if groups == nil {
			return nil, fmt.Errorf("does not match %q", match)
		}
		return groups[group], nil
	}, nil
}

func join(separator string) transform {
	return func(value any) (any, error) {
		array, ok := value.([]any)
		if !ok {
			return nil, errors.New("is not an array")
		}
		if (len(array)-1)*len(separator) > maxText {
			return nil, errTooLong
		}
		parts := make([]string, len(array))
		for i, element := range array {
			parts[i] = asText(element)
		}
		return strings.Join(parts, separator), nil
	}
}

func replace(search, replacement string) transform {
	return func(value any) (any, error) {
		text := asText(value)
		if strings.Count(text, search)*len(replacement) > maxText {
			return nil, errTooLong
		}
		return strings.ReplaceAll(text, search, replacement), nil
	}
}
