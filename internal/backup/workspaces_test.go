package backup

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/backup/archive"
)

func TestAWorkspaceInItsFirstApplyIsRestoredPaused(t *testing.T) {
	workspaces := schema.GroupVersionResource{Group: "opentofu.upbound.io", Version: "v1beta1", Resource: "workspaces"}
	from := &archive.Backup{Header: archive.Header{Namespace: "own"}}
	for _, phase := range []string{"Creating", "Exists"} {
		record := fmt.Appendf(nil, `{"key":{"group":%q,"kind":"Workspace","name":%[2]q},"phase":%[2]q}`, workspaces.Group, phase)
		from.Objects = append(from.Objects, archive.Object{
			Resource: workspaces, Name: phase, JSON: fmt.Appendf(nil, `{"apiVersion":"opentofu.upbound.io/v1beta1","kind":"Workspace","metadata":{"name":%q}}`, phase),
		}, archive.Object{
			Resource: schema.GroupVersionResource{Version: "v1", Resource: secrets}, Namespace: "own", Name: phase,
			JSON: fmt.Appendf(nil, `{"apiVersion":"v1","kind":"Secret","type":"monoplane.dev/state","data":{"version":"MQ==","content":%q}}`, base64.StdEncoding.EncodeToString(record)),
		})
	}
	r := &restoring{Plane: &Plane{Namespace: "own", served: map[string]kind{secrets: {}, workspaces.GroupResource().String(): {}}}, backup: from}
	if err := r.choose(nil); err != nil {
		t.Fatal(err)
	}
	for _, item := range r.items {
		object, err := r.adapt(item)
		if paused := object.GetAnnotations()[crossplane.AnnotationPaused] == "true"; err != nil || paused != (isWorkspace(item) && item.Name == "Creating") {
			t.Errorf("%s: paused is %t: %v", item, paused, err)
		}
	}
	if len(r.Notes) != 1 || !strings.Contains(r.Notes[0], "Creating stays paused") {
		t.Errorf("the notes are %q", r.Notes)
	}
}
