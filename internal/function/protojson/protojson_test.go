package protojson_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/functiontest"
	"github.com/monoplane/monoplane/internal/function/protojson"
)

const fullRequest = `
observed:
  composite: {resource: {spec: {size: 3, ratio: 0.5}}, connectionDetails: {k: "+/8="}}
  resources: {a: {resource: {}}}
desired: {}
input: {kind: Input}
context: {}
requiredResources: {hit: {items: [{resource: {kind: A}}]}, miss: {}}
extraResources: {miss: {}}
requiredSchemas: {known: {openapiV3: {type: object}}, unknown: {}}
credentials: {db: {credentialData: {data: {password: cHc=}}}}`

func TestRequestRoundTrip(t *testing.T) {
	request, input, err := protojson.DecodeRequest(functiontest.Object(t, fullRequest))
	if err != nil {
		t.Fatal(err)
	}
	if _, lookedUp := request.RequiredResources["miss"]; !lookedUp || string(request.Credentials["db"]["password"]) != "pw" {
		t.Errorf("got %+v", request)
	}
	functiontest.Equal(t, protojson.EncodeRequest(request, input), fullRequest)
}

func TestResponseRoundTrip(t *testing.T) {
	for _, text := range []string{`{}`, `
meta: {ttl: 90.5s}
desired: {composite: {ready: READY_FALSE}, resources: {a: {resource: {kind: A}, ready: READY_TRUE}}}
context: {k: v}
output: {k: v}
results: [{severity: SEVERITY_WARNING, reason: R, message: m, target: TARGET_COMPOSITE_AND_CLAIM}, {message: m}]
conditions: [{type: T, status: STATUS_CONDITION_FALSE, reason: R, message: m, target: TARGET_COMPOSITE}]
requirements:
  resources: {named: {apiVersion: v1, kind: A, namespace: ns, matchName: a}}
  extraResources: {labelled: {apiVersion: v1, kind: A, matchLabels: {labels: {k: ""}}}}
  schemas: {a: {apiVersion: v1, kind: A}}`} {
		response, err := protojson.DecodeResponse(functiontest.Object(t, text))
		if err != nil {
			t.Fatal(err)
		}
		functiontest.Equal(t, protojson.EncodeResponse(response), text)
	}
}

func TestOtherSpellingsReadTheSame(t *testing.T) {
	usual := functiontest.Request(t, `{desired: {composite: {ready: READY_TRUE, connectionDetails: {k: "+/8="}}}, requiredSchemas: {a: {openapiV3: {}}}}`)
	other := functiontest.Request(t, `{desired: {composite: {ready: 1, connection_details: {k: "-_8"}}}, required_schemas: {a: {openapi_v3: {}}}, meta: {tag: t}, context: null}`)
	if diff := cmp.Diff(usual, other); diff != "" {
		t.Error(diff)
	}
}

func TestFaultsNameTheField(t *testing.T) {
	for text, want := range map[string]string{
		`{observd: {}}`:                                          "observd is not a field: use one of meta, observed",
		`{observed: {composite: {kind: X}}}`:                     "observed.composite.kind is not a field",
		`{desired: {resources: []}}`:                             "desired.resources is an array, not an object",
		`{desired: {composite: {ready: {}}}}`:                    "desired.composite.ready is not one of READY_UNSPECIFIED",
		`{requiredResources: {a: {items: [{resource: 1}]}}}`:     "requiredResources.a.items[0].resource is a number",
		`{credentials: {a: {credentialData: {data: {k: p!w}}}}}`: "credentials.a.credentialData.data.k is not base64",
	} {
		if _, _, err := protojson.DecodeRequest(functiontest.Object(t, text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzDecodeRequest(f *testing.F) {
	f.Add(fullRequest)
	f.Fuzz(func(t *testing.T, text string) {
		var encoded function.Object
		if yaml.Unmarshal([]byte(text), &encoded) != nil {
			return
		}
		request, input, err := protojson.DecodeRequest(encoded)
		if err != nil {
			return
		}
		again, _, err := protojson.DecodeRequest(protojson.EncodeRequest(request, input))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(protojson.EncodeRequest(request, nil), protojson.EncodeRequest(again, nil)); diff != "" {
			t.Fatal(diff)
		}
	})
}
