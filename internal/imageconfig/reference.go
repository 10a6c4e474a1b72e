package imageconfig

import (
	"strings"

	"github.com/monoplane/monoplane/internal/xpkg"
)

// Qualify puts the default registry before a reference that names none.
func Qualify(reference string) string {
	if host, _, found := strings.Cut(reference, "/"); found && (strings.ContainsAny(host, ".:") || host == "localhost") {
		return reference
	}
	return xpkg.DefaultRegistry + "/" + reference
}

// Split takes a reference apart. The repository has its registry, and keeps the spelling that prefixes are matched with.
func Split(reference string) (repository, tag, digest string) {
	repository, digest, _ = strings.Cut(Qualify(reference), "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository, tag = repository[:colon], repository[colon+1:]
	}
	return repository, tag, digest
}
