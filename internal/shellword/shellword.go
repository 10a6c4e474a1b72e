// Package shellword keeps users' text text, in the commands that Monoplane suggests.
package shellword

import (
	"regexp"
	"strings"
)

var plain = regexp.MustCompile(`^[\w./:-]+$`)

// Quote returns text as one word of a POSIX shell, in quotes only if it needs them.
// A program still reads a word that begins with a dash as a flag.
func Quote(text string) string {
	if plain.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
