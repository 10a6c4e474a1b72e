// Package sequencer is the built-in function that orders the creation, and optionally the deletion, of resources.
//
// Use Function as a step after those that compose resources and mark them ready. It holds back each resource that
// does not exist yet until all that come before it in a sequence are ready.
package sequencer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/predicate"
)

// Function is the sequencer as a pipeline step.
type Function struct{}

type inputSpec struct {
	function.InputHeader
	Rules                    []function.Object `json:"rules"`
	CacheTTL                 string            `json:"cacheTTL"`
	ResetCompositeReadiness  bool              `json:"resetCompositeReadiness"`
	EnableDeletionSequencing bool              `json:"enableDeletionSequencing"`
	ReplayDeletion           bool              `json:"replayDeletion"`
	UsageVersion             string            `json:"usageVersion"`
}

type ruleSpec struct {
	Sequence   []string `json:"sequence"`
	Condition  string   `json:"condition"`
	CreateOnly bool     `json:"createOnly"`
	DeleteOnly bool     `json:"deleteOnly"`
}

type runner struct {
	rules          []rule
	ttl            time.Duration
	resetReadiness bool
	// usages is nil unless deletion is sequenced.
	usages *usageStyle
}

type rule struct {
	sequence               []pattern
	condition              *predicate.Predicate
	createOnly, deleteOnly bool
}

// A pattern matches resource names.
type pattern struct {
	text       string
	expression *regexp.Regexp
}

// Compile implements function.Function.
func (Function) Compile(input function.Object) (function.Runner, error) {
	var spec inputSpec
	err := function.Decode(input, &spec)
	if err != nil {
		return nil, err
	}
	if version := cmp.Or(spec.UsageVersion, "v2"); version != "v1" && version != "v2" {
		return nil, function.NotOneOf("usageVersion", version, "v1", "v2")
	}
	r := &runner{resetReadiness: spec.ResetCompositeReadiness}
	if spec.EnableDeletionSequencing {
		r.usages = &usageStyle{v1: spec.UsageVersion == "v1", replayDeletion: spec.ReplayDeletion}
	}
	if r.ttl, err = function.ParseTTL("cacheTTL", spec.CacheTTL); err != nil {
		return nil, err
	}
	if r.rules, err = function.CompileEach("rule", spec.Rules, compileRule); err != nil {
		return nil, err
	}
	return r, nil
}

func compileRule(spec ruleSpec) (compiled rule, err error) {
	if spec.CreateOnly && spec.DeleteOnly {
		return compiled, errors.New("createOnly and deleteOnly cannot both be set")
	}
	compiled = rule{createOnly: spec.CreateOnly, deleteOnly: spec.DeleteOnly}
	for i, text := range spec.Sequence {
		anchored := text
		if !strings.HasPrefix(text, "^") && !strings.HasSuffix(text, "$") {
			anchored = "^" + text + "$"
		}
		expression, err := regexp.Compile(anchored)
		if err != nil {
			return compiled, fmt.Errorf("sequence[%d]: %w", i, err)
		}
		compiled.sequence = append(compiled.sequence, pattern{text, expression})
	}
	if spec.Condition != "" {
		if compiled.condition, err = conditions.Compile(spec.Condition); err != nil {
			return compiled, fmt.Errorf("condition: %w", err)
		}
	}
	return compiled, nil
}

// among returns the matching names in order. Once the context has ended it finds none, so that the run ends too.
func (p pattern) among(ctx context.Context, resources map[string]function.Resource) []string {
	var names []string
	for name := range resources {
		if ctx.Err() != nil {
			return nil
		}
		if p.expression.MatchString(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Run implements function.Runner.
func (r *runner) Run(ctx context.Context, request *function.Request) (*function.Response, error) {
	ctx, cancel := function.WithTimeLimit(ctx)
	defer cancel()
	response := function.PassThrough(request)
	response.TTL = r.ttl
	response.Desired.Resources = maps.Clone(request.Desired.Resources)
	variables, usages := newVariables(request), map[string]function.Resource{}
	for i, rule := range r.rules {
		applies, err := rule.applies(ctx, variables)
		// What exists keeps its order of deletion even while the condition is false.
		if err == nil && r.usages != nil && !rule.createOnly {
			err = r.usages.addAll(ctx, usages, rule.sequence, request)
		}
		if err == nil && applies && !rule.deleteOnly {
			withhold(ctx, rule.sequence, request.Observed.Resources, response)
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err != nil {
			return function.PassThrough(request).Fail(fmt.Errorf("rule %d: %w", i, err)), nil
		}
	}
	maps.Copy(response.Desired.Resources, usages)
	if r.resetReadiness && len(response.Held) > 0 {
		response.Desired.Composite.Ready = function.ReadyFalse
	}
	return response, nil
}

// withhold takes out of the desired state whatever is not yet created and follows something that is not ready.
func withhold(ctx context.Context, sequence []pattern, observed map[string]function.Resource, response *function.Response) {
	desired := response.Desired.Resources
	for i, entry := range sequence {
		reason := obstacle(ctx, entry, desired)
		if reason == "" {
			continue
		}
		for _, later := range sequence[i+1:] {
			for _, name := range later.among(ctx, desired) {
				if _, exists := observed[name]; !exists {
					delete(desired, name)
					response.Hold(name, reason)
					response.Results = append(response.Results, function.Result{
						Severity: function.SeverityNormal,
						Message:  fmt.Sprintf("resource %q is not created yet: %s", name, reason),
					})
				}
			}
		}
		return
	}
}

// obstacle says why nothing may follow an entry yet, or returns "".
func obstacle(ctx context.Context, entry pattern, desired map[string]function.Resource) string {
	names := entry.among(ctx, desired)
	if len(names) == 0 {
		return fmt.Sprintf("waiting for %q, which matches no desired resource", entry.text)
	}
	for _, name := range names {
		if desired[name].Ready != function.ReadyTrue {
			return fmt.Sprintf("waiting for %q to be ready", name)
		}
	}
	return ""
}
