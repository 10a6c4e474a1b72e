package e2e

import (
	"maps"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/scripts/reference/helptree"
)

const (
	checkThePath = "Check the path"
	askForRight  = "Ask an administrator for the right"
	correctIt    = "Correct the file"
)

// mistakes are what a newcomer may get wrong with one command.
type mistakes struct {
	// asking is arguments with which the command goes on to ask a plane. With them it meets each of wrongPlanes.
	asking string
	// steps has, by arguments, a part of the next step. The plane works, and $STRANGER is a kubeconfig with no rights in it.
	steps map[string]string
}

// wrongPlanes has a part of the next step, by what comes before and after the command.
var wrongPlanes = map[[2]string]string{
	{"KUBECONFIG=", ""}:                     "start one with 'monoplane up'",
	{"", "--kubeconfig stopped"}:            "Start a plane with 'monoplane up'",
	{"", "--kubeconfig missing"}:            checkThePath,
	{"", "--kubeconfig broken.yaml"}:        "Name a kubeconfig",
	{"", "--kubeconfig empty.yaml"}:         "pass the kubeconfig that 'monoplane up' prints",
	{"", "--kubeconfig expired"}:            "ask its administrator for new ones",
	{"KUBECONFIG=stopped", "--server $URL"}: "The kubeconfig is for another plane",
	{"", "--context other"}:                 "config get-contexts",
	{"", "--server 'a b'"}:                  "Check the plane's https address",
}

var (
	onlyHoldsOthers = mistakes{steps: map[string]string{"zzzzz": "--help'"}}
	ofConvert       = mistakes{steps: map[string]string{
		"missing": checkThePath, "broken.yaml": correctIt, "site/claim.yaml": "name a file that has one", "site/composition.yaml -o missing/out": checkThePath,
	}}
	ofDecisions = mistakes{"nothing", map[string]string{
		"": "'monoplane approvals' lists them", "nothing": "'monoplane approvals' lists them", "nothing --kubeconfig $STRANGER": askForRight,
	}}
)

