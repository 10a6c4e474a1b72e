package pki

import (
	"crypto"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"k8s.io/client-go/util/keyutil"

	"github.com/monoplane/monoplane/internal/datadir"
)

// TokenKeyFile returns the path of the key that signs service account tokens, making the key if there is none.
func TokenKeyFile(folder string) (string, error) {
	path := filepath.Join(folder, "tokens.key")
	_, err := signingKey(path)
	return path, err
}

// SecretsKey returns the key that encrypts Secrets. It makes one only for an empty database,
// because a new key would leave every stored Secret unreadable.
func SecretsKey(folder string, emptyDatabase bool) (key [32]byte, err error) {
	path := filepath.Join(folder, "secrets.key")
	stored, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && emptyDatabase {
		_, _ = rand.Read(key[:]) // It never fails.
		return key, datadir.WriteFile(path, key[:])
	}
	if err == nil && len(stored) != len(key) {
		err = fmt.Errorf("%s has %d bytes, not %d", path, len(stored), len(key))
	}
	if err != nil {
		return key, fmt.Errorf("cannot read the key that encrypts Secrets (%w): restore it from a backup", err)
	}
	return [32]byte(stored), nil
}

// signingKey reads a key, making it if there is none.
func signingKey(path string) (crypto.Signer, error) {
	stored, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		key, encoded, err := newKey()
		if err != nil {
			return nil, err
		}
		return key, datadir.WriteFile(path, encoded)
	}
	if err != nil {
		return nil, err
	}
	parsed, err := keyutil.ParsePrivateKeyPEM(stored)
	key, ok := parsed.(crypto.Signer)
	if err != nil || !ok {
		return nil, fmt.Errorf("%s does not hold a signing key: restore it from a backup", path)
	}
	return key, nil
}
