package workspace

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	workspaceapi "github.com/monoplane/monoplane/api/workspace"
	"github.com/monoplane/monoplane/internal/external"
)

// counted is a module of built-in resources, which needs no download. Each create adds a line to a file.
const counted = `
variable "size" { default = "small" }
variable "generation" { default = "1" }
variable "fail" { default = "false" }
resource "terraform_data" "disk" {
  input            = var.size
  triggers_replace = var.generation
  provisioner "local-exec" { command = "echo made >> \"$MADE\"" }
}
resource "terraform_data" "late" {
  depends_on = [terraform_data.disk]
  lifecycle {
    precondition {
      condition     = var.fail == "false" || terraform_data.disk.id == ""
      error_message = "Told to fail."
    }
  }
}
output "size" { value = terraform_data.disk.output }
output "where" { value = { workspace = terraform.workspace } }
output "password" {
  value     = "hunter2"
  sensitive = true
}`

// A rig makes the calls that the life cycle would.
type rig struct {
	*testing.T
	c    *connection
	r    request
	made string
}

func newRig(t *testing.T, name string) *rig {
	t.Parallel()
	tofu, _ := filepath.Abs("../../../.tools/opentofu/bin/tofu")
	c := &connection{host: &host{dir: t.TempDir(), looks: make(chan struct{}, 1), cache: make(chan struct{}, 1)}, programs: []string{tofu, "tofu"}}
	if _, err := c.findProgram(); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	w := &rig{T: t, c: c, made: filepath.Join(t.TempDir(), "made"), r: request{Name: "w", ExternalName: name}}
	w.r.Parameters.Module, w.r.Parameters.Environment = counted, []string{"MADE=" + w.made}
	return w
}

func (w *rig) expect(err error, text string) {
	w.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		w.Fatalf("got error %v, want %q", err, text)
	}
}

func (w *rig) look() observation {
	w.Helper()
	seen, err := workspaces{}.Observe(w.Context(), w.c, w.r)
	if w.expect(err, ""); seen.Private != nil {
		w.r.Private = seen.Private
	}
	return seen
}

func (w *rig) apply(agreed ...string) error {
	result, err := apply(w.Context(), w.c, w.r, agreed)
	if result.Private != nil {
		w.r.Private = result.Private
	}
	return err
}

func (w *rig) settled(made int) observation {
	w.Helper()
	seen := w.look()
	if lines, _ := os.ReadFile(w.made); !seen.Exists || len(seen.Changes) > 0 || strings.Count(string(lines), "made") != made {
		w.Fatalf("exists=%t, changes=%v, made %q; want it made %d times", seen.Exists, seen.Changes, lines, made)
	}
	return seen
}

func (w *rig) set(key, value string) {
	w.r.Parameters.Vars = append(w.r.Parameters.Vars, workspaceapi.Var{Key: key, Value: value})
}

func TestLifeCycle(t *testing.T) {
	w := newRig(t, "shop")
	if w.look().Exists {
		t.Fatal("it exists before it is made")
	}
	w.set("size", "overridden")
	w.r.Parameters.VarMap = &runtime.RawExtension{Raw: []byte(`{"size": "it's \"big\""}`)}
	w.r.Parameters.ApplyArgs = []string{"-parallelism", "1", "-auto-approve"}
	w.expect(w.apply(), "")
	seen := w.settled(1)
	if got := fmt.Sprintf("%s", seen.ConnectionDetails); got != `map[password:hunter2 size:it's "big" where:{"workspace":"shop"}]` {
		t.Errorf("connection details: %s", got)
	}
	if shown, _ := json.Marshal(seen.AtProvider); strings.Contains(string(shown), "hunter2") || !strings.Contains(string(shown), "big") {
		t.Errorf("status: %s", shown)
	}

	w.set("generation", "2")
	if destroyed := w.look().Changes.Destroyed(); !slices.Equal(destroyed, []string{"terraform_data.disk"}) {
		t.Errorf("would destroy %v", destroyed)
	}
	w.expect(w.apply(), "not agreed to")
	w.expect(w.apply("terraform_data.disk"), "")

	w.r.Deleting = true
	w.expect(workspaces{}.Delete(t.Context(), w.c, w.r), "")
	if left, _ := filepath.Glob(filepath.Join(w.c.dir, "*", "state")); len(left) != 1 || w.look().Exists {
		t.Fatalf("it was not destroyed: %v", left)
	}
	if left, _ := filepath.Glob(filepath.Join(w.c.dir, "*", "state")); len(left) > 0 {
		t.Errorf("left over: %v", left)
	}
}

