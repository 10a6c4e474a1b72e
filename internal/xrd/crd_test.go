package xrd_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/xrd"
)

const claimNames = "claimNames: {kind: Shelf, plural: shelves}"

const manifest = `
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xshelves.example.org
  labels: {team: a, tier: own}
  annotations: {note: private}
spec:
  group: example.org
  names: {kind: XShelf, plural: xshelves, categories: [furniture]}
  ` + claimNames + `
  defaultCompositionUpdatePolicy: Manual
  metadata: {labels: {tier: given}, annotations: {owner: b}}
  versions:
  - {name: v1beta1, served: false, referenceable: false, deprecated: true}
  - name: v1
    served: true
    referenceable: true
    additionalPrinterColumns: [{name: WIDTH, type: integer, jsonPath: .spec.width}]
    subresources: {scale: {specReplicasPath: .spec.width, statusReplicasPath: .status.load}}
    schema:
      openAPIV3Schema:
        description: A shelf.
        properties:
          stray: {type: string}
          metadata: {properties: {name: {maxLength: 20}}}
          spec:
            x-kubernetes-preserve-unknown-fields: false
            required: [width]
            properties: {width: {type: integer}, colour: {type: string}, compositionRef: {type: boolean}}
          status:
            x-kubernetes-preserve-unknown-fields: true
            properties: {load: {type: integer}}
`

func parse(t testing.TB, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), object); err != nil {
		t.Fatal(err)
	}
	return object
}