// mistakesOf is by command. Its ports are taken, or are none.
var mistakesOf = map[string]mistakes{
	"": onlyHoldsOthers, "function": onlyHoldsOthers, "operation": onlyHoldsOthers, "xpkg": onlyHoldsOthers, "version": onlyHoldsOthers,
	"convert": ofConvert, "convert pipeline-composition": ofConvert, "convert composition-environment": ofConvert,
	"approve": ofDecisions, "reject": ofDecisions,
	"apply": {"-f site/claim.yaml", map[string]string{
		"": "pass -f", "-f missing": checkThePath, "-f broken.yaml": correctIt, "-f site --timeout -1s": "pass a time", "-f - < site/claim.yaml": "pass --yes",
		"-f map.yaml": "answer yes, or pass --yes", "-f unknown.yaml": "correct what the plan lists", "-f map.yaml --kubeconfig $STRANGER": askForRight,
	}},
	"approvals": {"--all", map[string]string{
		"nothing": "'monoplane approvals' lists them", "-o xml": "pass text, json or name", "--kubeconfig $STRANGER": askForRight,
	}},
	"backup": {"new.backup", map[string]string{
		"": "--help'", "missing/new.backup": checkThePath, "site": "name one", "new.backup --data-dir missing": checkThePath, "new.backup -r nonsense": "pass a public key",
		"new.backup --passphrase-file empty.yaml": "write one into it", "new.backup --kubeconfig $STRANGER": askForRight,
	}},
	"controller": {steps: map[string]string{
		"": "pass --kubeconfig", "--kubeconfig missing": checkThePath, "--kubeconfig broken.yaml": "Name a kubeconfig", "--kubeconfig empty.yaml": "pass the cluster's kubeconfig",
		"-n Team_A": "use up to 63", "--kubeconfig $KUBECONFIG --port 0 --health-port 0": "install the Helm chart",
		"--kubeconfig $KUBECONFIG --health-port $TAKEN": "--health-port",
	}},
	"controller drain": {steps: map[string]string{"": "pass --kubeconfig", "--kubeconfig stopped": "Start a plane", "--kubeconfig $STRANGER": askForRight}},
	"function run": {steps: map[string]string{
		"": "--help'", "function-auto-ready": "pipe in a RunFunctionRequest", "nonsense <<< {}": "or use one of", "function-auto-ready missing <<< {}": checkThePath,
	}},
	"import": {"file a", map[string]string{
		"": "pass either a state file", "missing": "pass a state file", "broken.yaml": "pass what 'tofu state pull'", "rolle a": "did you mean Role",
		"zzzzz a": "a TerraformProvider adds more", "file missing": "check the id", "file a --set b": "write FIELD=VALUE", "file a --kubeconfig $STRANGER": "ask for that right",
	}},
	"init": {steps: map[string]string{
		"site": "name a new one", "new --scope World": "pass Namespaced", "new --from missing": checkThePath, "new --from broken.yaml": correctIt, "new --from map.yaml": "a kind of your own",
	}},
	"kinds": {"file", map[string]string{
		"zzzzz": "a TerraformProvider adds more", "--example": "as in: monoplane kinds", "--example -o json": "--help'", "-o xml": "pass table or json",
	}},
	"kubeconfig": {steps: map[string]string{"": "pass --user", "--user a": "start a plane with 'monoplane up'", "--user a --data-dir missing": checkThePath}},
	"kubectl": {steps: map[string]string{
		"get secrets --kubeconfig stopped": "Start a plane", "get zzzzz": "api-resources", "get secrets --context other": "config get-contexts",
		"get secrets --kubeconfig $STRANGER": askForRight, "get secrets --kubeconfig expired": "ask its administrator for new ones",
		"get secrets --kubeconfig stopped --server $URL": "The kubeconfig is for another plane",
	}},
	"logs":             {"nothing", map[string]string{"nothing": "kubectl get pkg", "a/b": "write provider/NAME", "nothing --kubeconfig $STRANGER": askForRight}},
	"operation render": {steps: map[string]string{"missing": checkThePath, "broken.yaml": correctIt, "map.yaml": "name the file of one"}},
	"plan": {"-f map.yaml", map[string]string{
		"-f missing": checkThePath, "-f broken.yaml": correctIt, "-f empty.yaml": "Name a file", "--delete": "pass -f", "-o xml": "pass text, json or markdown",
		"-f unknown.yaml": "XRD", "-f map.yaml --kubeconfig $STRANGER": askForRight, "--server ${URL/https/http}": "Check the plane's https address",
	}},
	"render": {steps: map[string]string{
		"": "--help'", "missing site": checkThePath, "site/claim.yaml map.yaml": "name its file or folder", "site site": "must hold one", "site/claim.yaml site --timeout 0": "Pass a longer --timeout",
	}},
	"restore": {"whole.backup", map[string]string{
		"missing": checkThePath, "map.yaml": "Name a file that 'monoplane backup' wrote", "empty.yaml": "use another copy", "whole.backup -i map.yaml": "pass a file that it wrote",
		"whole.backup --kubeconfig $STRANGER": askForRight,
	}},
	"resume": {" ", map[string]string{"--kubeconfig $STRANGER": askForRight}},
	"schema": {"composition", map[string]string{
		"-f missing": checkThePath, "-f map.yaml": "pass -f with a file that has one", "zzzzz": "check the spelling", "composition --output-dir map.yaml": checkThePath,
	}},
	"test": {steps: map[string]string{"missing": checkThePath, "vacant": "ends in .test.yaml"}},
	"trace": {"secret/nothing", map[string]string{
		"zzzzz": "check the spelling", "secret/nothing": "check the name", "a/b/c": "goes in --namespace", "secret -o xml": "pass default", "secret --kubeconfig $STRANGER": askForRight,
	}},
	"ui": {"--no-open", map[string]string{"--port $TAKEN": "pass another --port", "--port 99999": "pass another --port", "-n Team_A": "use up to 63"}},
	"up": {steps: map[string]string{
		"--port $TAKEN": "pass another --port", "--port 99999": "check --bind and --port", "--port $TAKEN --bind 'a b'": "pass one of this machine's",
		"--port $TAKEN --data-dir map.yaml": checkThePath, "--port $TAKEN --data-dir $DATA": "pass another --data-dir", "--port $TAKEN -f missing": checkThePath,
		"--example nonsense": "pass quickstart", "--log-format xml": "use text or json", "--port $TAKEN --plugin-dir missing": checkThePath,
		"--port $TAKEN --oidc-client-id a": "pass both", "--database-limit 1": "pass a size",
	}},
	"validate": {steps: map[string]string{"": "--help'", "missing": checkThePath, "empty.yaml": "Name a file"}},
	"why": {"secret/nothing", map[string]string{
		"secret": "name one object", "zzzzz/a": "check the spelling", "secret/nothing": "check the name", "secret/a --kubeconfig $STRANGER": askForRight,
	}},
	"xpkg build": {steps: map[string]string{"": "pass the package's folder with -f", "-f package -o missing/out": checkThePath,
		"-f package --embed-runtime-image-tarball map.yaml": "pass a file that one of them wrote"}},
	"xpkg extract": {steps: map[string]string{
		"": "name a package", "a.xpkg": "pass --from-xpkg", "--from-xpkg missing": checkThePath, "127.0.0.1:1/a/b:v1": "Check the address",
	}},
	"xpkg init": {steps: map[string]string{"a nonsense -d new": "pass a git URL", "A_B configuration-template -d new": "use up to 63", "a configuration-template": "pass another with --directory"}},
	"xpkg install": {"provider 127.0.0.1:1/a/b:v1", map[string]string{
		"nonsense 127.0.0.1:1/a/b:v1": "pass provider", "provider 127.0.0.1:1/a/b:v1 A_B": "Correct that value", "provider 127.0.0.1:1/a/b:v1 --kubeconfig $STRANGER": askForRight,
		"function 127.0.0.1:1/a/absent:v1 --wait 1s": "see 'monoplane why function/a-absent'",
	}},
	"xpkg push": {steps: map[string]string{"a": "as in registry.example.com", "127.0.0.1:1/a/b:v1": "run 'monoplane xpkg build'", "127.0.0.1:1/a/b:v1 -f missing": checkThePath}},
	"xpkg update": {"provider 127.0.0.1:1/a/b:v1", map[string]string{
		"provider 127.0.0.1:1/a/b:v1": "run 'monoplane xpkg install'", "provider 127.0.0.1:1/a/b:v1 --kubeconfig $STRANGER": askForRight,
	}},
}

