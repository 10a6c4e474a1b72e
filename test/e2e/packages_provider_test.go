package e2e

import (
	"errors"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/plugins"
	"github.com/monoplane/monoplane/test/tfregistry"
)

// These providers have no program: their revisions and kinds are what is looked at.

func (s shop) mrd(plural string) *unstructured.Unstructured {
	return s.ref("apiextensions.crossplane.io/v1alpha1", "ManagedResourceDefinition", plural+".ID.example.org")
}

func activationPolicy(name, pattern string) string {
	return "{apiVersion: apiextensions.crossplane.io/v1alpha1, kind: ManagedResourceActivationPolicy, metadata: {name: " + name + "}, spec: {activate: ['" + pattern + "']}}"
}

func TestPackagedKindsWaitForActivationUnderSafeStart(t *testing.T) {
	t.Parallel()
	s := newShop(t, startPlane(t, "--default-activations", "firsts.*"))
	s.settled(t, s.install(t, "Provider", "safe", s.publish(t, "Provider", "safe:v1.0.0", "capabilities: [SafeStart]",
		packagedCRD("First", "managed"), packagedCRD("Second", "managed"), packagedCRD("Third", "managed"), packagedCRD("ProviderConfig", "crossplane"))))
	s.settled(t, s.install(t, "Provider", "old", s.publish(t, "Provider", "old:v1.0.0", "", packagedCRD("Old", "managed"))))
	for _, plural := range []string{"firsts", "olds", "providerconfigs"} {
		s.get(t, s.crd(plural))
	}
	s.wantAbsent(t, s.mrd("providerconfigs"))
	s.waitCondition(t, s.mrd("seconds"), "Established", "False", "InactiveManagedResource")
	s.wantAbsent(t, s.crd("seconds"))

	s.settled(t, s.install(t, "Configuration", "user", s.publish(t, "Configuration", "user:v1.0.0", "", activationPolicy("ID", "sec*.example.org"))))
	s.waitField(t, s.ref("apiextensions.crossplane.io/v1alpha1", "ManagedResourceActivationPolicy", "ID"), s.fill("[seconds.ID.example.org]"), "status", "activated")
	second := s.add(t, instanceOf("Second"))
	s.wantAbsent(t, s.crd("thirds"))
	_, err := s.tryPatch(t, s.mrd("seconds"), "spec: {state: Inactive}")
	wantError(t, err, "cannot be made inactive")
	s.waitCondition(t, s.add(t, activationPolicy("broken", "[")), "Healthy", "False", "spec.activate[0]")

	// A definition that is deleted by mistake comes back, and takes nothing with it.
	crd, definition := s.get(t, s.crd("seconds")), s.get(t, s.mrd("seconds"))
	s.delete(t, definition)
	s.waitFor(t, crd, func(current *unstructured.Unstructured) error {
		if controller := metav1.GetControllerOf(current); controller == nil || controller.UID == definition.GetUID() {
			return errors.New("it has no new controller")
		}
		return nil
	})
	s.wantUntouched(t, crd, second)
}

