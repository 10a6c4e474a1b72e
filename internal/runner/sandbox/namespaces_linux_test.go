package sandbox

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func withNamespaces(t *testing.T) Launcher {
	t.Helper()
	launcher, err := findNamespaces(t.Context())
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return launcher
}

func TestNamespacesShowOnlyTheImageAndTheMounts(t *testing.T) {
	t.Setenv("PLANE_SECRET", "mine")
	image, host := guestImage(t), t.TempDir()
	private, given := write(t, filepath.Join(host, "private"), "private", 0o600), write(t, filepath.Join(host, "given", "key"), "given", 0o600)
	original := write(t, filepath.Join(image.Root, "data", "file"), "original", 0o644)
	// As in Debian's images, but the link's target is a folder of this machine.
	if err := os.Symlink(host, filepath.Join(image.Root, "var")); err != nil {
		t.Fatal(err)
	}
	process, printed := start(t, withNamespaces(t), Spec{
		Image: image, Env: []string{"ROLE=inspector"}, Mounts: []Mount{{Source: filepath.Dir(given), Target: "/var/run/given"}},
		Args: []string{
			"read " + private, "read /var/private", "read /var/run/given/key", "write /var/run/given/key", "write /data/file", "read /data/file", "write /tmp/file",
			"write /dev/null", "read /proc/self/status", "write /proc/self/comm", "read /etc/hosts",
		},
	})
	if got := process.Outcome(); got != "exit status 3" {
		t.Errorf("the outcome is %q", got)
	}
	printed.await(t, "1 2000 [HOME=/tmp PATH=", private+": no such file", "/var/private: no such file", "key: given <nil>", "key: read-only file system",
		"read /data/file: changed <nil>", "write /tmp/file:  <nil>", "write /dev/null:  <nil>", "CapPrm:\t0000000000000000", "NoNewPrivs:\t1",
		"comm: read-only file system", string(must(os.ReadFile("/etc/hosts"))))
	if strings.Contains(printed.String(), "PLANE_SECRET") {
		t.Error("the launcher's environment got through")
	}
	if string(must(os.ReadFile(original))) != "original" || len(must(os.ReadDir(image.Root))) != 3 || len(must(os.ReadDir(host))) != 2 {
		t.Error("the image or the machine was changed")
	}
}

func TestNamespacesLendAuthoritiesToAnImageWithNone(t *testing.T) {
	launcher, image := withNamespaces(t), guestImage(t)
	lent := write(t, filepath.Join(t.TempDir(), "bundle"), "the machine's", 0o644)
	defer func(usual []string) { certificateBundles = usual }(certificateBundles)
	standard := certificateBundles[0]
	certificateBundles = []string{lent}
	for _, want := range []string{"the machine's", "its own"} {
		_, printed := start(t, launcher, Spec{Image: image, Env: []string{"ROLE=inspector"}, Args: []string{"read " + standard}})
		printed.await(t, want)
		write(t, filepath.Join(image.Root, standard), "its own", 0o644)
	}
}

func TestNamespacesGiveEachProgramItsOwnPort(t *testing.T) {
	launcher, image := withNamespaces(t), guestImage(t)
	for _, address := range []string{":9443", "0.0.0.0:9443", "127.0.0.1:9443"} {
		process, printed := start(t, launcher, Spec{Image: image, Env: []string{"ROLE=server"}, Args: []string{address, "I am " + address}})
		printed.await(t, "listening: <nil>")
		moved := process.Address(9443)
		if !strings.HasPrefix(moved, "127.0.0.1:") || strings.HasSuffix(moved, ":9443") {
			t.Fatalf("%s is at %q", address, moved)
		}
		defer func() {
			if got := string(must(io.ReadAll(must(net.Dial("tcp", moved))))); got != "I am "+address {
				t.Errorf("%s answers %q", address, got)
			}
			process.Stop(time.Minute)
			printed.await(t, "finished")
		}()
	}
}

func TestNamespacesKillAProgramAfterItsGrace(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	process, printed := start(t, withNamespaces(t), Spec{Image: guestImage(t), Env: []string{"ROLE=stubborn"}, Args: []string{listener.Addr().String()}})
	printed.await(t, "connected: <nil>")
	if process.Stop(10 * time.Millisecond); process.Outcome() != "signal: killed" {
		t.Errorf("the outcome is %q", process.Outcome())
	}
}

func TestNamespacesEndWithTheLauncher(t *testing.T) {
	withNamespaces(t)
	killLauncher(t)
}

// killLauncher expects the program's connection to close when its launcher is killed.
func killLauncher(t *testing.T, env ...string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	printed := &output{}
	launcher := exec.CommandContext(t.Context(), "/proc/self/exe", guestImage(t).Root, t.TempDir(), listener.Addr().String())
	launcher.Env, launcher.Stdout = append(append(os.Environ(), "ROLE=launcher"), env...), printed
	if err := launcher.Start(); err != nil {
		t.Fatal(err)
	}
	printed.await(t, "launched: <nil>", "connected: <nil>")
	connection := must(listener.Accept())
	defer connection.Close()
	_, _ = launcher.Process.Kill(), launcher.Wait()
	_ = connection.SetDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(connection); err != nil {
		t.Errorf("the program outlived its launcher: %v", err)
	}
}

func TestNamespacesSayWhyAnEntryPointCannotRun(t *testing.T) {
	launcher, root := withNamespaces(t), t.TempDir()
	write(t, filepath.Join(root, "script"), "#!/bin/sh\n", 0o755)
	write(t, filepath.Join(root, "foreign"), "\x00\x01", 0o755)
	for entry, want := range map[string]string{"/script": "lacks the interpreter", "/foreign": "kind of processor", "absent": "not found in $PATH"} {
		_, err := launcher.Start(t.Context(), Spec{Image: Image{Root: root, Entrypoint: []string{entry}}, Scratch: t.TempDir(), Output: io.Discard})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", entry, err, want)
		}
	}
}

func TestAllOfThatWorksWithoutRoot(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("the other tests have shown it")
	}
	withNamespaces(t)
	const nobody = 65534
	home := must(os.MkdirTemp("", "sandbox-"))
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	if err := os.Chown(home, nobody, nobody); err != nil {
		t.Fatal(err)
	}
	tests := exec.CommandContext(t.Context(), write(t, filepath.Join(home, "tests"), string(must(os.ReadFile("/proc/self/exe"))), 0o755), "-test.run=^TestNamespaces")
	tests.Dir, tests.Env = home, []string{"TMPDIR=" + home, "CI=true"}
	tests.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if printed, err := tests.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
}
