package kro

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/types/ref"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/kro/expression"
	"github.com/monoplane/monoplane/internal/function/kro/graph"
)

const (
	// labelIndex is a member's place in its collection.
	labelIndex = "kro.run/collection-index"
	maxMembers = 1000
)

// render adds a node's resources to the desired state: all of them, or none.
func (r *run) render(node *graph.Node) (outcome, error) {
	names, objects, err := r.expand(node)
	if err != nil {
		return outcome{}, err
	}
	result, readiness, err := r.expose(node, r.observed(names))
	if err != nil {
		return result, err
	}
	for i, name := range names {
		r.response.Desired.Resources[name] = function.Resource{Object: objects[i], Ready: readiness[i]}
	}
	return result, nil
}

// expand fills in a template once for each combination of its dimensions, of which the last varies fastest.
func (r *run) expand(node *graph.Node) (names []string, objects []function.Object, err error) {
	if !node.Collection {
		object, err := r.Object(node.Template, r.schemas.Kinds[node.Kind])
		return []string{node.ID}, []function.Object{object}, err
	}
	lists, count, err := r.dimensions(node)
	if err != nil {
		return nil, nil, err
	}
	member := r.Rendering
	member.Variables = maps.Clone(r.Variables)
	indexes := make(map[string]int, count)
	for index := range count {
		rest := index
		for i, list := range slices.Backward(lists) {
			member.Variables[node.ForEach[i].Name], rest = list[rest%len(list)], rest/len(list)
		}
		object, err := member.Object(node.Template, r.schemas.Kinds[node.Kind])
		name := function.Field[string](object, "metadata", "name")
		if first, taken := indexes[name]; taken && err == nil {
			err = fmt.Errorf("metadata.name is the same as that of member %d; build it from every forEach variable", first)
		}
		if name == "" && err == nil {
			err = errors.New("metadata.name must be a string that is not empty")
		}
		if err != nil {
			return nil, nil, fmt.Errorf("member %d: %w", index, err)
		}
		function.Overlay(object, function.Object{"metadata": function.Object{"labels": function.Object{labelIndex: strconv.Itoa(index)}}})
		indexes[name], names, objects = index, append(names, node.ID+"-"+name), append(objects, object)
	}
	return names, objects, nil
}

func (r *run) dimensions(node *graph.Node) (lists [][]ref.Val, count int, err error) {
	count = 1
	for i, dimension := range node.ForEach {
		list, err := dimension.List.Elements(r.Meter, r.Variables, maxMembers)
		if err != nil {
			return nil, 0, fmt.Errorf("forEach[%d]: %w", i, err)
		}
		lists, count = append(lists, list), min(count*len(list), maxMembers+1)
	}
	if count > maxMembers {
		return nil, 0, fmt.Errorf("forEach has more than the limit of %d combinations", maxMembers)
	}
	return lists, count, nil
}

// existing returns the resource names of what a node has composed, in order.
func (r *run) existing(node *graph.Node) []string {
	resources := r.request.Observed.Resources
	index := func(name string) (int, error) {
		return strconv.Atoi(function.Field[string](resources[name].Object, "metadata", "labels", labelIndex))
	}
	var names []string
	indexes := map[string]int{}
	for name := range resources {
		if name == node.ID {
			names = append(names, name)
		} else if strings.HasPrefix(name, node.ID+"-") {
			// Without the label it is another step's.
			if at, err := index(name); err == nil {
				names, indexes[name] = append(names, name), at
			}
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(indexes[a], indexes[b]), cmp.Compare(a, b)) })
	return names
}

// observed has nil for each resource that does not exist.
func (r *run) observed(names []string) []function.Object {
	objects := make([]function.Object, len(names))
	for i, name := range names {
		objects[i] = r.request.Observed.Resources[name].Object
	}
	return objects
}

// expose lets expressions read a node's objects, of which those that do not exist are nil, and tells if each is ready.
func (r *run) expose(node *graph.Node, objects []function.Object) (result outcome, readiness []function.Readiness, err error) {
	var values []ref.Val
	readiness = make([]function.Readiness, len(objects))
	for i, object := range objects {
		lack := "to exist"
		if object != nil {
			values = append(values, expression.Value(object, r.schemas.Kinds[node.Kind]))
			if lack, err = r.unmet(node, values[len(values)-1]); err != nil {
				return result, nil, err
			}
		}
		if lack != "" && result.state == ready {
			result = outcome{waiting, fmt.Sprintf("waiting for %s %s", node.ID, lack)}
		}
		switch {
		case len(node.ReadyWhen) == 0:
		case lack == "":
			readiness[i] = function.ReadyTrue
		default:
			readiness[i] = function.ReadyFalse
		}
	}
	if node.Collection && (len(values) > 0 || len(objects) == 0) {
		r.Variables[node.ID] = expression.List(values)
	} else if len(values) > 0 {
		r.Variables[node.ID] = values[0]
	}
	return result, readiness, nil
}

// unmet names the first of readyWhen that an object fails. One that cannot be evaluated only warns: failing the step
// could block the very change that mends the object.
func (r *run) unmet(node *graph.Node, object ref.Val) (string, error) {
	for i, condition := range node.ReadyWhen {
		holds, err := condition.Holds(r.Meter, expression.Variables{node.Self(): object})
		if err != nil && r.Meter.Spent() {
			return "", fmt.Errorf("readyWhen[%d]: %w", i, err)
		}
		if err != nil && !expression.IsPending(err) {
			warning := function.Result{Severity: function.SeverityWarning, Message: fmt.Sprintf("resource %q: readyWhen[%d]: %v", node.ID, i, err)}
			if !slices.Contains(r.response.Results, warning) {
				r.response.Results = append(r.response.Results, warning)
			}
		}
		if !holds {
			return "to meet " + condition.String(), nil
		}
	}
	return "", nil
}
