package nop

import (
	"testing"
	"time"

	nopapi "github.com/monoplane/monoplane/api/nop"
)

func TestTheLatestConditionThatIsDueCounts(t *testing.T) {
	schedule := []nopapi.ConditionAfter{
		{Time: "1m", ConditionType: "Ready", ConditionStatus: "False", ConditionReason: "Broken"},
		{Time: "10s", ConditionType: "Ready", ConditionStatus: "True", ConditionReason: "Up"},
	}
	for _, c := range []struct {
		age, next time.Duration
		reason    string
	}{{0, 10 * time.Second, "Creating"}, {10 * time.Second, 50 * time.Second, "Up"}, {time.Hour, 0, "Broken"}} {
		due, next, err := conditionsAt(c.age, schedule)
		if err != nil || len(due) != 1 || due[0].Reason != c.reason || next != c.next {
			t.Errorf("at %s: got %v, %s and %v", c.age, due, next, err)
		}
	}
	if _, _, err := conditionsAt(0, []nopapi.ConditionAfter{{Time: "soon"}}); err == nil {
		t.Error("a time that is none was accepted")
	}
}
