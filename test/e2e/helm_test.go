package e2e

import (
	"strings"
	"testing"
)

func TestHelmExample(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	remote := p.remoteCluster(t, ns)
	charts, _ := serveCharts(t)
	values := p.apply(t, ns, `{apiVersion: v1, kind: Secret, metadata: {name: values}, stringData: {values.yaml: "{password: hunter22, colour: overridden}"}}`)[0]
	release := p.apply(t, ns, providerExample(t, "helm.md", "team-a", ns, "https://charts.example.org", charts))[1]
	revision, made := []string{"status", "atProvider", "revision"}, objectRef("v1", "ConfigMap", "store", "store")
	p.waitCondition(t, release, "Ready", "True")
	p.waitField(t, release, "1.1.0", "spec", "forProvider", "chart", "version")
	remote.waitField(t, made, "1.1.0 green 2", "data", "text")
	wantText(t, p.waitSecretKey(t, ns, "store-login", "password"), "hunter22")
	p.waitField(t, release, "1", revision...)

	p.patch(t, values, `stringData: {values.yaml: "{password: swordfish}"}`)
	p.waitField(t, objectRef("v1", "Secret", ns, "store-login"), "c3dvcmRmaXNo", "data", "password")
	p.apply(t, ns, `{apiVersion: v1, kind: ConfigMap, metadata: {name: more}, data: {value: "a,b={c}\\", patch.yaml: 'patches: [{target: {kind: ConfigMap},
  patch: "[{\"op\": \"add\", \"path\": \"/data/patched\", \"value\": \"here\"}]"}]'}}`)
	p.patch(t, release, `spec: {forProvider: {chart: {version: "~1.0"}, patchesFrom: [{configMapKeyRef: {name: more}}],
  set: [{name: colour, valueFrom: {configMapKeyRef: {name: more}}}]}}`)
	wantText(t, fieldOf(remote.waitField(t, made, `1.0.0 a,b={c}\ 1`, "data", "text"), "data"), "patched:here")
	p.waitField(t, release, "3", revision...)

	// The cluster refuses this key. Revision 4 fails, 5 is the rollback, and 6 is the one further try.
	p.patch(t, release, `spec: {rollbackLimit: 1, forProvider: {values: {key: "not a key"}}}`)
	p.waitField(t, release, "6", revision...)
	p.waitCondition(t, release, "Ready", "False", "failed", "not a key")
	p.waitCondition(t, release, "Synced", "True")
	p.patch(t, release, "spec: {forProvider: {values: null}}")
	p.waitCondition(t, release, "Ready", "True")
	p.waitField(t, release, "7", revision...)
	p.wantHidden(t, release, "hunter22", "swordfish")

	p.patch(t, release, `spec: {forProvider: {chart: {url: "`+charts+`/prying.tgz"}}}`)
	p.waitCondition(t, release, "Synced", "False", "no files of the host")
	p.removeAll(t, objectRef("v1", "Namespace", "", ns))
	if left := remote.list(t, "v1", "Secret", "store", ""); len(left) > 0 {
		t.Errorf("left over: %s", nameOf(left[0]))
	}
}

func TestHelmClusterKindsWithARegistry(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	remote := p.remoteCluster(t, ns)
	charts, digests := serveCharts(t)
	remote.apply(t, ns, "{apiVersion: v1, kind: Namespace, metadata: {name: "+ns+"}}")
	made := remote.apply(t, ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: "+ns+"}, data: {text: earlier}}")[0]
	objects := p.apply(t, ns, strings.NewReplacer("NS", ns, "REGISTRY", strings.Replace(charts, "http", "oci", 1)).Replace(`
{apiVersion: helm.crossplane.io/v1beta1, kind: ProviderConfig, metadata: {name: NS},
  spec: {credentials: {source: Secret, secretRef: {namespace: NS, name: cluster, key: kubeconfig}}}}
---
{apiVersion: helm.crossplane.io/v1beta1, kind: Release, metadata: {name: NS}, spec: {providerConfigRef: {name: NS},
  forProvider: {namespace: NS, skipCreateNamespace: true, plainHTTP: true, chart: {repository: "REGISTRY/charts", name: store, version: "1.x"}}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: pull}, stringData: {username: reader, password: let-me-in}}
`))
	release := objects[1]
	p.waitCondition(t, release, "Synced", "False", "spec.forProvider.chart", "credential")
	p.patch(t, release, "spec: {forProvider: {chart: {pullSecretRef: {namespace: "+ns+", name: pull}}}}")
	p.waitCondition(t, release, "Synced", "False", "cannot be imported")
	p.patch(t, release, "spec: {forProvider: {takeOwnership: true, ssaForceConflicts: true}}")
	remote.waitField(t, made, "1.1.0 plain 1", "data", "text")

	p.patch(t, release, "spec: {forProvider: {chart: {digest: '"+digests["1.0.0"]+"'}}}")
	p.waitField(t, release, digests["1.0.0"], "status", "atProvider", "digest")
	remote.waitField(t, made, "1.0.0 plain 1", "data", "text")
	p.patch(t, release, "spec: {forProvider: {namespace: default}}")
	p.waitCondition(t, release, "Synced", "False", "monoplane.dev/replace")
	p.removeAll(t, objects...)
	remote.waitGone(t, made)
}

func TestHelmOnThePlaneItselfKeepsAReleaseWhoseSuccessorFails(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	charts, _ := serveCharts(t)
	objects := p.apply(t, "", strings.NewReplacer("NS", ns, "CHARTS", charts).Replace(`
{apiVersion: helm.crossplane.io/v1beta1, kind: ProviderConfig, metadata: {name: NS}, spec: {credentials: {source: InjectedIdentity}}}
---
{apiVersion: helm.crossplane.io/v1beta1, kind: Release, metadata: {name: NS, annotations: {monoplane.dev/replace: allow}}, spec: {providerConfigRef: {name: NS},
  forProvider: {namespace: NS, skipCreateNamespace: true, chart: {repository: "CHARTS", name: store}}}}
`))
	release, made := objects[1], objectRef("v1", "ConfigMap", ns, ns)
	p.waitCondition(t, release, "Ready", "True")
	p.patch(t, release, "{metadata: {annotations: {crossplane.io/external-name: next}}, spec: {forProvider: {chart: {version: 9.9.9}}}}")
	p.waitCondition(t, release, "Synced", "False", "nothing is deleted", "9.9.9")
	p.get(t, made)
	p.patch(t, release, "spec: {forProvider: {chart: {version: 1.0.0}}}")
	p.waitFor(t, objectRef("v1", "ConfigMap", ns, "next"), nil)
	p.waitGone(t, made)
	p.removeAll(t, objects...)
}
