package mysql

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	externalName = "the external name"
	forProvider  = "spec.forProvider."
)

// identifier quotes a name that checkName has passed.
func identifier(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// literal quotes text for a session in the mode NO_BACKSLASH_ESCAPES.
func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// checkName refuses what the server would store as another name. It refuses one that is too long by itself.
func checkName(field, name string) error {
	switch {
	case name == "" || strings.HasSuffix(name, " "):
		return fmt.Errorf("%s is empty or ends in a space: choose another name", field)
	case strings.HasPrefix(name, "#mysql50#"):
		return fmt.Errorf("%s starts with #mysql50#, which MariaDB takes for another spelling of the rest: choose another name", field)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return r == 0 || r > 0xFFFF }):
		return fmt.Errorf("%s holds a NUL, an emoji or another character that MySQL cannot store in a name", field)
	}
	return nil
}

// An account is a user, and the hosts that it signs in from.
type account struct{ user, host string }

func accountOf(name string) account {
	if at := strings.LastIndex(name, "@"); at >= 0 {
		return account{name[:at], strings.ToLower(name[at+1:])}
	}
	return account{name, "%"}
}

func (a account) check(field string) error {
	return cmp.Or(checkName("the user in "+field, a.user), checkName("the host in "+field, a.host))
}

// String is the account in SQL.
func (a account) String() string { return identifier(a.user) + "@" + identifier(a.host) }

// Identities are stored, so these forms must never change.

func (a account) identity() string { return "user " + a.String() }

func databaseIdentity(name string) string { return "database " + identifier(name) }
