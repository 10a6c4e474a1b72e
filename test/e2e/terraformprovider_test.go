package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/plugins"
	"github.com/monoplane/monoplane/test/tfregistry"
)

func terraformProviderManifest(name, source, version string) string {
	return fmt.Sprintf("{apiVersion: pkg.monoplane.dev/v1alpha1, kind: TerraformProvider, metadata: {name: %s}, spec: {source: %q, version: %q}}", name, source, version)
}

func randomPet(name string) string {
	return "{apiVersion: random.terraform.m.monoplane.dev/v1alpha1, kind: Pet, metadata: {name: " + name + "}, spec: {forProvider: {length: 3}}}"
}

// asRandom signs a real provider's program as a release of provider random.
func asRandom(t *testing.T, name string) *tfregistry.Release {
	content, err := os.ReadFile(plugins.Find(t, name).Path)
	noError(t, err)
	return tfregistry.Sign(t, tfregistry.Zip(t, map[string][]byte{"terraform-provider-random": content}))
}

// crdsOfProvider names the CRDs of a type of Terraform provider.
func (p *testPlane) crdsOfProvider(t *testing.T, providerType string) string {
	t.Helper()
	return p.kubectl(t, "get", "crds", "-o", "name", "-l", "monoplane.dev/terraform-provider="+providerType)
}

// A downloadedRandom is a plane that gets provider random from a registry on loopback.
type downloadedRandom struct {
	*testPlane
	registry      *tfregistry.Registry
	release       *tfregistry.Release
	source        string
	provider, pet *unstructured.Unstructured
}

// TestATerraformProviderFromARegistry follows one provider from its download to its removal. Each step builds on the last.
func TestATerraformProviderFromARegistry(t *testing.T) {
	t.Parallel()
	d := &downloadedRandom{registry: tfregistry.Start(t), release: asRandom(t, "random")}
	d.testPlane, d.source = startPlane(t), d.registry.Source("acme/random")
	_ = t.Run("a slow download holds up nothing, and an edit ends it", d.download) &&
		t.Run("a second of the type names the first", d.conflict) &&
		t.Run("the version changes without a restart", d.upgrade) &&
		t.Run("a restart needs no registry and writes nothing", d.restartOffline) &&
		t.Run("deletion waits for the managed resources", d.remove)
}

func (d *downloadedRandom) download(t *testing.T) {
	asked, abandoned := make(chan struct{}), make(chan struct{})
	slow := *d.release
	slow.Before = func(request context.Context) {
		close(asked)
		<-request.Done()
		close(abandoned)
	}
	d.registry.Publish("acme/random", "0.9.0", &slow)
	d.registry.Publish("acme/random", "1.0.0", d.release)
	d.provider = d.apply(t, "", terraformProviderManifest("random", d.source, "0.9.0"))[0]
	d.waitCondition(t, d.provider, "Installed", "False", "Installing")
	waitClosed(t, asked, "the archive was asked for")

	unknown := d.apply(t, "", terraformProviderManifest("unknown", d.registry.Source("acme/unknown"), ""))[0]
	d.waitCondition(t, unknown, "Installed", "False", "InstallFailed", "has no provider acme/unknown")
	d.patch(t, unknown, `spec: {version: latest}`)
	d.waitCondition(t, unknown, "Installed", "False", `spec.version: "latest" is not a version`)
	d.delete(t, unknown)
	d.waitGone(t, unknown)

	d.patch(t, d.provider, `spec: {version: "~> 1.0"}`)
	waitClosed(t, abandoned, "the download was abandoned")
	installed := d.waitCondition(t, d.provider, "Healthy", "True")
	wantText(t, d.kubectl(t, "get", "pkg"), "True", d.source, "1.0.0")
	if kinds := fieldOf(installed, "status", "kinds"); !strings.HasPrefix(fieldOf(installed, "status", "hash"), "h1:") || kinds == "" || kinds != fieldOf(installed, "status", "activeKinds") {
		t.Fatalf("want a hash, and every kind of a small provider active:\n%s", asYAML(installed))
	}
	d.pet = d.waitCondition(t, d.apply(t, "", randomPet("first"))[0], "Ready", "True")
}

func waitClosed(t *testing.T, signal chan struct{}, meaning string) {
	t.Helper()
	eventually(t, func() error {
		select {
		case <-signal:
			return nil
		default:
			return fmt.Errorf("it never happened that %s", meaning)
		}
	})
}

