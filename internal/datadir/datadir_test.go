package datadir

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLockLeavesAloneWhatItDoesNotUnderstand(t *testing.T) {
	for name, test := range map[string]struct{ file, content, want string }{
		"newer format":       {"format", "2\n", "newer Monoplane"},
		"damaged format":     {"format", "", "does not hold a format version"},
		"someone else's":     {"kubeconfig", "theirs", "is not a plane's data directory"},
		"an unrelated file":  {"notes.txt", "theirs", ""},
		"the current format": {"format", "1\r\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			dir := Dir(t.TempDir())
			check(t, os.WriteFile(dir.join(test.file), []byte(test.content), 0o600))
			unlock, err := dir.Lock(t.Context())
			if test.want == "" {
				check(t, err)
				check(t, dir.Check())
				check(t, unlock())
			} else if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
			if content, _ := os.ReadFile(dir.join(test.file)); string(content) != test.content || dir.Locked() {
				t.Errorf("the file holds %q, and locked is %t", content, dir.Locked())
			}
		})
	}
}

func TestRunning(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	run := func(path string) (Dir, func() error) {
		dir, err := At(path)
		check(t, err)
		unlock, err := dir.Lock(t.Context())
		check(t, err)
		_, err = dir.Announce()
		check(t, err)
		return dir, unlock
	}
	want := func(want Dir) {
		t.Helper()
		if got, err := Running(); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	want("")
	first, endFirst := run(filepath.Join(t.TempDir(), "first"))
	want(first)
	second, endSecond := run(filepath.Join(t.TempDir(), "second"))
	if _, err := Running(); err == nil {
		t.Error("it guessed between two planes")
	}
	standard, endStandard := run("")
	want(standard)

	// None of them withdraws its pointer, as after kill -9.
	check(t, endStandard())
	check(t, endFirst())
	want(second)
	check(t, endSecond())
	want("")
}
