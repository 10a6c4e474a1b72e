package kubernetes

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	kubernetesapi "github.com/monoplane/monoplane/api/kubernetes"
	"github.com/monoplane/monoplane/internal/function/predicate"
)

var queries = predicate.NewLanguage("object")

// A readiness says why an object is not ready, or nothing if it is.
type readiness func(ctx context.Context, object *unstructured.Unstructured) string

func readinessOf(spec kubernetesapi.Readiness) (readiness, error) {
	if spec.Policy != kubernetesapi.DeriveFromCelQuery {
		return func(_ context.Context, object *unstructured.Unstructured) string {
			return byConditions(spec.Policy, object)
		}, nil
	}
	query, err := queries.Compile(spec.CelQuery)
	if err != nil {
		return nil, fmt.Errorf("spec.readiness.celQuery: %w", err)
	}
	return func(ctx context.Context, object *unstructured.Unstructured) string {
		if holds, err := query.Holds(ctx, map[string]any{"object": object.Object}); err != nil {
			return "spec.readiness.celQuery: " + err.Error()
		} else if !holds {
			return "spec.readiness.celQuery is false"
		}
		return ""
	}, nil
}

func byConditions(policy string, object *unstructured.Unstructured) string {
	var conditions []crossplane.Condition
	switch policy {
	case kubernetesapi.DeriveFromObject:
		conditions = append(conditions, crossplane.ConditionOf(object.Object, crossplane.TypeReady))
	case kubernetesapi.AllTrue:
		if conditions = crossplane.ConditionsOf(object.Object); len(conditions) == 0 {
			return "The object has no conditions yet"
		}
	}
	for _, condition := range conditions {
		if !condition.IsTrue() {
			return strings.TrimSuffix("The object's condition "+condition.Type+" is not true: "+condition.Message, ": ")
		}
	}
	return ""
}
