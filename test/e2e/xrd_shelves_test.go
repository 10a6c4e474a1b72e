package e2e

import (
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const shelfVersion = `
  - name: v1
    served: true
    referenceable: true
    additionalPrinterColumns: [{name: COLOUR, type: string, jsonPath: .spec.colour}]
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              colour: {type: string, description: The paint.}
              size: {type: string, default: small}
              state: {type: string, default: built}
          status:
            properties:
              painted: {type: string}
`

const shelfClaimNames = "claimNames: {kind: Shelf, plural: shelves}"

const shelfXRD = `
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xshelves.$GROUP}
spec:
  group: $GROUP
  names: {kind: XShelf, plural: xshelves}
  ` + shelfClaimNames + `
  versions:` + shelfVersion

const shelfPort = `- {name: port, type: FromValue, value: "5432"}`

// A shelf is one ConfigMap. It is ready while its state is "built", and fails for a size that is not in the map.
const shelfComposition = `
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: $GROUP}
spec:
  compositeTypeRef: {apiVersion: $GROUP/v1, kind: XShelf}
  writeConnectionSecretsToNamespace: $NS
  pipeline:
  - step: build
    functionRef: {name: function-patch-and-transform}
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources:
      - name: board
        base: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: $NS}, data: {wood: oak}}
        patches:
        - {fromFieldPath: spec.colour, toFieldPath: data.colour}
        - {fromFieldPath: spec.state, toFieldPath: data.state}
        - {fromFieldPath: spec.size, toFieldPath: data.width, transforms: [{type: map, map: {small: "40"}}]}
        - {type: ToCompositeFieldPath, fromFieldPath: data.colour, toFieldPath: status.painted}
        readinessChecks: [{type: MatchString, fieldPath: data.state, matchString: built}]
        connectionDetails:
        - {name: wood, type: FromFieldPath, fromFieldPath: data.wood}
        ` + shelfPort + `
`

// shelves is one test's own API of XShelf and its claim Shelf. Edits are pairs of old and new text.
type shelves struct {
	*testPlane
	ns, group string
}

func newShelves(t *testing.T, p *testPlane) shelves {
	t.Helper()
	ns := p.namespace(t)
	return shelves{testPlane: p, ns: ns, group: ns + ".example.org"}
}

// offerShelves returns the API with its XRD and Composition in place.
func offerShelves(t *testing.T, p *testPlane, xrdEdits ...string) shelves {
	t.Helper()
	s := newShelves(t, p)
	s.put(t, shelfComposition)
	s.waitCondition(t, s.put(t, shelfXRD, xrdEdits...), "Offered", "True", "WatchingCompositeResourceClaim")
	return s
}

func (s shelves) text(manifest string, edits ...string) string {
	return strings.NewReplacer("$GROUP", s.group, "$NS", s.ns).Replace(strings.NewReplacer(edits...).Replace(manifest))
}

func (s shelves) put(t *testing.T, manifest string, edits ...string) *unstructured.Unstructured {
	t.Helper()
	return s.apply(t, s.ns, s.text(manifest, edits...))[0]
}

func (s shelves) tryPut(t *testing.T, manifest string, edits ...string) error {
	t.Helper()
	_, err := s.tryApply(t, s.ns, s.text(manifest, edits...))
	return err
}

// make applies a Shelf or an XShelf.
func (s shelves) make(t *testing.T, kind, name, spec string) *unstructured.Unstructured {
	t.Helper()
	return s.put(t, fmt.Sprintf("{apiVersion: $GROUP/v1, kind: %s, metadata: {name: %s}, spec: {%s}}", kind, name, spec))
}

// readyClaim returns a claim and its XR once they are ready.
func (s shelves) readyClaim(t *testing.T, name, spec string) (claim, xr *unstructured.Unstructured) {
	t.Helper()
	claim = s.waitCondition(t, s.make(t, "Shelf", name, spec), "Ready", "True")
	return claim, s.get(t, s.compositeOf(claim))
}

func (s shelves) compositeOf(claim *unstructured.Unstructured) *unstructured.Unstructured {
	return objectRef(s.group+"/v1", "XShelf", "", fieldOf(claim, "spec", "resourceRef", "name"))
}

func (s shelves) xrd() *unstructured.Unstructured {
	return objectRef("apiextensions.crossplane.io/v1", "CompositeResourceDefinition", "", "xshelves."+s.group)
}

func (s shelves) crd(plural string) *unstructured.Unstructured {
	return objectRef("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", plural+"."+s.group)
}

func (s shelves) wantCount(t *testing.T, want int, apiVersion, kind, namespace, selector string) {
	t.Helper()
	if got := len(s.list(t, apiVersion, kind, namespace, selector)); got != want {
		t.Fatalf("there are %d of kind %s, want %d", got, kind, want)
	}
}

// wantUntouched fails the test if an object was deleted or replaced, or its spec changed.
func (s shelves) wantUntouched(t *testing.T, object *unstructured.Unstructured) {
	t.Helper()
	now := s.get(t, object)
	if now.GetUID() != object.GetUID() || now.GetDeletionTimestamp() != nil || now.GetGeneration() != object.GetGeneration() {
		t.Fatalf("%s was:\n%s\nand is:\n%s", nameOf(object), asYAML(object), asYAML(now))
	}
}

// holdDeletion keeps an object from going until release is called.
func (s shelves) holdDeletion(t *testing.T, object *unstructured.Unstructured) (release func()) {
	t.Helper()
	hold := func(finalizers ...string) {
		held := objectRef(object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName())
		held.SetFinalizers(finalizers)
		_, err := s.resource(t, held).Apply(t.Context(), held.GetName(), held, metav1.ApplyOptions{FieldManager: "hold"})
		noError(t, err)
	}
	hold("example.org/hold")
	return func() { hold() }
}

func (s shelves) waitDeleting(t *testing.T, object *unstructured.Unstructured) {
	t.Helper()
	s.waitField(t, object, "0", "metadata", "deletionGracePeriodSeconds")
}

// restore creates an object from a backup: with a new UID, and without status or owners.
func (s shelves) restore(t *testing.T, backup *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	object := backup.DeepCopy()
	delete(object.Object, "status")
	for _, field := range []string{"uid", "resourceVersion", "creationTimestamp", "managedFields", "ownerReferences"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	var restored *unstructured.Unstructured
	eventually(t, func() (err error) {
		restored, err = s.resource(t, object).Create(t.Context(), object, metav1.CreateOptions{})
		if !apierrors.IsNotFound(err) {
			noError(t, err)
		}
		return err
	})
	return restored
}

func (s shelves) waitControlledBy(t *testing.T, object, owner *unstructured.Unstructured) {
	t.Helper()
	s.waitFor(t, object, func(current *unstructured.Unstructured) error {
		if !metav1.IsControlledBy(current, owner) {
			return fmt.Errorf("not controlled by %s %s", nameOf(owner), owner.GetUID())
		}
		return nil
	})
}
