package e2e

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestOrphanedChildrenStayAndARestoreAdoptsThem(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("a", ""), part("b", "annotations: {monoplane.dev/depends-on: a}"))
	backup := a.readyApp(t, "shop", "")
	first, second := a.part(t, "a"), a.part(t, "b")
	noError(t, a.tryDelete(t, backup, metav1.DeletePropagationOrphan))
	a.waitGone(t, backup)
	for _, child := range []*unstructured.Unstructured{first, second} {
		a.wantUntouched(t, child)
		if now := a.get(t, child); len(now.GetOwnerReferences())+len(now.GetFinalizers()) > 0 {
			t.Errorf("the orphan is still tied:\n%s", asYAML(now))
		}
	}

	// A child that the backup lacks is made again under its old name.
	a.delete(t, second)
	xr := a.waitCondition(t, a.restore(t, backup), "Ready", "True")
	a.waitControlledBy(t, first, xr)
	a.waitControlledBy(t, second, xr)
	a.wantUntouched(t, first)
	a.waitRefs(t, xr, first, second)
	a.wantCount(t, 2, "v1", "ConfigMap", a.ns, "part")
	a.delete(t, xr)
	a.waitGone(t, xr)
	a.wantCount(t, 0, "v1", "ConfigMap", a.ns, "part")
}

func TestLostReferencesAreFoundAgain(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("a", ""))
	xr := a.readyApp(t, "shop", "")
	child := a.part(t, "a")
	a.patch(t, xr, `{metadata: {annotations: {monoplane.dev/name-seed: App/`+a.ns+`/shop/other}}, spec: {crossplane: {resourceRefs: null}}}`)
	a.waitRefs(t, xr, child)
	a.wantUntouched(t, child)
	a.wantCount(t, 1, "v1", "ConfigMap", a.ns, "part")
}

func TestReferencesDoNotCaptureWhatIsNotTheComposites(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("a", ""))
	a.readyApp(t, "neighbour", "")
	theirs := a.part(t, "a")
	plain := a.put(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: plain}}`)
	namespace := a.patch(t, objectRef("v1", "Namespace", "", a.namespace(t)),
		`{metadata: {labels: {crossplane.io/composite: greedy}, annotations: {crossplane.io/composition-resource-name: x}}}`)

	xr := a.readyApp(t, "greedy", fmt.Sprintf(`crossplane: {resourceRefs: [{apiVersion: v1, kind: ConfigMap, name: %s}, {apiVersion: v1, kind: ConfigMap, name: plain},
		{apiVersion: v1, kind: Namespace, name: %s}, {apiVersion: v1, kind: ConfigMap, name: ".."}]}`, theirs.GetName(), namespace.GetName()))
	a.delete(t, xr)
	a.waitGone(t, xr)
	for _, object := range []*unstructured.Unstructured{theirs, plain, namespace} {
		a.wantUntouched(t, object)
	}
}

func TestANamesakeIsTakenOverOnlyWhenHandedOver(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("a", "name: settings"))
	namesake := a.put(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {part: mine}}`)
	xr := a.waitCondition(t, a.make(t, "App", "shop", ""), "Synced", "False", "ConfigMap "+a.ns+"/settings exists", "crossplane.io/composite=shop")
	a.waitField(t, namesake, "mine", "data", "part")

	a.patch(t, namesake, `{metadata: {labels: {crossplane.io/composite: shop}, annotations: {crossplane.io/composition-resource-name: a}}}`)
	a.waitControlledBy(t, namesake, xr)
	a.waitCondition(t, a.make(t, "App", "rival", ""), "Synced", "False", "belongs to App shop")
}

func TestAChangeOfKindNeedsConsentIfSomethingHangsOnIt(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("a", ""))
	xr := a.readyApp(t, "shop", "")
	old := a.part(t, "a")
	release := a.holdDeletion(t, old)
	a.compose(t, "App", "App", "", `{name: a, base: {apiVersion: v1, kind: Secret, metadata: {labels: {part: a}}}, readinessChecks: [{type: None}]}`)
	a.waitCondition(t, xr, "Synced", "False", "kind changed from ConfigMap to Secret")
	a.wantUntouched(t, old)

	a.patch(t, old, `{metadata: {annotations: {monoplane.dev/replace: allow}}}`)
	a.waitDeleting(t, old)
	a.wantCount(t, 0, "v1", "Secret", a.ns, "part")
	release()
	a.waitGone(t, old)
	// Ready may still be the one from before the consent.
	eventually(t, func() error {
		if len(a.list(t, "v1", "Secret", a.ns, "part")) == 0 {
			return fmt.Errorf("%s has no successor", nameOf(old))
		}
		return nil
	})
	a.waitCondition(t, xr, "Ready", "True")
	a.wantCount(t, 1, "v1", "Secret", a.ns, "part")
}

func TestDependenciesAreMadeFirstAndDeletedLast(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(t *testing.T, a apps, xr *unstructured.Unstructured){
		"background": func(t *testing.T, a apps, xr *unstructured.Unstructured) { a.delete(t, xr) },
		"foreground": func(t *testing.T, a apps, xr *unstructured.Unstructured) {
			noError(t, a.tryDelete(t, xr, metav1.DeletePropagationForeground))
		},
		"namespace": func(t *testing.T, a apps, _ *unstructured.Unstructured) {
			a.delete(t, objectRef("v1", "Namespace", "", a.ns))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The network is a nested XR, so that the order has to hold a level down as well.
			a := newApps(t, sharedPlane(t), `{name: network, base: {apiVersion: $GROUP/v1, kind: Inner, spec: {}}}`,
				part("server", "annotations: {monoplane.dev/depends-on: network}"))
			a.define(t, "Inner", `{name: subnet, base: {apiVersion: v1, kind: ConfigMap, metadata: {labels: {part: subnet}}}, readinessChecks: [{type: NonEmpty, fieldPath: data.up}]}`)
			xr := a.waitCondition(t, a.make(t, "App", "shop", ""), "Ready", "False", "network, server")
			subnet := a.part(t, "subnet")
			a.wantCount(t, 0, "v1", "ConfigMap", a.ns, "part=server")
			a.patch(t, subnet, `{data: {up: "yes"}}`)
			server := a.part(t, "server")

			release := a.holdDeletion(t, server)
			start(t, a, xr)
			a.waitDeleting(t, server)
			a.waitCondition(t, xr, "Ready", "False", "Deleting", "network, server")
			if name != "background" {
				a.waitDeleting(t, subnet)
			}
			a.reconciled(t, xr)
			a.get(t, subnet)
			release()
			a.waitGone(t, subnet)
			a.waitGone(t, xr)
		})
	}
}

func TestADependencyDeletedByHandComesBack(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("a", ""), part("b", "annotations: {monoplane.dev/depends-on: a}"))
	a.readyApp(t, "shop", "")
	old, dependent := a.part(t, "a"), a.part(t, "b")
	a.delete(t, old)
	a.waitFor(t, old, func(now *unstructured.Unstructured) error {
		if now.GetUID() == old.GetUID() {
			return fmt.Errorf("it is still the old one")
		}
		return nil
	})
	a.wantUntouched(t, dependent)
}
