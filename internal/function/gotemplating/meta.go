package gotemplating

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
)

// metaAPIVersion marks the documents that are instructions to the function, and not resources.
const metaAPIVersion = "meta.gotemplating.fn.crossplane.io/v1alpha1"

func (b *builder) addMeta(kind string, document function.Object) error {
	with := func(field string, add func(function.Object) error) error {
		if _, found := document[field]; !found {
			return fmt.Errorf("%s is required", field)
		}
		return add(document)
	}
	switch kind {
	case "CompositeConnectionDetails":
		b.addConnectionDetails(document)
		return nil
	case "Context":
		return with("data", b.addContext)
	case "ClaimConditions":
		return with("conditions", b.addConditions)
	case "ExtraResources":
		return with("requirements", b.addRequirements)
	}
	return function.NotOneOf("kind", kind, "ClaimConditions", "CompositeConnectionDetails", "Context", "ExtraResources")
}

// missingValue is what a template prints for a field that is not there.
const missingValue = "<no value>"

// addConnectionDetails never fails: templates print these before the resources that they come from exist.
func (b *builder) addConnectionDetails(document function.Object) {
	data, err := objectField(document, "data")
	if err != nil {
		b.Warnf("CompositeConnectionDetails: %v", err)
	}
	composite := &b.Desired.Composite
	for _, key := range slices.Sorted(maps.Keys(data)) {
		encoded, isText := data[key].(string)
		if !isText {
			if data[key] != nil {
				b.Warnf("connection detail %q is %s, and is left out; use toString and b64enc", key, fieldpath.TypeOf(data[key]))
			}
			continue
		}
		decoded, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil && encoded != missingValue {
			b.Warnf("connection detail %q is not base64, so its value is wrong; use b64enc", key)
		}
		if composite.ConnectionDetails == nil {
			composite.ConnectionDetails = map[string][]byte{}
		}
		composite.ConnectionDetails[key] = decoded
	}
}

func (b *builder) addContext(document function.Object) error {
	data, err := objectField(document, "data")
	if err != nil {
		return err
	}
	if !b.ownsContext {
		b.Context, b.ownsContext = function.CopyObject(b.Context), true
	}
	function.Overlay(b.Context, data)
	return nil
}

// decodeKnown decodes the named fields of an object. Templates copy whole conditions, so other fields are no fault.
func decodeKnown(value any, into any, names ...string) error {
	object, isObject := value.(function.Object)
	if !isObject {
		return fmt.Errorf("it is %s, not an object", fieldpath.TypeOf(value))
	}
	known := function.Object{}
	for _, name := range names {
		known[name] = object[name]
	}
	return function.Decode(known, into)
}

var reservedConditions = []string{"Ready", "Synced", "Healthy"}

func (b *builder) addConditions(document function.Object) error {
	list, isList := document["conditions"].([]any)
	if !isList && document["conditions"] != nil {
		return fmt.Errorf("conditions is %s, not a list", fieldpath.TypeOf(document["conditions"]))
	}
	for i, element := range list {
		var spec struct {
			Type    string                   `json:"type"`
			Status  function.ConditionStatus `json:"status"`
			Reason  string                   `json:"reason"`
			Message string                   `json:"message"`
			Target  string                   `json:"target"`
		}
		if err := decodeKnown(element, &spec, "type", "status", "reason", "message", "target"); err != nil {
			return fmt.Errorf("conditions[%d]: %w", i, err)
		}
		if slices.Contains(reservedConditions, spec.Type) {
			return fmt.Errorf("conditions[%d]: type %s is set by the control plane; choose another", i, spec.Type)
		}
		added := function.Condition{Type: spec.Type, Status: spec.Status, Reason: spec.Reason, Message: spec.Message, Target: function.TargetComposite}
		if spec.Status != function.ConditionTrue && spec.Status != function.ConditionFalse {
			added.Status = function.ConditionUnknown
		}
		if spec.Target == "CompositeAndClaim" {
			added.Target = function.TargetCompositeAndClaim
		}
		b.Conditions = append(b.Conditions, added)
	}
	return nil
}

func (b *builder) addRequirements(document function.Object) error {
	requirements, err := objectField(document, "requirements")
	if err != nil {
		return err
	}
	wanted := &b.Requirements
	if wanted.Resources == nil {
		wanted.Resources, wanted.ExtraResources = map[string]function.ResourceSelector{}, map[string]function.ResourceSelector{}
	}
	for _, key := range slices.Sorted(maps.Keys(requirements)) {
		selector, err := selectorOf(requirements[key])
		if err != nil {
			return fmt.Errorf("requirement %q: %w", key, err)
		}
		if earlier, repeated := wanted.Resources[key]; repeated && earlier.Namespace == "" {
			return fmt.Errorf("requirement %q is also in an earlier document; give each its own key", key)
		} else if repeated {
			b.Warnf("requirement %q is in several documents, and only the last is fetched; give each its own key", key)
		}
		wanted.Resources[key] = selector
		if selector.Namespace == "" {
			wanted.ExtraResources[key] = selector
		}
	}
	return nil
}

func selectorOf(value any) (function.ResourceSelector, error) {
	var spec struct {
		APIVersion  string            `json:"apiVersion"`
		Kind        string            `json:"kind"`
		Namespace   string            `json:"namespace"`
		MatchName   string            `json:"matchName"`
		MatchLabels map[string]string `json:"matchLabels"`
	}
	err := decodeKnown(value, &spec, "apiVersion", "kind", "namespace", "matchName", "matchLabels")
	if spec.MatchName != "" {
		spec.MatchLabels = nil
	} else if spec.MatchLabels == nil {
		spec.MatchLabels = map[string]string{}
	}
	return function.ResourceSelector(spec), err
}
