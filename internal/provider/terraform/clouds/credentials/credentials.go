// Package credentials reads what the clouds' ProviderConfigs have in common: a source that leads to a Secret, or to
// something of the host's that a tenant may not have. Its errors quote no credential.
package credentials

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// Field is where a config's own credentials are, below spec.
const Field = "credentials"

// The sources that Read knows.
const (
	Secret      = string(resource.SourceSecret)
	Environment = string(resource.SourceEnvironment)
	Filesystem  = string(resource.SourceFilesystem)
)

// ConfigKind reads a ProviderConfig's schema, and gives each of the fields a secretRef.
func ConfigKind(schemas fs.FS, fields ...string) (external.ConfigKind, error) {
	shapes, err := external.ReadShapes(schemas)
	kind := external.ConfigKind{Shape: shapes["ProviderConfig"]}
	for _, field := range fields {
		kind.Secrets = append(kind.Secrets, external.SecretInput{Field: field + ".secretRef", Description: "The key of a Secret, for a source that reads one."})
	}
	return kind, err
}

// CheckSource refuses a tenant's config unless its source is among those allowed.
func CheckSource(config external.Config, source string, allowed ...string) error {
	if config.Tenant && !slices.Contains(allowed, source) {
		return fmt.Errorf("spec.credentials.source %s belongs to the control plane, and a namespaced ProviderConfig may use only %s: "+
			"keep credentials in a Secret, or use a ClusterProviderConfig", source, strings.Join(allowed, " or "))
	}
	return nil
}

// A Place is where a config says that a credential is.
type Place struct {
	// Field is the path below spec of the object that holds source, secretRef, env and fs.
	Field, Source string
	Env           *resource.EnvironmentVariable
	FS            *resource.FilePath
}

// Read returns the credential as UTF-8, without the space around it. It is never empty, since a provider that is given
// nothing looks for an identity on the host.
func Read(config external.Config, at Place) (string, error) {
	text, named := config.Values[at.Field+".secretRef"]
	switch {
	case at.Source == Secret && named:
	case at.Source == Secret:
		return "", fmt.Errorf("spec.%s.secretRef is not set: name a key of a Secret", at.Field)
	case config.Tenant:
		return "", CheckSource(config, at.Source, Secret)
	case at.Source == Environment && at.Env != nil:
		text = os.Getenv(at.Env.Name)
	case at.Source == Filesystem && at.FS != nil:
		data, err := os.ReadFile(at.FS.Path)
		if err != nil {
			return "", fmt.Errorf("spec.%s.fs: %w", at.Field, err)
		}
		text = string(data)
	default:
		return "", fmt.Errorf("spec.%s: the source Environment needs env, and Filesystem needs fs", at.Field)
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	if text = strings.TrimSpace(text); err != nil || text == "" {
		return "", fmt.Errorf("spec.%s: what the source %s leads to is empty or not text: put the credential there", at.Field, at.Source)
	}
	return text, nil
}

// Inherit returns the control plane's environment variables whose names match a pattern, and none for a tenant.
func Inherit(config external.Config, patterns ...string) map[string]string {
	env := map[string]string{}
	if config.Tenant {
		return env
	}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		for _, pattern := range patterns {
			if matches, _ := path.Match(pattern, name); matches && value != "" {
				env[name] = value
			}
		}
	}
	return env
}

// Given removes the arguments that are empty text or nil, and so leaves them to the provider's defaults.
func Given(arguments tfschema.Values) tfschema.Values {
	maps.DeleteFunc(arguments, func(_ string, value any) bool { return value == nil || value == "" })
	return arguments
}
