package plugin

import (
	"maps"
	"os"
	"slices"
	"strings"
)

// nowhere is a port on which nothing listens.
const nowhere = "127.0.0.1:9"

// routing are the variables without which a plugin could not reach what the plane can.
var routing = strings.Fields("HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy SSL_CERT_FILE SSL_CERT_DIR")

// withoutMetadata keeps the clouds' libraries, which many providers contain, from finding the host's identity.
var withoutMetadata = []string{
	"AWS_EC2_METADATA_DISABLED=true",
	"GCE_METADATA_HOST=" + nowhere,
	"IDENTITY_ENDPOINT=http://" + nowhere, "IDENTITY_HEADER=none", "ARM_MSI_ENDPOINT=http://" + nowhere,
}

var quiet = []string{"TF_LOG=off", "TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", "TF_LOG_PROVIDER=off", "TF_LOG_PROVIDER_AWS=off"}

// An Environment is what a plugin gets to know of the host. The zero value is next to nothing.
type Environment struct {
	// Ambient passes on all of the plane's variables, and with them its home folder and identity.
	Ambient bool
	Extra   map[string]string
}

// variables may name a variable twice; the later one counts.
func (e Environment) variables(dir string) []string {
	var all []string
	for _, variable := range os.Environ() {
		// Terraform's own variables would send logs, and so secrets, to files.
		if name, _, _ := strings.Cut(variable, "="); e.Ambient && !strings.HasPrefix(name, "TF_LOG") || slices.Contains(routing, name) {
			all = append(all, variable)
		}
	}
	if !e.Ambient {
		all = append(append(all, "HOME="+dir), withoutMetadata...)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Extra)) {
		all = append(all, name+"="+e.Extra[name])
	}
	return append(append(all, "TMPDIR="+dir), quiet...)
}
