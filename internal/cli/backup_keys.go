package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"filippo.io/age"
)

// hidePrivateKeys is for errors, which quote a flag's value, also when that is a key in place of its file.
func hidePrivateKeys(text string) string {
	return regexp.MustCompile(`(?i)AGE-SECRET-KEY-[\w-]+`).ReplaceAllString(text, "(a private key)")
}

// recipients is a flag's value: each is a public key, or a file of them.
type recipients []age.Recipient

func (*recipients) String() string { return "" }

func (*recipients) Type() string { return "key" }

func (r *recipients) Set(text string) error {
	keys, err := os.ReadFile(text)
	if strings.HasPrefix(text, "age1") && err != nil {
		keys, err = []byte(text), nil
	}
	var parsed []age.Recipient
	if err == nil {
		parsed, err = age.ParseRecipients(bytes.NewReader(keys))
	}
	// The parser's error could quote a file of private keys that was passed by mistake.
	if err != nil {
		return errors.New("pass a public key that begins with age1, or a file of such keys")
	}
	*r = append(*r, parsed...)
	return nil
}

func readPassphrase(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("cannot read --passphrase-file: %w", err)
	}
	passphrase := strings.TrimRight(string(text), "\r\n")
	if passphrase == "" {
		return "", fmt.Errorf("%s holds no passphrase: write one into it", path)
	}
	return passphrase, nil
}

func passphraseRecipient(path string) ([]age.Recipient, error) {
	passphrase, err := readPassphrase(path)
	if err != nil {
		return nil, err
	}
	recipient, err := age.NewScryptRecipient(passphrase)
	return []age.Recipient{recipient}, err
}

func readIdentities(keyFiles []string, passphraseFile string) (all []age.Identity, err error) {
	for _, path := range keyFiles {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read --identity: %w", err)
		}
		identities, err := age.ParseIdentities(bytes.NewReader(text))
		if err != nil {
			return nil, fmt.Errorf("%s does not hold private keys as age-keygen writes them: pass a file that it wrote", path)
		}
		all = append(all, identities...)
	}
	if passphraseFile == "" {
		return all, nil
	}
	passphrase, err := readPassphrase(passphraseFile)
	if err != nil {
		return nil, err
	}
	identity, err := age.NewScryptIdentity(passphrase)
	return append(all, identity), err
}
