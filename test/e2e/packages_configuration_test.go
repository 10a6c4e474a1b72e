package e2e

import (
	"errors"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestPackageUpgradesRollsBackAndKeepsWhatIsInUse(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	one := s.publish(t, "Configuration", "app:v1.0.0", "", packagedComposition("App", "one"), packagedXRD("App"),
		packagedXRD("Used"), packagedComposition("Used", "one"), packagedXRD("Idle"))
	two := s.publish(t, "Configuration", "app:v2.0.0", "", packagedXRD("App"), packagedComposition("App", "two"))
	three := s.publish(t, "Configuration", "app:v3.0.0", "", packagedXRD("App"), packagedComposition("App", "three"))
	installed := s.install(t, "Configuration", "app", one, "commonLabels: {team: a}", "commonAnnotations: {note: b}")
	first := s.settled(t, installed)
	if want := s.id + "-app-" + s.registry.Digest(t, one)[len("sha256:"):][:12]; first.GetName() != want {
		t.Errorf("the revision is %s, want %s", first.GetName(), want)
	}
	definition := s.waitController(t, s.xrd("apps"), first.GetName())
	wantText(t, asYAML(definition), "team: a", "note: b")
	wantText(t, s.kubectl(t, "get", "pkg,pkgrev"), installed.GetName(), first.GetName(), "HEALTHY", "Active")
	app, used, said := s.add(t, instanceOf("App")), s.add(t, instanceOf("Used")), s.ref("v1", "ConfigMap", "app")
	s.waitField(t, said, "one", "data", "word")
	s.waitCondition(t, used, "Ready", "True")

	second := s.settled(t, s.install(t, "Configuration", "app", two))
	s.waitField(t, said, "two", "data", "word")
	s.waitField(t, first, "Inactive", "spec", "desiredState")
	s.waitCondition(t, second, "RevisionHealthy", "True", "Kept while in use", "useds.", s.id+"-used")
	s.waitGone(t, s.xrd("idles"))
	if labels := s.waitController(t, definition, second.GetName()).GetLabels(); labels["team"] != "" {
		t.Errorf("a common label outlived its setting: %v", labels)
	}

	s.settled(t, s.install(t, "Configuration", "app", three))
	s.waitGone(t, first)
	s.wantUntouched(t, definition, app, used)
	s.delete(t, used)
	s.waitGone(t, s.xrd("useds"))

	s.registry.Stop()
	if back := s.settled(t, s.install(t, "Configuration", "app", two)); back.GetUID() != second.GetUID() || fieldOf(back, "spec", "revision") != "4" {
		t.Errorf("the rollback did not return to the earlier revision:\n%s", asYAML(back))
	}
	s.waitField(t, said, "two", "data", "word")

	s.delete(t, second)
	s.waitFor(t, second, func(again *unstructured.Unstructured) error {
		if again.GetUID() == second.GetUID() {
			return errors.New("it has not been made again")
		}
		return nil
	})
	s.settled(t, installed)
	s.wantUntouched(t, definition, app)
}

func TestPackageIsActivatedByHandAndCanBePaused(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	const manual, active = "revisionActivationPolicy: Manual", "spec: {desiredState: Active}"
	installed := s.install(t, "Configuration", "app", s.publish(t, "Configuration", "app:v1.0.0", "", packagedXRD("App")), manual)
	first := revisionIn(s.waitCondition(t, installed, "Installed", "False", "InactivePackageRevision", "kubectl patch configurationrevision"), "currentRevision")
	s.wantAbsent(t, s.xrd("apps"))
	s.patch(t, first, active)
	s.waitController(t, s.xrd("apps"), first.GetName())

	s.install(t, "Configuration", "app", s.publish(t, "Configuration", "app:v2.0.0", "", packagedXRD("App")), manual)
	second := revisionIn(s.waitCondition(t, installed, "Installed", "False", "InactivePackageRevision", "v2.0.0"), "currentRevision")
	s.waitField(t, first, "Active", "spec", "desiredState")
	s.patch(t, second, active)
	s.waitController(t, s.xrd("apps"), second.GetName())
	s.waitField(t, first, "Inactive", "spec", "desiredState")
	s.patch(t, second, "spec: {desiredState: Inactive}")
	s.waitController(t, s.xrd("apps"), "")

	s.patch(t, installed, `{metadata: {annotations: {crossplane.io/paused: "true"}}, spec: {revisionActivationPolicy: Automatic}}`)
	s.waitCondition(t, installed, "Synced", "False", "ReconcilePaused")
	s.waitField(t, second, "Inactive", "spec", "desiredState")
	s.patch(t, installed, "metadata: {annotations: null}")
	s.waitController(t, s.xrd("apps"), second.GetName())
	s.waitCondition(t, installed, "Synced", "")
}

func TestPackageThatIsRefusedLeavesTheWorkingOne(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	good := s.publish(t, "Configuration", "app:v1.0.0", "", packagedXRD("App"))
	working := s.settled(t, s.install(t, "Configuration", "app", good))
	future := s.publish(t, "Configuration", "app:future", "crossplane: {version: '>=v9.0.0'}", packagedXRD("App"))
	for reference, cause := range map[string]string{
		future: "ignoreCrossplaneConstraints",
		s.publish(t, "Function", "app:function", ""):                                                           "is a Function package, not a Configuration",
		s.publish(t, "Configuration", "app:secret", "", "{apiVersion: v1, kind: Secret, metadata: {name: a}}"): "cannot hold Secret",
		s.fill("HOST/ID/app:missing"):                                                                          "app:missing",
		"Not A Reference":                                                                                      "is not a package reference",
	} {
		installed := s.install(t, "Configuration", "app", reference)
		s.waitCondition(t, installed, "Installed", "False", cause, good+" stays in use")
		s.waitField(t, working, "Active", "spec", "desiredState")
	}
	s.waitController(t, s.xrd("apps"), s.settled(t, s.install(t, "Configuration", "app", future, "ignoreCrossplaneConstraints: true")).GetName())
}

func TestPackageIsRemovedAndInstalledAgain(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	reference := s.publish(t, "Configuration", "app:v1.0.0", "", packagedXRD("App"), packagedComposition("App", "one"))
	for _, propagation := range []metav1.DeletionPropagation{metav1.DeletePropagationBackground, metav1.DeletePropagationForeground} {
		installed := s.install(t, "Configuration", "app", reference)
		revision := s.settled(t, installed)
		app := s.waitCondition(t, s.add(t, instanceOf("App")), "Ready", "True")
		definition, composition := s.get(t, s.xrd("apps")), s.get(t, s.ref("apiextensions.crossplane.io/v1", "Composition", "ID-app"))

		noError(t, s.tryDelete(t, installed, propagation))
		s.waitCondition(t, installed, "Terminating", "True", fmt.Sprintf("App %s/one", s.id), "monoplane.dev/delete-instances=allow")
		wantError(t, s.tryDelete(t, revision, propagation), "App "+s.id)
		s.wantUntouched(t, revision, definition, composition, app)
		if propagation == metav1.DeletePropagationBackground {
			s.delete(t, app)
		} else {
			s.kubectl(t, "annotate", "configuration.pkg", installed.GetName(), "monoplane.dev/delete-instances=allow")
		}
		for _, object := range []*unstructured.Unstructured{installed, revision, definition, composition, s.crd("apps"), s.ref("v1", "ConfigMap", "app")} {
			s.waitGone(t, object)
		}
	}
}

func TestPackageUnderASecondNameOrWithAnothersKindFails(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	reference := s.publish(t, "Configuration", "app:v1.0.0", "", packagedXRD("App"))
	first := s.install(t, "Configuration", "z-first", reference)
	revision := s.settled(t, first)
	second := s.install(t, "Configuration", "a-second", reference)
	s.waitCondition(t, second, "Healthy", "False", "already installed as Configuration "+first.GetName())
	rival := s.install(t, "Configuration", "rival", s.publish(t, "Configuration", "rival:v1.0.0", "", packagedXRD("Extra"), packagedXRD("App")))
	s.waitCondition(t, rival, "Healthy", "False", "belongs to Configuration "+first.GetName())
	s.wantAbsent(t, s.xrd("extras"))
	s.settled(t, s.install(t, "Configuration", "other", s.publish(t, "Configuration", "other:v1.0.0", "", packagedXRD("Other"))))

	s.delete(t, rival)
	s.waitGone(t, rival)
	s.settled(t, first)
	s.waitController(t, s.xrd("apps"), revision.GetName())
	s.delete(t, first)
	s.waitController(t, s.xrd("apps"), s.settled(t, second).GetName())
}

func TestPackageThatIsOrphanedLeavesAllAndTakesItUpAgain(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	reference := s.publish(t, "Configuration", "app:v1.0.0", "", packagedXRD("App"), packagedComposition("App", "one"))
	installed := s.install(t, "Configuration", "app", reference)
	revision, app, definition := s.settled(t, installed), s.add(t, instanceOf("App")), s.get(t, s.xrd("apps"))
	noError(t, s.tryDelete(t, installed, metav1.DeletePropagationOrphan))
	s.waitGone(t, installed)
	s.waitController(t, revision, "")

	s.settled(t, s.install(t, "Configuration", "app", reference))
	s.waitController(t, revision, installed.GetName())
	s.wantUntouched(t, revision, app, definition)
}

// Crossplane's revisions have only the start of their digest, in their names.
func TestPackageRevisionOfCrossplaneCarriesOnUnlessItsTagHasMoved(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	for name, moved := range map[string]bool{"same": false, "moved": true} {
		reference := s.publish(t, "Configuration", name+":v1.0.0", "")
		revision := s.add(t, fmt.Sprintf(`{apiVersion: pkg.crossplane.io/v1, kind: ConfigurationRevision,
  metadata: {name: ID-%s-%s, labels: {pkg.crossplane.io/package: ID-%[1]s}}, spec: {desiredState: Active, revision: 3, image: '%[3]s'}}`,
			name, s.registry.Digest(t, reference)[len("sha256:"):][:12], reference))
		// The package's controller is to know of it, and it comes by a watch of its own.
		s.waitFor(t, revision, func(current *unstructured.Unstructured) error {
			if len(current.GetFinalizers()) == 0 {
				return errors.New("the plane has not seen it")
			}
			return nil
		})
		if moved {
			s.publish(t, "Configuration", name+":v1.0.0", "", packagedXRD("App"))
			s.waitCondition(t, s.install(t, "Configuration", name, reference), "Healthy", "False", "has moved", s.registry.Digest(t, reference))
			s.wantAbsent(t, s.xrd("apps"))
		} else if got := s.settled(t, s.install(t, "Configuration", name, reference)); got.GetUID() != revision.GetUID() {
			t.Errorf("revision %s took the place of %s", got.GetName(), revision.GetName())
		}
	}
}
