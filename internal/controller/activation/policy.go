// Package activation serves the kinds of ManagedResourceDefinitions, and activates those that a policy names.
//
// Start runs both controllers. Those who have kinds of their own to activate ask Wanted or Patterns.
package activation

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/apiextensions/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

var (
	definitionKind = v1alpha1.ManagedResourceDefinitionGroupVersionKind
	policyKind     = v1alpha1.ManagedResourceActivationPolicyGroupVersionKind
)

// Start runs the controllers until the context ends or stop is called.
func Start(ctx context.Context, client *kube.Client, log *slog.Logger) (stop func()) {
	definitions := loop.Start(ctx, client, log, loop.Spec{Name: "mrd", Kind: definitionKind, Pausable: true, Reconcile: reconcileDefinition})
	policies := loop.Start(ctx, client, log, loop.Spec{Name: "mrap", Kind: policyKind, Pausable: true, Reconcile: reconcilePolicy})
	return func() {
		definitions.Stop()
		policies.Stop()
	}
}

// InstallDefault makes the policy named default, unless there is one or it would have no patterns.
func InstallDefault(ctx context.Context, client *kube.Client, patterns []string) error {
	if len(patterns) == 0 {
		return nil
	}
	ref := kube.Ref{Kind: policyKind, Name: v1alpha1.DefaultActivationPolicy}
	policy, err := client.Get(ctx, ref)
	if policy == nil && err == nil {
		policy = ref.Empty()
		policy.Object["spec"] = map[string]any{"activate": patterns}
		_, err = client.Create(ctx, policy)
	}
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("cannot create %s: %w", ref, err)
	}
	return nil
}

func patternsOf(policy *unstructured.Unstructured) []string {
	patterns, _, _ := unstructured.NestedStringSlice(policy.Object, "spec", "activate")
	return patterns
}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // The policy reports a malformed one.
		return matched
	})
}

func policiesInForce(ctx context.Context, client *kube.Client) ([]*unstructured.Unstructured, error) {
	policies, err := client.List(ctx, policyKind, "", nil)
	return slices.DeleteFunc(policies, func(policy *unstructured.Unstructured) bool {
		return policy.GetDeletionTimestamp() != nil || policy.GetAnnotations()[crossplane.AnnotationPaused] == "true"
	}), err
}

// Wanted reports whether any policy activates the definition of a name.
func Wanted(ctx context.Context, client *kube.Client, name string) (bool, error) {
	policies, err := policiesInForce(ctx, client)
	return slices.ContainsFunc(policies, func(policy *unstructured.Unstructured) bool { return matches(patternsOf(policy), name) }), err
}

// Patterns returns what someone has asked to activate: the patterns of all policies, but for the default policy's *.
func Patterns(ctx context.Context, client *kube.Client) ([]string, error) {
	policies, err := policiesInForce(ctx, client)
	var all []string
	for _, policy := range policies {
		all = append(all, slices.DeleteFunc(patternsOf(policy), func(pattern string) bool {
			return pattern == "*" && policy.GetName() == v1alpha1.DefaultActivationPolicy
		})...)
	}
	return all, err
}

// IsActive reports whether a ManagedResourceDefinition is to be served.
func IsActive(definition *unstructured.Unstructured) bool {
	state, _, _ := unstructured.NestedString(definition.Object, "spec", "state")
	return state == v1alpha1.StateActive
}

func reconcilePolicy(ctx context.Context, pass *loop.Pass) error {
	definitions, err := pass.Client.List(ctx, definitionKind, "", nil)
	if err != nil {
		return err
	}
	patterns := patternsOf(pass.Object)
	var problems []error
	for i, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			problems = append(problems, fmt.Errorf("spec.activate[%d]: %q is not a pattern; write a name, with * for any text", i, pattern))
		}
	}
	var activated []any
	for _, definition := range definitions {
		if !matches(patterns, definition.GetName()) {
			continue
		}
		if !IsActive(definition) {
			_, err := pass.Client.Patch(ctx, kube.RefOf(definition), map[string]any{"spec": map[string]any{"state": v1alpha1.StateActive}})
			if err != nil {
				problems = append(problems, fmt.Errorf("cannot activate %s: %w", definition.GetName(), err))
				continue
			}
		}
		activated = append(activated, definition.GetName())
	}
	pass.SetStatus("activated", activated)
	if err := errors.Join(problems...); err != nil {
		pass.SetCondition(crossplane.False(v1alpha1.TypeHealthy, v1alpha1.ReasonUnhealthy, err.Error()))
		return err
	}
	pass.SetCondition(crossplane.True(v1alpha1.TypeHealthy, v1alpha1.ReasonHealthy))
	return nil
}
