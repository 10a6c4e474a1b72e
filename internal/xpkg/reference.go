package xpkg

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

// DefaultRegistry is that of a reference that names none.
const DefaultRegistry = "xpkg.crossplane.io"

// A Source is where a package is, and how to get in.
type Source struct {
	// Reference is REGISTRY/REPOSITORY with :TAG, @DIGEST or both. Tags needs neither.
	Reference string
	// PullSecrets each hold the .dockerconfigjson or the .dockercfg of a Secret. They come before the machine's own credentials.
	PullSecrets [][]byte
	// Offline makes a call fail with ErrNotCached where it would make a request.
	Offline bool
}

// ParseReference reads a reference. The registry defaults to DefaultRegistry, and the tag to latest.
func ParseReference(text string) (name.Reference, error) {
	reference, err := name.ParseReference(text, name.WithDefaultRegistry(DefaultRegistry))
	if err != nil {
		return nil, fmt.Errorf("%q is not a package reference, such as registry.example.com/team/platform:v1.0.0", text)
	}
	if isLoopback(reference.Context().RegistryStr()) {
		return name.ParseReference(text, name.Insecure)
	}
	return reference, nil
}

func isLoopback(host string) bool {
	if withoutPort, _, err := net.SplitHostPort(host); err == nil {
		host = withoutPort
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return host == "localhost" || err == nil && address.IsLoopback()
}

var (
	separators = strings.NewReplacer(".", "-", "/", "-", ":", "-")
	notInLabel = regexp.MustCompile(`[^a-z0-9-]`)
)

// ObjectName turns the path of a repository into the name of the object that installs it: acme/function-x gives acme-function-x.
func ObjectName(path string) string {
	label := notInLabel.ReplaceAllString(separators.Replace(path), "")
	return strings.Trim(label[:min(len(label), 63)], "-")
}
