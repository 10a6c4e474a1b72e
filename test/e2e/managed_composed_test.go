package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

const managedSite = `
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: sites.managed.example.org}
spec:
  group: managed.example.org
  names: {kind: Site, plural: sites}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {text: {type: string}}}}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: site}
spec:
  compositeTypeRef: {apiVersion: managed.example.org/v1, kind: Site}
  mode: Pipeline
  pipeline:
    - step: files
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: folder
            base: {apiVersion: local.m.monoplane.dev/v1alpha1, kind: Directory, spec: {forProvider: {path: site}}}
          - name: page
            base:
              apiVersion: local.m.monoplane.dev/v1alpha1
              kind: File
              spec: {forProvider: {path: index.html, directorySelector: {matchControllerRef: true}}}
            patches: [{fromFieldPath: spec.text, toFieldPath: spec.forProvider.content}]
---
{apiVersion: managed.example.org/v1, kind: Site, metadata: {name: home}, spec: {text: first}}
`

func TestManagedSpecWritesDoNotFightTheComposition(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	ns := p.namespace(t)
	site := p.apply(t, ns, managedSite)[2]
	p.waitCondition(t, site, "Ready", "True")
	folder := filepath.Join(p.localRoot(), ns, "site")

	settled := p.settledWrites(t)
	p.patch(t, site, "spec: {text: second}")
	waitLocalFile(t, filepath.Join(folder, "index.html"), "second", 0o644)
	if more := p.settledWrites(t).since(settled); more["PUT files"] > 0 || more["PUT directories"] > 0 {
		t.Errorf("what was filled in had to be filled in again: %v", more)
	}
	file := p.list(t, "local.m.monoplane.dev/v1alpha1", "File", ns, "")[0]
	wantText(t, fieldOf(file, "spec", "forProvider"), "directory:site", "mode:0644")

	p.delete(t, site)
	p.waitGone(t, site)
	if entries, err := os.ReadDir(filepath.Dir(folder)); err != nil || len(entries) > 0 {
		t.Errorf("left behind: %v, %v", entries, err)
	}
}
