package e2e

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestPackagedFunctionNeedsTheCapability(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	installed := s.install(t, "Function", "fn", s.publish(t, "Function", "fn:v1.0.0", "capabilities: [operation]"))
	s.settled(t, installed)
	s.add(t, packagedXRD("App"))
	s.add(t, `{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: ID},
  spec: {compositeTypeRef: {apiVersion: ID.example.org/v1, kind: App}, mode: Pipeline, pipeline: [{step: a, functionRef: {name: ID-fn}}]}}`)
	s.waitCondition(t, s.add(t, instanceOf("App")), "Synced", "False", `lacks the capability "composition"`)

	s.settled(t, s.install(t, "Function", "fn", s.publish(t, "Function", "fn:v2.0.0", "")))
	operation := s.add(t, "{apiVersion: ops.crossplane.io/v1alpha1, kind: Operation, metadata: {name: ID}, spec: {mode: Pipeline, pipeline: [{step: a, functionRef: {name: ID-fn}}]}}")
	s.waitFor(t, operation, func(current *unstructured.Unstructured) error {
		return holdsAll(asYAML(current), []string{"capability", `"operation"`})
	})
	s.delete(t, operation)
	s.delete(t, installed)
}

func TestPackageOfABuiltInFunctionIsPulledOnlyForItsFiles(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	reference := s.publish(t, "Function", "function-go-templating:v0.12.0", "")
	asked := s.registry.Requests()
	installed := s.add(t, `{apiVersion: pkg.crossplane.io/v1, kind: Function, metadata: {name: ID, annotations: {monoplane.dev/builtin: "true"}}, spec: {package: '`+reference+`'}}`)
	s.waitCondition(t, installed, "Healthy", "True")
	if more := s.registry.Requests() - asked; more > 0 {
		t.Errorf("a built-in function made %d requests", more)
	}
	composition := s.add(t, `{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: ID},
  spec: {compositeTypeRef: {apiVersion: ID.example.org/v1, kind: App}, mode: Pipeline, pipeline: [{step: a, functionRef: {name: ID},
    input: {apiVersion: gotemplating.fn.crossplane.io/v1beta1, kind: GoTemplate, source: FileSystem, fileSystem: {dirPath: /templates}}}]}}`)
	revision := objectRef("pkg.crossplane.io/v1", "FunctionRevision", "", s.id+"-"+s.registry.Digest(t, reference)[len("sha256:"):][:12])
	s.waitCondition(t, revision, "RevisionHealthy", "True")
	s.delete(t, composition)
	s.waitGone(t, revision)
	s.waitCondition(t, installed, "Healthy", "True")
}
