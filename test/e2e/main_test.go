// Package e2e tests the monoplane binary as its users run it.
//
// Most tests share one plane, and keep apart by namespace and by the names of their kinds:
//
//	p := sharedPlane(t)
//	ns := p.namespace(t)
//	app := p.apply(t, ns, manifest)[0]
//	p.waitCondition(t, app, "Ready", "True")
//
// For the Helm chart on a stock Kubernetes, see clusterPlane and startCluster.
// A test that stops its plane, passes flags or counts all writes gets its own from startPlane.
// The binary is built once, unless MONOPLANE_BINARY names one.
package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	// binary is the absolute path of the monoplane under test.
	binary string
	// repository is the absolute path of the checkout.
	repository string
	// scratch is a folder that lasts as long as the test run.
	scratch string
	// afterAll holds what stopAfterAll was given.
	afterAll = make(chan func(), 64)
)

func TestMain(m *testing.M) {
	if err := prepare(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	status := m.Run()
	for len(afterAll) > 0 {
		(<-afterAll)()
	}
	if err := checkEveryBlockRan(); err != nil && status == 0 {
		fmt.Println(err)
		status = 1
	}
	if err := os.RemoveAll(scratch); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(status)
}

func prepare() (err error) {
	if repository, err = filepath.Abs("../.."); err != nil {
		return err
	}
	if scratch, err = os.MkdirTemp("", "e2e-"); err != nil {
		return err
	}
	// In a folder of its own and under its real name, so that scripts find it on the PATH.
	binary = filepath.Join(scratch, "bin", "monoplane")
	if err := os.Mkdir(filepath.Dir(binary), 0o700); err != nil {
		return err
	}
	given := os.Getenv("MONOPLANE_BINARY")
	if given == "" {
		// Where `make build` puts it, so that `make generate` need not link it again.
		given = filepath.Join("bin", "monoplane")
		build := exec.CommandContext(context.Background(), "go", "build", "-ldflags=-s -w", "-o", given, "./cmd/monoplane")
		build.Dir = repository
		if output, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("cannot build monoplane: %w\n%s", err, output)
		}
	}
	if !filepath.IsAbs(given) {
		given = filepath.Join(repository, given)
	}
	return os.Symlink(given, binary)
}

// stopAfterAll calls stop once every test has run, for a server that tests share.
func stopAfterAll(stop func()) { afterAll <- stop }

// program returns the path of a program from .tools or the PATH. Without it the test is skipped, or fails in CI.
func program(t testing.TB, name string) string {
	t.Helper()
	if installed, _ := filepath.Glob(filepath.Join(repository, ".tools", "*", "bin", name)); len(installed) > 0 {
		return installed[0]
	}
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("%s is not installed", name)
	} else if err != nil {
		t.Skipf("%s is not installed", name)
	}
	return path
}

// loopbackOnly sends every request for another machine to a port where nothing listens.
var loopbackOnly = []string{"HTTPS_PROXY=http://127.0.0.1:1", "HTTP_PROXY=http://127.0.0.1:1", "AWS_EC2_METADATA_DISABLED=true"}

// isolatedEnv is the environment of a user whose home is the given folder, and who has no kubeconfig.
func isolatedEnv(home string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "XDG_") || strings.HasPrefix(entry, "KUBE") || strings.HasPrefix(entry, "DOCKER_CONFIG=") ||
			strings.Contains(strings.ToUpper(entry), "_PROXY=")
	})
	env = append(env, loopbackOnly...)
	return append(env, "HOME="+home, "XDG_DATA_HOME="+filepath.Join(home, "data"),
		"PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// runProgram returns a program's standard output. Its error holds the standard error.
func runProgram(env []string, stdin, path string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	command := exec.CommandContext(ctx, path, args...)
	var stdout, stderr strings.Builder
	command.Env, command.Stdin, command.Stdout, command.Stderr = env, strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%s %s: %w\n%s", filepath.Base(path), strings.Join(args, " "), err, &stderr)
	}
	return stdout.String(), nil
}
