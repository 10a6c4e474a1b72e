package kro

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/kro/graph"
)

// A reference is externalRef.metadata, filled in.
type reference struct {
	Name      string                `json:"name"`
	Namespace string                `json:"namespace"`
	Selector  *metav1.LabelSelector `json:"selector"`
}

// lookUp asks for the objects that a node refers to, and exposes them once they are given.
func (r *run) lookUp(node *graph.Node) (outcome, error) {
	selector, filter, err := r.selector(node)
	if err != nil {
		return outcome{}, err
	}
	r.response.Requirements.Resources[node.ID] = selector
	found, answered := r.request.RequiredResources[node.ID]
	found = slices.DeleteFunc(slices.Clone(found), func(object function.Object) bool { return !filter.Matches(labelsOf(object)) })
	switch {
	case !answered, !node.Collection && len(found) == 0:
		// The name is left out, since an expression may have taken it from a Secret.
		return outcome{waiting, fmt.Sprintf("waiting for the %s that %s refers to, which does not exist", node.Kind.Kind, node.ID)}, nil
	case !node.Collection && len(found) > 1:
		return outcome{}, fmt.Errorf("%d namespaces have a %s of that name; set externalRef.metadata.namespace", len(found), node.Kind.Kind)
	}
	result, _, err := r.expose(node, found)
	return result, err
}

// selector returns what to ask for, and the filter for matchExpressions, which a requirement cannot carry.
func (r *run) selector(node *graph.Node) (function.ResourceSelector, labels.Selector, error) {
	selector := function.ResourceSelector{APIVersion: node.Kind.APIVersion, Kind: node.Kind.Kind}
	metadata, err := r.Object(node.Template, nil)
	if err != nil {
		return selector, nil, err
	}
	var wanted reference
	switch {
	case function.Decode(metadata, &wanted) != nil:
		return selector, nil, errors.New("externalRef.metadata: name, namespace and labels must be strings, and selector a label selector")
	case wanted.Name == "" && wanted.Selector == nil:
		return selector, nil, errors.New("externalRef.metadata: the name or selector is empty")
	case !node.Collection:
		selector.MatchName = wanted.Name
		selector.Namespace = cmp.Or(wanted.Namespace, function.Field[string](r.request.Observed.Composite.Object, "metadata", "namespace"))
		return selector, labels.Everything(), nil
	}
	filter, err := metav1.LabelSelectorAsSelector(wanted.Selector)
	if err != nil {
		// The library's message quotes the values.
		return selector, nil, errors.New("externalRef.metadata.selector has a key, operator or value that labels cannot have")
	}
	selector.Namespace, selector.MatchLabels = wanted.Namespace, wanted.Selector.MatchLabels
	return selector, filter, nil
}

func labelsOf(object function.Object) labels.Set {
	set := labels.Set{}
	for key, value := range function.Field[function.Object](object, "metadata", "labels") {
		set[key], _ = value.(string)
	}
	return set
}
