package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func planeWithTofu(t *testing.T, args ...string) *testPlane {
	t.Parallel()
	p := newPlane(t, args...)
	p.env = []string{"PATH=" + filepath.Dir(program(t, "tofu")) + string(os.PathListSeparator) + os.Getenv("PATH"), "HOST_ONLY=of the host"}
	p.start(t)
	return p
}

func TestWorkspaceExample(t *testing.T) {
	p := planeWithTofu(t)
	if served := p.kubectl(t, "get", "crds", "-o", "name"); strings.Contains(served, "opentofu.m.upbound.io") || strings.Contains(served, "tf.m.upbound.io") {
		t.Error("namespaced Workspaces are served without the flag")
	}
	workspace := p.apply(t, "", providerExample(t, "workspace.md"))[0]
	text := []string{"status", "atProvider", "outputs", "text"}
	p.waitField(t, workspace, "Hello, world", text...)
	p.waitCondition(t, workspace, "Ready", "True")
	id := p.waitSecretKey(t, "default", "greeting", "id")

	noError(t, os.RemoveAll(filepath.Join(p.dataDir, "workspaces")))
	p.patch(t, workspace, "spec: {forProvider: {varmap: {name: again}}}")
	p.waitField(t, workspace, "Hello, again", text...)
	p.patch(t, workspace, "spec: {forProvider: {varmap: {name: anew, generation: 2}}}")
	p.waitCondition(t, workspace, "Synced", "False", "terraform_data.greeting", "monoplane.dev/replace")
	if now := p.waitSecretKey(t, "default", "greeting", "id"); now != id {
		t.Errorf("the resource was made again: %s, then %s", id, now)
	}
	p.wantHidden(t, workspace, id)

	p.patch(t, workspace, "metadata: {annotations: {monoplane.dev/replace: allow}}")
	p.waitField(t, workspace, "Hello, anew", text...)
	p.patch(t, workspace, "spec: {deletionPolicy: Orphan}")
	p.removeAll(t, workspace)
	if left, _ := filepath.Glob(filepath.Join(p.dataDir, "workspaces", "*", "module")); len(left) > 0 {
		t.Errorf("orphaning left %v", left)
	}
	p.apply(t, "", providerExample(t, "workspace.md"))
	p.waitCondition(t, workspace, "Synced", "False", "terraform_data.greeting", "monoplane.dev/replace")
	p.removeAll(t, workspace)
}

func TestATenantsWorkspaceOutlivesACrash(t *testing.T) {
	p := planeWithTofu(t, "--namespaced-workspaces")
	ns, dir := p.namespace(t), t.TempDir()
	log := filepath.Join(dir, "log")
	waitLog := func(want string) {
		t.Helper()
		eventually(t, func() error {
			if text, _ := os.ReadFile(log); string(text) != want {
				return fmt.Errorf("the module has written %q, want %q", text, want)
			}
			return nil
		})
	}
	workspace := p.apply(t, ns, `
{apiVersion: v1, kind: Secret, metadata: {name: input}, stringData: {file: one, env: two, vars: 'word = "three"'}}
---
{apiVersion: tf.m.upbound.io/v1beta1, kind: ProviderConfig, metadata: {name: own},
  spec: {credentials: [{filename: token, source: Secret, secretRef: {name: input, key: file}}]}}
---
apiVersion: tf.m.upbound.io/v1beta1
kind: Workspace
metadata: {name: slow}
spec:
  providerConfigRef: {kind: ProviderConfig, name: own}
  forProvider:
    source: Inline
    env: [{name: DIR, value: `+dir+`}, {name: WORD, secretKeyRef: {name: input, key: env}}]
    varFiles: [{source: SecretKey, secretKeyRef: {name: input, key: vars}}]
    module: |
      variable "word" {}
      resource "terraform_data" "slow" {
        provisioner "local-exec" {
          command = "echo made $(cat token) $WORD ${var.word} $HOST_ONLY >> $DIR/log; while [ -d $DIR ] && [ ! -e $DIR/go ]; do sleep 0.1; done"
        }
        provisioner "local-exec" {
          when    = destroy
          command = "echo destroyed $WORD >> $DIR/log"
        }
      }
`)[2]
	waitLog("made one two three\n")
	p.kill()
	p.start(t)
	p.waitCondition(t, workspace, "Synced", "False", "waiting for a run")
	noError(t, os.WriteFile(filepath.Join(dir, "go"), nil, 0o600))
	p.waitCondition(t, workspace, "Ready", "True")

	p.removeAll(t, objectRef("v1", "Namespace", "", ns))
	waitLog("made one two three\ndestroyed two\n")
}
