package composite

import (
	"fmt"
	"slices"
	"time"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/loop"
)

// unrestLife is how long an unrest is kept without a pass. One that holds anything back asks for a pass sooner.
const unrestLife = 4 * calmAfter

// pacing is what one pass knows of its composite resource's unrest.
type pacing struct {
	// unrest is nil for as long as nothing has been rewritten, which is the rule.
	unrest *unrest
	// before are the children ahead of the round's writes, and made those that the pass has created.
	before []compose.Child
	made   []string
	// nearby are the versions of what the pipeline has read in its own namespace, by selector.
	nearby map[string]string
}

func (p *pacing) noteNearby(selector, versions string) {
	if p.nearby == nil {
		p.nearby = map[string]string{}
	}
	p.nearby[selector] = versions
}

// allInput stands for what the pipeline has read, besides the children and the status.
func (w *work) allInput() string { return fmt.Sprint(w.ownInput(), w.shared, w.pacing.nearby) }

// beginRound holds back the writes that keep being needed. Any edit gives them all a fresh start.
func (r *reconciler) beginRound(w *work, outcome *compose.Outcome) {
	p := &w.pacing
	p.unrest = nil
	if known, found := r.unrests.Get(w.Object.GetUID()); found && known.(*unrest).input == w.allInput() {
		p.unrest = known.(*unrest)
		p.unrest.throttle(outcome.Children, w.childManager(), time.Now())
	} else if found {
		r.unrests.Delete(w.Object.GetUID())
	}
	p.before = append(p.before[:0], outcome.Children...)
}

// endRound takes note of the writes that were made.
func (r *reconciler) endRound(w *work, outcome *compose.Outcome) {
	p := &w.pacing
	var rewrites []rewrite
	turnover := false
	for i, child := range outcome.Children {
		switch before := p.before[i].Observed; {
		case p.before[i].Action == compose.Apply && child.Action == compose.Hold:
			rewrites = append(rewrites, rewrite{name: child.Name, before: before, after: p.before[i].Desired, held: child.Reason})
		case before == child.Observed:
		case child.Action == compose.Remove:
			turnover = turnover || before.GetDeletionTimestamp() == nil && slices.Contains(p.made, child.Name)
		case child.Action != compose.Apply || child.Observed == nil || child.Observed.GetDeletionTimestamp() != nil:
		case before != nil:
			rewrites = append(rewrites, rewrite{name: child.Name, before: before, after: child.Observed})
		default:
			if p.made = append(p.made, child.Name); w.family.Missing || p.unrest != nil && p.unrest.streaks[child.Name] != nil {
				rewrites = append(rewrites, rewrite{name: child.Name, after: child.Observed})
			}
		}
	}
	if len(rewrites) == 0 && !turnover {
		return
	}
	if p.unrest == nil {
		p.unrest = &unrest{input: w.allInput(), streaks: map[string]*streak{}}
	}
	if turnover {
		p.unrest.turnover.extend(time.Now(), errTurnover)
	}
	p.unrest.note(rewrites, outcome.Children, w.childManager(), time.Now())
	r.unrests.Set(w.Object.GetUID(), p.unrest, unrestLife)
}

// reportUnrest returns why writes are held back, if they are.
func (r *reconciler) reportUnrest(w *work) error {
	u := w.pacing.unrest
	if u == nil {
		return nil
	}
	again, why := u.verdict(time.Now())
	if why != nil {
		r.unrests.Set(w.Object.GetUID(), u, unrestLife)
		w.After(again)
		w.SetCondition(crossplane.False(crossplane.TypeResponsive, "WatchCircuitOpen", why.Error()))
	}
	return loop.Waiting(why)
}
