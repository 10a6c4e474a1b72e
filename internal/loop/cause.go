package loop

import "github.com/monoplane/monoplane/internal/cause"

// reportCause stores the cause of a failure. After a success, only a cause that the pass has set stays.
func (p *Pass) reportCause(outcome error) {
	if outcome != nil {
		p.SetCondition(cause.Of(cause.Fallback(cause.Failed, cause.Object{}, outcome)).Condition())
	} else if p.conditionIndex(cause.TypeBlocked) < 0 {
		p.RemoveCondition(cause.TypeBlocked)
	}
}
