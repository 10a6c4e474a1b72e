package e2e

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// applyKroKind defines a kind in kro.example.org, and a Composition for it whose spec ends with the pipeline.
func applyKroKind(t *testing.T, p *testPlane, kind, spec, status, pipeline string) {
	t.Helper()
	p.apply(t, "", fmt.Sprintf(`
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: %[2]ss.kro.example.org}
spec:
  group: kro.example.org
  names: {kind: %[1]s, plural: %[2]ss}
  versions:
  - name: v1
    served: true
    referenceable: true
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%[3]s}}, status: {type: object, properties: {%[4]s}}}}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: %[2]ss.kro.example.org}
spec:
  compositeTypeRef: {apiVersion: kro.example.org/v1, kind: %[1]s}
  %[5]s`, kind, strings.ToLower(kind), spec, status, strings.ReplaceAll(pipeline, "\n", "\n  ")))
}

func TestKroDocumentedExample(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	page := repositoryFile(t, "docs", "functions", "kro.md")
	_, example, _ := strings.Cut(page, "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	applyKroKind(t, p, "Site", "languages: {type: array, items: {type: string}}, footer: {type: string}", "pages: {type: integer}", example)
	configMap := func(name string) *unstructured.Unstructured { return objectRef("v1", "ConfigMap", ns, name) }

	site := p.apply(t, ns, "{apiVersion: kro.example.org/v1, kind: Site, metadata: {name: shop}, spec: {languages: [fr, de], footer: Bye}}")[0]
	p.waitCondition(t, site, "Ready", "False", "waiting for the ConfigMap that brand refers to")
	brand := p.apply(t, ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: brand}, data: {title: One}}")[0]
	p.waitCondition(t, site, "Ready", "True")
	p.waitField(t, site, "2", "status", "pages")
	p.waitField(t, configMap("shop-index"), "shop-fr shop-de", "data", "pages")
	german := p.waitField(t, configMap("shop-de"), "Bye", "data", "footer")

	// A value that goes missing deletes nothing.
	p.patch(t, brand, "data: {title: null}")
	p.waitCondition(t, site, "Ready", "False", "waiting for a value in pages, member 0: data.title: ${brand.data.title}: data is not set")
	p.patch(t, brand, "data: {title: Two}")
	p.waitField(t, german, "Two", "data", "title")

	// A shorter list, a false condition and an unset optional field all remove.
	p.patch(t, site, "spec: {languages: [de], footer: null}")
	p.waitGone(t, configMap("shop-fr"))
	p.waitGone(t, configMap("shop-index"))
	if current := p.waitField(t, german, "", "data", "footer"); current.GetUID() != german.GetUID() {
		t.Error("the page was made again")
	}
	p.waitCondition(t, site, "Ready", "True")
}

func TestKroReadinessSecretsAndLimits(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	applyKroKind(t, p, "Gate", "turns: {type: integer, default: 1}", "phase: {type: string}", `pipeline:
- step: graph
  functionRef: {name: function-kro}
  input:
    apiVersion: kro.fn.crossplane.io/v1alpha1
    kind: ResourceGraph
    status: {phase: "${home.status.phase}"}
    resources:
    - id: after
      readyWhen: ["${true}"]
      template:
        apiVersion: v1
        kind: Secret
        metadata: {name: after}
        data:
          copy: ${gate.data.word}
          year: ${bytes(string(timestamp(string(gate.data.word)).getFullYear()))}
          busy: ${bytes(string(cel.bind(l, lists.range(schema.spec.turns), l.all(a, l.all(b, l.all(c, true))))))}
    - id: gate
      readyWhen: ["${size(gate.data.word) > 0}"]
      template: {apiVersion: v1, kind: Secret, metadata: {name: gate}}
    - id: home
      externalRef: {apiVersion: v1, kind: Namespace, metadata: {name: "${schema.metadata.namespace}"}}`)
	xr := p.apply(t, ns, "{apiVersion: kro.example.org/v1, kind: Gate, metadata: {name: a}, spec: {}}")[0]
	p.waitCondition(t, xr, "Ready", "False", "waiting for gate to meet ${size(gate.data.word) > 0}")
	p.waitField(t, xr, "Active", "status", "phase")

	gate, after := objectRef("v1", "Secret", ns, "gate"), objectRef("v1", "Secret", ns, "after")
	p.patch(t, gate, "stringData: {word: hunter2}")
	failed := p.waitCondition(t, xr, "Synced", "False", `resource "after": data.year: ${bytes(`, "timestamp() was given a value that it cannot use")
	if strings.Contains(asYAML(failed)+p.logs(), "hunter2") {
		t.Error("the Secret's value is shown")
	}
	opened := p.patch(t, gate, `stringData: {word: "2030-01-01T00:00:00Z"}`)
	p.waitField(t, after, fieldOf(opened, "data", "word"), "data", "copy")
	p.waitCondition(t, xr, "Ready", "True")

	p.patch(t, xr, "spec: {turns: 1000}")
	p.waitCondition(t, xr, "Synced", "False", "data.busy", "limit")
	p.get(t, after)
	p.patch(t, xr, "spec: {turns: 2}")
	p.waitCondition(t, xr, "Synced", "True")
}
