package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestScripts runs testdata/scripts. A script has monoplane on its PATH, a home of its own and $REPOSITORY, and these commands:
//
//	plane                        puts the stock kubectl on the PATH, points KUBECONFIG at the shared plane and sets $NS to a fresh namespace
//	eventually PROGRAM ARGS...   runs a program until it succeeds
//	registry [USER PASSWORD]     starts a registry at $REGISTRY, and writes its login to docker/config.json
//	runtime ARCHITECTURE FILE    saves a small image to a file
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "scripts"),
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("XDG_DATA_HOME", filepath.Join(home, "data"))
			env.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("REPOSITORY", repository)
			env.Vars = append(env.Vars, loopbackOnly...)
			env.Values[scriptTest{}] = env.T()
			return os.Mkdir(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"plane": scriptPlane, "eventually": scriptEventually, "registry": scriptRegistry, "runtime": scriptRuntime,
		},
	})
}

type scriptTest struct{}

func scriptPlane(script *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) > 0 {
		script.Fatalf("usage: plane")
	}
	t := script.Value(scriptTest{}).(testing.TB)
	tools := script.MkAbs(".tools")
	script.Check(os.Mkdir(tools, 0o700))
	script.Check(os.Symlink(program(t, "kubectl"), filepath.Join(tools, "kubectl")))
	script.Setenv("PATH", tools+string(os.PathListSeparator)+script.Getenv("PATH"))
	p := sharedPlane(t)
	script.Setenv("KUBECONFIG", p.kubeconfig)
	script.Setenv("NS", p.namespace(t))
}

func scriptEventually(script *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		script.Fatalf("usage: eventually PROGRAM ARGS...")
	}
	for deadline := time.Now().Add(patience); script.Exec(args[0], args[1:]...) != nil; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			script.Fatalf("%s did not succeed in %s", strings.Join(args, " "), patience)
		}
	}
}
