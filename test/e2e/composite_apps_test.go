package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const appXRD = `
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: $PLURAL.$GROUP}
spec:
  scope: Namespaced
  group: $GROUP
  names: {kind: $KIND, plural: $PLURAL}
  versions:
  - name: v1
    served: true
    referenceable: true
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              zone: {type: string}
          status:
            properties:
              zone: {type: string}
              checked: {type: boolean}
              replicas: {type: integer}
`

// apps is one test's own namespaced API, whose Compositions are patch-and-transform resources, one a line.
type apps struct{ shelves }

func newApps(t *testing.T, p *testPlane, resources ...string) apps {
	t.Helper()
	a := apps{newShelves(t, p)}
	a.define(t, "App", resources...)
	return a
}

func (a apps) define(t *testing.T, kind string, resources ...string) {
	t.Helper()
	a.compose(t, kind, kind, "", resources...)
	a.waitCondition(t, a.put(t, appXRD, "$KIND", kind, "$PLURAL", strings.ToLower(kind)+"s"), "Established", "True")
}

// compose applies the Composition <name>.<group> for a kind.
func (a apps) compose(t *testing.T, name, kind, labels string, resources ...string) *unstructured.Unstructured {
	t.Helper()
	return a.put(t, fmt.Sprintf(`
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: %s.$GROUP, labels: {%s}}
spec:
  compositeTypeRef: {apiVersion: $GROUP/v1, kind: %s}
  pipeline:
  - step: build
    functionRef: {name: crossplane-contrib-function-patch-and-transform}
    input: {apiVersion: pt.fn.crossplane.io/v1beta1, kind: Resources, resources: [%s]}
`, strings.ToLower(name), labels, kind, strings.Join(resources, ", ")))
}

// part is a ConfigMap that is ready as soon as it exists. It may have more fields in its metadata, and patches.
func part(name, metadata string, patches ...string) string {
	return fmt.Sprintf(`{name: %s, base: {apiVersion: v1, kind: ConfigMap, metadata: {labels: {part: %[1]s}, %s}, data: {part: %[1]s}}, patches: [%[3]s], readinessChecks: [{type: None}]}`,
		name, metadata, strings.Join(patches, ", "))
}

const zonePatch = `{fromFieldPath: spec.zone, toFieldPath: data.zone}`

func (a apps) readyApp(t *testing.T, name, spec string) *unstructured.Unstructured {
	t.Helper()
	return a.waitCondition(t, a.make(t, "App", name, spec), "Ready", "True")
}

// part returns the one ConfigMap that is a part of that name, once there is one.
func (a apps) part(t *testing.T, name string) *unstructured.Unstructured {
	t.Helper()
	var found []*unstructured.Unstructured
	eventually(t, func() error {
		if found = a.list(t, "v1", "ConfigMap", a.ns, "part="+name); len(found) != 1 {
			return fmt.Errorf("there are %d ConfigMaps for part %s", len(found), name)
		}
		return nil
	})
	return found[0]
}

// waitRefs waits until an XR lists exactly these children.
func (a apps) waitRefs(t *testing.T, xr *unstructured.Unstructured, children ...*unstructured.Unstructured) {
	t.Helper()
	var want []string
	for _, child := range children {
		want = append(want, child.GetName())
	}
	slices.Sort(want)
	a.waitFor(t, xr, func(current *unstructured.Unstructured) error {
		refs, _, _ := unstructured.NestedSlice(current.Object, "spec", "crossplane", "resourceRefs")
		var got []string
		for _, ref := range refs {
			got = append(got, ref.(map[string]any)["name"].(string))
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			return fmt.Errorf("resourceRefs has %v, want %v", got, want)
		}
		return nil
	})
}

// reconciled returns an XR once it has had a whole pass that began after the call.
func (a apps) reconciled(t *testing.T, xr *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	token := a.get(t, xr).GetResourceVersion()
	a.patch(t, xr, fmt.Sprintf(`{metadata: {annotations: {crossplane.io/reconcile-requested-at: %q}}}`, token))
	return a.waitField(t, xr, token, "status", "lastHandledReconcileAt")
}