func (d *downloadedRandom) conflict(t *testing.T) {
	second := d.apply(t, "", terraformProviderManifest("another", d.registry.Source("fork/random"), ""))[0]
	d.waitCondition(t, second, "Installed", "False", "Conflict", "TerraformProvider random came first")
	d.delete(t, second)
	d.waitGone(t, second)
	d.waitCondition(t, d.apply(t, "", randomPet("second"))[0], "Ready", "True")

	_, err := d.tryPatch(t, d.provider, fmt.Sprintf("spec: {source: %q}", d.registry.Source("acme/other")))
	wantError(t, err, "spec.source", "cannot be changed")
}

func (d *downloadedRandom) upgrade(t *testing.T) {
	d.registry.Publish("acme/random", "1.1.0", d.release)
	d.patch(t, d.provider, `spec: {version: "~> 1.1"}`)
	d.waitEvent(t, d.provider, "Upgraded", "1.0.0", "1.1.0")
	d.waitField(t, d.provider, "1.1.0", "status", "version")
	d.wantWorking(t, "upgraded")
	if kept, _ := filepath.Glob(filepath.Join(d.dataDir, "plugins", "random", "*")); len(kept) != 1 {
		t.Errorf("the data directory holds %q, want one version", kept)
	}

	d.registry.Publish("acme/random", "2.0.0", asRandom(t, "tls"))
	d.patch(t, d.provider, `spec: {version: "2.0.0"}`)
	d.waitCondition(t, d.provider, "Installed", "False", "version 2.0.0 has no kind for", "Pet default/first")
	d.patch(t, d.provider, `spec: {version: "3.0.0"}`)
	d.waitCondition(t, d.provider, "Installed", "False", `no version matches "3.0.0"`, "available: 2.0.0, 1.1.0")
	d.restart(t)
	d.wantWorking(t, "after-a-failed-upgrade")
	d.patch(t, d.provider, `spec: {version: "~> 1.1"}`)
	d.waitCondition(t, d.provider, "Installed", "True")
}

// wantWorking makes a resource, and checks that the first is still what it was.
func (d *downloadedRandom) wantWorking(t *testing.T, name string) {
	t.Helper()
	d.waitCondition(t, d.apply(t, "", randomPet(name))[0], "Ready", "True")
	d.patch(t, d.pet, "metadata: {annotations: {crossplane.io/reconcile-requested-at: "+name+"}}")
	again := d.waitField(t, d.pet, name, "status", "lastHandledReconcileAt")
	if id := fieldOf(again, "status", "atProvider", "id"); id == "" || id != fieldOf(d.pet, "status", "atProvider", "id") || conditionOf(again, "Synced").Status != "True" {
		t.Fatalf("the first pet was:\n%s\nand is:\n%s", asYAML(d.pet), asYAML(again))
	}
	d.waitCondition(t, d.provider, "Healthy", "True")
}

func (d *downloadedRandom) restartOffline(t *testing.T) {
	d.settledWrites(t)
	requests := d.registry.Requests()
	d.restart(t)
	eventually(t, func() error {
		for _, metric := range d.metrics(t)["monoplane_reconcile_total"].GetMetric() {
			if strings.Contains(metric.String(), "managed/pet.random.terraform.m.") && metric.GetCounter().GetValue() > 0 {
				return nil
			}
		}
		return errors.New("no pet has been looked at")
	})
	if writes := d.settledWrites(t); writes.total() > 0 || d.registry.Requests() != requests {
		t.Errorf("the restart wrote %v, and asked the registry %d times", writes, d.registry.Requests()-requests)
	}
}

