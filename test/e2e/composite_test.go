package e2e

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestCompositeKeepsItsChildren(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("a", "", zonePatch, `{type: ToCompositeFieldPath, fromFieldPath: data.zone, toFieldPath: status.zone}`))
	xr := a.readyApp(t, "shop", "zone: north")
	child := a.part(t, "a")
	if !metav1.IsControlledBy(child, xr) || child.GetLabels()["crossplane.io/composite"] != "shop" || fieldOf(xr, "status", "zone") != "north" {
		t.Fatalf("got\n%s\n%s", asYAML(xr), asYAML(child))
	}

	for _, damage := range []string{
		`{data: {zone: south}}`, `{data: null}`, `{metadata: {labels: null}}`, `{metadata: {annotations: null}}`, `{metadata: {ownerReferences: null}}`,
		`{metadata: {annotations: {crossplane.io/composition-resource-name: other}}}`,
	} {
		a.patch(t, child, damage)
		a.waitFor(t, child, func(now *unstructured.Unstructured) error {
			if now.GetUID() != child.GetUID() || !metav1.IsControlledBy(now, xr) {
				return fmt.Errorf("after %s it is not the XR's own ConfigMap", damage)
			}
			return holdsAll(asYAML(now), []string{"zone: north", "crossplane.io/composite: shop", "composition-resource-name: a"})
		})
	}
	a.patch(t, child, `{data: {theirs: kept}}`)
	a.patch(t, xr, `{spec: {zone: null}}`)
	a.waitField(t, xr, "", "status", "zone")
	if now := a.waitField(t, child, "", "data", "zone"); fieldOf(now, "data", "theirs") != "kept" {
		t.Errorf("another writer's field went too:\n%s", asYAML(now))
	}

	a.delete(t, child)
	a.waitFor(t, child, func(now *unstructured.Unstructured) error {
		return holdsAll(fmt.Sprint(now.GetUID() != child.GetUID()), []string{"true"})
	})
	a.delete(t, xr)
	a.waitGone(t, xr)
	a.wantCount(t, 0, "v1", "ConfigMap", a.ns, "part")
}

func TestCompositePrunes(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("a", ""), part("b", ""), part("c", "name: fixed"))
	xr := a.readyApp(t, "shop", "")
	kept, dropped, renamed := a.part(t, "a"), a.part(t, "b"), a.part(t, "c")

	unserved := `{name: web, base: {apiVersion: apps/v1, kind: Deployment}}`
	a.compose(t, "App", "App", "", part("a", ""), part("c", "name: fixed"), unserved)
	a.waitCondition(t, xr, "Synced", "False", `resource "web"`, "kind Deployment of apps/v1 is not served", "cluster")
	a.wantUntouched(t, dropped)

	release := a.holdDeletion(t, dropped)
	a.compose(t, "App", "App", "", part("a", ""), part("d", "name: fixed"))
	a.waitDeleting(t, dropped)
	a.waitField(t, dropped, "", "metadata", "labels", "crossplane.io/composite")
	a.waitCondition(t, xr, "Ready", "True")
	release()
	a.waitRefs(t, xr, kept, renamed)
	a.waitField(t, renamed, "d", "data", "part")
	a.wantUntouched(t, renamed)
}

func TestAFailingPipelineChangesNothing(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("a", "", zonePatch), part("b", ""))
	xr := a.readyApp(t, "shop", "zone: north")
	first, second := a.part(t, "a"), a.part(t, "b")
	composition := a.compose(t, "App", "App", "", part("a", "", `{fromFieldPath: spec.zone, toFieldPath: data.zone, transforms: [{type: map, map: {south: s}}]}`))
	a.waitCondition(t, xr, "Synced", "False", "ReconcileError", `step "build"`, "north")
	a.waitEvent(t, xr, "Warning", "ComposeResources", "north")
	a.waitCondition(t, xr, "Ready", "True")

	a.delete(t, composition)
	a.waitCondition(t, xr, "Synced", "False", "Composition app."+a.group+" does not exist")
	a.wantUntouched(t, second)
	a.waitField(t, first, "north", "data", "zone")
}

func TestOneInvalidChildDoesNotStopTheOthers(t *testing.T) {
	t.Parallel()
	secret := `{name: s, base: {apiVersion: v1, kind: Secret, stringData: {pin: 271828}}}`
	a := newApps(t, sharedPlane(t), part("a", "name: Not_A_Name"), part("b", ""), secret)
	xr := a.waitCondition(t, a.make(t, "App", "shop", ""), "Synced", "False", `resource "a"`, "Not_A_Name", "stringData.pin must be a string")
	a.part(t, "b")
	if strings.Contains(asYAML(xr), "271828") {
		t.Errorf("a Secret's value is in the status:\n%s", asYAML(xr))
	}
}

