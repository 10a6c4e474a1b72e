package render

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
)

const (
	// apiVersion is that of the documents that are not resources: results and the context.
	apiVersion = "render.crossplane.io/v1beta1"
	// transitionTime is fixed, so that the same input gives the same output.
	transitionTime = "2024-01-01T00:00:00Z"
)

var severityNames = map[function.Severity]string{
	function.SeverityUnspecified: "SEVERITY_UNSPECIFIED", function.SeverityWarning: "SEVERITY_WARNING", function.SeverityNormal: "SEVERITY_NORMAL",
}

// Include says what is printed besides the resources and the subject's status.
type Include struct {
	// Whole adds the subject's spec and all its metadata.
	Whole            bool
	Results, Context bool
}

// IsResource reports whether a rendered document is neither a result nor the context.
func IsResource(document *unstructured.Unstructured) bool {
	return document.GetAPIVersion() != apiVersion
}

// ResultDocument returns a step's message as it is printed.
func ResultDocument(result compose.Result) function.Object {
	document := function.Object{"apiVersion": apiVersion, "kind": "Result", "step": result.Step, "severity": severityNames[result.Severity], "message": result.Message}
	if result.Reason != "" {
		document["reason"] = result.Reason
	}
	return document
}

func (i Include) documents(subject *unstructured.Unstructured, resources []*unstructured.Unstructured, results []compose.Result, context function.Object) []*unstructured.Unstructured {
	if !i.Whole {
		status := subject.Object["status"]
		subject = kube.RefOf(subject).Empty()
		subject.Object["status"] = status
	}
	documents := append([]*unstructured.Unstructured{subject}, resources...)
	if i.Results {
		for _, result := range results {
			documents = append(documents, &unstructured.Unstructured{Object: ResultDocument(result)})
		}
	}
	if i.Context {
		documents = append(documents, &unstructured.Unstructured{Object: function.Object{"apiVersion": apiVersion, "kind": "Context", "fields": function.CopyObject(context)}})
	}
	return documents
}

func setCondition(status function.Object, condition crossplane.Condition) {
	entry := function.Object{"type": condition.Type, "status": string(condition.Status), "reason": condition.Reason, "lastTransitionTime": transitionTime}
	if condition.Message != "" {
		entry["message"] = condition.Message
	}
	others := slices.DeleteFunc(function.Field[[]any](status, "conditions"), func(item any) bool {
		existing, _ := item.(function.Object)
		return existing["type"] == condition.Type
	})
	status["conditions"] = append(others, entry)
}
