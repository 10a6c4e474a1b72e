package scram

import (
	"slices"
	"unicode/utf8"

	"github.com/xdg-go/stringprep"
	"golang.org/x/text/unicode/norm"
)

// mongolianSoftHyphen is in table B.1 of RFC 3454, but not in every release of the library's copy.
const mongolianSoftHyphen = '\u1806'

var prohibited = []stringprep.Set{
	stringprep.TableA1, stringprep.TableC2_1, stringprep.TableC2_2, stringprep.TableC3, stringprep.TableC4,
	stringprep.TableC5, stringprep.TableC6, stringprep.TableC7, stringprep.TableC8, stringprep.TableC9,
}

// Prepare applies SASLprep as PostgreSQL and libpq do. Unlike RFC 4013, they check characters before normalising
// them, and use a password that fails the check as it is.
func Prepare(password string) string {
	if !utf8.ValidString(password) {
		return password
	}
	var mapped []rune
	for _, r := range password {
		_, dropped := stringprep.TableB1.Map(r)
		switch {
		case stringprep.TableC1_2.Contains(r):
			mapped = append(mapped, ' ')
		case dropped || r == mongolianSoftHyphen:
		case slices.ContainsFunc(prohibited, func(set stringprep.Set) bool { return set.Contains(r) }):
			return password
		default:
			mapped = append(mapped, r)
		}
	}
	if len(mapped) == 0 || mixesDirections(mapped) {
		return password
	}
	return norm.NFKC.String(string(mapped))
}

func mixesDirections(text []rune) bool {
	rightToLeft, leftToRight := stringprep.TableD1.Contains, stringprep.TableD2.Contains
	return slices.ContainsFunc(text, rightToLeft) &&
		(slices.ContainsFunc(text, leftToRight) || !rightToLeft(text[0]) || !rightToLeft(text[len(text)-1]))
}
