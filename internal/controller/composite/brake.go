package composite

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/approval"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/gather"
	"github.com/monoplane/monoplane/internal/kube"
)

// brake holds the removals that a shared input causes in too many composite resources. It then holds the creations too,
// which are likely to be their successors: putting the input back would otherwise delete as many again.
func (r *reconciler) brake(ctx context.Context, w *work, outcome *compose.Outcome) error {
	cause := r.approvals.Attribute(w.Stored(), approval.Reading{
		Own: w.ownInput(), Shared: w.shared, Settled: wantsAll(outcome), Lagging: slices.ContainsFunc(outcome.Children, lags),
	})
	var grants []*approval.Grant
	var held error
	for _, child := range outcome.Children {
		if child.Action != compose.Remove || !approval.Precious(child.Observed) {
			continue
		}
		grant, err := w.holds.visit.Brake(ctx, approval.Loss{Object: child.Observed, Action: api.Delete, Cause: cause}, w.Slowly)
		if w.holds.note(err) {
			held = err
		} else if err != nil {
			return err
		}
		grants = append(grants, grant)
	}
	if held != nil {
		for i := range outcome.Children {
			child := &outcome.Children[i]
			if child.Action == compose.Apply && child.Observed == nil || child.Action == compose.Remove && child.Observed.GetDeletionTimestamp() == nil {
				hold(child, held)
			}
		}
		return nil
	}
	for _, grant := range grants {
		if err := grant.Begin(ctx); err != nil {
			return err
		}
	}
	return nil
}

func wantsAll(outcome *compose.Outcome) bool {
	return !slices.ContainsFunc(outcome.Children, func(child compose.Child) bool {
		return child.Action != compose.Apply && child.Observed != nil && child.Observed.GetDeletionTimestamp() == nil
	})
}

// lags reports whether a child has been changed, and has not yet made that change.
func lags(child compose.Child) bool {
	live := child.Observed
	if live == nil || live.GetGeneration() <= 1 || live.GetDeletionTimestamp() != nil {
		return false
	}
	synced := crossplane.ConditionOf(live.Object, crossplane.TypeSynced)
	return synced.IsFalse() || synced.ObservedGeneration > 0 && synced.ObservedGeneration < live.GetGeneration()
}

// ownInput stands for what the composite resource's user has written.
func (w *work) ownInput() string {
	spec := maps.Clone(function.Field[function.Object](w.Object.Object, "spec"))
	machinery := spec
	if !w.isLegacy() && spec != nil {
		machinery = maps.Clone(function.Field[function.Object](spec, "crossplane"))
		spec["crossplane"] = machinery
	}
	delete(machinery, "resourceRefs")
	encoded, _ := json.Marshal([]any{spec, w.Object.GetLabels(), w.Object.GetAnnotations()}) // It was decoded from JSON.
	digest := sha256.Sum256(encoded)
	return string(digest[:])
}

// noteRevision leaves out one that the user has pinned, since moving the pin is their own edit.
func (w *work) noteRevision(revision *unstructured.Unstructured) {
	definition := w.xr.Definition
	input := inputOf(revision)
	input.Reaches = definition.Composite.GroupKind()
	w.shared = map[string]approval.Input{"definition": {Name: "CompositeResourceDefinition " + definition.Name, Version: definition.EnforcedComposition, Reaches: input.Reaches}}
	if function.Field[string](w.Object.Object, definition.MachineryPath("compositionUpdatePolicy")...) != string(v1.UpdateManual) {
		selector := function.Field[function.Object](w.Object.Object, definition.MachineryPath("compositionRevisionSelector")...)
		w.shared[fmt.Sprint("revision ", revision.GetLabels()[crossplane.LabelCompositionName], selector)] = input
	}
}

// inputOf ignores changes to the status, where a kind keeps those apart.
func inputOf(object *unstructured.Unstructured) approval.Input {
	input := approval.Input{Name: kube.RefOf(object).String(), Version: object.GetResourceVersion()}
	if generation := object.GetGeneration(); generation > 0 {
		input.Version = fmt.Sprint(object.GetUID(), " ", generation)
	}
	return input
}

// notingSources notes the shared inputs that a pipeline reads.
type notingSources struct {
	gather.Sources
	w *work
}

// Function implements compose.Sources.
func (s notingSources) Function(ctx context.Context, name string, input function.Object) (function.Function, error) {
	found, err := s.Sources.Function(ctx, name, input)
	if err != nil {
		return nil, err
	}
	installed, err := s.Client.Untracked().Get(ctx, kube.Ref{Kind: pkg.FunctionGroupVersionKind, Name: name})
	read := approval.Input{Name: "Function " + name}
	if installed != nil {
		read.Version = fmt.Sprint(inputOf(installed).Version, installed.GetAnnotations(), function.Field[string](installed.Object, "status", "currentRevision"))
	}
	if s.w.shared[read.Name] = read; kube.IsNotServed(err) {
		err = nil
	}
	return found, err
}

// Credentials implements compose.Sources.
func (s notingSources) Credentials(ctx context.Context, namespace, name string) (map[string][]byte, error) {
	data, err := s.Sources.Credentials(ctx, namespace, name)
	if err == nil {
		read := approval.Input{Name: kube.SecretRef(namespace, name).String(), Version: fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, data)))}
		s.w.shared["credentials "+read.Name] = read
	}
	return data, err
}

// Resources implements compose.Sources. What is in the resource's own namespace or family is not shared.
func (s notingSources) Resources(ctx context.Context, selector function.ResourceSelector) ([]function.Object, error) {
	matches, err := s.Sources.Resources(ctx, selector)
	if err != nil {
		return matches, err
	}
	read := approval.Input{Name: strings.TrimSpace(selector.Kind + " " + selector.MatchName)}
	for _, match := range matches {
		if object := (&unstructured.Unstructured{Object: match}); object.GetLabels()[crossplane.LabelComposite] != compose.RootName(s.w.Object) {
			read.Version += inputOf(object).Version + ";"
		}
	}
	if own := s.w.Object.GetNamespace(); own != "" && selector.Namespace == own {
		s.w.pacing.noteNearby(fmt.Sprint(selector), read.Version)
	} else {
		s.w.shared[fmt.Sprint(selector)] = read
	}
	return matches, nil
}
