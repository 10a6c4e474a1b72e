package helm

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/cluster"
)

// A chart is a program, and nothing can interrupt its templates. So whatever loads one runs in a child process of
// this binary, which ends itself when it passes a limit.

const (
	// childName is the name that the binary is started under to do one job.
	childName = "monoplane-helm"
	// tenantChildren is how many jobs the Releases of one namespace may run at once.
	tenantChildren = 4
	watchEvery     = 5 * time.Millisecond
	// outcomeFile is a pipe of its own, since a library may print.
	outcomeFile = 3
	maxOutcome  = 1 << 20
	maxMessage  = 16 << 10
)

// The exit codes of a child that has passed a limit.
const (
	exitMemory = 71 + iota
	exitProcessor
)

type limits struct {
	Memory    uint64
	Processor time.Duration
}

var chartLimits = limits{Memory: 1 << 30, Processor: 2 * time.Minute}

// A verb is what a child does with a chart.
type verb string

const (
	verbInstall  verb = "install"
	verbRehearse verb = "rehearse"
	verbUpgrade  verb = "upgrade"
)

// A job is a child's input, on one line. An outcome is its output.
type job struct {
	Verb verb
	// Program is the name of the plane's binary, which Helm gives as the manager of fields.
	Program  string
	Socket   string
	Resource resource
	Limits   limits
}

type outcome struct {
	Failure string
	// Untried is set if the failure came before Helm was given the chart.
	Untried bool
	// Taken is set if an install found the name in use.
	Taken bool
}

func (o outcome) err() error {
	if o.Failure == "" {
		return nil
	}
	return errors.New(o.Failure)
}

func failed(err error, untried bool) outcome {
	if err == nil {
		return outcome{}
	}
	return outcome{Failure: fmt.Sprintf("%.*s", maxMessage, err), Untried: untried}
}

// The job is done here so that any binary with this package can be the child, and skips the rest of its start.
func init() {
	if os.Args[0] == childName {
		os.Exit(serveJob())
	}
}

func serveJob() int {
	var j job
	input := bufio.NewReader(os.Stdin)
	line, err := input.ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &j) != nil {
		return 1
	}
	os.Args[0] = j.Program
	go func() {
		_, _ = io.Copy(io.Discard, input) // It ends when the plane does.
		os.Exit(1)
	}()
	debug.SetMemoryLimit(int64(j.Limits.Memory / 4 * 3))
	go j.Limits.enforce()
	if _, err := os.NewFile(outcomeFile, "outcome").Write(external.Remember(j.do(context.Background()))); err != nil {
		return 1
	}
	return 0
}

// enforce counts memory that is merely reserved too, and so ends the process before a huge allocation is filled.
func (l limits) enforce() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(watchEvery) {
		if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > l.Memory {
			os.Exit(exitMemory)
		}
		var used syscall.Rusage
		if syscall.Getrusage(syscall.RUSAGE_SELF, &used) == nil && time.Duration(used.Utime.Nano()+used.Stime.Nano()) > l.Processor {
			os.Exit(exitProcessor)
		}
	}
}

// turns holds, by namespace, a channel with a token for each job that is running.
var turns sync.Map

// inChild does a job in a process of its own.
func inChild(ctx context.Context, c *cluster.Cluster, do verb, r resource, allowed limits) outcome {
	if r.Namespace != "" {
		stored, _ := turns.LoadOrStore(r.Namespace, make(chan struct{}, tenantChildren))
		tokens := stored.(chan struct{})
		select {
		case tokens <- struct{}{}:
			defer func() { <-tokens }()
		case <-ctx.Done():
			return failed(ctx.Err(), true)
		}
	}
	// A rollback and an upgrade each give the timeout to the hooks before, the wait and the hooks after.
	timeout, _ := r.Parameters.timeout()
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout+allowed.Processor+6*timeout)
	defer cancel()
	socket, stop, err := relay(c.Config)
	if err != nil {
		return failed(err, true)
	}
	defer stop()
	output, err := runChild(ctx, job{Verb: do, Program: os.Args[0], Socket: socket, Resource: r, Limits: allowed})
	var result outcome
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case json.Unmarshal(output, &result) == nil:
		return result
	case ctx.Err() != nil:
		err = fmt.Errorf("the %s was stopped: %w", do, ctx.Err())
	case exited && exit.ExitCode() == exitMemory:
		err = fmt.Errorf("spec.forProvider.chart: it needs more than %d MiB of memory, and was stopped: check its templates and values", allowed.Memory>>20)
	case exited && exit.ExitCode() == exitProcessor:
		err = fmt.Errorf("spec.forProvider.chart: it needs more than %s of processor time, and was stopped: check its templates and values", allowed.Processor)
	default:
		err = errors.Join(fmt.Errorf("the process for the %s ended without an answer", do), err)
	}
	return failed(err, false)
}

func runChild(ctx context.Context, j job) (output []byte, err error) {
	program := "/proc/self/exe" // It stays the running version when the file is replaced.
	if runtime.GOOS != "linux" {
		if program, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	answers, answering, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer answers.Close()
	command := exec.CommandContext(ctx, program)
	// In a process group of its own, Ctrl-C does not reach it.
	command.Args, command.ExtraFiles, command.SysProcAttr = []string{childName}, []*os.File{answering}, &syscall.SysProcAttr{Setpgid: true}
	input, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if _ = answering.Close(); err != nil {
		return nil, err
	}
	_, _ = input.Write(append(external.Remember(j), '\n')) // Wait says why the child has not read it.
	output, _ = io.ReadAll(io.LimitReader(answers, maxOutcome))
	return output, command.Wait()
}
