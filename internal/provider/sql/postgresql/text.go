package postgresql

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// maxNameBytes is where PostgreSQL cuts a name short, which would make two resources one.
const maxNameBytes = 63

const (
	externalName = "the external name"
	forProvider  = "spec.forProvider."
)

// identifier quotes a name that checkName has passed.
func identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

var literalEscapes = strings.NewReplacer(`'`, `''`, `\`, `\\`)

// literal quotes text that checkText has passed, in the form that reads the same under every setting of the server.
func literal(text string) string { return `E'` + literalEscapes.Replace(text) + `'` }

func checkText(field, text string) error {
	if strings.ContainsRune(text, 0) || !utf8.ValidString(text) {
		return fmt.Errorf("%s holds a NUL character or invalid UTF-8, which PostgreSQL cannot store", field)
	}
	return nil
}

func checkName(field, name string) error {
	switch {
	case name == "":
		return fmt.Errorf("%s is empty: it needs a name", field)
	case len(name) > maxNameBytes:
		return fmt.Errorf("%s %.80q is %d bytes long, and PostgreSQL keeps only %d: choose a shorter name", field, name, len(name), maxNameBytes)
	}
	return checkText(field, name)
}

// checkOptional checks a name below spec.forProvider that may be left out.
func checkOptional(field, name string) error {
	if name == "" {
		return nil
	}
	return checkName(forProvider+field, name)
}

// valueOf returns the zero value for nil.
func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// nonEmpty returns nil for an empty string, which asks for nothing.
func nonEmpty(text *string) *string {
	if valueOf(text) == "" {
		return nil
	}
	return text
}

// Identities are stored, so these forms must never change.

func databaseIdentity(name string) string { return "database " + identifier(name) }

func roleIdentity(name string) string { return "role " + identifier(name) }

func inDatabase(name string) string {
	if name == "" {
		return " in the default database"
	}
	return " in " + databaseIdentity(name)
}

// clause is a keyword and its value, after a space, or nothing if there is no value.
func clause[T any](keyword string, value *T, quote func(T) string) string {
	if value == nil {
		return ""
	}
	return " " + keyword + " " + quote(*value)
}

// bare writes a value that needs no quotes.
func bare[T bool | int32](value T) string { return fmt.Sprint(value) }
