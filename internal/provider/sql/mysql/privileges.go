package mysql

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	all         = "ALL PRIVILEGES"
	grantOption = "GRANT OPTION"
	// usage is the server's word for no privilege.
	usage = "USAGE"
)

// A token is a word, a mark, or a name in backticks.
var token = regexp.MustCompile("`(?:[^`]|``)*`|\\w+|\\S")

var (
	word = regexp.MustCompile(`^\w+$`)
	// clauseWords would end the list of privileges in a statement.
	clauseWords = []string{"ON", "TO", "FROM"}
)

func tokens(text string) []string { return token.FindAllString(text, -1) }

// unquote returns the name that a token stands for.
func unquote(t string) (string, bool) {
	if len(t) > 2 && t[0] == '`' {
		return strings.ReplaceAll(t[1:len(t)-1], "``", "`"), true
	}
	return t, word.MatchString(t)
}

// parsePrivileges reads a list such as "SELECT, UPDATE (`a`, `b`)". It returns each privilege, column by column, in
// one spelling that is safe to put in a statement.
func parsePrivileges(list []string) (privileges []string, ok bool) {
	for list = append(slices.Clone(list), ","); len(list) > 0; list = list[1:] {
		end := slices.IndexFunc(list, func(t string) bool { return !word.MatchString(t) })
		name := strings.ToUpper(strings.Join(list[:end], " "))
		if name == "" || slices.ContainsFunc(strings.Fields(name), func(w string) bool { return slices.Contains(clauseWords, w) }) {
			return nil, false
		}
		if name == "ALL" {
			name = all
		}
		if list = list[end:]; list[0] != "(" {
			privileges = append(privileges, name)
		} else {
			for ; list[0] != ")"; list = list[2:] {
				if len(list) < 4 || list[2] != "," && list[2] != ")" {
					return nil, false
				}
				column, isName := unquote(list[1])
				if !isName {
					return nil, false
				}
				privileges = append(privileges, name+" ("+identifier(column)+")")
			}
			list = list[1:]
		}
		if list[0] != "," {
			return nil, false
		}
	}
	return privileges, true
}

// normal sorts privileges, and drops those that say nothing.
func normal(privileges []string) []string {
	everything := slices.Contains(privileges, all)
	privileges = slices.DeleteFunc(slices.Clone(privileges), func(p string) bool { return p == usage || everything && p != all && p != grantOption })
	slices.Sort(privileges)
	return slices.Compact(privileges)
}

func wantedPrivileges(written []string) ([]string, error) {
	var privileges []string
	for i, text := range written {
		more, ok := parsePrivileges(tokens(text))
		if !ok || checkName("", strings.TrimSpace(text)) != nil {
			return nil, fmt.Errorf("%sprivileges[%d] %.80q is not a privilege: write one such as SELECT, or SELECT (`column`)", forProvider, i, text)
		}
		privileges = append(privileges, more...)
	}
	return normal(privileges), nil
}

// A grantLine is one row of SHOW GRANTS. Its database and table are empty for *.
type grantLine struct {
	database, table string
	privileges      []string
}

// parseGrant is not ok for a row about something else, such as a role, a proxy or a routine.
func parseGrant(row string) (line grantLine, ok bool) {
	t := tokens(row)
	on := slices.Index(t, "ON")
	if on < 1 || t[0] != "GRANT" || len(t) < on+5 || t[on+2] != "." || t[on+4] != "TO" {
		return line, false
	}
	if line.privileges, ok = parsePrivileges(t[1:on]); !ok {
		return line, false
	}
	if t[on+1] != "*" {
		line.database, _ = unquote(t[on+1])
	}
	if t[on+3] != "*" {
		line.table, _ = unquote(t[on+3])
	}
	if strings.Contains(strings.Join(slices.DeleteFunc(t[on:], func(t string) bool { return t[0] == '`' }), " "), " WITH "+grantOption) {
		line.privileges = append(line.privileges, grantOption)
	}
	return line, true
}
