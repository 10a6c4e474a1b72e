package loop

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
)

// maxMessage keeps a runaway error from filling an object.
const maxMessage = 4096

// SetCondition sets a condition on the way out. Its transition time moves only if its status does.
func (p *Pass) SetCondition(condition crossplane.Condition) {
	condition.Message = shorten(condition.Message)
	if i := p.conditionIndex(condition.Type); i >= 0 {
		p.conditions[i] = condition
		return
	}
	p.conditions = append(p.conditions, condition)
}

// Condition returns a condition as this pass has set it, or else as it is stored.
func (p *Pass) Condition(conditionType string) crossplane.Condition {
	if i := p.conditionIndex(conditionType); i >= 0 {
		return p.conditions[i]
	}
	return crossplane.ConditionOf(p.Object.Object, conditionType)
}

// RemoveCondition takes a condition off the object.
func (p *Pass) RemoveCondition(conditionType string) {
	p.conditions = slices.DeleteFunc(p.conditions, func(c crossplane.Condition) bool { return c.Type == conditionType })
	status, _ := p.Object.Object["status"].(map[string]any)
	if items, ok := status["conditions"].([]any); ok {
		status["conditions"] = slices.DeleteFunc(items, isOfType(conditionType))
	}
}

func (p *Pass) conditionIndex(conditionType string) int {
	return slices.IndexFunc(p.conditions, func(c crossplane.Condition) bool { return c.Type == conditionType })
}

// Status returns the object's status to edit, adding an empty one if there is none.
func (p *Pass) Status() map[string]any {
	status, ok := p.Object.Object["status"].(map[string]any)
	if !ok {
		status = map[string]any{}
		p.Object.Object["status"] = status
	}
	return status
}

// SetStatus sets a field of the status, or removes it if the value is an empty string, list or count.
func (p *Pass) SetStatus(field string, value any) {
	if items, isList := value.([]any); isList && len(items) == 0 || value == "" || value == int64(0) {
		delete(p.Status(), field)
		return
	}
	p.Status()[field] = value
}

// writeConditions comes after any Save, since that may have raised the generation.
func (p *Pass) writeConditions() {
	for _, condition := range p.conditions {
		p.writeCondition(condition)
	}
}

func (p *Pass) writeCondition(condition crossplane.Condition) {
	fields := map[string]any{
		"type": condition.Type, "status": string(condition.Status), "reason": condition.Reason,
		"observedGeneration": p.stored.GetGeneration(), "lastTransitionTime": time.Now().UTC().Format(time.RFC3339),
	}
	if condition.Message != "" {
		fields["message"] = condition.Message
	}
	items, _ := p.Status()["conditions"].([]any)
	i := slices.IndexFunc(items, isOfType(condition.Type))
	if i < 0 {
		p.Status()["conditions"] = append(items, fields)
		return
	}
	if old, _ := items[i].(map[string]any); old["status"] == fields["status"] && old["lastTransitionTime"] != nil {
		fields["lastTransitionTime"] = old["lastTransitionTime"]
	}
	items[i] = fields
}

func isOfType(conditionType string) func(any) bool {
	return func(item any) bool {
		fields, _ := item.(map[string]any)
		return fields["type"] == conditionType
	}
}

// Event records something that has just happened, such as a change to an external system.
func (p *Pass) Event(reason, message string) {
	p.Client.Event(p.stored, corev1.EventTypeNormal, reason, shorten(message))
}

// A notice is an event about a state that lasts. It is recorded by the first pass that finds that state.
type notice struct {
	eventType, reason, message string
	// about is empty for the pass's own object.
	about kube.Ref
	uid   types.UID
}

// Warn reports a lasting problem that does not stop the pass. It becomes an event when it first appears.
func (p *Pass) Warn(reason, message string) {
	p.notices[notice{eventType: corev1.EventTypeWarning, reason: reason, message: shorten(message)}] = true
}

// Inform is Warn for what is not a problem.
func (p *Pass) Inform(reason, message string) {
	p.notices[notice{eventType: corev1.EventTypeNormal, reason: reason, message: shorten(message)}] = true
}

// Tell is Warn or Inform, by the event's type, about this or another object.
func (p *Pass) Tell(about *unstructured.Unstructured, eventType, reason, message string) {
	p.notices[notice{eventType: eventType, reason: reason, message: shorten(message), about: kube.RefOf(about), uid: about.GetUID()}] = true
}

// Undecided says that the pass cannot tell yet which lasting problems there are, so the next is not to take them for new.
func (p *Pass) Undecided() { p.undecided = true }

// recordNotices keeps a restart quiet: if the first pass had nothing to write, its notices were recorded before.
func (p *Pass) recordNotices() {
	if p.undecided && !p.wrote {
		return
	}
	last := p.subject.notices
	p.subject.notices = p.notices
	if last == nil && !p.wrote {
		return
	}
	for notice := range p.notices {
		if last[notice] {
			continue
		}
		about := p.stored
		if notice.uid != "" {
			about = notice.about.Empty()
			about.SetUID(notice.uid)
		}
		p.Client.Event(about, notice.eventType, notice.reason, notice.message)
		if notice.eventType == corev1.EventTypeWarning {
			p.Log().Debug(notice.message, "reason", notice.reason)
		}
	}
}

func shorten(message string) string {
	if len(message) > maxMessage {
		message = message[:maxMessage] + "…"
	}
	return strings.ToValidUTF8(message, "")
}
