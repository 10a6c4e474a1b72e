package openapi_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function/functiontest"
	"github.com/monoplane/monoplane/internal/function/openapi"
)

const bucket = `
properties:
  metadata: {type: object}
  spec:
    type: object
    properties:
      forProvider:
        type: object
        properties:
          region: {type: string}
          rules: {type: array, items: {type: object, properties: {days: {type: integer}}}}
          tags: {type: object, additionalProperties: {type: string}}
      values: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: string}}}
      manifest: {type: object, x-kubernetes-embedded-resource: true, properties: {spec: {type: object}}}`

func TestCheckPath(t *testing.T) {
	schema := openapi.Resource(functiontest.Object(t, bucket))
	for path, advice := range map[string]string{
		"kind":                            "",
		"metadata.labels[a.io/b]":         "",
		"metadata.ownerReferences[0].uid": "",
		"spec.forProvider.rules[3].days":  "",
		"spec.forProvider.rules[*].days":  "",
		"spec.forProvider.tags[*]":        "",
		"spec.values.any[0].thing":        "",
		"spec.manifest.metadata.name":     "",
		"spec.forprovider.region":         "; did you mean spec.forProvider.region?",
		"spec.forProvider.rules[0].day":   "; did you mean spec.forProvider.rules[0].days?",
		"spec.region":                     "; did you mean spec.forProvider.region?",
		"metadata.lables.a":               "; did you mean metadata.labels.a?",
		"spec.forProvider.colour":         "; spec.forProvider has region, rules, tags",
		"spec.forProvider.rules.days":     ": spec.forProvider.rules is of type array",
		"spec.forProvider.tags.a.b":       ": spec.forProvider.tags.a is of type string",
		"spec.forProvider[0]":             ": spec.forProvider is of type object",
	} {
		want := ""
		if advice != "" {
			want = "Bucket has no field " + path + advice
		}
		if got := schema.CheckPath("Bucket", fieldpath.MustParse(path)); got != want {
			t.Errorf("%s\n got %s\nwant %s", path, got, want)
		}
		if got := openapi.Resource(nil).CheckPath("Bucket", fieldpath.MustParse(path)); got != "" {
			t.Errorf("with no schema: %s", got)
		}
	}
}

func TestCheckObject(t *testing.T) {
	got := openapi.Resource(functiontest.Object(t, bucket)).CheckObject("Bucket",
		functiontest.Object(t, `spec: {values: {a: {b: 1}}, forProvider: {regoin: {a: 1}, rules: [{days: 1}, {dats: 1}]}}`))
	if diff := cmp.Diff([]string{
		"Bucket has no field spec.forProvider.regoin; did you mean spec.forProvider.region?",
		"Bucket has no field spec.forProvider.rules[1].dats; did you mean spec.forProvider.rules[1].days?",
	}, got); diff != "" {
		t.Error(diff)
	}
}
