package compose

import (
	"fmt"
	"testing"

	"github.com/monoplane/monoplane/internal/function"
)

func TestAReplyPastALimitFailsTheStep(t *testing.T) {
	for _, c := range []struct {
		what  string
		limit int
		reply func(count int) *function.Response
	}{
		{"results", MaxResults, func(n int) *function.Response { return &function.Response{Results: make([]function.Result, n)} }},
		{"conditions", MaxConditions, func(n int) *function.Response { return &function.Response{Conditions: make([]function.Condition, n)} }},
		{"conditions", MaxConditions, func(n int) *function.Response {
			return &function.Response{Desired: function.State{Composite: function.Resource{Object: function.Object{"status": function.Object{"conditions": make([]any, n)}}}}}
		}},
		{"requirements", MaxRequirements, func(n int) *function.Response {
			wanted := map[string]function.ResourceSelector{}
			for i := range n {
				wanted[fmt.Sprint(i)] = function.ResourceSelector{MatchName: "a"}
			}
			return &function.Response{Requirements: function.Requirements{Resources: wanted, ExtraResources: wanted}}
		}},
	} {
		run := func(count int) error {
			pipeline, sources := pipelineOf(t, answering(c.reply(count)))
			_, err := pipeline.Run(t.Context(), &function.Request{}, sources)
			return err
		}
		if err := run(c.limit); err != nil {
			t.Errorf("%d %s: %v", c.limit, c.what, err)
		}
		wantParts(t, fmt.Sprint(run(c.limit+1)), `step "step0"`, fmt.Sprintf("%d %s, and the limit is %d", c.limit+1, c.what, c.limit))
	}
}
