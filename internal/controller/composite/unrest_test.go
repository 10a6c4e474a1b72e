package composite

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/compose"
)

// A stage has two children, and a clock of its own.
type stage struct {
	*unrest
	now     time.Time
	objects map[string]*unstructured.Unstructured
	version int
}

func newStage() *stage {
	s := &stage{unrest: &unrest{streaks: map[string]*streak{}}, now: time.Now(), objects: map[string]*unstructured.Unstructured{}}
	s.store("a", "first")
	s.store("b", "first")
	return s
}

func (s *stage) store(name, digest string) {
	s.version++
	s.objects[name] = &unstructured.Unstructured{Object: map[string]any{"kind": "ConfigMap", "metadata": map[string]any{
		"name": name, "resourceVersion": fmt.Sprint(s.version), "annotations": map[string]any{apply.AnnotationApplied: digest},
	}}}
}

func (s *stage) children() []compose.Child {
	return []compose.Child{{Name: "a", Action: compose.Hold, Observed: s.objects["a"]}, {Name: "b", Action: compose.Hold, Observed: s.objects["b"]}}
}

// write is a round in which one child needs a write. It reports whether that was made.
func (s *stage) write(name, digest string) bool {
	before := s.objects[name]
	wanted := []compose.Child{{Name: name, Desired: before, Observed: before}}
	if s.throttle(wanted, "own", s.now); wanted[0].Action == compose.Hold {
		return false
	}
	s.store(name, digest)
	s.note([]rewrite{{name: name, before: before, after: s.objects[name]}}, s.children(), "own", s.now)
	return true
}

func TestWhatIsThrottled(t *testing.T) {
	const rounds = 600
	for name, c := range map[string]struct {
		gap   time.Duration
		round func(s *stage, i int) bool
		want  cause.Reason
	}{
		"a fight":             {time.Second, func(s *stage, _ int) bool { return s.write("a", "same") }, cause.Contested},
		"a random value":      {time.Second, func(s *stage, i int) bool { return s.write("a", fmt.Sprint(i)) }, cause.Unsettled},
		"two feed each other": {time.Second, func(s *stage, i int) bool { return s.write([]string{"a", "b"}[i%2], fmt.Sprint(i)) }, cause.Unsettled},
		"a fight beside a busy child": {time.Second, func(s *stage, _ int) bool {
			s.store("b", "first")
			return s.write("a", "same")
		}, cause.Contested},
		"results that are passed on": {time.Second, func(s *stage, i int) bool {
			s.store("b", "first")
			return s.write("a", fmt.Sprint(i))
		}, ""},
		"a time that is polled": {time.Minute, func(s *stage, i int) bool { return s.write("a", fmt.Sprint(i)) }, ""},
	} {
		s, writes := newStage(), 0
		for i := range rounds {
			if s.now = s.now.Add(c.gap); c.round(s, i) {
				writes++
			}
		}
		again, why := s.verdict(s.now)
		switch most := 2 * (freeWrites + 6 + int(rounds*c.gap/longestPause)); {
		case cause.Of(why).Reason != c.want:
			t.Errorf("%s: got %v", name, why)
		case c.want == "" && writes != rounds:
			t.Errorf("%s: only %d writes were made", name, writes)
		case c.want != "" && (writes > most || writes < freeWrites+rounds/40 || again <= 0 || again > calmAfter):
			t.Errorf("%s: %d writes were made, and the next look is in %s", name, writes, again)
		}
		s.throttle(s.children(), "own", s.now.Add(calmAfter))
		if _, why := s.verdict(s.now.Add(calmAfter)); why != nil || len(s.streaks) > 0 {
			t.Errorf("%s: once all is calm, it still has %v", name, why)
		}
	}
}
