package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// fakeEngine has the commands of Docker's that are used, for one container, which is a plain process.
const fakeEngine = `#!/bin/bash
cd "${0%/*}" && echo "$*" >>calls
case $1 in
image) test -d root ;;
import) mkdir root && tar -xf - -C root --no-same-owner ;;
create)
	while [[ $1 != localhost/* ]]; do
		case $1 in --env-file) cp "$2" env ;; --env) echo "${!2}" >>passed ;; --entrypoint) echo "root$2" >argv ;; esac
		shift
	done
	shift && printf '%s\n' "$@" >>argv ;;
start)
	mapfile -t env <env && mapfile -t argv <argv && : >log
	(env -i "${env[@]}" "${argv[@]}" & echo $! >pid; wait $!; echo $? >ended; mv ended status) >>log 2>&1 &
	until [[ -s pid ]]; do sleep 0.01; done ;;
port) echo 127.0.0.1:40000 ;;
logs) tail -n +1 -s 0.02 -f --pid "$(<pid)" log ;;
wait) until [[ -e status ]]; do sleep 0.01; done; cat status ;;
kill) kill -"$3" "$(<pid)" ;;
rm) [[ -e status ]] || kill -KILL "$(<pid)" ;;
esac
`

// withEngine returns the folder in which the fake keeps its notes.
func withEngine(t *testing.T) string {
	folder := t.TempDir()
	write(t, filepath.Join(folder, "docker"), "#!/bin/sh\necho the daemon is off >&2; exit 1\n", 0o755)
	write(t, filepath.Join(folder, "podman"), fakeEngine, 0o755)
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	return folder
}

func TestAnEngineRunsTheImportedFiles(t *testing.T) {
	notes := withEngine(t)
	launcher := must(findEngine(t.Context()))
	process, printed := start(t, launcher, Spec{
		Image: guestImage(t), Port: 9443, Env: []string{"ROLE=server", "TOKEN=hunter2", "KEY=two\nlines"}, Args: []string{"127.0.0.1:0", "hello"},
		Mounts: []Mount{{Source: "/a,b", Target: "/tls"}},
	})
	printed.await(t, "listening: <nil>")
	process.Stop(time.Minute)
	printed.await(t, "finished")
	if launcher.Name() != "a podman container" || process.Address(9443) != "127.0.0.1:40000" || process.Outcome() != "exit status 0" {
		t.Errorf("got %s at %s, with %s", launcher.Name(), process.Address(9443), process.Outcome())
	}
	calls := string(must(os.ReadFile(filepath.Join(notes, "calls"))))
	for _, want := range []string{"import - localhost/monoplane-package:sha256-abc", "--publish 127.0.0.1::9443", `--mount type=bind,"source=/a,b",target=/tls,readonly`, "rm --force"} {
		if !strings.Contains(calls, want) {
			t.Errorf("no %q in:\n%s", want, calls)
		}
	}
	if strings.Contains(calls, "hunter2") || strings.Contains(calls, "lines") || string(must(os.ReadFile(filepath.Join(notes, "passed")))) != "two\nlines\n" {
		t.Errorf("variables were passed wrongly:\n%s", calls)
	}
}

func TestAnEngineReportsTheExitStatus(t *testing.T) {
	withEngine(t)
	process, _ := start(t, must(findEngine(t.Context())), Spec{Image: guestImage(t), Env: []string{"ROLE=inspector"}, Args: []string{"read nothing"}})
	if got := process.Outcome(); got != "exit status 3" {
		t.Errorf("the outcome is %q", got)
	}
}

func TestAContainerEndsWithTheLauncher(t *testing.T) {
	notes := withEngine(t)
	killLauncher(t, "ENGINE=true")
	// The fake writes to its folder until it has seen the end.
	if _, err := engine(filepath.Join(notes, "podman")).ask(t.Context(), "wait"); err != nil {
		t.Error(err)
	}
}

func TestWithNoEngineTheErrorSaysWhatToDo(t *testing.T) {
	notes := withEngine(t)
	t.Setenv("PATH", notes)
	for _, step := range []struct{ remove, want string }{{"podman", "the daemon is off), so start it"}, {"docker", "so install one"}} {
		if err := os.Remove(filepath.Join(notes, step.remove)); err != nil {
			t.Fatal(err)
		}
		if _, err := findEngine(t.Context()); err == nil || !strings.Contains(err.Error(), step.want) {
			t.Errorf("got %v, want %q", err, step.want)
		}
	}
}
