package e2e

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// leave creates an object as Crossplane did before it applied: by a plain write, under the manager "crossplane".
func (c *testClient) leave(t testing.TB, owner *unstructured.Unstructured, format string, arguments ...any) *unstructured.Unstructured {
	t.Helper()
	object := parseObjects(t, fmt.Sprintf(format, arguments...))[0]
	if owner != nil {
		object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
	}
	created, err := c.resource(t, object).Create(t.Context(), object, metav1.CreateOptions{FieldManager: "crossplane"})
	noError(t, err)
	return created
}

// The claim and the XR are paused while their family is put in place, as if no controller ran.
func TestContinuesWhereCrossplaneStopped(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	p.waitCondition(t, p.leave(t, nil, `{apiVersion: apiextensions.crossplane.io/v1, kind: CompositeResourceDefinition, metadata: {name: xheirs.takeover.example.org},
  spec: {group: takeover.example.org, names: {kind: XHeir, plural: xheirs}, claimNames: {kind: Heir, plural: heirs}, versions: [{name: v1, served: true, referenceable: true,
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: string}, colour: {type: string}}}}}}}]}}`), "Offered", "True")
	template := func(data string) string {
		return `{base: {apiVersion: v1, kind: ConfigMap, data: {` + data + `}}, readinessChecks: [{type: None}], connectionDetails: [{name: user, type: FromValue, value: heir}],
      patches: [{fromFieldPath: spec.claimRef.namespace, toFieldPath: metadata.namespace}, {fromFieldPath: spec.size, toFieldPath: data.size}]}`
	}
	spec := func(first string) string {
		return `compositeTypeRef: {apiVersion: takeover.example.org/v1, kind: XHeir}, mode: Resources, publishConnectionDetailsWithStoreConfigRef: {name: default},
    writeConnectionSecretsToNamespace: ` + ns + `, resources: [` + template(first) + `, ` + template("role: unmade") + `, ` + template("role: third") + `]`
	}
	revision := p.leave(t, nil, `{apiVersion: apiextensions.crossplane.io/v1, kind: CompositionRevision, metadata: {name: heirs-0123abc,
  labels: {crossplane.io/composition-name: heirs, crossplane.io/composition-hash: 0123abc}}, spec: {revision: 4, %s}}`, spec("role: first, dropped: later"))
	composition := p.leave(t, nil, `{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: heirs, annotations: {note: kept}}, spec: {%s}}`, spec("role: first, dropped: later"))

	const paused, chosen = `annotations: {crossplane.io/paused: "true"}`, "compositionRef: {name: heirs}, compositionRevisionRef: {name: heirs-0123abc}, compositionUpdatePolicy: Automatic"
	labels := "labels: {crossplane.io/composite: shop-x7k2p, crossplane.io/claim-name: shop, crossplane.io/claim-namespace: " + ns + "}"
	claim := p.leave(t, nil, `{apiVersion: takeover.example.org/v1, kind: Heir, metadata: {namespace: %s, name: shop, %s, finalizers: [finalizer.apiextensions.crossplane.io]},
  spec: {size: small, colour: red, %s, writeConnectionSecretToRef: {name: login}, resourceRef: {apiVersion: takeover.example.org/v1, kind: XHeir, name: shop-x7k2p}}}`, ns, paused, chosen)
	xr := p.leave(t, nil, `{apiVersion: takeover.example.org/v1, kind: XHeir, metadata: {name: shop-x7k2p, generateName: shop-, %s, %s, finalizers: [composite.apiextensions.crossplane.io]},
  spec: {size: small, colour: red, %s, claimRef: {apiVersion: takeover.example.org/v1, kind: Heir, namespace: %s, name: shop}, writeConnectionSecretToRef: {namespace: %[4]s, name: of-xr},
    resourceRefs: [{apiVersion: v1, kind: ConfigMap, namespace: %[4]s, name: shop-x7k2p-zzzzz}, {apiVersion: v1, kind: ConfigMap},
      {apiVersion: v1, kind: ConfigMap, namespace: %[4]s, name: shop-x7k2p-aaaaa}]}}`, labels, paused, chosen, ns)
	const child = `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: shop-x7k2p-%s, generateName: shop-x7k2p-, %s}, data: {size: small, %s}}`
	const secret = `{apiVersion: v1, kind: Secret, type: connection.crossplane.io/v1alpha1, metadata: {namespace: %s, name: %s}, stringData: {user: heir}}`
	left := []*unstructured.Unstructured{
		p.leave(t, xr, child, ns, "zzzzz", labels, "role: first, dropped: later, filled: by-a-provider"), p.leave(t, xr, child, ns, "aaaaa", labels, "role: third"),
		p.leave(t, xr, secret, ns, "of-xr"), p.leave(t, claim, secret, ns, "login"),
	}
	for _, object := range []*unstructured.Unstructured{xr, claim} {
		p.patch(t, object, `{metadata: {annotations: {crossplane.io/paused: null}}}`)
	}

	p.waitCondition(t, claim, "Ready", "True")
	for _, before := range left {
		if now := p.get(t, before); now.GetUID() != before.GetUID() || fieldOf(now, "data") != fieldOf(before, "data") {
			t.Errorf("it was made again or changed:\n%s", asYAML(now))
		}
	}
	refs, _, _ := unstructured.NestedSlice(p.get(t, xr).Object, "spec", "resourceRefs")
	if len(refs) != 3 || !strings.Contains(fmt.Sprint(refs[0]), "zzzzz") || !strings.Contains(fmt.Sprint(refs[2]), "aaaaa") || len(p.list(t, "v1", "ConfigMap", ns, "crossplane.io/composite")) != 3 {
		t.Errorf("the children are not at the positions of their templates: %v", refs)
	}
	if revisions := p.list(t, revision.GetAPIVersion(), revision.GetKind(), "", "crossplane.io/composition-name=heirs"); len(revisions) != 1 {
		t.Errorf("an unchanged Composition has %d revisions", len(revisions))
	}

	// What Crossplane wrote goes away once it is no longer asked for, and what others wrote stays.
	p.patch(t, claim, `{spec: {colour: null, size: large}}`)
	p.patch(t, composition, "{spec: {"+spec("role: first")+"}}")
	p.waitField(t, xr, "", "spec", "colour")
	p.waitField(t, left[0], "large", "data", "size")
	p.waitField(t, left[0], "", "data", "dropped")
	p.waitField(t, left[0], "by-a-provider", "data", "filled")
	p.removeAll(t, claim)
	p.waitGone(t, left[0])
}
