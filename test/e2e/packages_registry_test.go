package e2e

import (
	"testing"

	"github.com/monoplane/monoplane/test/registry"
)

// An ImageConfig outlasts its test, and a later registry may get the same port. So each prefix has the ID.
const imageConfig = "{apiVersion: pkg.crossplane.io/v1beta1, kind: ImageConfig, metadata: {name: ID"

func TestPackageFromAPrivateRegistry(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	s.registry = registry.StartPrivate(t, "ada", "dummy-password")
	installed := s.install(t, "Configuration", "own", s.publish(t, "Configuration", "own:v1.0.0", ""), "packagePullSecrets: [{name: ID}]")
	s.waitCondition(t, installed, "Installed", "False", "UnpackingPackage", "monoplane-system/"+s.id+" does not exist")
	s.secret(t, "ID", ".dockerconfigjson", s.registry.DockerConfig())
	s.settled(t, installed)

	// Nothing listens where these say they are.
	s.publish(t, "Configuration", "base:v1.0.0", "")
	s.publish(t, "Configuration", "moved:v1.0.0", "dependsOn: [{configuration: '127.0.0.1:1/ID/base', version: '*'}]")
	s.add(t, imageConfig+"-rewrite}, spec: {matchImages: [{prefix: '127.0.0.1:1/ID'}], rewriteImage: {prefix: 'HOST/ID'}}}")
	s.add(t, imageConfig+"-login}, spec: {matchImages: [{prefix: 'HOST/ID/'}], registry: {authentication: {pullSecretRef: {name: ID}}}}}")
	moved := s.install(t, "Configuration", "moved", "127.0.0.1:1/ID/moved:v1.0.0")
	s.settled(t, moved)
	wantText(t, asYAML(s.get(t, moved)), s.fill("resolvedPackage: HOST/ID/moved:v1.0.0"), "RewriteImage", "SetImagePullSecret")
}

func TestPackageIsVerifiedBeforeAnythingIsEstablished(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	signed := s.publish(t, "Configuration", "app:v1.0.0", "", packagedXRD("App"))
	unsigned := s.publish(t, "Configuration", "app:v2.0.0", "", packagedXRD("App"), packagedXRD("Extra"))
	s.add(t, signedOnly)
	installed := s.install(t, "Configuration", "app", signed)
	s.waitCondition(t, installed, "Installed", "False", "authority release", "cosign.pub")
	s.wantAbsent(t, s.xrd("apps"))
	s.secret(t, "ID", "cosign.pub", s.registry.Sign(t, s.id+"/app:v1.0.0"))
	s.settled(t, installed)

	s.install(t, "Configuration", "app", unsigned)
	refused := revisionIn(s.waitCondition(t, installed, "Installed", "False", "ImageConfig "+s.id+" refuses", "stays in use"), "currentRevision")
	if digest := fieldOf(s.get(t, refused), "status", "digest"); digest != "" {
		t.Errorf("an unsigned image may be run: %s", digest)
	}
	s.wantAbsent(t, s.xrd("extras"))
}

func TestPackagePullPolicies(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	reference := s.publish(t, "Configuration", "app:stable", "")
	asked := s.registry.Requests()
	installed := s.install(t, "Configuration", "app", reference, "packagePullPolicy: Never")
	s.waitCondition(t, installed, "Installed", "False", "cache")
	if more := s.registry.Requests() - asked; more > 0 {
		t.Errorf("Never made %d requests", more)
	}
	first := s.settled(t, s.install(t, "Configuration", "app", reference))

	s.publish(t, "Configuration", "app:stable", "", packagedXRD("App"))
	s.install(t, "Configuration", "app", reference, "commonLabels: {a: b}")
	s.waitField(t, first, "b", "spec", "commonLabels", "a")
	s.wantAbsent(t, s.xrd("apps"))
	s.install(t, "Configuration", "app", reference, "packagePullPolicy: Always")
	s.waitFor(t, s.xrd("apps"), nil)
}

const signedOnly = imageConfig + `}, spec: {matchImages: [{prefix: 'HOST/ID/'}],
  verification: {provider: Cosign, cosign: {authorities: [{name: release, key: {secretRef: {name: ID, key: cosign.pub}}}]}}}}`

func TestPackageThatFailsALaterVerificationIsStopped(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	installed := s.install(t, "Function", "f", s.registry.PushWithRuntime(t, s.id+"/f:v1.0.0", functionStream, fixtureImage(t, buildReporter)))
	revision := s.waitCondition(t, s.settled(t, installed), "RuntimeHealthy", "True")
	s.publish(t, "Function", "other:v1.0.0", "")
	s.secret(t, "ID", "cosign.pub", s.registry.Sign(t, s.id+"/other:v1.0.0"))
	s.add(t, signedOnly)
	s.waitCondition(t, revision, "RuntimeHealthy", "False", "Stopped", "verification")
	s.waitField(t, revision, "", "status", "endpoint")

	s.secret(t, "ID", "cosign.pub", s.registry.Sign(t, s.id+"/f:v1.0.0"))
	s.waitCondition(t, revision, "RuntimeHealthy", "True")
	s.delete(t, installed)
}

func TestPackageThatRunsAnotherImageIsHeldToItsImageConfigs(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	s.registry.PushImage(t, s.id+"/program:v1", fixtureImage(t, buildReporter))
	s.add(t, imageConfig+"-rewrite}, spec: {matchImages: [{prefix: '127.0.0.1:1/ID'}], rewriteImage: {prefix: 'HOST/ID'}}}")
	installed := s.install(t, "Function", "f", s.publish(t, "Function", "f:v1.0.0", "image: '127.0.0.1:1/ID/program:v1'"))
	revision := s.waitCondition(t, s.settled(t, installed), "RuntimeHealthy", "True")

	s.secret(t, "ID", "cosign.pub", s.registry.Sign(t, s.id+"/f:v1.0.0"))
	s.add(t, signedOnly)
	s.waitCondition(t, revision, "Verified", "False", "program:v1, which its signature does not cover")
	s.waitCondition(t, revision, "RuntimeHealthy", "False", "Stopped")
	s.delete(t, installed)
}

func TestPackagePullPolicyNeverHoldsForTheProgramToo(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	reference := s.registry.PushWithRuntime(t, s.id+"/f:v1.0.0", functionStream, scriptImage(t, "echo "+s.id, false))
	installed := s.install(t, "Function", "f", reference, "revisionActivationPolicy: Manual")
	revision := revisionIn(s.waitCondition(t, installed, "Installed", "False", "InactivePackageRevision"), "currentRevision")
	s.install(t, "Function", "f", reference, "packagePullPolicy: Never")
	s.waitCondition(t, revision, "RuntimeHealthy", "False", "not in the cache")
	s.delete(t, installed)
}