func TestStateIsNeverLost(t *testing.T) {
	w := newRig(t, "default")
	w.set("fail", "true")
	w.expect(w.apply(), "Told to fail")
	w.expect(os.RemoveAll(w.c.dir), "") // The disk is lost after a create that failed halfway.
	w.set("fail", "false")
	if seen := w.look(); len(seen.Conditions) != 1 {
		t.Errorf("a half-made Workspace has the conditions %v", seen.Conditions)
	}
	before := w.r.Private
	w.expect(w.apply(), "")
	w.r.Private = before // The plane dies before it has recorded the apply.
	w.settled(1)

	w.c.spec.Configuration = "terraform {\n backend \"local\" {}\n}"
	w.c.spec.BackendFile = fmt.Sprintf("path = %q", filepath.Join(t.TempDir(), "elsewhere"))
	_, err := workspaces{}.Observe(t.Context(), w.c, w.r)
	w.expect(err, "the backend does not have the state last seen")
	w.r.Parameters.MovedFrom = regexp.MustCompile(`moved-from=(.*)`).FindStringSubmatch(err.Error())[1]
	w.look()
	w.expect(w.apply(), "")
	w.settled(2)
	if kept, _ := external.Recall[memory](w.r.Private); kept.State != nil || kept.Last.Serial == 0 {
		t.Errorf("with a backend, it keeps %d bytes of state %s", len(kept.State), kept.Last)
	}
}

func TestRemoteModule(t *testing.T) {
	w := newRig(t, "remote")
	repository := t.TempDir()
	commit := func(path, text string) {
		w.expect(os.MkdirAll(filepath.Dir(filepath.Join(repository, path)), folderMode), "")
		w.expect(os.WriteFile(filepath.Join(repository, path), []byte(text), fileMode), "")
		git := exec.CommandContext(t.Context(), "sh", "-c", "git init -q && git add . && git -c user.name=a -c user.email=a@example.org commit -qm a")
		git.Dir = repository
		w.expect(git.Run(), "")
	}
	commit("shared/main.tf", `output "word" { value = "one" }`)
	commit("envs/live/main.tf", "variable \"needed\" {}\nmodule \"m\" { source = \"../../shared\" }\noutput \"word\" { value = \"${module.m.word} ${file(\"token\")}\" }")
	w.r.Parameters.Source, w.r.Parameters.Module, w.r.Parameters.Entrypoint = workspaceapi.SourceRemote, "git::file://"+repository+"//envs", "live"
	w.c.spec.Credentials = []workspaceapi.CredentialsFile{{Filename: "token", Source: "Secret"}}
	w.c.config.Values = map[string]string{"credentials[0].secretRef": "key"}
	w.set("needed", "yes")
	w.expect(w.apply(), "")

	commit("shared/main.tf", `output "word" { value = "two" }`)
	w.r.Parameters.RemotePullPolicy = "IfNotPresent"
	w.settled(0)
	w.r.Parameters.RemotePullPolicy = ""
	if seen := w.look(); len(seen.Changes) != 1 || string(seen.ConnectionDetails["word"]) != "one key" {
		t.Errorf("got changes %v and %s", seen.Changes, seen.ConnectionDetails)
	}
}

func TestBadInputIsRefusedByName(t *testing.T) {
	w := newRig(t, "bad")
	for text, p := range map[string]workspaceapi.WorkspaceParameters{
		"entrypoint":           {Entrypoint: "../other"},
		"applyArgs: -destroy":  {ApplyArgs: []string{"--destroy"}},
		"planArgs: -state":     {PlanArgs: []string{"-state=x"}},
		"env[0]":               {Env: []workspaceapi.EnvVar{{Name: "TF_CLI_ARGS_plan"}}},
		"enableTofuCLILogging": {EnableTofuCLILogging: true},
	} {
		w.expect(parameters{WorkspaceParameters: p}.check(), text)
	}
	w.r.Secrets = map[string]external.Secret{"0": {Value: "hunter2"}}
	w.r.Parameters.Module = `output "a" { value = tonumber("hunter2") }`
	w.expect(w.apply(), `main.tf:1: Invalid function argument: Invalid value for "v" parameter: cannot convert "(secret)"`)

	w.c.config.Tenant, w.c.spec.Credentials = true, []workspaceapi.CredentialsFile{{Filename: "a", Source: "Filesystem"}}
	w.expect(w.apply(), "belongs to the host")
}