// shelves returns the manifest with pairs of old and new text replaced.
func shelves(t testing.TB, edits ...string) *v1.CompositeResourceDefinition {
	t.Helper()
	x, err := xrd.Decode(parse(t, strings.NewReplacer(edits...).Replace(manifest)))
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func generate(t *testing.T, edits ...string) []*extv1.CustomResourceDefinition {
	t.Helper()
	crds, err := xrd.CRDs(shelves(t, edits...))
	if err != nil {
		t.Fatal(err)
	}
	return crds
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func fields(schema extv1.JSONSchemaProps) string {
	return strings.Join(slices.Sorted(maps.Keys(schema.Properties)), " ")
}

func root(crd *extv1.CustomResourceDefinition) extv1.JSONSchemaProps {
	return *crd.Spec.Versions[1].Schema.OpenAPIV3Schema
}

func columnNames(crd *extv1.CustomResourceDefinition) string {
	var names []string
	for _, column := range crd.Spec.Versions[1].AdditionalPrinterColumns {
		names = append(names, column.Name)
	}
	return strings.Join(names, " ")
}

const selection = "compositionRef compositionRevisionRef compositionRevisionSelector compositionSelector compositionUpdatePolicy"

func TestLegacyCompositeAndClaim(t *testing.T) {
	crds := generate(t)
	composite, claim := crds[0], crds[1]
	equal(t, "names", []string{composite.Name, claim.Name}, xrd.CRDNames(shelves(t)))
	equal(t, "scopes", []extv1.ResourceScope{composite.Spec.Scope, claim.Spec.Scope}, []extv1.ResourceScope{"Cluster", "Namespaced"})
	equal(t, "categories", slices.Concat(composite.Spec.Names.Categories, claim.Spec.Names.Categories), []string{"furniture", "composite", "claim"})
	equal(t, "composite's columns", columnNames(composite), "WIDTH SYNCED READY COMPOSITION COMPOSITIONREVISION AGE")
	equal(t, "claim's columns", columnNames(claim), "WIDTH SYNCED READY CONNECTION-SECRET AGE")

	compositeSpec, claimSpec := root(composite).Properties["spec"], root(claim).Properties["spec"]
	equal(t, "composite's spec", fields(compositeSpec), "claimRef colour "+selection+" publishConnectionDetailsTo resourceRefs width writeConnectionSecretToRef")
	equal(t, "claim's spec", fields(claimSpec), "colour compositeDeletePolicy "+selection+" publishConnectionDetailsTo resourceRef width writeConnectionSecretToRef")
	equal(t, "composite's default policy", string(compositeSpec.Properties["compositionUpdatePolicy"].Default.Raw), `"Manual"`)
	equal(t, "claim's default policy", claimSpec.Properties["compositionUpdatePolicy"].Default, nil)
	equal(t, "claim's delete policy", string(claimSpec.Properties["compositeDeletePolicy"].Default.Raw), `"Background"`)

	for _, crd := range crds {
		equal(t, "controller", metav1.GetControllerOf(crd).Name, "xshelves.example.org")
		equal(t, "labels", crd.Labels, map[string]string{"team": "a", "tier": "given"})
		equal(t, "annotations", crd.Annotations, map[string]string{"owner": "b"})
		equal(t, "storage version", xrd.StoredKind(crd).Version, "v1")
		equal(t, "old version is deprecated", crd.Spec.Versions[0].Deprecated, true)
		equal(t, "scale", crd.Spec.Versions[1].Subresources.Scale.SpecReplicasPath, ".spec.width")
		schema := root(crd)
		equal(t, "root", fields(schema), "apiVersion kind metadata spec status")
		equal(t, "description", schema.Description, "A shelf.")
		equal(t, "required", slices.Concat(schema.Required, schema.Properties["spec"].Required), []string{"spec", "width"})
		equal(t, "longest name", *schema.Properties["metadata"].Properties["name"].MaxLength, 20)
		equal(t, "machinery wins", schema.Properties["spec"].Properties["compositionRef"].Type, "object")
		equal(t, "status", fields(schema.Properties["status"]), "claimConditionTypes conditions connectionDetails lastHandledReconcileAt load observedGeneration")
		equal(t, "status keeps unknown fields", schema.Properties["status"].XPreserveUnknownFields, nil)
	}
}

func TestModernScopes(t *testing.T) {
	for scope, referenceFields := range map[string]string{"Namespaced": "apiVersion kind name", "Cluster": "apiVersion kind name namespace"} {
		crds := generate(t, claimNames, "scope: "+scope, "maxLength: 20", "maxLength: 200")
		equal(t, "CRDs", len(crds), 1)
		equal(t, "scope", string(crds[0].Spec.Scope), scope)
		schema := root(crds[0])
		machinery := schema.Properties["spec"].Properties["crossplane"]
		equal(t, "spec", fields(schema.Properties["spec"]), "colour compositionRef crossplane width")
		equal(t, "machinery", fields(machinery), selection+" resourceRefs")
		equal(t, "resourceRefs", fields(*machinery.Properties["resourceRefs"].Items.Schema), referenceFields)
		equal(t, "status", fields(schema.Properties["status"]), "conditions lastHandledReconcileAt load observedGeneration")
		equal(t, "longest name", *schema.Properties["metadata"].Properties["name"].MaxLength, 63)
		equal(t, "column", crds[0].Spec.Versions[1].AdditionalPrinterColumns[3].JSONPath, ".spec.crossplane.compositionRef.name")
	}
}

func TestDigest(t *testing.T) {
	version := schema.GroupVersion{Group: "example.org", Version: "v1"}
	legacy := xrd.Digest(shelves(t, "defaultCompositionUpdatePolicy: Manual", "enforcedCompositionRef: {name: oak}"))
	equal(t, "v1", legacy, xrd.Definition{
		Name: "xshelves.example.org", Composite: version.WithKind("XShelf"), Claim: version.WithKind("Shelf"), Scope: v1.ScopeLegacyCluster,
		EnforcedComposition: "oak", DefaultUpdatePolicy: v1.UpdateAutomatic, DefaultDeletePolicy: v1.DeleteBackground,
	})
	equal(t, "v1's machinery", legacy.MachineryPath("resourceRefs"), []string{"spec", "resourceRefs"})

	modern := xrd.Digest(shelves(t, "crossplane.io/v1", "crossplane.io/v2", claimNames, ""))
	equal(t, "v2's scope", modern.Scope, v1.ScopeNamespaced)
	equal(t, "v2's machinery", modern.MachineryPath(), []string{"spec", "crossplane"})
}

func TestMistakesNameTheirField(t *testing.T) {
	for want, edit := range map[string][]string{
		`metadata.name: Invalid value: "shelf": must be "xshelves.example.org"`:              {"xshelves.example.org", "shelf"},
		"exactly one version must be referenceable, not 0":                                   {"referenceable: true", "referenceable: false"},
		"exactly one version must be referenceable, not 2":                                   {"referenceable: false", "referenceable: true"},
		"spec.versions[1].served: Invalid value: false":                                      {"served: true", "served: false"},
		`spec.claimNames.plural: Invalid value: "xshelves": must differ`:                     {"plural: shelves", "plural: xshelves"},
		"spec.claimNames: Forbidden: claims need scope LegacyCluster":                        {"crossplane.io/v1", "crossplane.io/v2"},
		"spec.versions[1].schema.openAPIV3Schema: Invalid value: json: cannot unmarshal str": {"required: [width]", "required: width"},
	} {
		if _, err := xrd.CRDs(shelves(t, edit...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestARuleAboutTheStatusFindsNoneOnANewObject(t *testing.T) {
	const description = "description: A shelf."
	for rule, defaulted := range map[string]bool{"self.spec.width > 0": true, "!has(self.status) || self.status.load > 0": false} {
		crd := generate(t, description, description+"\n        x-kubernetes-validations: [{rule: '"+rule+"'}]")[0]
		equal(t, rule, root(crd).Properties["status"].Default != nil, defaulted)
	}
}
