package e2e

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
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

// manualPages returns the text of the pages that users read, by their paths from the checkout.
func manualPages(t testing.TB) map[string]string {
	t.Helper()
	pages := map[string]string{}
	noError(t, fs.WalkDir(os.DirFS(repository), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", ".tools", "dist", "internal", "testdata"}, entry.Name()) {
			return fs.SkipDir
		} else if err == nil && path.Ext(name) == ".md" {
			pages[name] = postgresqlFile(t, name)
		}
		return err
	}))
	return pages
}

// runners are the functions with which tests run a page's commands.
var runners = []string{"follow", "shell", "runProgram", "CommandContext"}

// TestEveryPageWithCommandsIsFollowed wants, for each such page, a function in the tests that both names it and calls a runner.
func TestEveryPageWithCommandsIsFollowed(t *testing.T) {
	t.Parallel()
	pages, followed := manualPages(t), map[string]bool{}
	for _, words := range wordsOfRunners(t) {
		// Of pages with the same name, such as README.md, it means the one whose folders it names too.
		meant := map[string]string{}
		for page := range pages {
			named := !slices.ContainsFunc(strings.Split(page, "/"), func(part string) bool { return !words[part] })
			if named && len(page) > len(meant[path.Base(page)]) {
				meant[path.Base(page)] = page
			}
		}
		for _, page := range meant {
			followed[page] = true
		}
	}
	hasCommands := regexp.MustCompile("(?m)^ *```(sh|bash|zsh|shell|console)$")
	for page, text := range pages {
		if hasCommands.MatchString(text) && !followed[page] {
			t.Errorf("%s has commands, and no test both names it and calls one of %q", page, runners)
		}
	}
}

// wordsOfRunners returns, for each function that calls a runner, the parts of the paths in its strings and constants.
func wordsOfRunners(t testing.TB) []map[string]bool {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(repository, "test", "*", "*_test.go"))
	noError(t, err)
	var functions []*ast.FuncDecl
	constants := map[string]ast.Expr{}
	for _, file := range files {
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
		noError(t, err)
		for node := range ast.Preorder(parsed) {
			if function, is := node.(*ast.FuncDecl); is {
				functions = append(functions, function)
			} else if group, is := node.(*ast.GenDecl); is && group.Tok == token.CONST && slices.Contains(parsed.Decls, ast.Decl(group)) {
				for _, spec := range group.Specs {
					if constant := spec.(*ast.ValueSpec); len(constant.Values) > 0 {
						constants[constant.Names[0].Name] = constant.Values[0]
					}
				}
			}
		}
	}
	var all []map[string]bool
	for _, function := range functions {
		words, runs := map[string]bool{}, false
		for node := range ast.Preorder(function) {
			if name, is := node.(*ast.Ident); is {
				runs, node = runs || slices.Contains(runners, name.Name), constants[name.Name]
			}
			if literal, is := node.(*ast.BasicLit); is {
				text, _ := strconv.Unquote(literal.Value) // A number gives no words.
				for part := range strings.SplitSeq(text, "/") {
					words[part] = true
				}
			}
		}
		if runs {
			all = append(all, words)
		}
	}
	return all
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
