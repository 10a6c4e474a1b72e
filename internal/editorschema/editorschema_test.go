package editorschema

import (
	"encoding/json"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

var queue = schema.GroupVersionKind{Group: "example.org", Version: "v1", Kind: "Queue"}

func parse(t *testing.T, text string) (content Schema) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &content); err != nil {
		t.Fatal(err)
	}
	return content
}

// compile also checks the schema against draft 7.
func compile(t *testing.T, written Schema) *jsonschema.Schema {
	t.Helper()
	text, err := json.Marshal(written)
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", parse(t, string(text))); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("schema.json")
}

func TestSpecsAreJudgedAsByTheServer(t *testing.T) {
	for field, values := range map[string]struct{ good, bad []string }{
		`{type: string, nullable: true, enum: [a]}`:                            {[]string{"a", "null"}, []string{"b"}},
		`{type: integer, minimum: 1, exclusiveMinimum: true, maximum: 3}`:      {[]string{"2", "3"}, []string{"1", "4", "null"}},
		`{x-kubernetes-int-or-string: true}`:                                   {[]string{"1", "10%"}, []string{"true"}},
		`{type: string, format: duration}`:                                     {[]string{"1h"}, []string{"1"}},
		`{type: string, format: ipv4}`:                                         {[]string{"192.0.2.1"}, []string{"a"}},
		`{type: array, x-kubernetes-list-type: set, items: {type: string}}`:    {[]string{"[a, b]"}, []string{"[a, a]", "[1]"}},
		`{type: object, properties: {type: {type: string}}}`:                   {[]string{"{type: a}"}, []string{"{tpye: a}"}},
		`{type: object, additionalProperties: {type: object}}`:                 {[]string{"{a: {}}"}, []string{"{a: {b: c}}"}},
		`{type: object, additionalProperties: true}`:                           {[]string{"{a: 1}"}, []string{"1"}},
		`{type: object, x-kubernetes-preserve-unknown-fields: true}`:           {[]string{"{a: {b: c}}"}, []string{"[]"}},
		`{type: object, required: [a, b], properties: {a: {default: 0}, b: }}`: {[]string{"{b: 1}"}, []string{"{a: 1}"}},
		`{type: object, properties: {a: {}, b: {}, c: {}}, oneOf: [{required: [a], properties: {a: {minimum: 1}}}, {required: [b]}]}`: {
			[]string{"{a: 1, c: 1}", "{b: 1}"}, []string{"{a: 1, b: 1}", "{a: 0}"},
		},
	} {
		openAPI := parse(t, "{type: object, required: [spec, kind], properties: {spec: "+field+"}}")
		for _, written := range []Schema{Of(queue, openAPI), Any(map[schema.GroupVersionKind]Schema{queue: openAPI})} {
			compiled := compile(t, written)
			for want, specs := range map[bool][]string{true: values.good, false: values.bad} {
				for _, spec := range specs {
					err := compiled.Validate(parse(t, "{apiVersion: example.org/v1, kind: Queue, metadata: {name: a, uid: b}, spec: "+spec+"}"))
					if (err == nil) != want {
						t.Errorf("%s for %s gives %v", spec, field, err)
					}
				}
			}
		}
	}
}

func TestOnlyAnyLetsOtherKindsPass(t *testing.T) {
	openAPI, other := parse(t, "{type: object}"), parse(t, "{apiVersion: v1, kind: Secret}")
	if err := compile(t, Any(map[schema.GroupVersionKind]Schema{queue: openAPI})).Validate(other); err != nil {
		t.Error(err)
	}
	if compile(t, Of(queue, openAPI)).Validate(other) == nil {
		t.Error("a Secret passes for a Queue")
	}
}
