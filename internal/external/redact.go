package external

import (
	"maps"
	"slices"
	"strings"
)

// shortestRedacted keeps a very short secret from garbling a message, which would also give it away.
const shortestRedacted = 4

// Redact takes secrets out of a message. The longest go first, since one may hold another.
func Redact(message string, secrets map[string]Secret) string {
	for _, secret := range slices.SortedFunc(maps.Values(secrets), func(a, b Secret) int { return len(b.Value) - len(a.Value) }) {
		if value := strings.TrimSpace(secret.Value); len(value) >= shortestRedacted {
			message = strings.ReplaceAll(message, value, "(secret)")
		}
	}
	return message
}
