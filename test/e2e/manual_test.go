package e2e

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheTutorial(t *testing.T) {
	t.Parallel()
	newTerminal(t).follow(t, codeBlocks(t, "docs/tutorial.md"))
}

func TestThePageOnEnvironmentConfigs(t *testing.T) {
	t.Parallel()
	sharedPlane(t).follow(t, "docs/environment-configs.md")
}

var pageLink = regexp.MustCompile(`\]\(([^):#]+\.md)[#)]`)

func TestEveryPageCanBeReachedFromTheREADME(t *testing.T) {
	t.Parallel()
	pages, reached := manualPages(t), []string{"README.md"}
	for i := 0; i < len(reached); i++ {
		for _, link := range pageLink.FindAllStringSubmatch(pages[reached[i]], -1) {
			if target := path.Join(path.Dir(reached[i]), link[1]); !slices.Contains(reached, target) {
				reached = append(reached, target)
			}
		}
	}
	for page := range pages {
		if strings.HasPrefix(page, "docs/") && !slices.Contains(reached, page) {
			t.Errorf("no link leads to %s: add it to docs/README.md", page)
		}
	}
}

func TestEveryServedKindHasAPage(t *testing.T) {
	t.Parallel()
	pages := manualPages(t)
	rows := regexp.MustCompile(`(?m)^\| (.*) \| (.*) \| \[[^]]*\]\(([^)#]*)`).FindAllStringSubmatch(pages["docs/kinds.md"], -1)
	for _, crd := range startPlane(t).list(t, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "") {
		kind, group := fieldOf(crd, "spec", "names", "kind"), strings.Replace(fieldOf(crd, "spec", "group"), ".m.", ".", 1)
		at := slices.IndexFunc(rows, func(row []string) bool {
			return strings.Contains(row[1], "`"+kind+"`") && (strings.Contains(row[2], "`"+group+"`") || row[2] == "each provider's")
		})
		if at < 0 {
			t.Errorf("docs/kinds.md has no page for %s of %s", kind, group)
		} else if page := path.Join("docs", rows[at][3]); !regexp.MustCompile(`\b` + kind + `s?\b`).MatchString(pages[page]) {
			t.Errorf("%s does not speak of %s", page, kind)
		}
	}
}
