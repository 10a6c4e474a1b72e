package composite

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
)

const (
	// A child that is written freeWrites times in a row for no new reason then waits ever longer for each write.
	freeWrites   = 20
	firstPause   = time.Second
	longestPause = 30 * time.Second
	// freeTurnovers is how often a child may be made only to be deleted at once. Each may stand for something outside.
	freeTurnovers = 5
	// calmAfter is how long a child has to need no write for its streak to end.
	calmAfter = 30 * time.Second
)

var errTurnover = errors.New("the Composition's output never settles: it keeps dropping resources that it has just made, so none is created or deleted; " +
	"look for a resource name that is random, or a resource that is composed only while it does not exist")

// A streak is the same write being needed again and again.
type streak struct {
	count int
	// needed is when it last was, and due when it may next be made.
	needed, due time.Time
	// digest stands for what was last applied.
	digest string
	why    error
}

func (s *streak) extend(now time.Time, why error) {
	if s.isOver(now) {
		s.count = 0
	}
	s.count++
	s.needed, s.why = now, why
	s.due = now.Add(min(firstPause<<min(max(s.count-freeWrites, 0), 10), longestPause))
}

func (s *streak) isOver(now time.Time) bool { return now.Sub(s.needed) >= calmAfter }

// An unrest is what one composite resource has lately rewritten, while its inputs stayed the same.
type unrest struct {
	input string
	// streaks are by resource name.
	streaks  map[string]*streak
	turnover streak
	// versions are those of the children that the last rewrite left alone.
	versions map[string]string
}

func creates(child compose.Child) bool { return child.Action == compose.Apply && child.Observed == nil }

func deletes(child compose.Child) bool {
	return child.Action == compose.Remove && child.Observed != nil && child.Observed.GetDeletionTimestamp() == nil
}

// throttle holds the writes that are not due.
func (u *unrest) throttle(children []compose.Child, manager string, now time.Time) {
	for i := range children {
		child := &children[i]
		switch s := u.streaks[child.Name]; {
		case u.turnover.count >= freeTurnovers && (creates(*child) || deletes(*child)):
			u.turnover.needed = now
			hold(child, errTurnover)
		case s != nil && s.count >= freeWrites && child.Action == compose.Apply && apply.Needed(manager, child.Desired, child.Observed):
			if s.needed = now; now.Before(s.due) {
				hold(child, s.why)
			}
		}
	}
	maps.DeleteFunc(u.streaks, func(_ string, s *streak) bool { return s.isOver(now) })
	if u.turnover.isOver(now) {
		u.turnover = streak{}
	}
}

// A rewrite is a write to a child that was made before. Before is nil if somebody had deleted that.
type rewrite struct {
	name          string
	before, after *unstructured.Unstructured
	// held names the Approval that the write waits for. Output that never settles would ask for one after another.
	held string
}

// note counts the rewrites of one round. One that follows a change to another child is how results get passed on.
func (u *unrest) note(rewrites []rewrite, children []compose.Child, manager string, now time.Time) {
	versions := map[string]string{}
	for _, child := range children {
		if child.Observed != nil {
			versions[child.Name] = child.Observed.GetResourceVersion()
		}
	}
	for _, r := range rewrites {
		delete(versions, r.name)
	}
	news := false
	for name, version := range versions {
		former, known := u.versions[name]
		news = news || former != version && (known || u.streaks[name] == nil)
	}
	u.versions = versions
	for _, r := range rewrites {
		s := cmp.Or(u.streaks[r.name], &streak{needed: now})
		digest := cmp.Or(r.held, function.Field[string](r.after.Object, "metadata", "annotations", apply.AnnotationApplied))
		switch {
		case s.digest == digest && r.held == "":
			s.extend(now, contested(r, manager, now))
		case s.digest != digest && (!news || s.count >= freeWrites):
			s.extend(now, unsettled(r))
		}
		u.streaks[r.name], s.digest = s, digest
	}
}

func unsettled(r rewrite) error {
	return cause.Mark(cause.Unsettled, cause.Object{}, fmt.Errorf("the Composition's output never settles: it keeps changing resource %q, %s, so that is written only now and then; "+
		"look for a time, a random value, or a value that is computed from itself", r.name, cause.NameOf(r.after)))
}

func contested(r rewrite, manager string, now time.Time) error {
	rival, verb := "another writer", "deleting"
	if r.before != nil {
		verb = "changing"
		latest := now.Add(-longestPause - calmAfter)
		for _, entry := range r.before.GetManagedFields() {
			if entry.Manager != manager && entry.Subresource != "status" && entry.Time != nil && !entry.Time.Time.Before(latest) {
				rival, latest = fmt.Sprintf("the field manager %q", entry.Manager), entry.Time.Time
			}
		}
	}
	return cause.Mark(cause.Contested, cause.NameOf(r.after), fmt.Errorf("%s keeps %s resource %q, %s, so that is put back only now and then; "+
		"stop that writer, or take what it sets out of the Composition", rival, verb, r.name, cause.NameOf(r.after)))
}

// verdict returns why writes are held back, if they are, and when to look again.
func (u *unrest) verdict(now time.Time) (again time.Duration, why error) {
	if u.turnover.count >= freeTurnovers {
		return calmAfter, cause.Mark(cause.Unsettled, cause.Object{}, errTurnover)
	}
	for _, name := range slices.Sorted(maps.Keys(u.streaks)) {
		if s := u.streaks[name]; s.count >= freeWrites {
			next := s.needed.Add(calmAfter).Sub(now)
			if s.due.After(now) {
				next = min(next, s.due.Sub(now))
			}
			next = max(next, firstPause)
			again, why = min(cmp.Or(again, next), next), cmp.Or(why, s.why)
		}
	}
	return again, why
}