func TestAKindThatAppearsLaterIsComposedAtOnce(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), `{name: inner, base: {apiVersion: $GROUP/v1, kind: Inner, spec: {}}, patches: [{fromFieldPath: spec.zone}]}`)
	xr := a.waitCondition(t, a.make(t, "App", "shop", "zone: west"), "Synced", "False", "kind Inner", "install the XRD")

	// The cause travels up from the nested XR, which is woken by its Composition in turn.
	a.define(t, "Inner", part("a", "", `{fromFieldPath: spec.zone, toFieldPath: data.zone, transforms: [{type: map, map: {north: n}}]}`))
	a.waitCondition(t, xr, "Ready", "False", "Unready resources: inner", "Inner "+a.ns+"/shop-", "west")
	a.compose(t, "Inner", "Inner", "", part("a", "", zonePatch))
	a.waitCondition(t, xr, "Ready", "True")
	if leaf := a.part(t, "a"); leaf.GetLabels()["crossplane.io/composite"] != "shop" || !strings.HasPrefix(leaf.GetName(), "shop-") {
		t.Errorf("the leaf is not named after the root:\n%s", asYAML(leaf))
	}
	a.delete(t, xr)
	a.waitGone(t, xr)
	a.wantCount(t, 0, "v1", "ConfigMap", a.ns, "part")
}

func TestARequiredSourceThatGoesMissingHoldsTheChild(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("a", "", `{fromFieldPath: spec.zone, toFieldPath: data.zone, policy: {fromFieldPath: Required}}`))
	xr := a.waitCondition(t, a.make(t, "App", "shop", ""), "Ready", "False", "spec.zone")
	a.wantCount(t, 0, "v1", "ConfigMap", a.ns, "part")
	a.patch(t, xr, `{spec: {zone: north}}`)
	child := a.part(t, "a")
	a.patch(t, xr, `{spec: {zone: null}}`)
	a.reconciled(t, xr)
	a.waitEvent(t, xr, "Warning", "spec.zone")
	if now := a.get(t, child); fieldOf(now, "data", "zone") != "north" {
		t.Errorf("the child lost its zone:\n%s", asYAML(now))
	}
}

func TestConvertingNullNamesThePatch(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("a", "",
		`{fromFieldPath: spec.zone, toFieldPath: data.zone, transforms: [{type: match, match: {patterns: [{type: literal, literal: x, result: 1}]}}, {type: convert, convert: {toType: int}}]}`))
	a.waitCondition(t, a.make(t, "App", "shop", "zone: north"), "Synced", "False", `"a"`, "patch", "null")
}

func TestCompositeStatus(t *testing.T) {
	t.Parallel()
	toStatus := func(field string) string {
		return `{type: ToCompositeFieldPath, fromFieldPath: data.part, toFieldPath: status.` + field + `}`
	}
	a := newApps(t, sharedPlane(t), part("a", "", toStatus("zone"), toStatus("arn")))
	xr := a.readyApp(t, "shop", "")
	a.waitEvent(t, xr, "Warning", "status.arn", "does not declare")

	a.patch(t, xr, `{status: {checked: true}}`, "status")
	if now := a.reconciled(t, xr); fieldOf(now, "status", "checked") != "true" || fieldOf(now, "status", "zone") != "a" {
		t.Errorf("the status is not both writers':\n%s", asYAML(now))
	}
	a.compose(t, "App", "App", "", part("a", "", toStatus("replicas")))
	a.waitCondition(t, xr, "Synced", "False", "status.replicas", "integer")
}

func TestAPausedCompositeIsLeftAlone(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("a", "", zonePatch))
	xr := a.readyApp(t, "shop", "zone: north")
	a.patch(t, xr, `{metadata: {annotations: {crossplane.io/paused: "true"}}, spec: {zone: south}}`)
	a.waitCondition(t, xr, "Synced", "False", "ReconcilePaused")
	a.delete(t, xr)
	a.waitFor(t, xr, func(now *unstructured.Unstructured) error {
		return holdsAll(fmt.Sprint(now.Object["status"]), []string{fmt.Sprint("observedGeneration:", now.GetGeneration(), " reason:ReconcilePaused")})
	})
	a.waitField(t, a.part(t, "a"), "north", "data", "zone")
	a.patch(t, xr, `{metadata: {annotations: {crossplane.io/paused: null}}}`)
	a.waitGone(t, xr)
}

