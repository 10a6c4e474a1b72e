package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/monoplane/monoplane/test/tether"
)

// A terminal is a reader's shell, with a home of its own. Its folder and variables last from one block to the next.
type terminal struct {
	home, state string
	env         []string
	// printed is all that the blocks have printed, and servers what those that keep running have.
	printed string
	servers logBuffer
}

// newTerminal starts in an empty folder, with the monoplane under test on the PATH.
func newTerminal(t testing.TB) *terminal {
	t.Helper()
	home := t.TempDir()
	reader := &terminal{home: home, state: filepath.Join(home, ".state"), env: append(isolatedEnv(home), "XDG_DATA_HOME=", "BROWSER=true")}
	noError(t, os.WriteFile(reader.state, []byte("mkdir ~/work; cd ~/work\n"), 0o600))
	reader.run(t, "")
	return reader
}

func (r *terminal) command(ctx context.Context, script string) *exec.Cmd {
	command := exec.CommandContext(ctx, "bash", "-e", "-o", "pipefail", "-c", "source \"$0\"\n"+script, r.state)
	command.Env, command.WaitDelay = r.env, time.Second
	tether.ToTests(command)
	return command
}

// run returns what a script prints. It may take as long as a build does.
func (r *terminal) run(t testing.TB, script string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Minute)
	defer cancel()
	output, err := r.command(ctx, "set -a\n"+script+"\n{ export -p; printf 'cd %q\\n' \"$PWD\"; } > \"$0\"").CombinedOutput()
	if err != nil {
		t.Fatalf("%v in:\n%s\nafter:\n%s\nThe servers printed:\n%s", err, script, output, &r.servers)
	}
	r.printed += string(output)
	return string(output)
}

// try returns what a script prints, and how it fails. It changes neither the folder nor the variables.
func (r *terminal) try(t testing.TB, script string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), cloudPatience)
	defer cancel()
	output, err := r.command(ctx, script).CombinedOutput()
	return string(output), err
}

// serve leaves a command running, as in another window, and returns once it has printed the text.
func (r *terminal) serve(t testing.TB, line, ready string) {
	t.Helper()
	earlier := len(r.servers.String())
	command := r.command(t.Context(), "exec "+line)
	command.Stdout, command.Stderr = &r.servers, &r.servers
	noError(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() }) // The end of the test has killed it.
	eventually(t, func() error { return holdsAll(r.servers.String()[earlier:], []string{ready}) })
}

var (
	startsAPlane     = regexp.MustCompile(`(?m)^(bin/)?monoplane up\b.*$`)
	startsADashboard = regexp.MustCompile(`(?m)^monoplane ui\b.*$`)
	// A reader who types the next command leaves more time than a test does.
	readersPause = regexp.MustCompile(`(?m)^sleep 1$`)
)

// follow runs blocks as a reader would. A text block is a part of what the block before it prints.
// A plane gets a free port.
func (r *terminal) follow(t testing.TB, blocks []codeBlock) {
	t.Helper()
	var last string
	for _, block := range blocks {
		switch plane, dashboard := startsAPlane.FindString(block.text), startsADashboard.FindString(block.text); {
		case block.language == "text":
			wantText(t, last, strings.TrimSpace(block.text))
		case block.language != "sh":
		case plane != "":
			r.run(t, strings.Replace(block.script(), plane, "", 1))
			r.serve(t, plane+" --port 0", "Monoplane is ready")
		case dashboard != "":
			r.run(t, strings.Replace(block.script(), dashboard, "", 1))
			r.serve(t, dashboard, "Dashboard: http://127.0.0.1:")
		default:
			last = r.run(t, readersPause.ReplaceAllLiteralString(block.script(), untilNoDrift))
		}
	}
}

var untilNoDrift = fmt.Sprintf("for try in $(seq %d); do monoplane plan --detailed-exitcode >/dev/null && break; sleep 0.1; done", patience/time.Second)
