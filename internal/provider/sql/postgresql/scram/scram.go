// Package scram makes and checks the password verifiers that PostgreSQL stores.
//
// Sending the server a [Verifier] instead of a password keeps the password out of its log. [Matches] tells whether
// a stored verifier belongs to a password.
package scram

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
)

const (
	prefix = "SCRAM-SHA-256$"
	// DefaultIterations is PostgreSQL's own default.
	DefaultIterations = 4096
	// maxIterations bounds the work of a check: any role may store a verifier of its own choosing.
	maxIterations = 1 << 20
)

// Verifier returns a freshly salted verifier for password.
func Verifier(password string, iterations int) (string, error) {
	salt := make([]byte, 16)
	_, _ = rand.Read(salt) // It never fails.
	return derive(password, salt, min(iterations, maxIterations))
}

// Matches reports whether verifier is a SCRAM verifier for password.
func Matches(verifier, password string) bool {
	parameters, _, _ := strings.Cut(strings.TrimPrefix(verifier, prefix), "$")
	count, encodedSalt, _ := strings.Cut(parameters, ":")
	iterations, err := strconv.Atoi(count)
	if err != nil || iterations < 1 || iterations > maxIterations {
		return false
	}
	salt, err := base64.StdEncoding.DecodeString(encodedSalt)
	if err != nil {
		return false
	}
	want, err := derive(password, salt, iterations)
	return err == nil && hmac.Equal([]byte(want), []byte(verifier))
}

// derive follows RFC 5802, in the notation of RFC 5803.
func derive(password string, salt []byte, iterations int) (string, error) {
	salted, err := pbkdf2.Key(sha256.New, Prepare(password), salt, iterations, sha256.Size)
	if err != nil {
		return "", fmt.Errorf("hashing the password: %w", err)
	}
	key := func(name string) []byte {
		mac := hmac.New(sha256.New, salted)
		mac.Write([]byte(name))
		return mac.Sum(nil)
	}
	stored := sha256.Sum256(key("Client Key"))
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("%s%d:%s$%s:%s", prefix, iterations, encode(salt), encode(stored[:]), encode(key("Server Key"))), nil
}
