package webhook

import (
	registration "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GuardsName is the configuration that exists while an ApprovalPolicy selects a kind that the plane does not reconcile.
const GuardsName = "monoplane-approvals"

const deletesOrRelabels = `request.operation == 'DELETE' || has(oldObject.metadata.labels) != has(object.metadata.labels) ||
has(object.metadata.labels) && object.metadata.labels != oldObject.metadata.labels`

// Guards returns what sends the reviewers the deletions and relabellings of some resources.
// It leads where the stored configuration called Name does, and goes when that does.
func Guards(model *registration.ValidatingWebhookConfiguration, resources []schema.GroupResource) *registration.ValidatingWebhookConfiguration {
	hook := model.Webhooks[0]
	hook.Name, hook.Rules = "guards.monoplane.dev", nil
	hook.ObjectSelector, hook.MatchConditions = &metav1.LabelSelector{}, []registration.MatchCondition{{Name: "deletes-or-relabels", Expression: deletesOrRelabels}}
	for _, resource := range resources {
		hook.Rules = append(hook.Rules, rule(resource.Group, resource.Resource, registration.Update, registration.Delete))
	}
	return &registration.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: GuardsName, OwnerReferences: model.OwnerReferences},
		Webhooks:   []registration.ValidatingWebhook{hook},
	}
}
