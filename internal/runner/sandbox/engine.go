package sandbox

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// engineHost is a name that the API server's certificate always has.
	engineHost    = "monoplane"
	engineTimeout = 30 * time.Second
	// guard runs a container's output through, and removes the container once its own input closes, which it does
	// however the launcher ends. Its arguments are the engine and the container, and a line says that this runs.
	guard = `read -r _ || exec "$1" rm --force "$2" >/dev/null 2>&1
exec 9<&0
(read -r _ <&9; exec "$1" rm --force "$2") >/dev/null 2>&1 &
"$1" logs --follow "$2"
exit "$("$1" wait "$2" 2>/dev/null || echo 137)"`
)

// An engine is the path of Docker's or Podman's command.
type engine string

func (e engine) Name() string { return "a " + filepath.Base(string(e)) + " container" }
func (engine) Host() string   { return engineHost }

func findEngine(ctx context.Context) (Launcher, error) {
	failure := errors.New("neither docker nor podman is on the PATH, so install one")
	for _, name := range []string{"docker", "podman"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		if _, err = engine(path).ask(ctx, "info"); err == nil {
			return engine(path), nil
		}
		failure = fmt.Errorf("%s does not answer (%w), so start it", name, err)
	}
	return nil, failure
}

func (e engine) ask(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	return answerOf(exec.CommandContext(ctx, string(e), args...))
}

func answerOf(command *exec.Cmd) (string, error) {
	var complaint bytes.Buffer
	command.Stderr = &complaint
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", filepath.Base(command.Path), command.Args[1], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(bytes.TrimSpace(output)), nil
}

func (e engine) Start(ctx context.Context, spec Spec) (*Process, error) {
	program, err := spec.program()
	if err != nil {
		return nil, err
	}
	image, err := e.load(ctx, spec.Image)
	if err != nil {
		return nil, err
	}
	name := "monoplane-" + strings.ToLower(rand.Text())
	if err := e.create(ctx, name, image, spec, program); err != nil {
		return nil, err
	}
	process, err := e.watch(ctx, name, spec)
	if err != nil {
		return nil, err
	}
	// There is no answer for a program that has ended already, and its outcome says more.
	if published, err := e.ask(ctx, "port", name, fmt.Sprintf("%d/tcp", spec.Port)); err == nil {
		address, _, _ := strings.Cut(published, "\n")
		process.addresses.Store(spec.Port, address)
	}
	return process, nil
}

// load gives the engine the files that were pulled and verified, so it needs neither the registry nor its credentials.
func (e engine) load(ctx context.Context, image Image) (name string, err error) {
	name = "localhost/monoplane-package:" + strings.ReplaceAll(image.Digest, ":", "-")
	if _, err := e.ask(ctx, "image", "inspect", name); err == nil {
		return name, nil
	}
	archive, writer := io.Pipe()
	defer archive.Close()
	go func() { writer.CloseWithError(writeArchive(writer, image.Root)) }()
	command := exec.CommandContext(ctx, string(e), "import", "-", name)
	command.Stdin = archive
	_, err = answerOf(command)
	return name, err
}

// writeArchive gives every file to the program's user, as namespaces do.
func writeArchive(to io.Writer, root string) error {
	archive, files := tar.NewWriter(to), os.DirFS(root)
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		info, err := fs.Lstat(files, name)
		if err != nil {
			return err
		}
		link, _ := fs.ReadLink(files, name) // Most are no links.
		header, err := tar.FileInfoHeader(info, link)
		if err != nil {
			return err
		}
		header.Name, header.Uid, header.Gid, header.Uname, header.Gname = name, user, user, "", ""
		if err := archive.WriteHeader(header); err != nil || !info.Mode().IsRegular() {
			return err
		}
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(archive, file)
		return err
	})
	return errors.Join(err, archive.Close())
}

// create keeps the values of variables off the command line, where every user of the machine could read them.
func (e engine) create(ctx context.Context, name, image string, spec Spec, p program) error {
	envFile := filepath.Join(spec.Scratch, "env")
	command := exec.CommandContext(ctx, string(e), "create", "--name", name, "--pull", "never",
		"--user", fmt.Sprintf("%d:%d", user, user), "--cap-drop", "ALL", "--security-opt", "no-new-privileges",
		"--publish", fmt.Sprintf("127.0.0.1::%d", spec.Port), "--add-host", engineHost+":host-gateway",
		"--workdir", p.Dir, "--env-file", envFile, "--entrypoint", p.Argv[0])
	command.Env = os.Environ()
	var lines strings.Builder
	for _, entry := range p.Env {
		if variable, _, _ := strings.Cut(entry, "="); strings.ContainsAny(entry, "\r\n") {
			command.Args, command.Env = append(command.Args, "--env", variable), append(command.Env, entry)
		} else {
			lines.WriteString(entry + "\n")
		}
	}
	temporary := []string{"--tmpfs", "/tmp:exec,mode=1777"}
	for _, mount := range p.Mounts {
		if mount.Target == "/tmp" {
			temporary = nil
		}
		command.Args = append(command.Args, "--mount", mountOption(mount))
	}
	command.Args = slices.Concat(command.Args, temporary, []string{image}, p.Argv[1:])
	if err := os.WriteFile(envFile, []byte(lines.String()), 0o600); err != nil {
		return err
	}
	_, err := answerOf(command)
	return errors.Join(err, os.Remove(envFile))
}

// mountOption is a line of CSV, which is how both engines read it.
func mountOption(mount Mount) string {
	fields := []string{"type=bind", "source=" + mount.Source, "target=" + mount.Target}
	if !mount.Writable {
		fields = append(fields, "readonly")
	}
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{fields}) // A Builder takes everything.
	return strings.TrimSuffix(line.String(), "\n")
}

// watch starts a container under its guard.
func (e engine) watch(ctx context.Context, name string, spec Spec) (*Process, error) {
	tell := func(args ...string) { _, _ = e.ask(context.WithoutCancel(ctx), append(args, name)...) }
	process := &Process{
		done:      make(chan struct{}),
		terminate: func() { tell("kill", "--signal", "TERM") },
		kill:      func() { tell("rm", "--force") },
	}
	command := exec.Command("/bin/sh", "-c", guard, "guard", string(e), name)
	command.ExtraFiles = []*os.File{spec.Held}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	capture(command, spec.Output)
	input, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		process.kill()
		return nil, err
	}
	if _, err = e.ask(ctx, "start", name); err == nil {
		_, err = io.WriteString(input, "\n")
	}
	if err != nil {
		return nil, errors.Join(err, input.Close(), command.Wait())
	}
	go func() {
		defer close(process.done)
		process.outcome = command.Wait()
		process.kill()
	}()
	return process, nil
}
