package install

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

const (
	// defaultHost is the registry of a source that names none.
	defaultHost   = "registry.opentofu.org"
	programPrefix = "terraform-provider-"
)

var sourcePattern = regexp.MustCompile(`^(?:([a-z0-9](?:[a-z0-9.-]*[a-z0-9])?(?::\d{1,5})?)/)?([a-z0-9][a-z0-9_-]*)/([a-z0-9](?:[a-z0-9-]*[a-z0-9])?)$`)

// A Source is a provider's address, in lower case.
type Source struct {
	// Host is empty if the address names none.
	Host, Namespace, Type string
}

// ParseSource reads an address such as hashicorp/aws.
func ParseSource(text string) (Source, error) {
	parts := sourcePattern.FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return Source{}, fmt.Errorf("%q is not a provider's address: write NAMESPACE/TYPE, as in hashicorp/aws, or HOST/NAMESPACE/TYPE", text)
	}
	source := Source{Host: parts[1], Namespace: parts[2], Type: parts[3]}
	if short, isRepository := strings.CutPrefix(source.Type, programPrefix); isRepository {
		source.Type = short
		return Source{}, fmt.Errorf("%q names a provider's repository: write %s", text, source)
	}
	return source, nil
}

func (s Source) String() string {
	return strings.TrimPrefix(s.Host+"/"+s.Namespace+"/"+s.Type, "/")
}

func (s Source) host() string { return cmp.Or(s.Host, defaultHost) }