func (d *downloadedRandom) remove(t *testing.T) {
	config := d.apply(t, "", "{apiVersion: random.terraform.m.monoplane.dev/v1alpha1, kind: ClusterProviderConfig, metadata: {name: default}, spec: {}}")[0]
	d.waitField(t, config, "4", "status", "users")
	served := d.crdsOfProvider(t, "random")
	d.delete(t, d.provider)
	d.waitCondition(t, d.provider, "Terminating", "True", "InUse", "Pet default/first")
	d.wantWorking(t, "while-deleting")
	if now := d.crdsOfProvider(t, "random"); now != served {
		t.Fatalf("the CRDs were:\n%s\nand are:\n%s", served, now)
	}

	// As the docs say to call a deletion off.
	d.patch(t, d.provider, "metadata: {finalizers: null}")
	d.apply(t, "", terraformProviderManifest("random", d.source, "1.1.0"))
	d.wantWorking(t, "called-off")

	successor := d.apply(t, "", terraformProviderManifest("successor", d.source, "1.0.0"))[0]
	d.waitCondition(t, successor, "Installed", "False", "Conflict")
	d.delete(t, d.provider)
	d.kubectl(t, "delete", "pets.random.terraform.m.monoplane.dev", "--all")
	d.waitGone(t, d.provider)
	d.waitCondition(t, successor, "Healthy", "True")
	last := d.waitCondition(t, d.apply(t, "", randomPet("last"))[0], "Ready", "True")

	// With no pet left, the version that has none may come.
	d.patch(t, successor, `spec: {version: "2.0.0"}`)
	d.waitCondition(t, successor, "Installed", "False", "has no kind for Pet default/last")
	d.delete(t, last)
	d.waitCondition(t, successor, "Installed", "True")
	d.waitGone(t, objectRef("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "pets.random.terraform.m.monoplane.dev"))
	wantText(t, d.crdsOfProvider(t, "random"), "privatekeys.random.terraform.m.monoplane.dev")
	wantText(t, d.kubectl(t, "get", "crd", "providerconfigs.random.terraform.monoplane.dev", "-o", "yaml"), "proxy:")

	d.delete(t, successor)
	d.waitGone(t, successor)
	eventually(t, func() error {
		if kept, _ := filepath.Glob(filepath.Join(d.dataDir, "plugins", "*")); len(kept) > 0 || d.crdsOfProvider(t, "random") != "" {
			return fmt.Errorf("%q is left, and these CRDs: %s", kept, d.crdsOfProvider(t, "random"))
		}
		return nil
	})
}

const foreignConfigCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: providerconfigs.tls.terraform.monoplane.dev}
spec:
  group: tls.terraform.monoplane.dev
  scope: Cluster
  names: {kind: ProviderConfig, plural: providerconfigs}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`

func TestATerraformProviderIsRefusedIfChangedTakenOrMissing(t *testing.T) {
	t.Parallel()
	mirror, dir := tfregistry.Start(t), plugins.Dir(t, "random")
	p := startPlane(t, "--plugin-dir", dir, "--plugin-dir", plugins.Dir(t, "tls"),
		"--plugin-mirror", mirror.Mirror(), "-f", filepath.Join(repository, "examples", "terraform-random"))
	provider := objectRef("pkg.monoplane.dev/v1alpha1", "TerraformProvider", "", "random")
	password := p.waitCondition(t, objectRef("random.terraform.m.monoplane.dev/v1alpha1", "Password", "default", "admin"), "Ready", "True")
	wantText(t, p.kubectl(t, "describe", "secret", "admin-password"), "24 bytes")
	pinned := fieldOf(p.waitCondition(t, provider, "Healthy", "True"), "status", "hash")

	// Bytes after its end leave a program working.
	links, err := filepath.Glob(filepath.Join(dir, "*", "*", "*", "*", "*", "*"))
	noError(t, err)
	content, err := os.ReadFile(links[0])
	noError(t, err)
	for _, link := range links {
		noError(t, os.Remove(link))
		noError(t, os.WriteFile(link, append(content, "changed"...), 0o700))
	}
	p.apply(t, "", "{apiVersion: random.terraform.m.monoplane.dev/v1alpha1, kind: ClusterProviderConfig, metadata: {name: fresh}, spec: {}}")
	pet := p.apply(t, "", strings.Replace(randomPet("new-process"), "spec: {", "spec: {providerConfigRef: {kind: ClusterProviderConfig, name: fresh}, ", 1))[0]
	p.waitCondition(t, pet, "Synced", "False", "changed since it was pinned")

	p.restart(t)
	p.waitCondition(t, provider, "Installed", "False", "changed since it was pinned", pinned, "remove status.hash")
	p.patch(t, provider, "status: {hash: null}", "status")
	if hash := fieldOf(p.waitCondition(t, provider, "Healthy", "True"), "status", "hash"); hash == pinned || hash == "" {
		t.Errorf("the hash is %q, and was %q", hash, pinned)
	}
	p.waitCondition(t, pet, "Ready", "True")
	p.waitCondition(t, password, "Synced", "True")

	foreign := p.apply(t, "", foreignConfigCRD)[0]
	tls := p.apply(t, "", terraformProviderManifest("tls", "hashicorp/tls", ""))[0]
	p.waitCondition(t, tls, "Installed", "False", "Conflict", foreign.GetName()+" exists, and is not this provider's")
	p.delete(t, tls)
	p.waitGone(t, tls)
	p.get(t, foreign)

	missing := p.apply(t, "", terraformProviderManifest("missing", "acme/missing", ""))[0]
	p.waitCondition(t, missing, "Installed", "False", "the mirror "+mirror.Mirror()+" has no provider acme/missing")
}

func TestUpRefusesBadPlacesForPlugins(t *testing.T) {
	t.Parallel()
	p := newPlane(t)
	_, err := p.monoplane("up", "--port", "0", "--plugin-dir", filepath.Join(p.home, "absent"))
	wantError(t, err, "cannot read the plugin directory", "absent")
	_, err = p.monoplane("up", "--port", "0", "--plugin-mirror", "mirror")
	wantError(t, err, "the plugin mirror", "not an https URL")
}
