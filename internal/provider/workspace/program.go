package workspace

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/monoplane/monoplane/internal/external"
)

const (
	// exitChanges is how plan says that there is something to do.
	exitChanges = 2
	// interruptPatience is how long the program gets to tidy up after an interrupt.
	interruptPatience = 30 * time.Second
	maxOutput         = 256 << 20
	maxMessage        = 2000
)

// An event is one line of the program's output under -json.
type event struct {
	Type   string `json:"type"`
	Change struct {
		Action   string `json:"action"`
		Resource struct {
			Addr string `json:"addr"`
		} `json:"resource"`
	} `json:"change"`
	Diagnostic struct {
		Severity, Summary, Detail, Address string
		Range                              struct {
			Filename string
			Start    struct{ Line int }
		}
	} `json:"diagnostic"`
}

func eventsIn(output []byte) (events []event) {
	for line := range bytes.Lines(output) {
		var e event
		if json.Unmarshal(line, &e) == nil {
			events = append(events, e)
		}
	}
	return events
}

// run returns the program's standard output. The program has a process group of its own, writes to files and shares
// the folder's lock: so Ctrl-C does not reach it, and if the plane dies it still ends its work and writes its state.
func (f *folder) run(ctx context.Context, dir string, args ...string) (output []byte, changes bool, err error) {
	var files [2]*os.File
	for i := range files {
		if files[i], err = os.CreateTemp(f.dir, "output-"); err != nil {
			return nil, false, err
		}
		defer files[i].Close()
		if err := os.Remove(files[i].Name()); err != nil {
			return nil, false, err
		}
	}
	command := exec.CommandContext(ctx, f.program, args...)
	command.Dir, command.Env = dir, f.env
	command.Stdout, command.Stderr, command.ExtraFiles = files[0], files[1], []*os.File{f.lock}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(os.Interrupt) }, interruptPatience
	failure := command.Run()

	if output, err = io.ReadAll(io.NewSectionReader(files[0], 0, maxOutput)); err != nil {
		return nil, false, err
	}
	if exit, ok := errors.AsType[*exec.ExitError](failure); failure == nil || ok && args[0] == "plan" && exit.ExitCode() == exitChanges {
		return output, failure != nil, nil
	}
	complaint, _ := io.ReadAll(io.NewSectionReader(files[1], 0, maxOutput)) // Without it, the exit status is shown.
	message := external.Redact(cmp.Or(diagnostics(output), string(complaint), failure.Error()), f.secrets)
	message = strings.Join(strings.Fields(message), " ")
	return nil, false, fmt.Errorf("%s %s: %.*s", filepath.Base(f.program), args[0], maxMessage, message)
}

// diagnostics leaves out the lines of source and the values that the program would show beside its errors.
func diagnostics(output []byte) string {
	var problems []string
	for _, e := range eventsIn(output) {
		if d := e.Diagnostic; d.Severity == "error" {
			where := d.Address
			if d.Range.Filename != "" {
				where = strings.TrimSpace(fmt.Sprintf("%s %s:%d", where, filepath.Base(d.Range.Filename), d.Range.Start.Line))
			}
			problems = append(problems, strings.Trim(where+": "+d.Summary+": "+d.Detail, ": "))
		}
	}
	return strings.Join(problems, "; ")
}
