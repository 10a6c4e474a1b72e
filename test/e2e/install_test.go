package e2e

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const installPage = "docs/install.md"

// blocksUnder returns the blocks of one section of a page.
func blocksUnder(t testing.TB, page, heading string) []codeBlock {
	t.Helper()
	_, section, _ := strings.Cut(repositoryFile(t, page), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	blocks := slices.DeleteFunc(codeBlocks(t, page), func(block codeBlock) bool {
		return !strings.Contains(section, "```"+block.language+"\n"+block.text+"```")
	})
	if len(blocks) == 0 {
		t.Fatalf("%s has no examples under %q", page, heading)
	}
	return blocks
}

// freshMachine is a terminal with Go and its caches but no monoplane. $URL is a git repository of the checkout's files as they are now.
func freshMachine(t testing.TB) *terminal {
	t.Helper()
	reader := newTerminal(t)
	caches, err := runProgram(os.Environ(), "", "go", "env", "GOCACHE", "GOMODCACHE", "GOENV")
	noError(t, err)
	paths := strings.Split(caches, "\n")
	reader.env = append(reader.env, "GOCACHE="+paths[0], "GOMODCACHE="+paths[1], "GOENV="+paths[2], "REPOSITORY="+repository, "NO_MONOPLANE="+os.Getenv("PATH"))
	reader.run(t, `
		export PATH=$NO_MONOPLANE URL=file://$HOME/origin.git
		git config --global user.name Reader
		git config --global user.email reader@example.org
		git init --quiet --bare ~/origin.git
		git --git-dir ~/origin.git --work-tree "$REPOSITORY" add --all
		git --git-dir ~/origin.git --work-tree "$REPOSITORY" commit --quiet --message Snapshot`)
	return reader
}

// TestInstallingFromAnArchive makes a release for this machine alone, since each other platform takes a whole compile.
func TestInstallingFromAnArchive(t *testing.T) {
	t.Parallel()
	program(t, "goreleaser")
	const targets = "linux_amd64, linux_arm64, darwin_amd64, darwin_arm64"
	wantText(t, repositoryFile(t, ".goreleaser.yaml"), "targets: ["+targets+"]")
	platform := runtime.GOOS + "_" + runtime.GOARCH
	reader := freshMachine(t)
	reader.run(t, `
		git clone --quiet "$URL" ~/maintainer && cd ~/maintainer && ln -s "$REPOSITORY/.tools" .tools
		sed 's/`+targets+`/`+platform+`/' "$REPOSITORY/.goreleaser.yaml" > .goreleaser.yaml
		git commit --quiet --all --message 'One platform'`)
	reader.follow(t, blocksUnder(t, installPage, "Making a release"))
	reader.run(t, "cp dist/checksums.txt dist/*.tar.gz ~/work && cd ~/work && rm -rf ~/maintainer")

	reader.follow(t, blocksUnder(t, installPage, "From an archive"))
	wantText(t, reader.printed, "monoplane_0.1.0_"+platform+".tar.gz: OK", "Monoplane v0.1.0\n")
	reader.run(t, `
		monoplane kubectl wait website hello --for condition=Ready --timeout 1m
		cd monoplane_*/ && test -s LICENSE -a -s docs/providers/sql.md -a -s charts/monoplane/Chart.yaml && monoplane test examples/quickstart`)
	waitGreeting(t, filepath.Join(reader.home, ".local", "share", "monoplane", "local", "default", "hello", "index.html"))
	wantNotices(t, filepath.Join(reader.home, "work", "monoplane_0.1.0_"+platform))
}

// wantNotices checks an unpacked archive's notices against the modules that its program says it contains.
func wantNotices(t *testing.T, folder string) {
	t.Helper()
	built, err := buildinfo.ReadFile(filepath.Join(folder, "monoplane"))
	noError(t, err)
	text, err := os.ReadFile(filepath.Join(folder, "THIRD_PARTY_NOTICES.txt"))
	noError(t, err)
	terms := map[string]string{}
	for section := range strings.SplitSeq(string(text), "\n======== ") {
		title, body, _ := strings.Cut(section, "\n")
		terms[title] = body
	}
	// Beyond a licence each: one that asks for source, a NOTICE, and a licence further down than its module's.
	special := map[string]string{
		"github.com/go-sql-driver/mysql":      "Mozilla Public License",
		"github.com/prometheus/client_golang": "-------- NOTICE\n",
		"github.com/klauspost/compress":       "-------- zstd/internal/xxhash/LICENSE.txt\n",
	}
	for _, module := range built.Deps {
		body := terms[module.Path+"@"+module.Version]
		if lower := strings.ToLower(body); !strings.Contains(lower, "copyright") && !strings.Contains(lower, "license") || !strings.Contains(body, special[module.Path]) {
			t.Errorf("the notices lack terms of %s, and have %.200q", module.Path, body)
		}
		delete(special, module.Path)
	}
	if len(special) > 0 {
		t.Errorf("these are no longer linked, so choose other examples: %v", special)
	}
	wantText(t, terms["The Go runtime and standard library, "+built.GoVersion], "The Go Authors")
	wantText(t, terms["Tables of names"], "provider-upjet-aws")
}
