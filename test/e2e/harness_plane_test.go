package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/monoplane/monoplane/test/tether"
)

// A testPlane is a `monoplane up` process with a home of its own. Its client is the administrator's.
type testPlane struct {
	*testClient
	home, dataDir string
	// args follow "up" at each start, and env is added to the environment. Both may be changed between starts.
	args, env []string

	process *exec.Cmd
	exited  chan struct{}
	output  logBuffer
	// cluster is set, in place of the process, for a plane that the chart installed.
	cluster *testCluster
}

var (
	sharedOnce sync.Once
	shared     *testPlane
	errShared  error
)

// sharedPlane returns the plane that tests share, which the first of them starts.
func sharedPlane(t testing.TB) *testPlane {
	t.Helper()
	if strings.HasPrefix(t.Name(), "TestCoreInACluster/") {
		return clusterPlane(t)
	}
	sharedOnce.Do(func() {
		home := filepath.Join(scratch, "shared")
		shared = &testPlane{home: home, dataDir: filepath.Join(home, "plane")}
		stopAfterAll(shared.kill)
		errShared = shared.tryStart()
	})
	if errShared != nil {
		t.Fatalf("the shared plane did not start: %v\n%s", errShared, shared.logs())
	}
	shared.showLogsOnFailure(t)
	return shared
}

// newPlane returns a plane for this test alone, not yet started.
func newPlane(t testing.TB, args ...string) *testPlane {
	t.Helper()
	home := t.TempDir()
	p := &testPlane{home: home, dataDir: filepath.Join(home, "plane"), args: args}
	p.showLogsOnFailure(t)
	t.Cleanup(p.kill)
	return p
}

// startPlane returns a running plane for this test alone.
func startPlane(t testing.TB, args ...string) *testPlane {
	t.Helper()
	p := newPlane(t, args...)
	p.start(t)
	return p
}

// start runs the plane until it is ready. After stop or kill, it starts on the same data, on another port.
func (p *testPlane) start(t testing.TB) {
	t.Helper()
	if err := p.tryStart(); err != nil {
		t.Fatal(err)
	}
}

func (p *testPlane) tryStart() (err error) {
	earlier := len(p.logs())
	if err := p.launch(); err != nil {
		return err
	}
	deadline := time.After(patience)
	for !strings.Contains(p.logs()[earlier:], "Monoplane is ready") {
		select {
		case <-p.exited:
			return fmt.Errorf("the plane ended while starting: %s", p.process.ProcessState)
		case <-deadline:
			return errors.New("the plane did not become ready")
		case <-time.After(10 * time.Millisecond):
		}
	}
	p.testClient, err = newTestClient(filepath.Join(p.dataDir, "kubeconfig"), p.home)
	return err
}

// launch starts the process, and does not wait for it to be ready.
func (p *testPlane) launch() error {
	process := exec.CommandContext(context.Background(), binary, append([]string{"up", "--data-dir", p.dataDir, "--port", "0"}, p.args...)...)
	process.Env = append(isolatedEnv(p.home), p.env...)
	process.Dir = repository
	process.Stdout, process.Stderr = &p.output, &p.output
	process.WaitDelay = time.Second
	tether.ToTests(process)
	if err := process.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	p.process, p.exited = process, exited
	go func() {
		defer close(exited)
		_ = process.Wait() // The status is in ProcessState.
	}()
	return nil
}

// interrupt presses Ctrl-C, and does not wait.
func (p *testPlane) interrupt(t testing.TB) {
	t.Helper()
	if err := p.process.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
}

// waitExit returns the plane's exit status.
func (p *testPlane) waitExit(t testing.TB) int {
	t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		_ = p.process.Process.Signal(syscall.SIGQUIT) // Puts the goroutines in the log.
		<-p.exited
		t.Fatal("the plane did not exit")
	}
	return p.process.ProcessState.ExitCode()
}

// stop presses Ctrl-C, and expects a clean exit.
func (p *testPlane) stop(t testing.TB) {
	t.Helper()
	p.interrupt(t)
	if status := p.waitExit(t); status != 0 {
		t.Fatalf("the plane exited with status %d", status)
	}
}

// kill is kill -9.
func (p *testPlane) kill() {
	if p.process != nil {
		_ = p.process.Process.Kill() // It may have ended already.
		<-p.exited
	}
}

// restart stops the plane cleanly, and starts it on the same data.
func (p *testPlane) restart(t testing.TB) {
	t.Helper()
	p.stop(t)
	p.start(t)
}

// localRoot is where provider local writes, unless --local-root says otherwise.
func (p *testPlane) localRoot() string { return filepath.Join(p.dataDir, "local") }

// monoplane runs a client command as the user who started the plane.
func (p *testPlane) monoplane(args ...string) (string, error) {
	if p.cluster != nil {
		return runProgram(p.cluster.env(), "", binary, args...)
	}
	return runProgram(isolatedEnv(p.home), "", binary, args...)
}

// as returns a client with a teammate's credentials, who has no rights until roles are bound.
func (p *testPlane) as(t testing.TB, user string, groups ...string) *testClient {
	t.Helper()
	if p.cluster != nil {
		text, err := p.cluster.KubeconfigFor(user, groups...)
		noError(t, err)
		return clientFor(t, string(text))
	}
	args := []string{"kubeconfig", "--data-dir", p.dataDir, "--user", user}
	for _, group := range groups {
		args = append(args, "--group", group)
	}
	text, err := p.monoplane(args...)
	if err != nil {
		t.Fatal(err)
	}
	return clientFor(t, text)
}

// logs returns all that the plane has printed, over all its starts.
func (p *testPlane) logs() string {
	if p.cluster != nil {
		return p.cluster.Logs("", 0)
	}
	return p.output.String()
}

// waitLog waits until the plane has printed the text.
func (p *testPlane) waitLog(t testing.TB, text string) {
	t.Helper()
	eventually(t, func() error {
		if !strings.Contains(p.logs(), text) {
			return fmt.Errorf("the plane has not printed %q", text)
		}
		return nil
	})
}

func (p *testPlane) showLogsOnFailure(t testing.TB) {
	const limit = 16 << 10
	earlier := len(p.logs())
	t.Cleanup(func() {
		if text := p.logs()[earlier:]; t.Failed() {
			t.Logf("the plane printed:\n%s", text[max(0, len(text)-limit):])
		}
	})
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
