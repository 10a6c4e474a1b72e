// Package login reads the Secret that says how to reach a database server, and writes the ones that users get.
package login

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/monoplane/monoplane/api/sql"
	"github.com/monoplane/monoplane/internal/external"
)

// SecretField is the field of a ProviderConfig that names the Secret.
const SecretField = "credentials.connectionSecretRef"

// A Login is a server's address, and a user on it.
type Login struct {
	Host           string
	Port           uint16
	User, Password string
}

// Read reads a ProviderConfig's Secret. Its errors quote nothing from it.
func Read(config external.Config, keys sql.SecretKeyMapping, defaultPort string) (Login, error) {
	secret, found := config.Secrets[SecretField]
	if !found {
		return Login{}, errors.New("spec." + SecretField + " is not set: name a Secret with the keys endpoint, port, username and password")
	}
	var problems []error
	read := func(usual, mapped string, required bool) string {
		key := cmp.Or(mapped, usual)
		value := string(secret[key])
		if strings.TrimSpace(value) == "" && (required || mapped != "") {
			problems = append(problems, fmt.Errorf("the Secret has no key %q: add it, or set spec.credentials.secretKeyMapping.%s", key, usual))
		}
		if strings.ContainsRune(value, 0) {
			problems = append(problems, fmt.Errorf("the Secret's key %q holds a NUL character", key))
		}
		return value
	}
	l := Login{
		Host:     strings.Trim(read("endpoint", keys.Endpoint, true), " \t\r\n[]"),
		User:     read("username", keys.Username, true),
		Password: read("password", keys.Password, false),
	}
	port, err := strconv.ParseUint(cmp.Or(strings.TrimSpace(read("port", keys.Port, false)), defaultPort), 10, 16)
	if err != nil || port == 0 {
		problems = append(problems, errors.New("the Secret's port is not a number from 1 to 65535"))
	}
	l.Port = uint16(port)
	return l, cmp.Or(problems...)
}

// Details is the content of a connection Secret. It lacks a password that is not known.
func (l Login) Details() map[string][]byte {
	details := map[string][]byte{"endpoint": []byte(l.Host), "port": []byte(strconv.Itoa(int(l.Port))), "username": []byte(l.User)}
	if l.Password != "" {
		details["password"] = []byte(l.Password)
	}
	return details
}
