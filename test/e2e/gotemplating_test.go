package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// templatePipeline is a Composition for App whose steps, named step-1 and so on, have these inputs.
func templatePipeline(inputs ...string) string {
	text := `
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: app.$GROUP}
spec:
  compositeTypeRef: {apiVersion: $GROUP/v1, kind: App}
  pipeline:`
	for i, input := range inputs {
		text += fmt.Sprintf(`
  - step: step-%d
    functionRef: {name: function-go-templating}
    input: {apiVersion: gotemplating.fn.crossplane.io/v1beta1, kind: GoTemplate, %s}`, i+1, input)
	}
	return text
}

func inlineTemplate(text string) string {
	return fmt.Sprintf("source: Inline, inline: {template: %q}", text)
}

// templatedPart prints a ConfigMap that is ready at once. More annotations can follow it.
func templatedPart(name, value string) string {
	return fmt.Sprintf(`
---
apiVersion: v1
kind: ConfigMap
data: {value: "%s"}
metadata:
  labels: {part: %s}
  annotations:
    gotemplating.fn.crossplane.io/composition-resource-name: %[2]s
    gotemplating.fn.crossplane.io/ready: "True"
`, value, name)
}

func newTemplatedApps(t *testing.T, inputs ...string) apps {
	t.Helper()
	a := newApps(t, sharedPlane(t), part("replaced", ""))
	a.put(t, templatePipeline(inputs...))
	return a
}

func TestTheDocumentedTemplateComposes(t *testing.T) {
	t.Parallel()
	page := repositoryFile(t, "docs", "functions", "go-templating.md")
	_, example, _ := strings.Cut(page, "```yaml\npipeline:")
	example, _, _ = strings.Cut(example, "```")

	a := apps{newShelves(t, sharedPlane(t))}
	a.waitCondition(t, a.put(t, appXRD, "$KIND", "App", "$PLURAL", "apps",
		"spec:\n            properties:\n              zone: {type: string}", "spec:\n            properties:\n              regions: {type: array, items: {type: string}}",
		"replicas:", "regions:"), "Established", "True")
	a.put(t, templatePipeline()+strings.ReplaceAll(example, "\n", "\n  "))
	xr := a.readyApp(t, "shop", "regions: [north, south]")
	a.waitField(t, xr, "2", "status", "regions")
	if children := a.list(t, "v1", "ConfigMap", a.ns, "crossplane.io/composite=shop"); len(children) != 2 {
		t.Errorf("got %d ConfigMaps, want 2", len(children))
	}
}

func TestATemplateFetchesResources(t *testing.T) {
	t.Parallel()
	a := newTemplatedApps(t, inlineTemplate(`{{ $_ := index .context "unset" }}{{ $_ := index .desired "resources" }}
apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
kind: ExtraResources
requirements:
  settings: {apiVersion: v1, kind: ConfigMap, matchLabels: {role: settings}, namespace: {{ .observed.composite.resource.metadata.namespace }} }`+
		templatedPart("copy", `{{ range getExtraResources . "settings" }}{{ .resource.data.value }}{{ end }}`)))
	const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, labels: {role: settings}}, data: {value: %s}}"
	a.apply(t, a.namespace(t), fmt.Sprintf(settings, "elsewhere"))
	a.put(t, fmt.Sprintf(settings, "first"))
	a.readyApp(t, "shop", "")
	a.waitField(t, a.part(t, "copy"), "first", "data", "value")
	a.put(t, fmt.Sprintf(settings, "second"))
	a.waitField(t, a.part(t, "copy"), "second", "data", "value")
}

func TestTwoDocumentsWithOneNameAreReported(t *testing.T) {
	t.Parallel()
	a := newTemplatedApps(t, inlineTemplate(templatedPart("twin", "first")+templatedPart("twin", "last")))
	a.waitEvent(t, a.readyApp(t, "shop", ""), "Warning", `resource name "twin"`, "only the last")
	a.waitField(t, a.part(t, "twin"), "last", "data", "value")
}

func TestAnAnnotationThatIsANumberIsNamed(t *testing.T) {
	t.Parallel()
	a := newTemplatedApps(t, inlineTemplate(templatedPart("web", "")+"    example.org/replicas: 3"))
	a.waitCondition(t, a.make(t, "App", "shop", ""), "Synced", "False", `resource "web"`, `annotation "example.org/replicas" is a number`)
}

func TestASyntaxErrorGivesStepTemplateAndLine(t *testing.T) {
	t.Parallel()
	fine := inlineTemplate(templatedPart("web", ""))
	// A template from the environment cannot be checked on apply. The second step makes this one.
	a := newTemplatedApps(t, fine, inlineTemplate(`
apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
kind: Context
data: {apiextensions.crossplane.io/environment: {body: {{ quote "a: 1\n{{ if }}" }} }}`), "source: Environment, environment: {key: body}")
	a.waitCondition(t, a.make(t, "App", "shop", ""), "Synced", "False", `step "step-3"`, `environment key "body", line 2`, "missing value for if")

	err := a.tryPut(t, templatePipeline(fine, fine, `source: Inline, inline: {templates: ["a: 1", "a: 1\nb: 2\n{{ if }}"]}`))
	wantError(t, err, `step "step-3"`, "inline.templates[1], line 3", "missing value for if")
}

func TestARunawayTemplateFailsOnlyItsOwnComposite(t *testing.T) {
	t.Parallel()
	a := newTemplatedApps(t, inlineTemplate(`{{ define "again" }}{{ include "again" . }}{{ end }}
{{- $xr := getCompositeResource . }}
{{- if eq $xr.spec.zone "loop" }}{{ range 1000000000 }}{{ end }}
{{- else if eq $xr.spec.zone "recursion" }}{{ include "again" . }}
{{- else if eq $xr.spec.zone "string" }}{{ repeat 100000000000 "a" }}
{{- else if eq $xr.spec.zone "cycle" }}{{ set $xr "self" $xr }}
{{- end }}`+templatedPart("{{ $xr.metadata.name }}", "{{ $xr.spec.zone }}")))
	healthy := a.readyApp(t, "healthy", "zone: north")

	for zone, reason := range map[string]string{"loop": "line 3", "recursion": "endless recursion", "string": "16 MiB", "cycle": "contains itself"} {
		runaway := a.readyApp(t, zone, "zone: north")
		child := a.part(t, zone)
		a.patch(t, runaway, "spec: {zone: "+zone+"}")
		a.patch(t, healthy, "spec: {zone: beside-"+zone+"}")
		a.waitCondition(t, runaway, "Synced", "False", `step "step-1"`, "the limit of", reason)
		a.waitField(t, a.part(t, "healthy"), "beside-"+zone, "data", "value")
		a.wantUntouched(t, child)

		a.patch(t, runaway, "spec: {zone: south}")
		a.waitField(t, child, "south", "data", "value")
	}
}
