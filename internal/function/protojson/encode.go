// Package protojson converts requests and responses to and from the JSON form of the RunFunction protocol.
//
// That form is handled as unstructured content, which shares its objects with what it was made from: keys are
// camelCase, bytes are base64, enums are names, and a field at its default is absent.
package protojson

import (
	"encoding/base64"
	"reflect"
	"slices"
	"strconv"

	"github.com/monoplane/monoplane/internal/function"
)

// The names of each enum's values, by number.
var (
	readinessNames = []string{"READY_UNSPECIFIED", "READY_TRUE", "READY_FALSE"}
	severityNames  = []string{"SEVERITY_UNSPECIFIED", "SEVERITY_FATAL", "SEVERITY_WARNING", "SEVERITY_NORMAL"}
	targetNames    = []string{"TARGET_UNSPECIFIED", "TARGET_COMPOSITE", "TARGET_COMPOSITE_AND_CLAIM"}
	statusNames    = []string{"STATUS_CONDITION_UNSPECIFIED", "STATUS_CONDITION_UNKNOWN", "STATUS_CONDITION_TRUE", "STATUS_CONDITION_FALSE"}
	statuses       = []function.ConditionStatus{"", function.ConditionUnknown, function.ConditionTrue, function.ConditionFalse}
)

// EncodeRequest returns a RunFunctionRequest. The input may be nil.
func EncodeRequest(request *function.Request, input function.Object) function.Object {
	return message(function.Object{
		"observed":          encodeState(request.Observed),
		"desired":           encodeState(request.Desired),
		"input":             input,
		"context":           request.Context,
		"requiredResources": encodeMap(request.RequiredResources, encodeItems),
		"extraResources":    encodeMap(request.ExtraResources, encodeItems),
		"requiredSchemas": encodeMap(request.RequiredSchemas, func(schema function.Object) function.Object {
			return message(function.Object{"openapiV3": schema})
		}),
		"credentials": encodeMap(request.Credentials, func(data map[string][]byte) function.Object {
			return function.Object{"credentialData": message(function.Object{"data": encodeBytes(data)})}
		}),
	})
}

// EncodeResponse returns a RunFunctionResponse. The protocol has no place for Held, which is left out.
func EncodeResponse(response *function.Response) function.Object {
	var meta function.Object
	if response.TTL != 0 {
		meta = function.Object{"ttl": strconv.FormatFloat(response.TTL.Seconds(), 'f', -1, 64) + "s"}
	}
	return message(function.Object{
		"meta":         meta,
		"desired":      unlessEmpty(encodeState(response.Desired)),
		"context":      response.Context,
		"output":       response.Output,
		"requirements": unlessEmpty(encodeRequirements(response.Requirements)),
		"results": encodeList(response.Results, func(r function.Result) function.Object {
			return message(function.Object{
				"severity": encodeEnum(r.Severity, severityNames), "reason": r.Reason, "message": r.Message,
				"target": encodeEnum(r.Target, targetNames),
			})
		}),
		"conditions": encodeList(response.Conditions, func(c function.Condition) function.Object {
			return message(function.Object{
				"type": c.Type, "status": encodeEnum(slices.Index(statuses, c.Status), statusNames),
				"reason": c.Reason, "message": c.Message, "target": encodeEnum(c.Target, targetNames),
			})
		}),
	})
}

func encodeState(state function.State) function.Object {
	return message(function.Object{
		"composite": unlessEmpty(encodeResource(state.Composite)),
		"resources": encodeMap(state.Resources, encodeResource),
	})
}

func encodeResource(resource function.Resource) function.Object {
	return message(function.Object{
		"resource":          resource.Object,
		"connectionDetails": encodeBytes(resource.ConnectionDetails),
		"ready":             encodeEnum(resource.Ready, readinessNames),
	})
}

func encodeItems(objects []function.Object) function.Object {
	return message(function.Object{"items": encodeList(objects, func(object function.Object) function.Object {
		return encodeResource(function.Resource{Object: object})
	})})
}

func encodeRequirements(requirements function.Requirements) function.Object {
	return message(function.Object{
		"resources":      encodeMap(requirements.Resources, encodeSelector),
		"extraResources": encodeMap(requirements.ExtraResources, encodeSelector),
		"schemas": encodeMap(requirements.Schemas, func(s function.SchemaSelector) function.Object {
			return message(function.Object{"apiVersion": s.APIVersion, "kind": s.Kind})
		}),
	})
}

func encodeSelector(s function.ResourceSelector) function.Object {
	encoded := message(function.Object{"apiVersion": s.APIVersion, "kind": s.Kind, "namespace": s.Namespace, "matchName": s.MatchName})
	if s.MatchName == "" && s.MatchLabels != nil {
		encoded["matchLabels"] = message(function.Object{"labels": encodeMap(s.MatchLabels, func(value string) string { return value })})
	}
	return encoded
}

// message drops the fields that are nil or an empty string.
func message(fields function.Object) function.Object {
	for key, value := range fields {
		if reflect.ValueOf(value).IsZero() {
			delete(fields, key)
		}
	}
	return fields
}

func unlessEmpty(object function.Object) function.Object {
	if len(object) == 0 {
		return nil
	}
	return object
}

func encodeEnum[Enum ~int](value Enum, names []string) string {
	if value <= 0 || int(value) >= len(names) {
		return ""
	}
	return names[value]
}

func encodeBytes(data map[string][]byte) function.Object {
	return encodeMap(data, base64.StdEncoding.EncodeToString)
}

func encodeMap[From, To any](entries map[string]From, encode func(From) To) function.Object {
	if len(entries) == 0 {
		return nil
	}
	encoded := make(function.Object, len(entries))
	for key, value := range entries {
		encoded[key] = encode(value)
	}
	return encoded
}

func encodeList[From any](elements []From, encode func(From) function.Object) (encoded []any) {
	for _, element := range elements {
		encoded = append(encoded, encode(element))
	}
	return encoded
}
