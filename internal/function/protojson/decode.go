package protojson

import (
	"github.com/monoplane/monoplane/internal/function"
)

// DecodeRequest reads a RunFunctionRequest, and returns the step's input apart. Like any protobuf parser it also
// takes snake_case keys and numbered enums, and refuses unknown fields. Whole numbers come out as int64.
func DecodeRequest(encoded function.Object) (request *function.Request, input function.Object, err error) {
	root := node{value: encoded, err: &err}
	fields := root.message("meta", "observed", "desired", "input", "context",
		"requiredResources", "extraResources", "requiredSchemas", "credentials")
	fields["meta"].message("tag", "capabilities")
	input = fields["input"].object()
	request = &function.Request{
		Observed:          decodeState(fields["observed"]),
		Desired:           decodeState(fields["desired"]),
		Context:           fields["context"].object(),
		RequiredResources: decodeMap(fields["requiredResources"], decodeItems),
		ExtraResources:    decodeMap(fields["extraResources"], decodeItems),
		RequiredSchemas:   decodeMap(fields["requiredSchemas"], func(n node) function.Object { return n.only("openapiV3").object() }),
		Credentials: decodeMap(fields["credentials"], func(n node) map[string][]byte {
			return decodeMap(n.only("credentialData").only("data"), node.bytes)
		}),
	}
	if err != nil {
		return nil, nil, err
	}
	return request, input, nil
}

// DecodeResponse reads a RunFunctionResponse, by the same rules as DecodeRequest.
func DecodeResponse(encoded function.Object) (response *function.Response, err error) {
	root := node{value: encoded, err: &err}
	fields := root.message("meta", "desired", "context", "output", "results", "conditions", "requirements")
	response = &function.Response{
		TTL:          fields["meta"].message("tag", "ttl")["ttl"].duration(),
		Desired:      decodeState(fields["desired"]),
		Context:      fields["context"].object(),
		Output:       fields["output"].object(),
		Results:      decodeList(fields["results"], decodeResult),
		Conditions:   decodeList(fields["conditions"], decodeCondition),
		Requirements: decodeRequirements(fields["requirements"]),
	}
	if err != nil {
		return nil, err
	}
	return response, nil
}

func decodeState(n node) function.State {
	fields := n.message("composite", "resources")
	return function.State{Composite: decodeResource(fields["composite"]), Resources: decodeMap(fields["resources"], decodeResource)}
}

func decodeResource(n node) function.Resource {
	fields := n.message("resource", "connectionDetails", "ready")
	return function.Resource{
		Object:            fields["resource"].object(),
		ConnectionDetails: decodeMap(fields["connectionDetails"], node.bytes),
		Ready:             function.Readiness(fields["ready"].enum(readinessNames)),
	}
}

func decodeItems(n node) []function.Object {
	return decodeList(n.only("items"), func(item node) function.Object { return decodeResource(item).Object })
}

func decodeResult(n node) function.Result {
	fields := n.message("severity", "reason", "message", "target")
	return function.Result{
		Severity: function.Severity(fields["severity"].enum(severityNames)),
		Reason:   fields["reason"].text(),
		Message:  fields["message"].text(),
		Target:   function.Target(fields["target"].enum(targetNames)),
	}
}

func decodeCondition(n node) function.Condition {
	fields := n.message("type", "status", "reason", "message", "target")
	return function.Condition{
		Type:    fields["type"].text(),
		Status:  statuses[fields["status"].enum(statusNames)],
		Reason:  fields["reason"].text(),
		Message: fields["message"].text(),
		Target:  function.Target(fields["target"].enum(targetNames)),
	}
}

func decodeRequirements(n node) function.Requirements {
	fields := n.message("resources", "extraResources", "schemas")
	return function.Requirements{
		Resources:      decodeMap(fields["resources"], decodeSelector),
		ExtraResources: decodeMap(fields["extraResources"], decodeSelector),
		Schemas: decodeMap(fields["schemas"], func(n node) function.SchemaSelector {
			fields := n.message("apiVersion", "kind")
			return function.SchemaSelector{APIVersion: fields["apiVersion"].text(), Kind: fields["kind"].text()}
		}),
	}
}

func decodeSelector(n node) function.ResourceSelector {
	fields := n.message("apiVersion", "kind", "namespace", "matchName", "matchLabels")
	return function.ResourceSelector{
		APIVersion:  fields["apiVersion"].text(),
		Kind:        fields["kind"].text(),
		Namespace:   fields["namespace"].text(),
		MatchName:   fields["matchName"].text(),
		MatchLabels: decodeMap(fields["matchLabels"].only("labels"), node.text),
	}
}
