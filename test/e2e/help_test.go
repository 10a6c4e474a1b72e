package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/scripts/reference/helptree"
)

// TestHelp checks the examples in help, and the commands in the manual's prose, against the commands and flags that there are.
// It runs none of them: most need files or objects of the reader's.
func TestHelp(t *testing.T) {
	t.Parallel()
	commands, err := helptree.Read(t.Context(), binary)
	noError(t, err)
	if !slices.ContainsFunc(commands, func(c helptree.Command) bool { return c.String() == "monoplane xpkg build" }) {
		t.Fatalf("help lists only %v", commands)
	}
	for _, command := range commands {
		if !strings.Contains(strings.Join(command.Examples(), "\n"), command.String()) {
			t.Errorf("the help of %s has no example of it", command)
		}
		for _, example := range command.Examples() {
			checkCommandLine(t, commands, "the help of "+command.String(), invocation.FindString(example))
		}
	}
	for page, text := range manualPages(t) {
		for _, span := range regexp.MustCompile("`(monoplane [^`\n]+)`").FindAllStringSubmatch(text, -1) {
			checkCommandLine(t, commands, page, invocation.FindString(span[1]))
		}
	}
}

var invocation = regexp.MustCompile(`monoplane [^|<>)]*`)

func checkCommandLine(t *testing.T, commands []helptree.Command, where, line string) {
	t.Helper()
	var meant helptree.Command
	for _, command := range commands {
		if strings.HasPrefix(line+" ", command.String()+" ") {
			meant = command
		}
	}
	words := strings.Fields(line)
	if len(meant.Path) == 0 && (len(words) < 2 || !strings.HasPrefix(words[1], "-")) {
		t.Errorf("%s: %q is not a command", where, line)
		return
	}
	for _, word := range words {
		flag, _, _ := strings.Cut(word, "=")
		if len(flag) > 1 && flag[0] == '-' && meant.String() != "monoplane kubectl" && !regexp.MustCompile(`(?m)^ +(-\w, )?`+regexp.QuoteMeta(flag)+`[ ,]`).MatchString(meant.Help) {
			t.Errorf("%s: %s has no flag %s", where, meant, flag)
		}
	}
}
