package remote

import (
	"fmt"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/remote/wire"
)

// statuses are by their number in the protocol. Any other number reads as unknown.
var statuses = map[int32]function.ConditionStatus{2: function.ConditionTrue, 3: function.ConditionFalse}

func decodeResponse(message *wire.Response) *function.Response {
	wanted := message.GetRequirements()
	response := &function.Response{
		Desired: function.State{
			Composite: decodeResource(message.GetDesired().GetComposite()),
			Resources: mapValues(message.GetDesired().GetResources(), decodeResource),
		},
		Context: decodeObject(message.GetContext()),
		Output:  decodeObject(message.GetOutput()),
		TTL:     max(0, message.GetMeta().GetTtl().AsDuration()),
		Requirements: function.Requirements{
			Resources:      mapValues(wanted.GetResources(), decodeSelector),
			ExtraResources: mapValues(wanted.GetExtraResources(), decodeSelector),
			Schemas: mapValues(wanted.GetSchemas(), func(s *wire.SchemaSelector) function.SchemaSelector {
				return function.SchemaSelector{APIVersion: s.GetApiVersion(), Kind: s.GetKind()}
			}),
		},
	}
	for _, result := range message.GetResults() {
		response.Results = append(response.Results, function.Result{
			Severity: function.Severity(result.GetSeverity()), Reason: result.GetReason(), Message: result.GetMessage(),
			Target: function.Target(result.GetTarget()),
		})
	}
	for _, condition := range message.GetConditions() {
		status, known := statuses[condition.GetStatus()]
		if !known {
			status = function.ConditionUnknown
		}
		response.Conditions = append(response.Conditions, function.Condition{
			Type: condition.GetType(), Status: status, Reason: condition.GetReason(), Message: condition.GetMessage(),
			Target: function.Target(condition.GetTarget()),
		})
	}
	if key := emptyName(wanted.GetResources(), wanted.GetExtraResources()); key != nil {
		response.Fail(fmt.Errorf("requirement %q has an empty matchName; give a name, or match by labels", *key))
	}
	return response
}

// emptyName finds a requirement for the object named "", which would otherwise be taken for one for every object.
func emptyName(requirements ...map[string]*wire.ResourceSelector) (first *string) {
	for _, selectors := range requirements {
		for key, selector := range selectors {
			if selector.MatchName != nil && selector.GetMatchName() == "" && (first == nil || key < *first) {
				first = &key
			}
		}
	}
	return first
}

func decodeObject(message *structpb.Struct) function.Object {
	if message == nil {
		return nil
	}
	return function.CopyObject(message.AsMap())
}

func decodeResource(message *wire.Resource) function.Resource {
	return function.Resource{
		Object: decodeObject(message.GetResource()), ConnectionDetails: message.GetConnectionDetails(), Ready: function.Readiness(message.GetReady()),
	}
}

func decodeSelector(message *wire.ResourceSelector) function.ResourceSelector {
	return function.ResourceSelector{
		APIVersion: message.GetApiVersion(), Kind: message.GetKind(), Namespace: message.GetNamespace(),
		MatchName: message.GetMatchName(), MatchLabels: message.GetMatchLabels().GetLabels(),
	}
}
