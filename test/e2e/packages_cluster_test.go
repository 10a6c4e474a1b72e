package e2e

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/xpkg"
)

func TestPackageWithDependenciesUpgradesAndRollsBackInACluster(t *testing.T) {
	t.Parallel()
	s := newShop(t, clusterPlane(t))
	s.publish(t, "Configuration", "base:v1.0.0", "", packagedXRD("App"))
	one := s.publish(t, "Configuration", "app:v1.0.0", needs("base *"), packagedComposition("App", "one"), packagedXRD("Idle"))
	two := s.publish(t, "Configuration", "app:v2.0.0", needs("base *"), packagedComposition("App", "two"))
	// The plane's account may compose ConfigMaps only by leave.
	s.add(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: ID, labels: {rbac.crossplane.io/aggregate-to-crossplane: "true"}},
  rules: [{apiGroups: [""], resources: [configmaps], verbs: ["*"]}]}`)
	installed := s.install(t, "Configuration", "app", one)
	first := s.settled(t, installed)
	app, definition, said := s.add(t, instanceOf("App")), s.get(t, s.xrd("apps")), s.ref("v1", "ConfigMap", "app")
	s.waitField(t, said, "one", "data", "word")

	s.settled(t, s.install(t, "Configuration", "app", two))
	s.waitField(t, said, "two", "data", "word")
	s.waitGone(t, s.xrd("idles"))

	s.settled(t, s.install(t, "Configuration", "app", one))
	s.waitField(t, said, "one", "data", "word")
	s.waitController(t, s.xrd("idles"), first.GetName())

	base := s.ref("pkg.crossplane.io/v1", "Configuration", "ID-base")
	s.delete(t, installed)
	s.waitGone(t, installed)
	s.delete(t, base)
	s.waitCondition(t, base, "Terminating", "True", nameOf(app))
	s.wantUntouched(t, definition, app)
	s.delete(t, app)
	s.waitGone(t, base)
}

// With no replicas and the pull policy Never, nobody asks that registry.
func TestPackageWithNoRegistryIsGivenToTheKubeletWithTheDefaultOne(t *testing.T) {
	t.Parallel()
	s := newShop(t, clusterPlane(t))
	s.add(t, "{apiVersion: pkg.crossplane.io/v1beta1, kind: DeploymentRuntimeConfig, metadata: {name: ID}, spec: {deploymentTemplate: {spec: {replicas: 0, selector: {}, template: {}}}}}")
	const idle = "runtimeConfigRef: {name: ID}"
	reference := s.publish(t, "Function", "f:v1.0.0", "")
	revision := s.settled(t, s.install(t, "Function", "f", reference, idle))
	short := s.id + "/f@" + s.registry.Digest(t, reference)
	installed := s.install(t, "Function", "f", short, idle, "packagePullPolicy: Never")
	s.waitFor(t, objectRef("apps/v1", "Deployment", "monoplane-system", revision.GetName()), func(running *unstructured.Unstructured) error {
		return holdsAll(asYAML(running), []string{"image: " + xpkg.DefaultRegistry + "/" + short})
	})
	s.delete(t, installed)
}
