package e2e

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var (
	shelfV1Kept = strings.Replace(shelfVersion, "referenceable: true", "referenceable: false", 1)
	shelfV2     = strings.Replace(shelfVersion, "name: v1", "name: v2", 1)
)

func atVersion(object *unstructured.Unstructured, version string) *unstructured.Unstructured {
	return objectRef(object.GroupVersionKind().Group+"/"+version, object.GetKind(), object.GetNamespace(), object.GetName())
}

func TestXRDEditsTakeEffectAtOnce(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	claim, _ := s.readyClaim(t, "hall", "")
	s.put(t, shelfComposition, "{name: $GROUP}", "{name: enforced.$GROUP}")
	s.put(t, shelfXRD, shelfClaimNames, shelfClaimNames+"\n  enforcedCompositionRef: {name: enforced.$GROUP}\n  metadata: {annotations: {a: b}}",
		"size:", "depth: {type: integer}\n              size:")
	s.waitField(t, claim, "enforced."+s.group, "spec", "compositionRef", "name")
	eventually(t, func() error {
		return s.tryPut(t, "{apiVersion: $GROUP/v1, kind: Shelf, metadata: {name: hall}, spec: {depth: 3}}")
	})
	s.waitField(t, s.compositeOf(claim), "3", "spec", "depth")

	s.waitField(t, s.crd("shelves"), "b", "metadata", "annotations", "a")
	s.patch(t, s.xrd(), "spec: {metadata: null}")
	s.waitField(t, s.crd("shelves"), "", "metadata", "annotations", "a")

	s.patch(t, s.crd("shelves"), "spec: {names: {categories: [other]}}")
	s.waitField(t, s.crd("shelves"), "[claim]", "spec", "names", "categories")
}

func TestXRDDropsStoredFieldsOnlyWithConsent(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	s.readyClaim(t, "attic", "")
	s.put(t, shelfXRD, "painted:", "unused: {type: string}\n              painted:")
	s.put(t, shelfXRD)

	claim, _ := s.readyClaim(t, "hall", "colour: red")
	wantError(t, s.tryPut(t, shelfXRD, "colour:", "color:"), "spec.colour of Shelf "+s.ns+"/hall", "monoplane.dev/drop-fields")
	s.waitField(t, claim, "red", "spec", "colour")

	s.patch(t, s.xrd(), "metadata: {annotations: {monoplane.dev/drop-fields: allow}}")
	s.put(t, shelfXRD, "colour:", "color:")
	s.waitField(t, claim, "", "spec", "colour")
}

func TestXRDMovesToAnotherVersion(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	claim, xr := s.readyClaim(t, "hall", "colour: red")
	idle := s.put(t, "{apiVersion: $GROUP/v1, kind: XShelf, metadata: {name: idle, annotations: {crossplane.io/paused: 'true'}}, spec: {colour: grey}}")
	s.waitCondition(t, idle, "Synced", "False", "ReconcilePaused")

	s.put(t, shelfComposition, "{name: $GROUP}", "{name: v2.$GROUP}", "$GROUP/v1", "$GROUP/v2")
	s.put(t, shelfXRD, shelfVersion, shelfV1Kept+shelfV2)
	s.waitField(t, s.xrd(), s.group+"/v2", "status", "controllers", "compositeResourceClaimType", "apiVersion")
	s.patch(t, claim, s.text("spec: {colour: blue, compositionRef: {name: v2.$GROUP}}"))
	claim = s.waitField(t, atVersion(claim, "v2"), "blue", "status", "painted")
	s.waitField(t, claim, s.group+"/v2", "spec", "resourceRef", "apiVersion")
	s.waitField(t, xr, string(xr.GetUID()), "metadata", "uid")

	wantError(t, s.tryPut(t, shelfXRD, shelfVersion, shelfV2), "version v1 of XShelf", "monoplane.dev/drop-fields")
	s.patch(t, s.xrd(), "metadata: {annotations: {monoplane.dev/drop-fields: allow}}")
	s.put(t, shelfXRD, shelfVersion, shelfV2)
	s.waitGone(t, idle)
	s.waitField(t, atVersion(idle, "v2"), "grey", "spec", "colour")
	s.patch(t, claim, "spec: {colour: green}")
	s.waitField(t, claim, "green", "status", "painted")
	s.waitCondition(t, s.xrd(), "Established", "True")
}

// The policy stands in for any edit that passes admission and still cannot be applied.
const frozenCRDs = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: frozen}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [apiextensions.k8s.io], apiVersions: [v1], operations: [UPDATE], resources: [customresourcedefinitions]}]
  validations: [{expression: "false", message: CRDs are frozen}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: frozen}
spec: {policyName: frozen, validationActions: [Deny]}
`

func TestXRDKeepsItsOldAPIAfterAFailedEdit(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, startPlane(t))
	wantError(t, s.tryPut(t, shelfXRD, "type: string, description", "type: text, description"), "would be invalid", "colour")
	s.readyClaim(t, "before", "")

	s.put(t, frozenCRDs)
	attempt := 0
	eventually(t, func() error {
		attempt++
		_, err := s.tryPatch(t, s.crd("shelves"), fmt.Sprintf("metadata: {labels: {attempt: '%d'}}", attempt))
		return holdsAll(fmt.Sprint(err), []string{"CRDs are frozen"})
	})
	s.put(t, shelfXRD, shelfVersion, shelfV1Kept+shelfV2)
	s.waitCondition(t, s.xrd(), "Established", "False", "served as it was before", "CRDs are frozen")
	s.readyClaim(t, "during", "")

	s.restart(t)
	s.readyClaim(t, "after", "")
	s.waitCondition(t, s.xrd(), "Established", "False", "CRDs are frozen")
	s.put(t, shelfXRD)
	s.waitCondition(t, s.xrd(), "Established", "True")
}
