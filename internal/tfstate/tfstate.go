// Package tfstate reads the state files of Terraform and OpenTofu.
//
// Read returns an entry for each object in the file, also for those that cannot be imported. No error quotes the file,
// since it holds secrets.
package tfstate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/monoplane/monoplane/internal/external"
)

// MaxBytes is the size of the largest file that is read.
const MaxBytes = 32 << 20

const format = 4

// An Entry is one instance of a resource.
type Entry struct {
	// Address is Terraform's, such as module.net["a"].aws_subnet.private[0].
	Address string `json:"address"`
	Type    string `json:"type"`
	// Provider is the last part of the provider's source, followed by any alias, as in "aws.west".
	Provider string `json:"provider"`
	// Resource is the address without keys, which is how the Dependencies of others name it.
	Resource     string         `json:"resource"`
	Dependencies []string       `json:"dependencies,omitempty"`
	Saved        external.Saved `json:"saved"`
	// Unsupported says why it cannot be imported, if the file alone tells.
	Unsupported string `json:"unsupported,omitempty"`
}

type file struct {
	Version   *int       `json:"version"`
	Resources []resource `json:"resources"`
	// These tell other files apart.
	EncryptedData json.RawMessage `json:"encrypted_data"`
	FormatVersion json.RawMessage `json:"format_version"`
	Backend       json.RawMessage `json:"backend"`
}

type resource struct {
	Module    string     `json:"module"`
	Mode      string     `json:"mode"`
	Type      string     `json:"type"`
	Name      string     `json:"name"`
	Provider  string     `json:"provider"`
	Instances []instance `json:"instances"`
}

type instance struct {
	Key           json.RawMessage `json:"index_key"`
	Status        string          `json:"status"`
	Deposed       string          `json:"deposed"`
	Provider      string          `json:"provider"`
	SchemaVersion int64           `json:"schema_version"`
	Attributes    json.RawMessage `json:"attributes"`
	Sensitive     [][]step        `json:"sensitive_attributes"`
	Dependencies  []string        `json:"dependencies"`
}

type step struct {
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value"`
}

// Read returns the entries in the order of the file.
func Read(input io.Reader) ([]Entry, error) {
	state, err := decode(input)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for i, r := range state.Resources {
		if r.Type == "" || r.Name == "" || r.Mode != "managed" && r.Mode != "data" {
			return nil, fmt.Errorf("resources[%d] lacks its type, its name or a known mode: get the state again with 'tofu state pull'", i)
		}
		for _, object := range r.Instances {
			entries = append(entries, r.entry(object))
		}
	}
	return entries, nil
}

func decode(input io.Reader) (state file, err error) {
	const pull = "pass what 'tofu state pull' or 'terraform state pull' prints"
	data, err := io.ReadAll(io.LimitReader(input, MaxBytes+1))
	if err != nil {
		return state, err
	}
	if len(data) > MaxBytes {
		return state, fmt.Errorf("it is larger than %d MiB: split it with 'tofu state mv'", MaxBytes>>20)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return state, errors.New("it is not UTF-8, nor UTF-16 with a byte order mark: " + pull)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return state, errors.New("it is empty: " + pull)
	}
	err = json.Unmarshal(data, &state)
	syntax, malformed := errors.AsType[*json.SyntaxError](err)
	mismatch, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case malformed:
		return state, fmt.Errorf("it is not JSON at line %d, or is cut short: %s", 1+bytes.Count(data[:min(syntax.Offset, int64(len(data)))], []byte("\n")), pull)
	case state.EncryptedData != nil:
		return state, errors.New("it is encrypted: pass what 'tofu state pull' prints")
	case state.FormatVersion != nil:
		return state, errors.New("it is the output of 'show -json', which leaves out part of the state: " + pull)
	case state.Backend != nil:
		return state, errors.New("it only says in which backend the state is: " + pull)
	case state.Version == nil:
		return state, errors.New("it is not a state file, since it has no version: " + pull)
	case mistyped:
		return state, fmt.Errorf("%s has the wrong type: %s", mismatch.Field, pull)
	case *state.Version < format:
		return state, fmt.Errorf("it has format %d, of Terraform before 0.12: refresh it with a later Terraform, which writes format %d", *state.Version, format)
	case *state.Version > format:
		return state, fmt.Errorf("it has format %d, and only format %d is known: import by kind and id", *state.Version, format)
	}
	return state, err
}

var (
	keys = regexp.MustCompile(`\[("(\\.|[^"\\])*"|\d+)\]`)
	// provider matches provider["HOST/hashicorp/aws"].west, and the earlier provider.aws.west.
	provider = regexp.MustCompile(`provider(?:\["(?:[^"]*/)?([^"/]+)"\]|\.([\w-]+))(\.[\pL\w-]+)?(?:\[.*\])?$`)
	// escapes keeps a key from being read as a template.
	escapes = strings.NewReplacer("${", "$${", "%{", "%%{")
)

func (r resource) entry(object instance) Entry {
	address := r.Type + "." + r.Name
	if r.Mode != "managed" {
		address = r.Mode + "." + address
	}
	address = strings.TrimPrefix(r.Module+"."+address, ".")
	e := Entry{Address: address, Type: r.Type, Resource: keys.ReplaceAllString(address, ""), Dependencies: object.Dependencies}
	var text string
	var index int
	switch {
	case object.Key == nil || string(object.Key) == "null":
	case json.Unmarshal(object.Key, &text) == nil:
		e.Address += "[" + escapes.Replace(strconv.Quote(text)) + "]"
	case json.Unmarshal(object.Key, &index) == nil:
		e.Address += "[" + strconv.Itoa(index) + "]"
	}
	for _, written := range []string{r.Provider, object.Provider} {
		if match := provider.FindStringSubmatch(written); match != nil {
			e.Provider = match[1] + match[2] + match[3]
		}
	}
	switch {
	case r.Mode != "managed":
		e.Unsupported = "it is only read, so there is nothing to take over"
	case object.Deposed != "":
		e.Address += " (deposed " + object.Deposed + ")"
		e.Unsupported = "it is left from a replacement that did not finish: let Terraform destroy it"
	case object.Status == "tainted":
		e.Unsupported = "it is tainted, so it may be half made: let Terraform replace it, or run 'tofu untaint' on it"
	case e.Provider == "terraform":
		e.Unsupported = "it is part of Terraform itself, and exists nowhere else"
	case !bytes.HasPrefix(object.Attributes, []byte("{")):
		e.Unsupported = "its attributes are missing, or in the form of Terraform 0.11: refresh the state"
	default:
		var compact bytes.Buffer
		_ = json.Compact(&compact, object.Attributes) // It has been parsed.
		e.Saved = external.Saved{SchemaVersion: object.SchemaVersion, Attributes: compact.Bytes(), Sensitive: object.sensitive()}
	}
	return e
}

func (i instance) sensitive() (paths [][]string) {
	for _, steps := range i.Sensitive {
		var path []string
		for _, s := range steps {
			var name string
			if s.Type == "get_attr" && json.Unmarshal(s.Value, &name) == nil {
				path = append(path, name)
			}
		}
		paths = append(paths, path)
	}
	return paths
}
