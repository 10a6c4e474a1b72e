package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAPrivateKeyPassedByMistakeIsNotPrinted(t *testing.T) {
	const key = "AGE-SECRET-KEY-1QQPQZRFR7ZZ2WCV"
	defer func(original *os.File) { os.Stderr = original }(os.Stderr)
	for _, args := range [][]string{{"backup", "file", "--recipient", key}, {"restore", "file", "--identity", key}, {"up", "--snapshot-recipient=" + key}} {
		output, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
		if err != nil {
			t.Fatal(err)
		}
		os.Stderr = output
		status := Main(args)
		_ = output.Close()
		if text, _ := os.ReadFile(output.Name()); status != 1 || strings.Contains(string(text), "QQPQ") || !strings.Contains(string(text), "(a private key)") {
			t.Errorf("%s ended with %d, and printed: %s", args[0], status, text)
		}
	}
}