func TestPackageDeletionWaitsForManagedResources(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	s.get(t, objectRef("apiextensions.crossplane.io/v1alpha1", "ManagedResourceActivationPolicy", "", "default"))
	thing, config := packagedCRD("Thing", "managed"), packagedCRD("ProviderConfig", "crossplane")
	storedUnserved := strings.Replace(packagedCRD("Dropped", "managed"), "{name: v1, served: true, storage: true,",
		"{name: v1beta1, served: false, storage: true, "+packagedSchema+"}, {name: v1, served: true, storage: false,", 1)
	s.settled(t, s.install(t, "Provider", "things", s.publish(t, "Provider", "things:v1.0.0", "capabilities: [safe-start]",
		thing, config, storedUnserved, packagedCRD("Idle", "managed"))))
	one, dropped := s.add(t, instanceOf("Thing")), s.add(t, instanceOf("Dropped"))
	settings := s.patch(t, s.add(t, instanceOf("ProviderConfig")), "metadata: {finalizers: [in-use.crossplane.io]}")
	installed := s.install(t, "Provider", "things", s.publish(t, "Provider", "things:v2.0.0", "", thing, config))
	revision := s.waitCondition(t, s.settled(t, installed), "RevisionHealthy", "True", "Kept while in use", "droppeds.")
	s.waitGone(t, s.crd("idles"))
	kept := []*unstructured.Unstructured{revision, one, dropped, settings, s.get(t, s.crd("things")), s.get(t, s.crd("droppeds")), s.get(t, s.mrd("things"))}

	noError(t, s.tryDelete(t, installed, metav1.DeletePropagationForeground))
	s.waitCondition(t, installed, "Terminating", "True", "Thing one", "Dropped one")
	s.wantUntouched(t, kept...)
	s.delete(t, one)
	s.delete(t, dropped)
	for _, object := range []*unstructured.Unstructured{installed, revision, s.crd("things"), s.crd("droppeds"), s.crd("providerconfigs"), s.mrd("things")} {
		s.waitGone(t, object)
	}
}

func TestPackageSaysWhoseCRDItWants(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	s.settled(t, s.install(t, "Provider", "first", s.publish(t, "Provider", "first:v1.0.0", "", packagedCRD("Thing", "managed"))))
	s.add(t, packagedCRD("Loose", "other"))
	s.waitCondition(t, s.add(t, packagedXRD("App")), "Established", "True")
	for kind, whose := range map[string]string{"Thing": "belongs to Provider ID-first", "Loose": "was installed by test", "App": "belongs to CompositeResourceDefinition apps."} {
		installed := s.install(t, "Provider", "second", s.publish(t, "Provider", "second:"+kind, "", packagedCRD(kind, "managed")))
		s.waitCondition(t, installed, "Healthy", "False", s.fill(whose))
	}
	s.delete(t, s.ref("pkg.crossplane.io/v1", "Provider", "ID-first"))
	s.delete(t, s.ref("pkg.crossplane.io/v1", "Provider", "ID-second"))
}

// There is no ProviderConfig, so nothing here ever calls AWS.
func TestPackagedPolicyActivatesTheKindsOfAPackagedTerraformProvider(t *testing.T) {
	t.Parallel()
	s := newShop(t, startPlane(t, "--plugin-dir", plugins.Dir(t, "aws"), "--plugin-mirror", tfregistry.Start(t).Mirror()))
	installed := s.install(t, "Configuration", "cloud", s.publish(t, "Configuration", "cloud:v1.0.0", "", activationPolicy("ID", "queues.sqs.*"),
		"{apiVersion: pkg.monoplane.dev/v1alpha1, kind: TerraformProvider, metadata: {name: aws}, spec: {source: hashicorp/aws}}"))
	s.settled(t, installed)
	provider := s.waitField(t, objectRef("pkg.monoplane.dev/v1alpha1", "TerraformProvider", "", "aws"), "1", "status", "activeKinds")
	queue := s.add(t, "{apiVersion: sqs.aws.m.upbound.io/v1beta1, kind: Queue, metadata: {name: a}, spec: {forProvider: {region: eu-west-1}}}")
	s.delete(t, installed)
	s.waitCondition(t, installed, "Terminating", "True", nameOf(queue))
	s.wantUntouched(t, provider, queue)
}

func TestPackageSaysThatItsControllerConfigHasNoEffect(t *testing.T) {
	t.Parallel()
	s := newShop(t, sharedPlane(t))
	installed := s.install(t, "Provider", "old", s.publish(t, "Provider", "old:v1.0.0", ""), "controllerConfigRef: {name: legacy}")
	s.waitCondition(t, installed, "Installed", "True", "spec.controllerConfigRef has no effect")
	s.delete(t, installed)
}
