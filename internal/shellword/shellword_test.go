package shellword

import (
	"os/exec"
	"testing"
)

func TestAShellReadsBackWhatWasQuoted(t *testing.T) {
	for _, text := range []string{
		"", "two words", "it's", "''", `a\`, `"a"`, "$HOME", "$(echo a)", "`echo a`", "a;echo b", "a|b&c>d", "*", "~", "#a", "{a,b}", "line\n", "é",
	} {
		read, err := exec.CommandContext(t.Context(), "sh", "-c", "printf '<%s>' "+Quote(text)).Output()
		if err != nil || string(read) != "<"+text+">" {
			t.Errorf("%s was read as %q: %v", Quote(text), read, err)
		}
	}
}

func TestPlainWordsStayAsTheyAre(t *testing.T) {
	const name = "role.rbac.authorization.k8s.io/system:team_a-1"
	if got := Quote(name); got != name {
		t.Errorf("got %s", got)
	}
}
