// Package render composes a resource from files, with the engine that the controller runs and no API server.
//
// Fill a World with what functions may ask for, then call Composite or Operation. Either result lists its Documents.
package render

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/gather"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/xrd"
)

// Input is one composite resource as it stands. Composite changes none of it.
type Input struct {
	// Subject is a composite resource or a claim.
	Subject *unstructured.Unstructured
	// Compositions are chosen from as a plane chooses. Documents of other kinds are passed over.
	Compositions []manifest.Document
	// Observed are the children that exist. One without a name is laid over what the Composition makes of it.
	Observed []*unstructured.Unstructured
	// ConnectionDetails are the observed children's, by resource name.
	ConnectionDetails map[string]map[string][]byte
}

// Output is what one run of the pipeline leads to.
type Output struct {
	*compose.Outcome
	// XR is the whole composite resource, with its new status.
	XR         *unstructured.Unstructured
	Definition xrd.Definition
	// Warnings are about the input, and are not the functions' own.
	Warnings []string
}

// Composite runs a Composition. It is an error if any child could not be applied.
func Composite(ctx context.Context, world *World, input Input) (*Output, error) {
	compositions, err := readCompositions(input.Compositions)
	if err != nil {
		return nil, err
	}
	output := &Output{}
	if output.Definition, err = definitionOf(world, input.Subject, compositions); err != nil {
		return nil, err
	}
	if err := output.store(world, input.Subject); err != nil {
		return nil, err
	}
	xr := gather.Composite{Unstructured: output.XR, Definition: output.Definition}
	chosen, err := choose(xr, compositions)
	if err != nil {
		return nil, err
	}
	output.Warnings = append(output.Warnings, chosen.warnings...)
	if err := prepare(xr, &chosen.Composition); err != nil {
		return nil, err
	}
	// What was written may have made a place for more defaults.
	if err := output.conform(world); err != nil {
		return nil, err
	}
	pipeline, err := compose.NewPipeline(&chosen.Spec)
	if err == nil {
		_, defined := world.Kinds.Definition(input.Subject.GroupVersionKind().GroupKind())
		output.Outcome, err = observeAndRun(ctx, sources{World: world, namespace: xr.GetNamespace(), scopeUnknown: !defined}, pipeline, xr.Unstructured, input)
	}
	if err == nil {
		err = refusals(output.Outcome)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: Composition %s: %w", chosen.at, chosen.Name, err)
	}
	output.warnOfMissingNamespaces(world)
	output.warnOfItself(chosen.Name)
	return output, output.report(world, xr, pipeline.Legacy())
}

func (o *Output) warnOfMissingNamespaces(world *World) {
	for _, child := range o.Applied() {
		if namespaced, _, _ := world.Kinds.Namespaced(child.GroupVersionKind()); namespaced && child.GetNamespace() == "" {
			o.Warnings = append(o.Warnings, fmt.Sprintf("resource %q: %s is namespaced; on a plane, it or the %s needs a metadata.namespace",
				compose.ResourceName(child), child.GetKind(), o.XR.GetKind()))
		}
	}
}

// warnOfItself stands in for the limits on nesting, since only one level is composed here.
func (o *Output) warnOfItself(composition string) {
	for _, child := range o.Applied() {
		chosen, selector := compose.Machinery[string](child, "compositionRef", "name"), compose.Machinery[function.Object](child, "compositionSelector")
		if (chosen == composition || chosen == "" && selector == nil) && compose.SameInput(o.XR, child) {
			o.Warnings = append(o.Warnings, fmt.Sprintf("resource %q: it is of the same kind and spec as its composite resource; unless it gets another Composition, "+
				"that composes itself without end, and a plane stops it", compose.ResourceName(child)))
		}
	}
}

// prepare writes into a composite resource what the controller does before it composes.
func prepare(xr gather.Composite, composition *v1.Composition) error {
	compose.Identify(xr.Unstructured)
	if xr.Definition.Scope == v1.ScopeLegacyCluster {
		compose.DefaultConnectionSecret(xr.Unstructured, composition.Spec.WriteConnectionSecretsToNamespace)
	}
	if err := unstructured.SetNestedField(xr.Object, composition.Name, xr.Definition.MachineryPath("compositionRef", "name")...); err != nil {
		return fmt.Errorf("%s: %w", kube.RefOf(xr.Unstructured), err)
	}
	return nil
}

func refusals(outcome *compose.Outcome) error {
	var all []error
	for _, child := range outcome.Children {
		if child.Action == compose.Refuse {
			all = append(all, fmt.Errorf("resource %q: %s", child.Name, child.Reason))
		}
	}
	return errors.Join(all...)
}

// report writes into the composite resource what the controller does after it has applied the children.
func (o *Output) report(world *World, xr gather.Composite, legacy bool) error {
	if legacy {
		o.PatchSelf(o.XR)
	}
	var refs []kube.Ref
	for _, child := range o.Referenced() {
		refs = append(refs, kube.RefOf(child))
	}
	xr.SetRefs(refs)

	status := function.CopyObject(function.Field[function.Object](o.XR.Object, "status"))
	// With no XRD to go by, a field that the Composition sets is taken to be declared.
	_, defined := world.Kinds.Definition(o.XR.GroupVersionKind().GroupKind())
	_, sets := function.Field[function.Object](o.Composite.Object, "status")[crossplane.FieldObservedGeneration]
	o.WriteStatus(status, o.Definition.OwnObservedGeneration || !defined && sets, func(string) bool { return legacy })
	dropped, err := world.Kinds.Conform(o.XR.GroupVersionKind(), function.Object{"status": status})
	if len(dropped) > 0 {
		o.Warnings = append(o.Warnings, compose.UndeclaredWarning(dropped))
	}
	for _, wanted := range o.WantedConditions() {
		if condition, allowed := compose.CustomCondition(wanted); allowed {
			setCondition(status, condition)
		}
	}
	setCondition(status, o.Readiness())
	setCondition(status, o.Synced())
	o.XR.Object["status"] = status
	return err
}

// Applied returns the children that are created or updated, in order of resource name.
func (o *Output) Applied() []*unstructured.Unstructured {
	var applied []*unstructured.Unstructured
	for _, child := range o.Children {
		if child.Action == compose.Apply {
			applied = append(applied, child.Desired)
		}
	}
	return applied
}

// Notes tell of the children that Documents leaves out.
func (o *Output) Notes() []string {
	var notes []string
	for _, child := range o.Children {
		if child.Action == compose.Hold {
			notes = append(notes, fmt.Sprintf("resource %q is held: %s", child.Name, child.Reason))
		}
		if child.Action == compose.Remove {
			notes = append(notes, fmt.Sprintf("resource %q would be deleted: %s", child.Name, kube.RefOf(child.Observed)))
		}
	}
	return notes
}

// Documents returns the composite resource, its applied children, and what else is asked for.
func (o *Output) Documents(include Include) []*unstructured.Unstructured {
	return include.documents(o.XR, o.Applied(), o.Results, o.Context)
}
