package e2e

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/internal/shellword"
)

// Every sh block of the manual is run by a test. A block notes in a file that it ran, and TestMain looks for the rest.

var everyBlock = flag.Bool("docs.every-block", false, "fail unless the tests run every sh block of the manual, as a whole run in CI does")

// blocksNotRun has, by their text, the blocks that no test can run, and why.
var blocksNotRun = map[string]string{
	"make test\n": "it is what runs the tests",
}

// A codeBlock is a fenced block of a page of the manual.
type codeBlock struct {
	language, text string
	// place is PAGE:LINE.
	place string
}

var fenced = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")

func blocksIn(page, text string) (blocks []codeBlock) {
	for _, at := range fenced.FindAllStringSubmatchIndex(text, -1) {
		place := fmt.Sprintf("%s:%d", page, 1+strings.Count(text[:at[0]], "\n"))
		blocks = append(blocks, codeBlock{text[at[2]:at[3]], text[at[4]:at[5]], place})
	}
	return blocks
}

func codeBlocks(t testing.TB, page string) []codeBlock {
	t.Helper()
	blocks := blocksIn(page, repositoryFile(t, page))
	if len(blocks) == 0 {
		t.Fatalf("%s has no examples", page)
	}
	return blocks
}

func shellBlocks(t testing.TB, page string) []codeBlock {
	t.Helper()
	return slices.DeleteFunc(codeBlocks(t, page), func(block codeBlock) bool { return block.language != "sh" })
}

func blocksRunFile() string { return filepath.Join(scratch, "blocks-run") }

// script is the block's text for a shell. The block counts as run once a shell has come to it.
func (b codeBlock) script() string {
	return fmt.Sprintf("echo %s >> %s\n%s", shellword.Quote(b.place), shellword.Quote(blocksRunFile()), b.text)
}

// argsOfUp is for a block that only starts a plane, which the caller must do.
func (b codeBlock) argsOfUp(t testing.TB) []string {
	t.Helper()
	line := strings.TrimSpace(strings.ReplaceAll(b.text, "\\\n", ""))
	args, isUp := strings.CutPrefix(line+" ", "monoplane up ")
	if !isUp || strings.Contains(line, "\n") {
		t.Fatalf("%s does not just start a plane", b.place)
	}
	_, err := runProgram(nil, codeBlock{place: b.place}.script(), "sh")
	noError(t, err)
	return strings.Fields(args)
}

// readManual returns the text of the pages that users read, by their paths from the checkout.
func readManual() (map[string]string, error) {
	pages, files := map[string]string{}, os.DirFS(repository)
	return pages, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", ".tools", "dist", "internal", "testdata"}, entry.Name()) {
			return fs.SkipDir
		} else if err != nil || path.Ext(name) != ".md" {
			return err
		}
		text, err := fs.ReadFile(files, name)
		pages[name] = string(text)
		return err
	})
}

func manualPages(t testing.TB) map[string]string {
	t.Helper()
	pages, err := readManual()
	noError(t, err)
	return pages
}

// checkEveryBlockRan comes after all the tests. Only in CI is none of them skipped.
func checkEveryBlockRan() error {
	given := func(name string) bool { return flag.Lookup(name).Value.String() != "" }
	if whole := !slices.ContainsFunc([]string{"test.run", "test.skip", "test.list"}, given); !*everyBlock && (!whole || os.Getenv("CI") != "true") {
		return nil
	}
	pages, err := readManual()
	if err != nil {
		return err
	}
	ran, _ := os.ReadFile(blocksRunFile()) // Without it, none has run.
	return blocksLeftOut(pages, strings.Split(string(ran), "\n"))
}

func blocksLeftOut(pages map[string]string, ran []string) error {
	var missed []error
	for _, page := range slices.Sorted(maps.Keys(pages)) {
		for _, block := range blocksIn(page, pages[page]) {
			if block.language == "sh" && !slices.Contains(ran, block.place) && blocksNotRun[block.text] == "" {
				missed = append(missed, fmt.Errorf("--- FAIL: %s: no test has run this block: give its script() to a shell", block.place))
			}
		}
	}
	return errors.Join(missed...)
}

func TestABlockThatNoShellCameToIsFound(t *testing.T) {
	t.Parallel()
	const page = "```sh\nexit\n```\n\n```yaml\na: b\n```\n\n```sh\ntrue\n```\n"
	blocks := blocksIn("made-up.md", page)
	_, err := runProgram(nil, blocks[0].script()+blocks[2].script(), "sh")
	noError(t, err)
	ran, err := os.ReadFile(blocksRunFile())
	noError(t, err)
	err = blocksLeftOut(map[string]string{"made-up.md": page}, strings.Split(string(ran), "\n"))
	if wantError(t, err, "made-up.md:9:"); strings.Contains(err.Error(), "\n") {
		t.Errorf("got more than that block: %v", err)
	}
}

// A block in another language could hold commands that go unchecked.
func TestBlocksAreShellYAMLOrOutput(t *testing.T) {
	t.Parallel()
	for page, text := range manualPages(t) {
		for _, block := range blocksIn(page, text) {
			if !slices.Contains([]string{"sh", "yaml", "text"}, block.language) {
				t.Errorf("%s is marked %q: use sh for commands, text for what they print, or yaml", block.place, block.language)
			}
		}
	}
}
