package e2e

import (
	"strings"
	"testing"
)

func TestXRDScopes(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		version, field, scope, namespace string
		machinery                        []string
	}{
		"v1 by default": {"v1", "", "LegacyCluster", "", []string{"spec"}},
		"v1 Namespaced": {"v1", "scope: Namespaced", "Namespaced", "$NS", []string{"spec", "crossplane"}},
		"v2 by default": {"v2", "", "Namespaced", "$NS", []string{"spec", "crossplane"}},
		"v2 Cluster":    {"v2", "scope: Cluster", "Cluster", "", []string{"spec", "crossplane"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShelves(t, sharedPlane(t))
			s.put(t, shelfComposition, "kind: Resources", "kind: Resources\n      writeConnectionSecretToRef: {name: key, namespace: $NS}")
			s.put(t, shelfXRD, "crossplane.io/v1", "crossplane.io/"+test.version, shelfClaimNames, test.field)
			s.waitCondition(t, s.xrd(), "Established", "True", "WatchingCompositeResource")
			s.waitField(t, s.xrd(), s.group+"/v1", "status", "controllers", "compositeResourceType", "apiVersion")

			for _, version := range []string{"v1", "v2"} {
				view := s.xrd()
				view.SetAPIVersion("apiextensions.crossplane.io/" + version)
				s.patch(t, view, "metadata: {labels: {edited-through: "+version+"}}")
				s.waitField(t, view, test.scope, "spec", "scope")
				s.waitField(t, s.crd("xshelves"), version, "metadata", "labels", "edited-through")
			}

			xr := s.waitCondition(t, s.make(t, "XShelf", "hall", "colour: red"), "Ready", "True")
			s.waitField(t, xr, s.text(test.namespace), "metadata", "namespace")
			s.waitField(t, xr, s.group, append(test.machinery, "compositionRef", "name")...)
		})
	}
}

func TestXRDMistakesAreRefused(t *testing.T) {
	t.Parallel()
	s := newShelves(t, sharedPlane(t))
	for want, edits := range map[string][]string{
		"claims need scope LegacyCluster":               {"crossplane.io/v1", "crossplane.io/v2"},
		"connection Secrets need scope LegacyCluster":   {shelfClaimNames, "scope: Cluster\n  connectionSecretKeys: [a]"},
		"use apiVersion apiextensions.crossplane.io/v1": {"crossplane.io/v1", "crossplane.io/v2", shelfClaimNames, "scope: LegacyCluster"},
		`must be "xshelves.` + s.group:                  {"name: xshelves", "name: racks"},
		"exactly one version must be referenceable":     {"referenceable: true", "referenceable: false"},
		"properties[colour].type: Unsupported value":    {"type: string, description", "type: text, description"},
		"undefined field 'depth'":                       {"          spec:\n", "          spec:\n            x-kubernetes-validations: [{rule: self.depth > 0}]\n"},
	} {
		wantError(t, s.tryPut(t, shelfXRD, edits...), want)
	}

	s.waitCondition(t, s.put(t, shelfXRD, shelfClaimNames, ""), "Established", "True")
	s.waitCondition(t, s.put(t, shelfXRD), "Offered", "True")
	for patch, want := range map[string]string{
		"spec: {scope: Namespaced}":         "the scope is immutable",
		"spec: {group: other.example.org}":  "the group is immutable",
		"spec: {names: {kind: XRack}}":      "the names are immutable",
		"spec: {claimNames: {kind: Plank}}": "claimNames is immutable",
		"spec: {claimNames: null}":          "claimNames is immutable",
	} {
		_, err := s.tryPatch(t, s.xrd(), patch)
		wantError(t, err, want)
	}
	wantError(t, s.tryPut(t, "{apiVersion: $GROUP/v1, kind: Shelf, metadata: {name: a}, spec: {publishConnectionDetailsTo: {name: a}}}"),
		"spec.publishConnectionDetailsTo", "external secret stores are not supported")
}