func TestABurstOfChangesIsThrottled(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("a", "", `{type: ToCompositeFieldPath, fromFieldPath: data.count, toFieldPath: status.zone}`))
	xr := a.readyApp(t, "shop", "")
	child := a.part(t, "a")
	// Several write, and what they write causes no write, so that it is a storm on a busy machine too.
	storm, calm := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	stop := func() { calm(); writers.Wait() }
	defer stop()
	for writer := range 8 {
		writers.Go(func() {
			for count := 0; storm.Err() == nil; count++ {
				if _, err := a.tryPatch(t, child, fmt.Sprintf(`{data: {noise: "%d-%d"}}`, writer, count)); err != nil && !apierrors.IsConflict(err) {
					t.Error(err)
					return
				}
			}
		})
	}
	a.waitCondition(t, xr, "Responsive", "False", "WatchCircuitOpen")
	stop()
	a.patch(t, child, `{data: {count: last}}`)
	a.waitField(t, xr, "last", "status", "zone")
	a.waitCondition(t, xr, "Responsive", "True", "WatchCircuitClosed")
}

func TestModeResources(t *testing.T) {
	t.Parallel()
	s := newShelves(t, sharedPlane(t))
	s.put(t, shelfXRD)
	s.put(t, `
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: $GROUP}
spec:
  compositeTypeRef: {apiVersion: $GROUP/v1, kind: XShelf}
  writeConnectionSecretsToNamespace: $NS
  patchSets:
  - {name: place, patches: [{fromFieldPath: spec.claimRef.namespace, toFieldPath: metadata.namespace}]}
  resources:
  - base: {apiVersion: v1, kind: ConfigMap, data: {wood: oak}}
    patches:
    - {type: PatchSet, patchSetName: place}
    - {fromFieldPath: spec.colour, toFieldPath: data.colour, transforms: [{type: string, string: {fmt: "dark %s"}}]}
    - {type: ToCompositeFieldPath, fromFieldPath: data.colour, toFieldPath: status.painted}
    - {type: ToCompositeFieldPath, fromFieldPath: data.wood, toFieldPath: metadata.labels.wood}
    readinessChecks: [{type: None}]
    connectionDetails: [{name: port, value: "5432"}]
`)
	claim, xr := s.readyClaim(t, "mine", "colour: red, writeConnectionSecretToRef: {name: details}")
	s.waitField(t, claim, "dark red", "status", "painted")
	s.waitField(t, xr, "oak", "metadata", "labels", "wood")
	s.waitField(t, objectRef("v1", "Secret", s.ns, "details"), "NTQzMg==", "data", "port")
}

func TestCompositesWriteLittle(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	secret := `{name: e, base: {apiVersion: v1, kind: Secret, stringData: {key: value}}, readinessChecks: [{type: None}]}`
	quota := `{name: d, base: {apiVersion: v1, kind: ServiceAccount, automountServiceAccountToken: false, secrets: []}, readinessChecks: [{type: None}]}`
	a := newApps(t, p, part("a", "", zonePatch), part("b", "", zonePatch), part("c", "", zonePatch), quota, secret)
	before := p.settledWrites(t)
	const count = 20
	for i := range count {
		a.readyApp(t, fmt.Sprint("app-", i), "zone: north")
	}
	// One of each XR's writes is the user's.
	if writes := p.settledWrites(t).since(before); writes.total() > count*(1+7) {
		t.Errorf("%d XRs of five children took %v", count, writes)
	}

	p.restart(t)
	a.reconciled(t, objectRef(a.group+"/v1", "App", a.ns, "app-0"))
	if writes := p.settledWrites(t); writes.total() != 2 {
		t.Errorf("a restart and one requested reconcile took %v", writes)
	}
}

func TestAFailedStepLeavesItsConditionsUnknown(t *testing.T) {
	t.Parallel()
	a := apps{newShelves(t, sharedPlane(t))}
	a.put(t, appXRD, "$KIND", "App", "$PLURAL", "apps")
	a.put(t, `
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: $GROUP}
spec:
  compositeTypeRef: {apiVersion: $GROUP/v1, kind: App}
  pipeline:
  - step: check
    functionRef: {name: function-go-templating}
    input:
      apiVersion: gotemplating.fn.crossplane.io/v1beta1
      kind: GoTemplate
      source: Inline
      inline:
        template: |
          {{ if eq .observed.composite.resource.spec.zone "west" }}{{ fail "no such zone" }}{{ end }}
          apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
          kind: ClaimConditions
          conditions: [{type: Placed, status: "True", reason: ZoneExists}]
`)
	xr := a.waitCondition(t, a.make(t, "App", "shop", "zone: north"), "Placed", "True", "ZoneExists")
	a.patch(t, xr, `{spec: {zone: west}}`)
	a.waitCondition(t, xr, "Placed", "Unknown", "FatalError")
	a.waitCondition(t, xr, "Ready", "True")
}
