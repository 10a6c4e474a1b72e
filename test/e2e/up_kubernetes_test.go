package e2e

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func ownedConfigMap(name string, owner *unstructured.Unstructured) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, ownerReferences: [
  {apiVersion: %s, kind: %s, name: %s, uid: %q, blockOwnerDeletion: true}]}}`,
		name, owner.GetAPIVersion(), owner.GetKind(), owner.GetName(), owner.GetUID())
}

// eventuallyRefused tries a manifest, as a dry run, until the plane has noticed the rule that refuses it.
func eventuallyRefused(t *testing.T, p *testPlane, ns, manifest string, parts ...string) {
	t.Helper()
	eventually(t, func() error {
		output, err := p.tryKubectl(t, manifest, "-n", ns, "create", "--dry-run=server", "-f", "-")
		if err == nil {
			return fmt.Errorf("not refused: %s", output)
		}
		return holdsAll(err.Error(), parts)
	})
}

func TestUpCollectsGarbage(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	// The second round is on a kind that was removed and defined again.
	for range 2 {
		crd := p.apply(t, ns, plainCRD("Parent"))[0]
		p.waitCondition(t, crd, "Established", "True")
		for _, propagation := range []metav1.DeletionPropagation{
			metav1.DeletePropagationBackground, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan,
		} {
			var parents []*unstructured.Unstructured
			eventually(t, func() (err error) {
				parents, err = p.tryApply(t, ns, plainObject("Parent", "one"))
				return err
			})
			child := p.apply(t, ns, ownedConfigMap("child", parents[0]))[0]
			if propagation == metav1.DeletePropagationOrphan {
				// Kubernetes orphans only children that the collector has seen. It sees a kind's objects in order.
				absent := parents[0].DeepCopy()
				absent.SetUID("absent")
				p.waitGone(t, p.apply(t, ns, ownedConfigMap("later", absent))[0])
			}
			noError(t, p.tryDelete(t, parents[0], propagation))
			p.waitGone(t, parents[0])
			if propagation != metav1.DeletePropagationOrphan {
				p.waitGone(t, child)
			} else if owners := p.get(t, child).GetOwnerReferences(); len(owners) > 0 {
				t.Errorf("the orphan still has owners: %v", owners)
			}
		}
		p.delete(t, crd)
		p.waitGone(t, crd)
	}
}

func TestUpDeletesNamespaces(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	p.apply(t, ns, plainCRD("Tenant"))
	objects := p.apply(t, ns, plainObject("Tenant", "one")+"---\n{apiVersion: v1, kind: Secret, metadata: {name: s}}")
	p.kubectl(t, "delete", "namespace", ns)
	for _, object := range objects {
		if _, err := p.tryGet(t, object); !apierrors.IsNotFound(err) {
			t.Errorf("%s outlived its namespace (%v)", nameOf(object), err)
		}
	}
	// Until admission's cache has caught up, the refusal says that the namespace is being terminated.
	eventually(t, func() error {
		_, err := p.tryApply(t, ns, plainObject("Tenant", "two"))
		wantError(t, err, ns)
		return holdsAll(err.Error(), []string{"not found"})
	})
}

func TestUpEnforcesQuotas(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	const counted = "count/tickets.ticket.example.org"
	// The quota comes before the kind that it counts.
	quota := p.apply(t, ns, `{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {secrets: "0", `+counted+`: "1"}}}`)[0]
	p.waitField(t, quota, "0", "status", "used", "secrets")
	p.apply(t, ns, plainCRD("Ticket"))
	p.waitField(t, quota, "0", "status", "used", counted)

	var first []*unstructured.Unstructured
	eventually(t, func() (err error) {
		first, err = p.tryApply(t, ns, plainObject("Ticket", "one"))
		return err
	})
	eventuallyRefused(t, p, ns, plainObject("Ticket", "two"), "exceeded quota", counted)
	eventuallyRefused(t, p, ns, "{apiVersion: v1, kind: Secret, metadata: {name: s}}", "exceeded quota")
	p.delete(t, first[0])
	p.waitField(t, quota, "0", "status", "used", counted)
}

func TestUpSignsInServiceAccounts(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	p.waitFor(t, objectRef("v1", "ServiceAccount", ns, "default"), nil)
	secret := p.apply(t, ns, `
