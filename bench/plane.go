package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/monoplane/monoplane/internal/datadir"
)

// A plane is a `monoplane up` on a temporary directory, and a client of it.
type plane struct {
	*client
	options options
	home    string
	process *exec.Cmd
	// launched is when the process last began.
	launched time.Time
}

// withPlane calls use with a new, empty plane, and then removes it.
func withPlane(ctx context.Context, o options, use func(*plane) error) error {
	home, err := os.MkdirTemp("", "monoplane-bench-")
	if err != nil {
		return err
	}
	p := &plane{options: o, home: home}
	if err = p.start(ctx); err == nil {
		err = use(p)
	}
	if err = errors.Join(err, p.stop()); err != nil {
		logged, _ := os.ReadFile(filepath.Join(home, "log")) // Without it, the error is only shorter.
		err = fmt.Errorf("%w\nthe end of the plane's log:\n%s", err, logged[max(0, len(logged)-2000):])
	}
	return errors.Join(err, os.RemoveAll(home))
}

// start returns once the plane says that it is ready.
func (p *plane) start(ctx context.Context) error {
	dir, err := datadir.At(filepath.Join(p.home, "data"))
	if err != nil {
		return err
	}
	logFile, err := os.Create(filepath.Join(p.home, "log"))
	if err != nil {
		return err
	}
	defer logFile.Close()
	process := exec.CommandContext(ctx, p.options.binary, "up", "--port", "0", "--data-dir", filepath.Join(p.home, "data"),
		"--poll-interval", p.options.pollInterval.String())
	// The user's own client commands must not find this plane.
	process.Env = append(os.Environ(), "HOME="+p.home, "XDG_DATA_HOME="+p.home, "XDG_RUNTIME_DIR="+p.home)
	process.Stderr = logFile
	banner, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	p.launched = time.Now()
	if err := process.Start(); err != nil {
		return fmt.Errorf("cannot start the plane; `make build` builds it: %w", err)
	}
	p.process = process
	if _, err := bufio.NewReader(banner).ReadString('\n'); err != nil {
		return fmt.Errorf("the plane stopped before it was ready: %w", err)
	}
	go func() { _, _ = io.Copy(io.Discard, banner) }()
	p.client, err = connect(ctx, dir.Kubeconfig())
	return err
}

func (p *plane) stop() error {
	if p.client != nil {
		p.close()
	}
	if p.process == nil {
		return nil
	}
	process := p.process
	p.process = nil
	_ = process.Process.Signal(syscall.SIGTERM) // If it has ended already, Wait says how.
	return process.Wait()
}

func (p *plane) restart(ctx context.Context) error {
	if err := p.stop(); err != nil {
		return err
	}
	return p.start(ctx)
}

// usage is what a process has taken so far. Memory is resident memory, the program's own pages included.
type usage struct{ cpuSeconds, mebibytes, peakMebibytes float64 }

var memoryLines = regexp.MustCompile(`(?s)VmHWM:\s+(\d+).*VmRSS:\s+(\d+)`)

func (p *plane) usage() (usage, error) {
	const user, system, ticksPerSecond = 11, 12, 100
	folder := fmt.Sprint("/proc/", p.process.Process.Pid)
	stat, statErr := os.ReadFile(folder + "/stat")
	status, statusErr := os.ReadFile(folder + "/status")
	fields, memory := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:])), memoryLines.FindStringSubmatch(string(status))
	if len(fields) <= system || memory == nil {
		return usage{}, errors.Join(fmt.Errorf("cannot read processor time and memory in %s, which needs Linux", folder), statErr, statusErr)
	}
	number := func(digits string) float64 {
		value, _ := strconv.ParseFloat(digits, 64) // The kernel wrote it.
		return value
	}
	return usage{(number(fields[user]) + number(fields[system])) / ticksPerSecond, number(memory[2]) / 1024, number(memory[1]) / 1024}, nil
}
