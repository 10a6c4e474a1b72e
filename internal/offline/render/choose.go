package render

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/gather"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/server/stock"
)

type composition struct {
	v1.Composition
	at       manifest.Position
	warnings []string
}

// readCompositions returns them in order of name, and there is at least one.
func readCompositions(documents []manifest.Document) ([]composition, error) {
	var all []composition
	for _, document := range documents {
		if document.Object.GroupVersionKind() != v1.CompositionGroupVersionKind {
			continue
		}
		next := composition{at: document.Position}
		var err error
		if next.warnings, err = decode(document, &next.Composition); err != nil {
			return nil, err
		}
		all = append(all, next)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("there is no Composition of %s among the manifests given for one: name its file or folder", v1.CompositionGroupVersionKind.GroupVersion())
	}
	slices.SortStableFunc(all, func(a, b composition) int { return cmp.Compare(a.Name, b.Name) })
	return all, nil
}

// decode fills in a Go type, and warns of each field that it has no place for.
func decode[T any](document manifest.Document, into *T) (warnings []string, err error) {
	unknown, problems := stock.Decode(document.Object.Object, into)
	if len(problems) > 0 {
		return nil, manifest.Problem{Position: document.Locate(problems[0].Field), Err: problems[0]}
	}
	for _, field := range unknown {
		warnings = append(warnings, fmt.Sprintf("%s: %s is an unknown field, and has no effect", document.Locate(field), field))
	}
	return warnings, nil
}

// choose picks as a plane does, except that the only Composition for a kind is used whatever name is asked for.
func choose(xr gather.Composite, all []composition) (*composition, error) {
	fitting := slices.DeleteFunc(slices.Clone(all), func(c composition) bool { return c.Spec.CompositeTypeRef.GroupVersionKind() != xr.Definition.Composite })
	if len(fitting) == 0 {
		return nil, mismatch(xr.Definition.Composite, all)
	}
	selector, hasSelector, _ := unstructured.NestedStringMap(xr.Object, xr.Definition.MachineryPath("compositionSelector", "matchLabels")...)
	name := cmp.Or(xr.Definition.EnforcedComposition, function.Field[string](xr.Object, xr.Definition.MachineryPath("compositionRef", "name")...))
	if name == "" && !hasSelector {
		name = xr.Definition.DefaultComposition
	}
	index := slices.IndexFunc(fitting, func(c composition) bool {
		if name != "" {
			return c.Name == name || len(fitting) == 1
		}
		return labels.SelectorFromSet(selector).Matches(labels.Set(c.Labels))
	})
	switch {
	case index < 0 && name != "":
		return nil, fmt.Errorf("none of the Compositions given for %s is named %s", xr.GetKind(), name)
	case index < 0:
		return nil, fmt.Errorf("no Composition given for %s has the labels %s; correct compositionSelector, or label one", xr.GetKind(), labels.Set(selector))
	}
	chosen := &fitting[index]
	if chosen.Spec.EffectiveMode() == v1.ModePipeline && len(chosen.Spec.Pipeline) == 0 {
		return nil, manifest.Problem{Position: chosen.at, Err: errors.New("spec.pipeline has no steps; add one")}
	}
	return chosen, nil
}

func mismatch(kind schema.GroupVersionKind, all []composition) error {
	first := all[0]
	return fmt.Errorf("%s: the compositeTypeRef of Composition %s is %s of %s, not %s of %s",
		first.at, first.Name, first.Spec.CompositeTypeRef.Kind, first.Spec.CompositeTypeRef.APIVersion, kind.Kind, kind.GroupVersion())
}
