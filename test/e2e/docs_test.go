package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// shell runs a script in the checkout, with monoplane and the stock kubectl on the PATH.
func shell(t testing.TB, env []string, script string) string {
	t.Helper()
	path := strings.Join([]string{filepath.Dir(binary), filepath.Dir(program(t, "kubectl")), os.Getenv("PATH")}, string(os.PathListSeparator))
	output, err := runProgram(append(env, "PATH="+path, "REPOSITORY="+repository), "cd \"$REPOSITORY\"\n"+script, "bash", "-e")
	if err != nil {
		t.Fatalf("%v\nin:\n%s\nafter:\n%s", err, script, output)
	}
	return output
}

// follow applies a page's YAML and runs its commands, in order.
func (p *testPlane) follow(t testing.TB, page string) {
	t.Helper()
	for _, block := range codeBlocks(t, page) {
		switch block.language {
		case "yaml":
			p.apply(t, "", block.text)
		case "sh":
			shell(t, append(isolatedEnv(p.home), "KUBECONFIG="+p.kubeconfig), block.script())
		}
	}
}

func TestDocsCanBeFollowed(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	for _, page := range []string{"xrds.md", "claims.md", "compositions.md", "usages.md"} {
		p.follow(t, filepath.Join("docs", page))
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	t.Parallel()
	var pages []string
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "examples/*/*.md", "examples/*/*/*.md"} {
		matches, err := filepath.Glob(filepath.Join(repository, pattern))
		noError(t, err)
		pages = append(pages, matches...)
	}
	for _, page := range pages {
		text, err := os.ReadFile(page)
		noError(t, err)
		prose := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(string(text), "code")
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(prose, -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !slices.Contains(anchorsOf(t, target), link[2]) {
				t.Errorf("%s: %s leads nowhere", page, link[0])
			}
		}
	}
}

func anchorsOf(t *testing.T, page string) []string {
	text, err := os.ReadFile(page)
	noError(t, err)
	var anchors []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(string(text), -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
