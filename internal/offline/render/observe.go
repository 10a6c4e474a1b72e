package render

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/nearest"
)

// observeAndRun runs the pipeline until every partial child has been laid over its desired form, and then once more.
// A child may be composed only after another is observed, so that can take several runs.
func observeAndRun(ctx context.Context, from sources, pipeline *compose.Pipeline, xr *unstructured.Unstructured, input Input) (*compose.Outcome, error) {
	state := compose.Input{Composite: xr, Context: from.Context}
	observe := func(child *unstructured.Unstructured) {
		child = asStored(child)
		if xr.GetNamespace() != "" {
			child.SetNamespace(xr.GetNamespace())
		}
		state.Children = append(state.Children, compose.Observed{Object: child, ConnectionDetails: input.ConnectionDetails[compose.ResourceName(child)]})
	}
	var partial []*unstructured.Unstructured
	for _, child := range input.Observed {
		switch {
		case kube.RefOf(child) == kube.RefOf(xr) || !IsResource(child):
			// These come along when the output of one run is the observed state of the next.
		case child.GetName() == "" || child.GetKind() == "":
			partial = append(partial, child)
		default:
			observe(child)
		}
	}
	for {
		outcome, err := compose.Run(ctx, pipeline, state, from)
		if err != nil || len(partial) == 0 {
			return outcome, err
		}
		before := len(partial)
		partial = slices.DeleteFunc(partial, func(part *unstructured.Unstructured) bool {
			whole := completed(part, outcome)
			if whole != nil {
				observe(whole)
			}
			return whole != nil
		})
		if len(partial) == before {
			if err := refusals(outcome); err != nil {
				return nil, err
			}
			return nil, notComposed(compose.ResourceName(partial[0]), outcome)
		}
	}
}

func completed(part *unstructured.Unstructured, outcome *compose.Outcome) *unstructured.Unstructured {
	for _, child := range outcome.Children {
		if child.Name == compose.ResourceName(part) && child.Desired != nil {
			whole := child.Desired.DeepCopy()
			function.Overlay(whole.Object, part.Object)
			return whole
		}
	}
	return nil
}

func notComposed(name string, outcome *compose.Outcome) error {
	var names []string
	for _, child := range outcome.Children {
		if child.Name != name {
			names = append(names, child.Name)
		}
	}
	return fmt.Errorf("observed resource %q is not composed, so it needs its own apiVersion, kind and metadata.name%s", name, nearest.Hint(name, names))
}
