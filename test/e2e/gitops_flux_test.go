package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/polling"
	"github.com/fluxcd/pkg/ssa"
	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

var fluxWait = ssa.WaitOptions{Interval: 20 * time.Millisecond, Timeout: patience, FailFast: true}

// fluxSync does what Flux does for a Kustomization that waits. It returns what changed.
func fluxSync(t *testing.T, flux *ssa.ResourceManager, manifests string) (changed []string, err error) {
	t.Helper()
	objects := parseObjects(t, manifests)
	flux.SetOwnerLabels(objects, "test", "flux-system")
	changes, err := flux.ApplyAllStaged(t.Context(), objects, ssa.DefaultApplyOptions())
	noError(t, err)
	for _, entry := range changes.Entries {
		if entry.Action != ssa.UnchangedAction {
			changed = append(changed, entry.String())
		}
	}
	return changed, flux.WaitForSet(changes.ToObjMetadataSet(), fluxWait)
}

func quickstartFile(t *testing.T, name string) string {
	t.Helper()
	return repositoryFile(t, "examples", "quickstart", name) + "---\n"
}

// The plane writes to the spec of each: a resolved reference, a mode, a Composition and its revision.
const gitOpsResources = `
{apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {name: notes, namespace: default}, spec: {forProvider: {directoryRef: {name: docs}, path: notes.txt}}}
---
{apiVersion: local.m.monoplane.dev/v1alpha1, kind: Directory, metadata: {name: docs, namespace: default}, spec: {forProvider: {path: docs}}}
`

// TestGitOpsPage runs the commands of docs/gitops.md, with the plane standing in for the tools' cluster too, and then
// acts as each tool with the credentials that it was given.
func TestGitOpsPage(t *testing.T) {
	t.Parallel()
	p, work := startPlane(t), t.TempDir()
	p.kubectl(t, "create", "namespace", "flux-system")
	p.kubectl(t, "create", "namespace", "argocd")
	p.kubectl(t, "-n", "argocd", "create", "configmap", "argocd-cm")
	noError(t, os.Symlink(filepath.Join(repository, "integrations"), filepath.Join(work, "integrations")))
	for _, block := range codeBlocks(t, "docs/gitops.md") {
		if block.language == "sh" {
			shell(t, append(isolatedEnv(p.home), "KUBECONFIG="+p.kubeconfig), "cd "+work+"\n"+block.script())
		}
	}
	secret := func(namespace string) map[string][]byte {
		found, err := p.typed.CoreV1().Secrets(namespace).Get(t.Context(), "monoplane", metav1.GetOptions{})
		noError(t, err)
		return found.Data
	}

	t.Run("Flux", func(t *testing.T) {
		config, err := clientcmd.RESTConfigFromKubeConfig(secret("flux-system")["value"])
		noError(t, err)
		config.QPS, config.WarningHandlerWithContext = -1, rest.NoWarnings{}
		actAsFlux(t, p, config)
	})
	t.Run("ArgoCD", func(t *testing.T) {
		config := &rest.Config{Host: string(secret("argocd")["server"]), QPS: -1, WarningHandlerWithContext: rest.NoWarnings{}}
		var given struct{ TLSClientConfig rest.TLSClientConfig }
		noError(t, json.Unmarshal(secret("argocd")["config"], &given))
		config.TLSClientConfig = given.TLSClientConfig
		listEverything(t, config)
		wantText(t, fieldOf(p.get(t, objectRef("v1", "ConfigMap", "argocd", "argocd-cm")), "data"), "health.lua")
	})
}

func actAsFlux(t *testing.T, p *testPlane, config *rest.Config) {
	log.SetLogger(logr.Discard()) // Without one, the client prints a stack trace.
	api, err := client.New(config, client.Options{})
	noError(t, err)
	flux := ssa.NewResourceManager(api, polling.NewStatusPoller(api, api.RESTMapper(), polling.Options{}),
		ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"})
	sync := func(manifests string, want int) {
		t.Helper()
		if changed, err := fluxSync(t, flux, manifests); err != nil || len(changed) != want {
			t.Fatalf("got %q and %v, want %d changes", changed, err, want)
		}
	}
	page := filepath.Join(p.localRoot(), "default", "hello", "index.html")
	wantPage := func(text string) {
		t.Helper()
		content, err := os.ReadFile(page)
		noError(t, err)
		wantText(t, string(content), text)
	}

	// Nothing here waits but Flux: once it is done, so is the plane.
	platform := quickstartFile(t, "definition.yaml") + quickstartFile(t, "composition.yaml")
	claims := quickstartFile(t, "claim.yaml") + gitOpsResources
	sync(platform, 2)
	sync(claims, 3)
	wantPage("Hello from Monoplane")
	for _, greeting := range []string{"One", "Two", "Three", "Hello from Monoplane"} {
		sync(strings.Replace(claims, "Hello from Monoplane", greeting, 1), 1)
		wantPage(greeting)
	}
	sync(platform+claims, 0)

	website := parseObjects(t, claims)[0]
	p.patch(t, website, "spec: {greeting: By hand}")
	sync(claims, 1)
	wantPage("Hello from Monoplane")

	_, err = fluxSync(t, flux, strings.Replace(claims, "notes.txt", "moved.txt", 1))
	wantError(t, err, "failed early", "File/default/notes")
	sync(claims, 1)

	pruned := []*unstructured.Unstructured{website}
	_, err = flux.DeleteAll(t.Context(), pruned, ssa.DefaultDeleteOptions())
	noError(t, err)
	noError(t, flux.WaitForTermination(pruned, fluxWait))
	eventually(t, func() error {
		if _, err := os.Stat(page); !os.IsNotExist(err) {
			return os.ErrExist
		}
		return nil
	})
}

// listEverything is how Argo CD begins with a cluster. It gives up on one in which any of this fails.
func listEverything(t *testing.T, config *rest.Config) {
	server, objects := discovery.NewDiscoveryClientForConfigOrDie(config), dynamic.NewForConfigOrDie(config)
	_, err := server.OpenAPISchema()
	noError(t, err)
	lists, err := server.ServerPreferredResources()
	noError(t, err)
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		noError(t, err)
		for _, resource := range list.APIResources {
			if slices.Contains(resource.Verbs, "list") && slices.Contains(resource.Verbs, "watch") {
				_, err := objects.Resource(version.WithResource(resource.Name)).List(t.Context(), metav1.ListOptions{Limit: 500})
				noError(t, err)
			}
		}
	}
}
