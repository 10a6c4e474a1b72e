package sandbox

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	// setupName is what the executable is called when it is started to set a sandbox up.
	setupName = "monoplane-sandbox"
	// control is the descriptor of the socket to the launcher.
	control = 3
)

// An order is what the launcher asks of the setup. One with no Argv is a trial.
type order struct {
	Program     program
	Root, Stage string
	// Authorities is this machine's bundle of them, if it has one.
	Authorities string
}

// An init runs on the first thread, to which the settings below belong, and spares the start of all later packages.
func init() {
	if len(os.Args) != 1 || os.Args[0] != setupName || os.Getpid() != 1 {
		return
	}
	launcher := os.NewFile(control, "launcher")
	if err := setUp(launcher); err != nil {
		_, _ = launcher.WriteString(err.Error())
		os.Exit(1)
	}
	os.Exit(0)
}

// setUp runs inside the new namespaces, and ends by becoming the program.
func setUp(launcher *os.File) error {
	unix.CloseOnExec(control)
	// Should the launcher have died before this, the message to it below fails.
	if err := unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0); err != nil {
		return err
	}
	line, err := bufio.NewReader(launcher).ReadBytes('\n')
	if err != nil {
		return err
	}
	var o order
	if err := json.Unmarshal(line, &o); err != nil {
		return err
	}
	if err := enterRoot(o); err != nil {
		return err
	}
	if err := dropPrivileges(); err != nil {
		return fmt.Errorf("cannot drop privileges: %w", err)
	}
	binds, err := interceptBinds()
	if err != nil {
		return fmt.Errorf("cannot filter system calls: %w", err)
	}
	if err := unix.Sendmsg(control, []byte{0}, unix.UnixRights(binds), nil, 0); err != nil {
		return err
	}
	if len(o.Program.Argv) == 0 {
		return tryBind()
	}
	return become(o.Program)
}

func dropPrivileges() error {
	var none [2]unix.CapUserData
	return errors.Join(
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]))
}

func become(p program) error {
	for _, entry := range p.Env {
		if folders, found := strings.CutPrefix(entry, "PATH="); found {
			_ = os.Setenv("PATH", folders) // It has no NUL byte.
		}
	}
	name, err := exec.LookPath(p.Argv[0])
	if err != nil {
		return fmt.Errorf("the image cannot run its entry point: %w", err)
	}
	switch err := unix.Exec(name, p.Argv, p.Env); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the image lacks the interpreter of its entry point %s", name)
	case errors.Is(err, unix.ENOEXEC):
		return fmt.Errorf("the entry point %s is not a program for this kind of processor; use an image that is built for it", name)
	default:
		return fmt.Errorf("cannot run the entry point %s: %w", name, err)
	}
}