func TestXRDThroughKubectl(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, startPlane(t))
	_, xr := s.readyClaim(t, "hall", "colour: red, writeConnectionSecretToRef: {name: key}")
	s.readyClaim(t, "attic", "")
	revision := fieldOf(xr, "spec", "compositionRevisionRef", "name")
	for command, want := range map[string][]string{
		"get claim -n $NS":      {"NAME COLOUR SYNCED READY CONNECTION-SECRET AGE", "hall red True True key"},
		"get composite":         {"NAME COLOUR SYNCED READY COMPOSITION AGE", xr.GetName() + " red True True $GROUP"},
		"get composite -o wide": {"COMPOSITION COMPOSITIONREVISION AGE", revision},
		"get xrd":               {"NAME ESTABLISHED OFFERED AGE", "xshelves.$GROUP True True"},
		"get comp":              {"NAME XR-KIND XR-APIVERSION AGE", "$GROUP XShelf $GROUP/v1"},
		"get comprev":           {"NAME REVISION XR-KIND XR-APIVERSION AGE", revision + " 1 XShelf"},
		"get crossplane -o name": {
			"compositeresourcedefinition.apiextensions.crossplane.io/xshelves.$GROUP",
			"composition.apiextensions.crossplane.io/$GROUP", "compositionrevision.apiextensions.crossplane.io/" + revision,
		},
		"explain shelves.spec":                    {"The paint.", "compositeDeletePolicy"},
		"explain xrd.spec.scope":                  {"Where the composite resources live"},
		"explain composition.spec.pipeline.input": {"The function's settings"},
	} {
		eventually(t, func() error {
			output, err := s.tryKubectl(t, "", strings.Fields(s.text(command))...)
			if err != nil {
				return err
			}
			return holdsAll(strings.Join(strings.Fields(output), " "), strings.Split(s.text(strings.Join(want, "\n")), "\n"))
		})
	}
	found := strings.Fields(s.kubectl(t, "get", "composite,configmaps", "-A", "-o", "name", "-l", "crossplane.io/claim-name=hall"))
	if len(found) != 2 || !strings.HasSuffix(found[0], "/"+xr.GetName()) || !strings.HasPrefix(found[1], "configmap/"+xr.GetName()) {
		t.Errorf("the claim's label selects %q, want its XR and its ConfigMap", found)
	}
}

func TestXRDWithALongName(t *testing.T) {
	t.Parallel()
	s := newShelves(t, sharedPlane(t))
	s.group = strings.Repeat("a", 34) + "." + strings.Repeat("b", 33) + "." + s.group
	if length := len(s.xrd().GetName()); length != 100 {
		t.Fatalf("the name has %d characters", length)
	}
	s.put(t, shelfComposition)
	s.waitCondition(t, s.put(t, shelfXRD), "Offered", "True")
	s.readyClaim(t, strings.Repeat("c", 63), "writeConnectionSecretToRef: {name: key}")
}

const foreignShelfCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: xshelves.$GROUP}
spec:
  group: $GROUP
  names: {kind: XShelf, plural: xshelves}
  scope: Cluster
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`

func TestXRDLeavesAnotherCRDAlone(t *testing.T) {
	t.Parallel()
	s := newShelves(t, sharedPlane(t))
	crd := s.put(t, foreignShelfCRD)
	theirs := s.make(t, "XShelf", "theirs", "")
	s.waitCondition(t, s.put(t, shelfXRD), "Established", "False", "already exists and was not made for this XRD")
	s.delete(t, s.xrd())
	s.waitGone(t, s.xrd())
	s.wantUntouched(t, crd)
	s.wantUntouched(t, theirs)

	s.waitCondition(t, s.put(t, shelfXRD), "Offered", "False")
	s.delete(t, crd)
	s.waitCondition(t, s.xrd(), "Offered", "True")

	rival := s.put(t, shelfXRD, "xshelves", "xracks", "XShelf", "XRack")
	s.waitCondition(t, rival, "Offered", "False", "belongs to CompositeResourceDefinition xshelves."+s.group)
	s.waitCondition(t, s.put(t, shelfXRD, "xshelves", "xplanks", shelfClaimNames, ""), "Established", "False", "clash")
}