apiVersion: v1
kind: Secret
metadata: {name: token, annotations: {kubernetes.io/service-account.name: default}}
type: kubernetes.io/service-account-token`)[0]
	secret = p.waitFor(t, secret, func(s *unstructured.Unstructured) error {
		return holdsAll(fieldOf(s, "data"), []string{"token:", "ca.crt:"})
	})
	lasting, err := base64.StdEncoding.DecodeString(fieldOf(secret, "data", "token"))
	noError(t, err)

	for _, token := range []string{p.kubectl(t, "-n", ns, "create", "token", "default"), string(lasting)} {
		config := rest.AnonymousClientConfig(p.config)
		config.BearerToken = strings.TrimSpace(token)
		client, err := kubernetes.NewForConfig(config)
		noError(t, err)
		review, err := client.AuthenticationV1().SelfSubjectReviews().Create(t.Context(), &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
		noError(t, err)
		wantText(t, review.Status.UserInfo.Username, "system:serviceaccount:"+ns+":default")
		_, err = client.CoreV1().Secrets(ns).List(t.Context(), metav1.ListOptions{})
		wantError(t, err, "forbidden")
	}
}

func TestUpAggregatesRoles(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	p.apply(t, "", `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: view-clouds, labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}
rules: [{apiGroups: [cloud.example.org], resources: [clouds], verbs: [get]}]`)
	p.waitFor(t, objectRef("rbac.authorization.k8s.io/v1", "ClusterRole", "", "admin"), func(role *unstructured.Unstructured) error {
		return holdsAll(fieldOf(role, "rules"), []string{"clouds", "secrets"})
	})
}

func TestUpEnforcesAdmissionPolicies(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	rules := p.apply(t, ns, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
  validations:
  - {expression: "object.metadata.name != 'bad'", message: choose a better name}
  - {expression: "true || object.misspelt"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}`, ns))
	defer p.delete(t, rules[0])
	eventuallyRefused(t, p, ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: bad}}", "choose a better name")
	p.apply(t, ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: good}}")
	p.waitFor(t, rules[0], func(policy *unstructured.Unstructured) error {
		return holdsAll(fieldOf(policy, "status", "typeChecking"), []string{"undefined field 'misspelt'"})
	})
}

func TestUpCallsWebhooks(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	webhook, authority := startWebhook(t, "the webhook dislikes it", func(request *admissionv1.AdmissionRequest) bool { return request.Name == "bad" })
	configure := func(target string) *unstructured.Unstructured {
		return p.apply(t, ns, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
- name: names.example.org
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {%[2]s, caBundle: %[3]s}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]`, ns, target, authority))[0]
	}
	const bad = "{apiVersion: v1, kind: ConfigMap, metadata: {name: bad}}"
	defer p.delete(t, configure(fmt.Sprintf("url: %q", webhook.URL)))
	eventuallyRefused(t, p, ns, bad, "the webhook dislikes it")
	p.apply(t, ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: good}}")

	configure("service: {namespace: default, name: hook}")
	eventuallyRefused(t, p, ns, bad, "this plane has no Services", "give a url")
}

// BenchmarkUpNewKind goes from applying a CRD, through its first object, to the collection of that object's child.
func BenchmarkUpNewKind(b *testing.B) {
	p := startPlane(b)
	for i := 0; b.Loop(); i++ {
		kind := fmt.Sprint("Kind", i)
		p.apply(b, "", plainCRD(kind))
		parent := p.apply(b, "", plainObject(kind, "one"))[0]
		child := p.apply(b, "", ownedConfigMap("child", parent))[0]
		p.delete(b, parent)
		p.waitGone(b, child)
	}
}
