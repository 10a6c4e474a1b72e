package plugin_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/monoplane/monoplane/internal/provider/terraform/plugin"
	"github.com/monoplane/monoplane/test/plugins"
)

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain until " + what)
		}
	}
}

func TestPluginEndsWhenItsParentIsKilled(t *testing.T) {
	const variable = "MONOPLANE_TEST_PLUGIN"
	if path := os.Getenv(variable); path != "" {
		_, err := plugin.Start(t.Context(), path, plugin.Environment{})
		fmt.Println(err)
		_, _ = os.Stdin.Read(make([]byte, 1)) // Waits to be killed.
		return
	}
	dir := t.TempDir()
	script, pidFile := filepath.Join(dir, "provider"), filepath.Join(dir, "pid")
	if err := os.WriteFile(script, fmt.Appendf(nil, "#!/bin/sh\necho $$ >'%s'\nexec '%s'\n", pidFile, plugins.Find(t, "random").Path), 0o700); err != nil {
		t.Fatal(err)
	}
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), variable+"="+script)
	_, inErr := parent.StdinPipe()
	output, outErr := parent.StdoutPipe()
	if err := errors.Join(inErr, outErr, parent.Start()); err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "<nil>\n" {
		t.Fatalf("the plugin did not start: %s", line)
	}
	pid, _ := os.ReadFile(pidFile)
	alive := func() bool {
		state, err := exec.Command("ps", "-o", "state=", "-p", strings.TrimSpace(string(pid))).Output()
		return err == nil && !strings.Contains(string(state), "Z")
	}
	if !alive() {
		t.Fatalf("process %s is not running", pid)
	}
	_, _ = parent.Process.Kill(), parent.Wait() // Waiting reports the signal.
	eventually(t, "the plugin is gone", func() bool { return !alive() })
}

func TestProgramThatIsNoPluginIsNamed(t *testing.T) {
	for _, path := range []string{"/usr/bin/true", filepath.Join(t.TempDir(), "missing")} {
		if _, err := plugin.Start(t.Context(), path, plugin.Environment{}); err == nil || !strings.Contains(err.Error(), path+" does not start") {
			t.Errorf("%s gave %v", path, err)
		}
	}
}

func TestPoolStopsOnlyIdlePlugins(t *testing.T) {
	path, pool := plugins.Find(t, "random").Path, plugin.NewPool(time.Millisecond)
	defer pool.Close()
	use := func(key string) (*plugin.Client, func()) {
		client, done, err := pool.Use(t.Context(), key, func(ctx context.Context) (*plugin.Client, error) {
			return plugin.Start(ctx, path, plugin.Environment{})
		})
		if err != nil {
			t.Fatal(err)
		}
		return client, done
	}
	busy, finish := use("a")
	same, done := use("a")
	done()
	idle, done := use("b")
	done()
	eventually(t, "the idle plugin stops", idle.Exited)
	if pool.Close(); same != busy || busy.Prime(t.Context()) != nil {
		t.Fatal("the plugin in use was not shared, or was stopped")
	}
	finish()
	eventually(t, "the last plugin stops", busy.Exited)
}

func TestQuotaStopsIdlePluginsAndWaitsForBusyOnes(t *testing.T) {
	path, quota := plugins.Find(t, "random").Path, &plugin.Quota{Each: 1, All: 2}
	use := func(namespace string, formerly ...*plugin.Client) (*plugin.Client, func()) {
		pool := quota.NewPool(time.Hour, namespace)
		t.Cleanup(pool.Close)
		client, done, err := pool.Use(t.Context(), "", func(ctx context.Context) (*plugin.Client, error) {
			for _, former := range formerly {
				if !former.Exited() {
					return nil, errors.New("it was started beyond the limit")
				}
			}
			return plugin.Start(ctx, path, plugin.Environment{})
		})
		if err != nil {
			t.Fatal(err)
		}
		return client, done
	}
	busy, finish := use("a")
	idle, done := use("b")
	done()
	other, done := use("c", idle)
	if done(); busy.Exited() {
		t.Fatal("a busy plugin was stopped")
	}
	time.AfterFunc(200*time.Millisecond, finish)
	_, done = use("a", busy)
	if done(); other.Exited() {
		t.Error("a namespace at its own limit stopped the plugin of another")
	}
}
