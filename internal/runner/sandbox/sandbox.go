// Package sandbox runs an image's program on this machine, apart from the files and ports of everything else.
//
// Find returns the Launcher that works here: Linux's namespaces, or else Docker or Podman. For namespaces, the running
// executable starts itself again and this package's init takes over, so any program that imports it can launch.
package sandbox

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// user is the user and group that a program sees itself run as.
const user = 2000

// An Image is an unpacked container image.
type Image struct {
	// Digest tells the image from any other.
	Digest string
	// Root is the folder of its files, which no program changes.
	Root                 string
	Entrypoint, Cmd, Env []string
	WorkingDir           string
}

// A Mount shows a file or folder of this machine to the program.
type Mount struct {
	Source, Target string
	Writable       bool
}

// A Spec says what to run.
type Spec struct {
	Image Image
	// Command, Args, Env and WorkingDir override the image's, as those of a Kubernetes container do.
	Command, Args, Env []string
	WorkingDir         string
	Mounts             []Mount
	// Port is one that the program listens on, for a Launcher that must know beforehand.
	Port int
	// Scratch is an empty folder for this run alone, which the caller removes afterwards.
	Scratch string
	// Held, if set, stays open until the program has ended even if the caller has not lasted, and so does a lock on it.
	Held *os.File
	// Output takes what the program prints.
	Output io.Writer
}

// A Launcher starts programs. None outlives the process that started it.
type Launcher interface {
	// Start returns once the program runs. The context bounds only the start.
	Start(ctx context.Context, spec Spec) (*Process, error)
	// Name says how programs are run, as in "a process" or "a docker container".
	Name() string
	// Host is the name by which programs reach this machine, or "" if they share its network.
	Host() string
}

// Find returns the best Launcher that works on this machine. Its error says what to do if none does.
func Find(ctx context.Context) (Launcher, error) {
	launcher, withoutNamespaces := findNamespaces(ctx)
	if withoutNamespaces == nil {
		return launcher, nil
	}
	launcher, withoutEngine := findEngine(ctx)
	if withoutEngine != nil {
		return nil, fmt.Errorf("this machine cannot run packages: %w; and %w", withoutNamespaces, withoutEngine)
	}
	return launcher, nil
}

// A Process is a program that has been started.
type Process struct {
	terminate, kill func()
	done            chan struct{}
	outcome         error
	// addresses has a string for each port that the program listens on.
	addresses sync.Map
}

// Address returns where on this machine a port of the program is reached, or "" if it has not opened that port.
func (p *Process) Address(port int) string {
	stored, _ := p.addresses.Load(port)
	address, _ := stored.(string)
	return address
}

// Done is closed when the program, and all that it started, has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Outcome waits for the end, and describes it, as in "exit status 1".
func (p *Process) Outcome() string {
	<-p.done
	if p.outcome == nil {
		return "exit status 0"
	}
	return p.outcome.Error()
}

// Stop asks the program to end, kills it if it has not within the grace, and waits until it is gone.
func (p *Process) Stop(grace time.Duration) {
	select {
	case <-p.done:
		return
	default:
	}
	p.terminate()
	select {
	case <-p.done:
	case <-time.After(grace):
		p.kill()
		<-p.done
	}
}

// capture sends both of a command's streams to one writer.
func capture(command *exec.Cmd, output io.Writer) {
	command.Stdout, command.Stderr, command.WaitDelay = output, output, time.Second
}
