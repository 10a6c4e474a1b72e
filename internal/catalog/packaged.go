package catalog

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	apiextensions "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	ops "github.com/monoplane/monoplane/api/ops/v1alpha1"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/gotemplating"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/xpkg"
)

// packagedEndpoint returns where a Function's active revision runs.
func packagedEndpoint(ctx context.Context, client *kube.Client, installed *pkg.Function, capability string) (string, error) {
	revision, err := client.Get(ctx, kube.Ref{Kind: pkg.FunctionRevisionGroupVersionKind, Name: installed.Status.ActiveRevision})
	if err != nil {
		return "", err
	}
	if revision == nil || function.Field[string](revision.Object, "status", "digest") == "" {
		return "", notRunning(ctx, client, installed.Name)
	}
	if capabilities, _, _ := unstructured.NestedStringSlice(revision.Object, "status", "capabilities"); !xpkg.HasCapability(capabilities, capability) {
		return "", fmt.Errorf("its package lacks the capability %q; use another function, or list that in spec.capabilities of its crossplane.yaml", capability)
	}
	if endpoint := function.Field[string](revision.Object, "status", "endpoint"); endpoint != "" {
		return endpoint, nil
	}
	return "", notRunning(ctx, client, installed.Name)
}

func notRunning(ctx context.Context, client *kube.Client, name string) error {
	object, err := client.Get(ctx, kube.Ref{Kind: pkg.FunctionGroupVersionKind, Name: name})
	if err != nil {
		return err
	}
	if object != nil {
		if healthy := crossplane.ConditionOf(object.Object, pkg.TypeHealthy); healthy.IsFalse() && healthy.Message != "" {
			return errors.New(healthy.Message)
		}
	}
	return errors.New("its package has not started yet")
}

// byImageReader files a pipeline under the functions whose inputs would read files from the image.
var byImageReader = &kube.Index{Values: func(object *unstructured.Unstructured) (names []string) {
	for _, item := range function.Field[[]any](object.Object, "spec", "pipeline") {
		if step, _ := item.(map[string]any); gotemplating.NeedsImage(function.Field[map[string]any](step, "input")) {
			names = append(names, function.Field[string](step, "functionRef", "name"))
		}
	}
	return names
}}

// NeedsPackage reports whether a Function's package has to run. Beside a built-in function, that is so only while
// a stored pipeline has an input for it.
func NeedsPackage(ctx context.Context, client *kube.Client, name string, choice Choice) (bool, error) {
	if choice.Package == "" || choice.BuiltIn == "" {
		return choice.Package != "", nil
	}
	for _, kind := range []schema.GroupVersionKind{apiextensions.CompositionRevisionGroupVersionKind, ops.OperationGroupVersionKind} {
		if readers, err := client.ListByIndex(ctx, kind, byImageReader, name); len(readers) > 0 || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}
