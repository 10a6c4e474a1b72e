package webhook

import (
	"fmt"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/api/crossplane"
	protection "github.com/monoplane/monoplane/api/protection/v1beta1"
)

// The names of the configurations. That for Usages is Crossplane's, which is thereby replaced.
const (
	Name       = "monoplane"
	UsagesName = "crossplane-no-usages"
)

// timeoutSeconds leaves time to list the instances of an XRD.
const timeoutSeconds = 20

// Conditions are evaluated by the API server, so a write that fails one needs no replica.
const (
	specChanges = `request.operation != 'UPDATE' || has(object.spec) != has(oldObject.spec) || has(object.spec) && object.spec != oldObject.spec`

	holdsResources = `has(oldObject.spec.names.categories) && oldObject.spec.names.categories.exists(c, c in ['managed', 'composite', 'claim'])`

	orphansAClaim = `oldObject != null && has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.compositeDeletePolicy) && has(request.options) &&
(has(request.options.propagationPolicy) && request.options.propagationPolicy == 'Orphan' || has(request.options.orphanDependents) && request.options.orphanDependents)`

	getsAController = `has(object.metadata.ownerReferences) && object.metadata.ownerReferences.exists(o, has(o.controller) && o.controller &&
!(oldObject != null && has(oldObject.metadata.ownerReferences) && oldObject.metadata.ownerReferences.exists(p, p.uid == o.uid && has(p.controller) && p.controller)))`

	getsAFirstUID = `has(object.metadata) && has(object.metadata.annotations) && 'monoplane.dev/first-uid' in object.metadata.annotations &&
object.metadata.annotations['monoplane.dev/first-uid'].contains('/') &&
!(oldObject != null && has(oldObject.metadata.annotations) && 'monoplane.dev/first-uid' in oldObject.metadata.annotations &&
oldObject.metadata.annotations['monoplane.dev/first-uid'] == object.metadata.annotations['monoplane.dev/first-uid'])`

	// Controllers name owners that they have just read. Pods, which may inherit the label, must not wait for a replica.
	notByAController = `request.userInfo.username != 'system:kube-controller-manager' &&
!request.userInfo.username.startsWith('system:serviceaccount:kube-system:') && request.userInfo.username != %q`

	// The last leader records how an approved change ended when no replica is ready any more.
	notOwnProgress = `request.userInfo.username != %q || request.operation != 'UPDATE' || object.spec != oldObject.spec ||
has(oldObject.status) && has(oldObject.status.finishedAt)`
)

// Configurations returns what sends the plane's reviewers every write that they could refuse, and no other.
// All of it fails closed. None of it matches what a replica needs in order to start.
// Account is the user name of the replicas' service account, if they have one.
func Configurations(namespace, account string) []registration.ValidatingWebhookConfiguration {
	const create, update, remove = registration.Create, registration.Update, registration.Delete
	// An API server knows this Service for itself, and uses its own credentials.
	client := registration.WebhookClientConfig{Service: &registration.ServiceReference{
		Namespace: metav1.NamespaceDefault, Name: "kubernetes", Port: new(int32(443)),
		Path: new("/apis/" + Resource.GroupVersion().String() + "/" + Resource.Resource),
	}}
	hook := func(name string, selector metav1.LabelSelector, conditions []string, rules ...registration.RuleWithOperations) registration.ValidatingWebhook {
		// Every default is spelled out, so that what is stored can be compared with this.
		webhook := registration.ValidatingWebhook{
			Name: name, ClientConfig: client, Rules: rules, ObjectSelector: &selector, NamespaceSelector: &metav1.LabelSelector{},
			FailurePolicy: new(registration.Fail), MatchPolicy: new(registration.Equivalent), SideEffects: new(registration.SideEffectClassNoneOnDryRun),
			TimeoutSeconds: new(int32(timeoutSeconds)), AdmissionReviewVersions: []string{"v1"},
		}
		for i, condition := range conditions {
			webhook.MatchConditions = append(webhook.MatchConditions, registration.MatchCondition{Name: fmt.Sprint("condition-", i+1), Expression: condition})
		}
		return webhook
	}
	var all metav1.LabelSelector
	composed := metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: crossplane.LabelComposite, Operator: metav1.LabelSelectorOpExists}}}
	labelled := func(key, value string) metav1.LabelSelector {
		return metav1.LabelSelector{MatchLabels: map[string]string{key: value}}
	}
	return []registration.ValidatingWebhookConfiguration{{
		ObjectMeta: metav1.ObjectMeta{Name: Name},
		Webhooks: []registration.ValidatingWebhook{
			hook("definitions.monoplane.dev", all, []string{specChanges},
				rule("apiextensions.crossplane.io", "compositeresourcedefinitions", create, update, remove),
				rule("apiextensions.crossplane.io", "compositions", create, update),
				rule("apiextensions.crossplane.io", "usages", create, update),
				rule("pkg.crossplane.io", "providerrevisions", remove),
				rule("pkg.crossplane.io", "configurationrevisions", remove),
				rule("protection.crossplane.io", "*", create, update)),
			hook("kinds.monoplane.dev", all, []string{holdsResources}, rule("apiextensions.k8s.io", "customresourcedefinitions", remove)),
			hook("claims.monoplane.dev", all, []string{orphansAClaim}, rule("*", "*", remove)),
			hook("owners.monoplane.dev", composed, []string{getsAController, fmt.Sprintf(notByAController, account)}, rule("*", "*", create, update)),
			hook("uids.monoplane.dev", all, []string{getsAFirstUID, fmt.Sprintf(notByAController, account)}, rule("*", "*", create, update)),
			hook("namespace.monoplane.dev", labelled(corev1.LabelMetadataName, namespace), nil, rule("", "namespaces", remove)),
			hook("approvals.monoplane.dev", all, []string{fmt.Sprintf(notOwnProgress, account)},
				rule("monoplane.dev", "approvals", create, update, remove), rule("monoplane.dev", "approvalpolicies", create, update)),
		},
	}, {
		ObjectMeta: metav1.ObjectMeta{Name: UsagesName},
		Webhooks:   []registration.ValidatingWebhook{hook("nousages.protection.crossplane.io", labelled(protection.LabelInUse, "true"), nil, rule("*", "*", remove))},
	}}
}

func rule(group, resource string, operations ...registration.OperationType) registration.RuleWithOperations {
	return registration.RuleWithOperations{Operations: operations, Rule: registration.Rule{
		APIGroups: []string{group}, APIVersions: []string{"*"}, Resources: []string{resource}, Scope: new(registration.AllScopes),
	}}
}
