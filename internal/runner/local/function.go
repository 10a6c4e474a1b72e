package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/monoplane/monoplane/internal/function/remote"
	"github.com/monoplane/monoplane/internal/pki"
	"github.com/monoplane/monoplane/internal/runner"
	"github.com/monoplane/monoplane/internal/runner/pod"
	"github.com/monoplane/monoplane/internal/runner/sandbox"
	"github.com/monoplane/monoplane/internal/runner/unpack"
	"github.com/monoplane/monoplane/internal/xpkg"
)

// A Function is one that runs for a single command, with certificates of its own.
type Function struct {
	// Target is the way to call it.
	Target remote.Target

	folder  string
	process *sandbox.Process
	last    lastOutput
}

// StartFunction returns once a package's function answers. The context bounds only the start. Stop it after use.
func StartFunction(ctx context.Context, packages *xpkg.Client, source xpkg.Source, env []string) (*Function, error) {
	launcher, err := sandbox.Find(ctx)
	if err != nil {
		return nil, err
	}
	image, err := unpack.Image(ctx, packages, source)
	if err != nil {
		return nil, err
	}
	f := &Function{}
	if f.folder, err = os.MkdirTemp("", "monoplane-function-"); err != nil {
		return nil, err
	}
	certificates := sandbox.Mount{Source: filepath.Join(f.folder, "tls"), Target: "/tls/server"}
	if err = f.issue(certificates.Source); err == nil {
		f.process, err = launcher.Start(ctx, sandbox.Spec{
			Image: image, Env: append([]string{"TLS_SERVER_CERTS_DIR=" + certificates.Target}, env...),
			Mounts: []sandbox.Mount{certificates}, Port: runner.Port, Scratch: f.folder, Output: &f.last,
		})
	}
	if err == nil {
		err = f.await(ctx)
	}
	if err != nil {
		f.Stop()
		return nil, err
	}
	return f, nil
}

func (f *Function) issue(folder string) error {
	const name = "function"
	now := time.Now()
	authority, root, err := pki.Keep("Monoplane functions", pki.Pair{}, now)
	if err != nil {
		return err
	}
	server, serverErr := authority.Server(name, now)
	client, clientErr := authority.Client("monoplane", nil, now, now.Add(pki.Lifetime))
	f.Target = remote.Target{ServerName: name, Authority: string(root.Certificate), Certificate: string(client.Certificate), Key: string(client.Key)}
	return errors.Join(serverErr, clientErr, pod.Volume{Files: map[string]pod.File{
		"tls.crt": {Content: server.Certificate}, "tls.key": {Content: server.Key}, "ca.crt": {Content: root.Certificate},
	}}.Write(folder))
}

func (f *Function) await(ctx context.Context) error {
	for {
		if f.Target.Address = f.process.Address(runner.Port); speaksTLS(ctx, f.Target.Address) {
			return nil
		}
		select {
		case <-f.process.Done():
			return f.last.explain(f.process, nil)
		case <-ctx.Done():
			return fmt.Errorf("the program did not answer TLS on port %d in time. Its last output: %s", runner.Port, f.last.lines(nil))
		case <-time.After(probeInterval / 5):
		}
	}
}

// Explain returns the error of a call, or a better one if the call failed because the program has ended.
func (f *Function) Explain(failure error) error {
	// The connection breaks a moment before the end is known.
	select {
	case <-f.process.Done():
		return f.last.explain(f.process, nil)
	case <-time.After(4 * probeInterval):
		return failure
	}
}

// Stop ends the function at once, and removes its files.
func (f *Function) Stop() {
	if f.process != nil {
		f.process.Stop(0)
	}
	_ = removeAll(f.folder) // It is a temporary folder.
}
