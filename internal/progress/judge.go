package progress

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	approval "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/cause"
)

const reasonProgressing = "Progressing"

// An Obstacle is what keeps an object from being current.
type Obstacle struct {
	// Condition is the object's own that does not hold. It is empty if the obstacle is in a part.
	Condition       string
	Reason, Message string
	// Stalled says that only a person can remove it.
	Stalled bool
	// Lagging says that nothing is wrong, and that a part has yet to finish with a change.
	Lagging bool
}

// Decisive reports whether an error that is not retried means that a person is needed. Under the other conditions
// such an error mostly waits for something to start or to be applied.
func (o Obstacle) Decisive() bool {
	return slices.Contains([]string{crossplane.TypeSynced, typeEstablished, typeOffered, typeInstalled, typeRevisionHealthy}, o.Condition)
}

// Judge returns what stands between an object and its goal, going by its conditions and those of its parts: a
// claim's composite resource, a composite resource's children or a package's revision.
func Judge(object *unstructured.Unstructured, goal Goal, parts []*unstructured.Unstructured) (Obstacle, bool) {
	own, unmet := firstUnmet(object, goal)
	below, found := worstOf(parts)
	if !unmet {
		return below, found
	}
	// A rejection that was copied from a part may be of an earlier change, which only the part can tell.
	own.Stalled = below.Stalled || own.Stalled && !slices.ContainsFunc(parts, isHeld)
	return own, true
}

func firstUnmet(object *unstructured.Unstructured, goal Goal) (Obstacle, bool) {
	conditions := crossplane.ConditionsOf(object.Object)
	find := func(conditionType string) crossplane.Condition {
		i := slices.IndexFunc(conditions, func(c crossplane.Condition) bool { return c.Type == conditionType })
		// An Operation runs once, whatever is edited afterwards.
		if i < 0 || conditions[i].ObservedGeneration != object.GetGeneration() && conditionType != typeSucceeded {
			return crossplane.Condition{Type: conditionType, Reason: reasonProgressing}
		}
		return conditions[i]
	}
	if approved := find(approval.TypeApproved); approved.IsFalse() {
		return obstacleOf(approved, approved.Reason == string(cause.ApprovalRejected)), true
	}
	synced := find(crossplane.TypeSynced)
	paused := synced.Reason == crossplane.ReasonReconcilePaused
	for _, conditionType := range goal(object) {
		// A pause leaves an object as done as it was.
		switch condition := find(conditionType); {
		case condition.IsTrue(), paused && conditionType == crossplane.TypeSynced:
		case paused:
			return obstacleOf(synced, false), true
		default:
			return obstacleOf(condition, conditionType == typeSucceeded && condition.IsFalse()), true
		}
	}
	return Obstacle{}, false
}

func obstacleOf(condition crossplane.Condition, stalled bool) Obstacle {
	return Obstacle{
		Condition: condition.Type, Reason: cmp.Or(condition.Reason, reasonProgressing), Stalled: stalled,
		Message: cmp.Or(condition.Message, "Waiting for the condition "+condition.Type),
	}
}

// worstOf passes over a part that is merely not ready: whether that matters is for the Composition to say.
func worstOf(parts []*unstructured.Unstructured) (worst Obstacle, found bool) {
	for _, part := range parts {
		switch obstacle, is := obstacleIn(part); {
		case is && obstacle.Stalled:
			return obstacle, true
		case is && (!found || worst.Lagging && !obstacle.Lagging):
			worst, found = obstacle, true
		}
	}
	return worst, found
}

func obstacleIn(part *unstructured.Unstructured) (obstacle Obstacle, found bool) {
	if isBehind(part) {
		return Obstacle{Reason: reasonProgressing, Message: "Waiting for " + cause.NameOf(part).String() + " to take the change", Lagging: true}, true
	}
	passUp := func(c crossplane.Condition) Obstacle {
		return Obstacle{Reason: cmp.Or(c.Reason, reasonProgressing), Message: cause.NameOf(part).String() + ": " + cmp.Or(c.Message, c.Reason)}
	}
	for _, condition := range crossplane.ConditionsOf(part.Object) {
		switch {
		case condition.Type == crossplane.TypeStalled && condition.IsTrue():
			obstacle = passUp(condition)
			obstacle.Stalled = true
			return obstacle, true
		case condition.Type == crossplane.TypeSynced && condition.IsFalse() && condition.Reason != crossplane.ReasonReconcilePaused:
			obstacle, found = passUp(condition), true
		case condition.Type == crossplane.TypeReconciling && condition.IsTrue() && !found:
			obstacle, found = passUp(condition), true
			obstacle.Lagging = condition.Reason != crossplane.ReasonReconcileError
		}
	}
	return obstacle, found
}

func isHeld(object *unstructured.Unstructured) bool {
	return crossplane.ConditionOf(object.Object, approval.TypeApproved).IsFalse()
}

// isBehind reports whether an object has been edited since its controller last reported on it. Crossplane's own
// providers say that only in their conditions.
func isBehind(object *unstructured.Unstructured) bool {
	observed := crossplane.ConditionOf(object.Object, crossplane.TypeSynced).ObservedGeneration
	if observed == 0 {
		observed, _ = Observed(object)
	}
	return observed > 0 && observed < object.GetGeneration()
}
