package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestUpPage runs the shell commands in docs/running.md, the first of which starts the plane.
func TestUpPage(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(filepath.Join(repository, "docs", "running.md"))
	noError(t, err)
	page := string(text)
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(page, -1)
	args, ok := strings.CutPrefix(blocks[0][1], "monoplane up")
	if !ok {
		t.Fatalf("the page starts with %s", blocks[0][1])
	}
	p := startPlane(t, strings.Fields(args)...)
	for _, block := range blocks[1:] {
		_, err := runProgram(isolatedEnv(p.home), "cd\n"+block[1], "sh", "-e")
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
