package kro

import (
	"context"
	"fmt"
	"maps"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/kro/expression"
	"github.com/monoplane/monoplane/internal/function/kro/graph"
)

// A run is one answer in the making.
type run struct {
	expression.Rendering
	schemas  graph.Schemas
	request  *function.Request
	response *function.Response
	outcomes map[string]outcome
}

// An outcome is what became of a node, as those that need it see it.
type outcome struct {
	state state
	// reason explains waiting and undecided.
	reason string
}

type state int

const (
	ready state = iota
	// waiting is a node that is to be, but does not exist or is not ready.
	waiting
	// undecided is a node whose includeWhen reads a field that the composite resource does not set.
	// It is not made, nor does the composite resource wait for it; but what exists stays.
	undecided
	// excluded is a node that is not to be.
	excluded
)

func newRun(ctx context.Context, schemas graph.Schemas, request *function.Request, response *function.Response) *run {
	composite := expression.Value(graph.WithoutStatus(request.Observed.Composite.Object), schemas.Composite)
	response.Desired.Resources = map[string]function.Resource{}
	maps.Copy(response.Desired.Resources, request.Desired.Resources)
	response.Requirements.Resources = map[string]function.ResourceSelector{}
	return &run{
		Rendering: expression.Rendering{Meter: expression.NewMeter(ctx), Variables: expression.Variables{graph.Composite: composite}},
		schemas:   schemas, request: request, response: response, outcomes: map[string]outcome{},
	}
}

func (r *run) compose(g *graph.Graph) error {
	for _, node := range g.Nodes {
		var err error
		if r.outcomes[node.ID], err = r.visit(node); err != nil {
			return fmt.Errorf("resource %q: %w", node.ID, err)
		}
	}
	r.Partial = true
	status, err := r.Object(g.Status, r.schemas.Status)
	if err != nil {
		return err
	}
	composite, kind := function.CopyObject(r.request.Desired.Composite.Object), function.KindOf(r.request.Observed.Composite.Object)
	composite["apiVersion"], composite["kind"] = kind.APIVersion, kind.Kind
	if len(status) > 0 {
		function.Overlay(composite, function.Object{"status": status})
	}
	r.response.Desired.Composite.Object = composite
	return nil
}

func (r *run) visit(node *graph.Node) (outcome, error) {
	entry, err := r.admit(node)
	switch {
	case err != nil || entry.state == excluded:
		return entry, err
	case entry.state != ready:
		return r.hold(node, entry)
	}
	var result outcome
	if node.External {
		result, err = r.lookUp(node)
	} else {
		result, err = r.render(node)
	}
	if expression.IsPending(err) {
		return r.hold(node, pendingIn(node, err))
	}
	return result, err
}

// pendingIn names the node, since those that need it give the same reason.
func pendingIn(node *graph.Node, err error) outcome {
	return outcome{waiting, fmt.Sprintf("waiting for a value in %s, %v", node.ID, err)}
}

// admit says whether a node is to be, and whether all that it needs is ready.
func (r *run) admit(node *graph.Node) (outcome, error) {
	needs := r.worstOf(node.Needs)
	if needs.state == excluded || r.worstOf(node.Deciders).state != ready {
		return needs, nil
	}
	for i, condition := range node.IncludeWhen {
		holds, err := condition.Holds(r.Meter, r.Variables)
		switch {
		case expression.IsPending(err):
			pending := pendingIn(node, fmt.Errorf("includeWhen[%d]: %w", i, err))
			if len(node.Deciders) == 0 {
				pending.state = undecided
			}
			return pending, nil
		case err != nil:
			return needs, fmt.Errorf("includeWhen[%d]: %w", i, err)
		case !holds:
			return outcome{state: excluded}, nil
		}
	}
	return needs, nil
}

func (r *run) worstOf(ids []string) outcome {
	var worst outcome
	for _, id := range ids {
		if r.outcomes[id].state > worst.state {
			worst = r.outcomes[id]
		}
	}
	return worst
}

// hold leaves a node's resources as they are. Those that exist can still be read, so one that is ready blocks nothing.
func (r *run) hold(node *graph.Node, cause outcome) (outcome, error) {
	if node.External {
		return cause, nil
	}
	names := r.existing(node)
	for _, name := range names {
		r.response.Hold(name, cause.reason)
	}
	if len(names) == 0 {
		if cause.state == waiting {
			r.response.Hold(node.ID, cause.reason)
		}
		return cause, nil
	}
	result, _, err := r.expose(node, r.observed(names))
	// Which members a collection is to have is not known.
	if node.Collection || cause.state == undecided {
		return cause, err
	}
	return result, err
}
