package example

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/xrd"
)

func TestManifest(t *testing.T) {
	found, err := manifest.Read([]string{"../../../examples/quickstart/definition.yaml"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	x, err := xrd.Decode(found.Documents[0].Object)
	if err != nil {
		t.Fatal(err)
	}
	legacy, err := xrd.CRDs(x)
	if err != nil {
		t.Fatal(err)
	}
	x.Spec.Scope, x.Spec.ClaimNames = v1.ScopeNamespaced, nil
	modern, err := xrd.CRDs(x)
	if err != nil {
		t.Fatal(err)
	}
	for crd, middle := range map[*extv1.CustomResourceDefinition]string{
		legacy[0]: "kind: XWebsite\nmetadata:\n  name: example\n",
		legacy[1]: "kind: Website\nmetadata:\n  name: example\n  namespace: default\n",
		modern[0]: "kind: XWebsite\nmetadata:\n  name: example\n  namespace: default\n",
	} {
		served := crd.Spec.Versions[0].Schema.OpenAPIV3Schema
		kind := schema.GroupVersionKind{Group: crd.Spec.Group, Version: "v1alpha1", Kind: crd.Spec.Names.Kind}
		want := "apiVersion: quickstart.example.org/v1alpha1\n" + middle + "spec:\n  greeting: example\n  theme: light\n"
		if got, err := Manifest(kind, crd.Spec.Scope == extv1.NamespaceScoped, served); string(got) != want {
			t.Errorf("got %s and error %v, want %s", got, err, want)
		}
		for section, want := range map[string][]string{"spec": {"greeting", "theme"}, "status": {"page"}} {
			if got := slices.Sorted(maps.Keys(OwnFields(served, section).Properties)); !slices.Equal(got, want) {
				t.Errorf("the own fields of the %s of %s are %q", section, crd.Name, got)
			}
		}
	}
}

var cases = map[string]string{
	`{type: string, example: a, default: b}`:                                  `"a"`,
	`{type: string, enum: [s, m], default: m}`:                                `"m"`,
	`{type: string, enum: [s, m]}`:                                            `"s"`,
	`{type: string, minLength: 9}`:                                            `"examplexx"`,
	`{type: string, maxLength: 5}`:                                            `"ample"`,
	`{type: string, pattern: '^\d+(Gi|Mi)$'}`:                                 `"1Gi"`,
	`{type: string, pattern: '^vpc-[0-9a-f]{8,17}$'}`:                         `"vpc-aaaaaaaa"`,
	`{type: string, pattern: '^[A-Z]([-A-Z]*[A-Z])?$', minLength: 4}`:         `"AAAA"`,
	`{x-kubernetes-int-or-string: true}`:                                      `"example"`,
	`{type: integer, minimum: 20, maximum: 100}`:                              `20`,
	`{type: integer, minimum: 20, exclusiveMinimum: true, multipleOf: 10}`:    `30`,
	`{type: integer, maximum: 0, exclusiveMaximum: true}`:                     `-1`,
	`{type: number, minimum: 0.25, maximum: 0.75}`:                            `0.5`,
	`{type: array, items: {type: boolean}}`:                                   `[false]`,
	`{type: array, minItems: 2, uniqueItems: true, items: {type: string}}`:    `["example","example2"]`,
	`{type: array, minItems: 2, items: {type: integer, maximum: 1}}`:          `[1,0]`,
	`{type: object, additionalProperties: {type: string}}`:                    `{"key1":"example"}`,
	`{type: object, properties: {a: {type: integer}, b: {type: integer}}}`:    `{"a":1,"b":1}`,
	`{required: [a], properties: {a: {type: integer}, b: {type: integer}}}`:   `{"a":1}`,
	`{default: {}, required: [a], properties: {a: {default: 3}}}`:             `{"a":3}`,
	`{oneOf: [{required: [b]}, {required: [a]}], properties: {a: {}, b: {}}}`: `{"b":{}}`,
	`{minProperties: 1, maxProperties: 1, properties: {a: {}, b: {}}}`:        `{"a":{}}`,
}

func TestValuesFitTheirSchemas(t *testing.T) {
	check := func(source, want string) {
		var schema extv1.JSONSchemaProps
		var rules spec.Schema
		if yaml.Unmarshal([]byte(source), &schema) != nil || yaml.Unmarshal([]byte(source), &rules) != nil {
			t.Fatalf("cannot read %s", source)
		}
		value := Value(schema)
		got, _ := json.Marshal(value)
		if err := validate.AgainstSchema(&rules, value, strfmt.Default); err != nil || string(got) != want {
			t.Errorf("%s gives %s (%v), want %s", source, got, err, want)
		}
	}
	for source, want := range cases {
		check(source, want)
	}
	for format, want := range formats {
		check("{type: string, format: "+format+"}", `"`+want+`"`)
	}
}

func FuzzValue(f *testing.F) {
	for source := range cases {
		f.Add(source)
	}
	f.Add(`{type: array, minItems: 1e9, items: {type: array, minItems: 1e9, items: {type: string, minLength: 1e9}}}`)
	f.Fuzz(func(t *testing.T, source string) {
		var schema extv1.JSONSchemaProps
		if yaml.Unmarshal([]byte(source), &schema) != nil {
			return
		}
		if got, _ := json.Marshal(Value(schema)); len(got) > mostItems*(len(source)+4*longestText) {
			t.Errorf("the example has %d bytes", len(got))
		}
	})
}
