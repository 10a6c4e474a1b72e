// Package host keeps tenants from reaching the control plane's own machine through a provider.
//
// A schema does not say which arguments name files or commands, so this goes by names and values,
// and errs on the side of refusing.
package host

import (
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// providers are those whose very purpose is to run commands, read files or make requests on the host.
var providers = strings.Fields(`ansible archive curl docker dotenv environment exec external file git helm http k3d kind
	kustomization libvirt local lxd minikube nix packer pass remote script sh shell sops ssh sys template terracurl toolbox utils vagrant`)

// Reaches reports whether a provider must be for administrators alone.
func Reaches(provider string) bool { return slices.Contains(providers, provider) }

var (
	hostSetting = regexp.MustCompile(`(^|_)(files?|paths?|dir|directory|command|cmd|exec|program|interpreter|socket|profile|kubeconfig|keystore|` +
		`msi|oidc|cli|iam|identity|ambient|impersonate|in_cluster|default_credentials)(_|$)`)
	// metadataOff, when false, overrides the variable that turns the host's metadata service off. One provider misspells it.
	metadataOff = regexp.MustCompile(`^(skip|disable)_.*(metadata|medatadata|imds)`)
	// option matches a value within a connection string, as in "db?host=/run/db" or "unix(/run/db)".
	option       = regexp.MustCompile(`[=(][\s'"]*([^\s'"=()&;]+)`)
	fileArgument = regexp.MustCompile(`file|cert$|(^|_)(source|paths?|dir|directory|archive|zip|bundle|chart|credentials?|cert|certificate|key|ca|content)(_|$)`)
	// folderArgument may also name a folder to read, or a file to write.
	folderArgument = regexp.MustCompile(`(^|_)(dir|directory|chart|filename)(_|$)|^(output|local)_.*(file|path)`)
)

// CheckConfig refuses the provider arguments of a tenant's config that would use the host's files, sockets,
// commands or identity.
func CheckConfig(arguments tfschema.Values) error {
	return check(arguments, nil, "", func(name string, value any) string {
		text, _ := value.(string)
		if value != false && value != "" && hostSetting.MatchString(name) || metadataOff.MatchString(name) && isFalse(value) || holdsPath(text) {
			return "it could use the files, commands or identity of the control plane's host, which a namespaced config may not: " +
				"remove it, or ask an administrator for a ClusterProviderConfig"
		}
		return ""
	})
}

// CheckResource refuses the arguments of a namespaced resource that name a file of the host.
func CheckResource(arguments tfschema.Values) error {
	return check(arguments, nil, "", func(name string, value any) string {
		text, _ := value.(string)
		if folderArgument.MatchString(name) && (leavesFolder(text) || text == "/" || inHostFolder(text)) ||
			fileArgument.MatchString(name) && (leavesFolder(text) || isHostFile(text)) {
			return "it names a file of the control plane's host, which a namespaced resource may not: give the content itself, or use the cluster-scoped kind"
		}
		return ""
	})
}

// check asks for a problem with each part of a value, given the name of the field that holds it.
func check(value any, path tfschema.Path, name string, problem func(name string, value any) string) error {
	if found := problem(name, value); found != "" && value != nil {
		return &tfschema.PathError{Path: path, Problem: found}
	}
	items, _ := value.([]any)
	for i, item := range items {
		if err := check(item, path.With(i), name, problem); err != nil {
			return err
		}
	}
	fields, _ := value.(map[string]any)
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if err := check(fields[field], path.With(field), field, problem); err != nil {
			return err
		}
	}
	return nil
}

func isFalse(value any) bool {
	on, err := strconv.ParseBool(fmt.Sprint(value))
	return err == nil && !on
}

// holdsPath reports whether a text, or an option within it, is a path outside the plugin's folder.
func holdsPath(text string) bool {
	parts := []string{text}
	for _, match := range option.FindAllStringSubmatch(text, -1) {
		part, err := url.PathUnescape(match[1])
		if err != nil {
			part = match[1]
		}
		parts = append(parts, part)
	}
	return slices.ContainsFunc(parts, func(part string) bool { return leavesFolder(part) || inHostFolder(part) })
}

// leavesFolder reports whether a text is a path, other than an absolute one, that leads out of the plugin's empty folder.
func leavesFolder(text string) bool {
	lower := strings.ToLower(text)
	// Text of several lines is content, unless a program that tidies paths would drop the line breaks.
	return !strings.Contains(filepath.Clean(text), "\n") && (strings.HasPrefix(lower, "file:") || strings.HasPrefix(lower, "unix:") ||
		text == "~" || strings.HasPrefix(text, "~") && strings.Contains(text, "/") || slices.Contains(strings.Split(text, "/"), ".."))
}

// inHostFolder tells a path from other text that begins with a slash, such as a key in base64.
func inHostFolder(text string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(filepath.Clean(text), "/"), "/")
	_, err := os.Lstat("/" + top)
	return filepath.IsAbs(text) && top != "" && err == nil
}

// isHostFile counts all of /proc and /dev/fd, which look different from the plugin's process.
func isHostFile(text string) bool {
	info, err := os.Stat(text)
	clean := filepath.Clean(text)
	return filepath.IsAbs(text) && (err == nil && !info.IsDir() || strings.HasPrefix(clean, "/proc/") || strings.HasPrefix(clean, "/dev/fd/"))
}
