package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/test/plugins"
	"github.com/monoplane/monoplane/test/postgres"
)

// growing is a Workspace whose every server adds a line to a file. Any but the first then waits for a sign.
const growing = `
apiVersion: opentofu.upbound.io/v1beta1
kind: Workspace
metadata: {name: servers}
spec:
  forProvider:
    source: Inline
    env: [{name: DIR, value: %s}]
    varmap: {servers: 1}
    module: |
      variable "servers" {}
      resource "terraform_data" "server" {
        count = var.servers
        provisioner "local-exec" {
          command = "echo ${count.index} >> $DIR/made; while [ ${count.index} != 0 ] && [ -d $DIR ] && [ ! -e $DIR/go ]; do sleep 0.1; done"
        }
      }
      output "servers" { value = "${length(terraform_data.server)} servers" }
`

// uncreatedRole is of a kind whose external name comes from its provider.
const uncreatedRole = `
{apiVersion: v1, kind: Secret, metadata: {name: admin}, stringData: {password: %q}}
---
{apiVersion: postgresql.terraform.monoplane.dev/v1alpha1, kind: ProviderConfig, metadata: {name: default},
  spec: {host: 127.0.0.1, port: %d, sslmode: disable, username: %s, passwordSecretRef: {namespace: default, name: admin, key: password}}}
---
{apiVersion: postgresql.terraform.monoplane.dev/v1alpha1, kind: Role, metadata: {name: late, annotations: {crossplane.io/paused: "true"}},
  spec: {forProvider: {name: late}}}
`

func TestWhatTheOriginalWentOnToMakeIsNotMadeAgain(t *testing.T) {
	original, dir := planeWithTofu(t, "--plugin-dir", plugins.Dir(t, "postgresql")), t.TempDir()
	wantMade := func(want string) {
		t.Helper()
		eventually(t, func() error {
			if made, _ := os.ReadFile(filepath.Join(dir, "made")); string(made) != want {
				return fmt.Errorf("the module has made %q, want %q", made, want)
			}
			return nil
		})
	}
	servers := []string{"status", "atProvider", "outputs", "servers"}
	workspace := original.apply(t, "", fmt.Sprintf(growing, dir))[0]
	server, provider := postgres.Start(t), plugins.Find(t, "postgresql")
	original.apply(t, "", terraformProviderManifest("postgresql", provider.Source, provider.Version))
	role := original.apply(t, "", fmt.Sprintf(uncreatedRole, server.Admin.Password, server.Port, server.Admin.User))[2]
	const unpause = "metadata: {annotations: {crossplane.io/paused: null}}"
	original.waitField(t, workspace, "1 servers", servers...)
	original.patch(t, workspace, "spec: {forProvider: {varmap: {servers: 2}}}")
	wantMade("0\n1\n")
	file := original.backUp(t)
	noError(t, os.WriteFile(filepath.Join(dir, "go"), nil, 0o600))
	original.waitField(t, workspace, "2 servers", servers...)
	original.waitCondition(t, original.patch(t, role, unpause), "Ready", "True")
	original.stop(t)

	p := newPlane(t, original.args...)
	p.env = original.env
	wantText(t, p.says(t, "restore", file, "--data-dir", p.dataDir), "workspaces.opentofu.upbound.io/servers", "no external name yet", "roles.postgresql.terraform.monoplane.dev/late")
	p.start(t)
	p.says(t, "resume")
	p.waitCondition(t, p.patch(t, role, unpause), "Synced", "False", "look for the resource", "crossplane.io/external-create-pending")
	p.waitCondition(t, workspace, "Synced", "False", "may have made terraform_data.server[1] since", "monoplane.dev/restored-from")
	p.wantNoExternalChange(t)

	p.waitCondition(t, p.patch(t, role, "metadata: {annotations: {crossplane.io/external-name: late}}"), "Ready", "True")
	states, err := filepath.Glob(filepath.Join(original.dataDir, "workspaces", "*", "state", "servers", "terraform.tfstate"))
	if noError(t, err); len(states) != 1 {
		t.Fatalf("the original has the states %q", states)
	}
	noError(t, os.Rename(states[0], strings.Replace(states[0], original.dataDir, p.dataDir, 1)))
	p.waitField(t, workspace, "2 servers", servers...)
	p.patch(t, workspace, "spec: {forProvider: {varmap: {servers: 3}}}")
	p.waitCondition(t, workspace, "Synced", "False", "may have made terraform_data.server[2] since")
	p.patch(t, workspace, "metadata: {annotations: {monoplane.dev/restored-from: null}}")
	p.waitField(t, workspace, "3 servers", servers...)
	wantMade("0\n1\n2\n")
}
