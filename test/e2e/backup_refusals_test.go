package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/backup/archive"
)

// withObjects returns a copy of a backup that has more objects, each of a kind whose plural adds an s.
func withObjects(t *testing.T, file string, more []*unstructured.Unstructured) string {
	t.Helper()
	from, path := readBackup(t, file), filepath.Join(t.TempDir(), "more.backup")
	out, err := os.Create(path)
	noError(t, err)
	defer out.Close()
	writer, err := archive.NewWriter(out, from.Header)
	noError(t, err)
	for _, item := range from.Objects {
		object := &unstructured.Unstructured{}
		noError(t, object.UnmarshalJSON(item.JSON))
		noError(t, writer.AddObject(item.Resource.GroupResource(), object))
	}
	for _, object := range more {
		noError(t, writer.AddObject(schema.GroupResource{Group: object.GroupVersionKind().Group, Resource: strings.ToLower(object.GetKind()) + "s"}, object))
	}
	noError(t, writer.Close())
	return path
}

func TestARestoreGoesOnWithoutWhatIsRefused(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	objects := parseObjects(t, `
{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: place}, data: {region: old}}
---
{apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {name: newer, namespace: default}, spec: {forProvider: {colour: red}}}
---
{apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {name: unwanted, namespace: default, finalizers: [finalizer.managedresource.crossplane.io]},
  spec: {forProvider: {}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: invalid, namespace: default, uid: first, finalizers: [not a name]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: owned, namespace: default, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: invalid, uid: first}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: finished, namespace: default, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: invalid, uid: first}]}}`)
	unwanted, invalid, owned, finished := objects[2], objects[3], objects[4], objects[5]
	restore := []string{"restore", withObjects(t, p.backUp(t), objects)}
	// Each refusal names the object, which the next run leaves out.
	wantRefused := func(object string, parts ...string) {
		t.Helper()
		_, err := p.monoplane(restore...)
		wantError(t, err, append(parts, object, "--without")...)
		restore = append(restore, "--without", object)
	}

	own := p.apply(t, "", "{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: place}, data: {region: new}}")[0]
	wantRefused("environmentconfigs.apiextensions.crossplane.io/place", "this plane has its own")
	wantText(t, p.says(t, "resume"), "not paused")

	wantRefused("files.local.m.monoplane.dev/default/newer", `unknown field "spec.forProvider.colour"`)
	p.get(t, unwanted)
	restore = append(restore, "--without", "files.local.m.monoplane.dev/default/unwanted")
	wantRefused("configmaps/default/invalid", "metadata.finalizers")
	if len(p.get(t, owned).GetOwnerReferences()) != 1 {
		t.Fatal("it was not given its owner")
	}

	restore = append(restore, "--without", "configmaps/default/finished")
	wantText(t, p.says(t, restore...), "place is left out, but the plane has one", "finished is left out, but the plane has one",
		"owned no longer belongs to ConfigMap invalid")
	if kept := p.get(t, finished); len(kept.GetOwnerReferences()) > 0 {
		t.Errorf("the garbage collector will take it:\n%s", asYAML(kept))
	}
	p.wantAbsent(t, unwanted)
	p.wantAbsent(t, invalid)
	if kept := p.get(t, owned); len(kept.GetOwnerReferences())+len(kept.GetAnnotations()) > 0 {
		t.Errorf("want it without owners and marks:\n%s", asYAML(kept))
	}
	p.waitField(t, own, "new", "data", "region")
	wantText(t, p.says(t, "resume"), "Resumed")
}
