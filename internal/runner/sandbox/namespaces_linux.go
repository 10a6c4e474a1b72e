package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// certificateBundles are where distributions keep the authorities that they trust.
var certificateBundles = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}

// namespaces runs a program as the first process of user, mount, PID and IPC namespaces of its own.
type namespaces struct{}

func (namespaces) Name() string { return "a process" }
func (namespaces) Host() string { return "" }

// findNamespaces goes through every step of a start but the last, since each can be forbidden by itself.
func findNamespaces(ctx context.Context) (Launcher, error) {
	scratch, err := os.MkdirTemp("", "monoplane-sandbox-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	root := filepath.Join(scratch, "image")
	if err := os.Mkdir(root, 0o700); err != nil {
		return nil, err
	}
	trial, err := launch(ctx, Spec{Image: Image{Root: root}, Scratch: scratch, Output: io.Discard}, program{Dir: "/"})
	if err == nil {
		if <-trial.done; trial.outcome != nil {
			err = errors.New("a program's ports cannot be moved")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("user namespaces do not work (%w), so allow them for this program, on Linux 5.12 or later", err)
	}
	return namespaces{}, nil
}

func (namespaces) Start(ctx context.Context, spec Spec) (*Process, error) {
	program, err := spec.program()
	if err != nil {
		return nil, err
	}
	return launch(ctx, spec, program)
}

func launch(ctx context.Context, spec Spec, program program) (*Process, error) {
	order, err := newOrder(spec, program)
	if err != nil {
		return nil, err
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer ours.Close()

	command := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{setupName}, Env: []string{}, ExtraFiles: []*os.File{theirs, spec.Held},
		SysProcAttr: &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Geteuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Getegid(), Size: 1}},
			// The overlay acts with the rights of whoever mounted it, and its work folder has no permissions at all.
			AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE},
			// An interrupt at the terminal is for the caller, which ends things in order.
			Setsid: true,
		},
	}
	capture(command, spec.Output)
	process := &Process{
		done:      make(chan struct{}),
		terminate: func() { _ = command.Process.Signal(unix.SIGTERM) }, // Both fail only once it has ended.
		kill:      func() { _ = command.Process.Kill() },
	}
	started := make(chan error)
	go func() {
		// The kernel kills the program when the thread that started it ends, so that thread is kept for it.
		runtime.LockOSThread()
		defer close(process.done)
		err := command.Start()
		if started <- errors.Join(err, theirs.Close()); err == nil {
			process.outcome = command.Wait()
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, process.kill)()
	if err := process.instruct(ours, order); err != nil {
		process.kill()
		<-process.done
		return nil, err
	}
	return process, nil
}

// newOrder adds what a program expects of any machine: /tmp, name resolution, and authorities if its image has none.
func newOrder(spec Spec, program program) (order, error) {
	o := order{Program: program, Root: spec.Image.Root, Stage: filepath.Join(spec.Scratch, "stage")}
	temporary := filepath.Join(spec.Scratch, "tmp")
	standard := []Mount{{Source: temporary, Target: "/tmp", Writable: true}}
	for _, name := range []string{"/etc/resolv.conf", "/etc/hosts"} {
		if isFile(name) {
			standard = append(standard, Mount{Source: name, Target: name})
		}
	}
	o.Program.Mounts = slices.Concat(standard, program.Mounts)
	if i := slices.IndexFunc(certificateBundles, isFile); i >= 0 {
		o.Authorities = certificateBundles[i]
	}
	return o, errors.Join(os.Mkdir(o.Stage, 0o700), os.Mkdir(temporary, 0o700))
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	file, theirs := os.NewFile(uintptr(ends[0]), "sandbox"), os.NewFile(uintptr(ends[1]), "sandbox")
	defer file.Close()
	connection, err := net.FileConn(file)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return connection.(*net.UnixConn), theirs, nil
}

// instruct is the other side of setUp. It is sent one byte with the descriptor on which binds arrive, if the setup gets
// that far, and then the text of what went wrong, if anything does before the program has started.
func (p *Process) instruct(connection *net.UnixConn, order order) error {
	if err := json.NewEncoder(connection).Encode(order); err != nil {
		return err
	}
	first, rights := make([]byte, 1), make([]byte, unix.CmsgSpace(4))
	_, length, _, _, err := connection.ReadMsgUnix(first, rights)
	if err != nil {
		return fmt.Errorf("the setup ended early: %w", err)
	}
	if messages, _ := unix.ParseSocketControlMessage(rights[:length]); len(messages) == 1 {
		descriptors, err := unix.ParseUnixRights(&messages[0])
		if err != nil {
			return err
		}
		first = nil
		go p.answerBinds(descriptors[0])
	}
	rest, err := io.ReadAll(connection)
	if failure := slices.Concat(first, rest); len(failure) > 0 {
		return errors.New(string(failure))
	}
	return err
}
