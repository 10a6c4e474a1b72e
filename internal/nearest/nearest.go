// Package nearest finds the name that someone most likely meant. Append Hint to a message about an unknown name.
package nearest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// longest bounds the work, which grows with the product of two lengths.
const longest = 128

// Name returns the candidate that is most like the word, or "" if none is like it at all.
func Name(word string, candidates []string) string {
	if len(word) > longest {
		return ""
	}
	best, least := "", 0
	folded := strings.ToLower(word)
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		other := strings.ToLower(candidate)
		if candidate == word || len(other) > longest {
			continue
		}
		edits := levenshtein.Distance(folded, other, nil)
		shorter := min(len(folded), len(other))
		contained := shorter >= 3 && (strings.Contains(folded, other) || strings.Contains(other, folded))
		if (contained || 2*edits <= max(len(folded), len(other))) && (best == "" || edits < least) {
			best, least = candidate, edits
		}
	}
	return best
}

// Hint returns "; did you mean …?", or "" if no candidate is like the word.
func Hint(word string, candidates []string) string {
	if name := Name(word, candidates); name != "" {
		return fmt.Sprintf("; did you mean %s?", name)
	}
	return ""
}
