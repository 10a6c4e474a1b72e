package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
)

func TestPackageWithHundredsOfKindsCostsOnlyWhatIsActivated(t *testing.T) {
	t.Parallel()
	s := newShop(t, startPlane(t, "--default-activations", "kind7s.*"))
	crds := make([]string, 300)
	for i := range crds {
		crds[i] = packagedCRD(fmt.Sprint("Kind", i), "managed")
	}
	installed := s.install(t, "Provider", "many", s.publish(t, "Provider", "many:v1.0.0", "capabilities: [safe-start]", crds...))
	eventuallyWithin(t, 2*patience, func() error { _, err := s.tryGet(t, s.mrd("kind299s")); return err })
	revision := s.settled(t, installed)
	s.add(t, instanceOf("Kind7"))
	if served := s.kubectl(t, "get", "crd", "-o", "name"); strings.Count(served, s.id) != 1 {
		t.Errorf("more is served than was activated:\n%s", served)
	}

	// Whoever changes an object has the package read again, and is overruled.
	s.patch(t, s.mrd("kind8s"), "spec: {names: {categories: [changed]}}")
	s.waitField(t, s.mrd("kind8s"), "[managed]", "spec", "names", "categories")

	// Any other pass does without it.
	s.registry.Stop()
	noError(t, os.RemoveAll(filepath.Join(s.dataDir, "packages", "blobs")))
	s.patch(t, installed, "spec: {ignoreCrossplaneConstraints: true}")
	s.waitFor(t, revision, func(current *unstructured.Unstructured) error {
		healthy := crossplane.ConditionOf(current.Object, "RevisionHealthy")
		if fieldOf(current, "spec", "ignoreCrossplaneConstraints") != "true" || healthy.ObservedGeneration != current.GetGeneration() || !healthy.IsTrue() {
			return errors.New("it has not been found healthy again")
		}
		return nil
	})
}