const filesOfMistakes = `
mkdir vacant
cp -r "$REPOSITORY/examples/quickstart" site
cp "$BACKUP" whole.backup
monoplane xpkg init package configuration-template -d package
echo 'a: [' > broken.yaml
touch empty.yaml
echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: new}}' > map.yaml
echo '{apiVersion: unknown.example.org/v1, kind: Unknown, metadata: {name: new}}' > unknown.yaml
echo '{apiVersion: v1, kind: Config, current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}],
  clusters: [{name: a, cluster: {server: "https://127.0.0.1:1"}}], users: [{name: a, user: {token: dummy}}]}' > stopped
cp "$KUBECONFIG" expired
monoplane kubectl --kubeconfig expired config set-credentials other --token wrong
monoplane kubectl --kubeconfig expired config set-context --current --user other`

func TestEveryCommandsErrorsHaveANextStep(t *testing.T) {
	t.Parallel()
	p, reader := startPlane(t), newTerminal(t)
	taken, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	noError(t, err)
	defer taken.Close()
	_, port, _ := net.SplitHostPort(taken.Addr().String())
	reader.env = append(reader.env, "REPOSITORY="+repository, "BACKUP="+formatFixture("backup", 1), "TAKEN="+port,
		"KUBECONFIG="+p.kubeconfig, "STRANGER="+p.as(t, "stranger").kubeconfig, "URL="+p.config.Host, "DATA="+p.dataDir)
	reader.run(t, filesOfMistakes)
	wantStep := func(line, step string) {
		t.Helper()
		if printed, err := reader.try(t, line); err == nil || !strings.Contains(printed, step) {
			t.Errorf("%s must fail with %q, and ended with %v after:\n%s", line, step, err, printed)
		}
	}

	commands, err := helptree.Read(t.Context(), binary)
	noError(t, err)
	for _, command := range commands {
		wantStep(command.String()+" --zzzzz", "--help'")
		name := strings.Join(command.Path, " ")
		row, listed := mistakesOf[name]
		if cobras := name == "help" || strings.HasPrefix(name, "completion"); !listed && !cobras {
			t.Errorf("%s has no row in mistakesOf", command)
		}
		if asksAPlane := hasFlag(command, "--context"); asksAPlane && row.asking == "" {
			t.Errorf("%s asks a plane: fill in asking", command)
		} else if asksAPlane {
			for around, step := range wrongPlanes {
				wantStep(strings.Join([]string{around[0], command.String(), row.asking, around[1]}, " "), step)
			}
		}
		for _, args := range slices.Sorted(maps.Keys(row.steps)) {
			wantStep(command.String()+" "+args, row.steps[args])
		}
	}
}
