package e2e

import (
	"regexp"
	"strings"
	"testing"
)

// TestUpPage runs the shell commands in docs/running.md, the first of which starts the plane.
func TestUpPage(t *testing.T) {
	t.Parallel()
	page, blocks := repositoryFile(t, "docs/running.md"), shellBlocks(t, "docs/running.md")
	p := startPlane(t, blocks[0].argsOfUp(t)...)
	for _, block := range blocks[1:] {
		_, err := runProgram(isolatedEnv(p.home), "cd\n"+block.script(), "sh", "-e")
		noError(t, err)
	}

	for _, command := range []string{"up", "kubeconfig"} {
		help, err := p.monoplane(command, "--help")
		noError(t, err)
		for _, flag := range regexp.MustCompile(`--[a-z-]+`).FindAllString(help, -1) {
			if flag != "--help" && !strings.Contains(page, "`"+flag) {
				t.Errorf("the page leaves out %s %s", command, flag)
			}
		}
	}
}
