package progress

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api"
)

// object is at generation 2. A condition is written Type=Status, then /Reason and @generation if they matter.
func object(kind string, spec map[string]any, conditions ...string) *unstructured.Unstructured {
	var items []any
	for _, text := range conditions {
		text, stale := strings.CutSuffix(text, "@1")
		text, reason, _ := strings.Cut(text, "/")
		name, status, _ := strings.Cut(text, "=")
		generation := int64(2)
		if stale {
			generation = 1
		}
		items = append(items, map[string]any{"type": name, "status": status, "reason": reason, "observedGeneration": generation})
	}
	made := &unstructured.Unstructured{Object: map[string]any{"spec": spec, "status": map[string]any{"conditions": items}}}
	made.SetGroupVersionKind(schema.ParseGroupKind(kind).WithVersion("v1"))
	made.SetGeneration(2)
	return made
}

func TestJudge(t *testing.T) {
	const (
		xrd      = "CompositeResourceDefinition.apiextensions.crossplane.io"
		revision = "ProviderRevision.pkg.crossplane.io"
		once     = "Operation.ops.crossplane.io"
	)
	app := func(conditions ...string) *unstructured.Unstructured {
		return object("App.example.org", nil, conditions...)
	}
	done := app("Synced=True", "Ready=True")
	type parts = []*unstructured.Unstructured
	for name, test := range map[string]struct {
		object *unstructured.Unstructured
		parts  parts
		want   string
	}{
		"ready":                        {done, nil, "none"},
		"ready, but failing":           {app("Synced=False", "Ready=True"), nil, "Synced"},
		"ready before the edit":        {app("Synced=True", "Ready=True@1"), nil, "Ready"},
		"never ready":                  {app("Synced=True"), nil, "Ready"},
		"paused":                       {app("Synced=False/ReconcilePaused", "Ready=True"), nil, "none"},
		"paused, then edited":          {app("Synced=False/ReconcilePaused", "Ready=True@1"), nil, "Synced"},
		"held":                         {app("Synced=True", "Ready=True", "ChangesApproved=False/ApprovalPending"), nil, "ChangesApproved"},
		"rejected":                     {app("Synced=True", "Ready=True", "ChangesApproved=False/ApprovalRejected"), nil, "ChangesApproved stalled"},
		"rejected, and edited since":   {app("ChangesApproved=False/ApprovalRejected"), parts{app("Synced=True", "ChangesApproved=False/ApprovalRejected")}, "ChangesApproved"},
		"a part is behind":             {done, parts{done, app("Synced=True@1", "Ready=True@1")}, "lagging"},
		"a part's part is behind":      {done, parts{app("Synced=True", "Reconciling=True/Progressing")}, "lagging"},
		"a part fails":                 {done, parts{app("Synced=True@1"), app("Synced=False/ReconcileError")}, ""},
		"a part's part fails":          {done, parts{app("Synced=True", "Reconciling=True/ReconcileError")}, ""},
		"a part is stalled":            {done, parts{app("Synced=False"), app("Stalled=True")}, "stalled"},
		"a part was stalled":           {app("Synced=False"), parts{app("Synced=False@1", "Stalled=True@1")}, "Synced"},
		"unready for a stalled part":   {app("Synced=True", "Ready=False"), parts{app("Stalled=True")}, "Ready stalled"},
		"a part need not be ready":     {done, parts{app("Synced=True", "Ready=False"), app()}, "none"},
		"a part is paused":             {done, parts{app("Synced=False/ReconcilePaused", "Ready=True")}, "none"},
		"an XRD without claims":        {object(xrd, nil, "Established=True"), nil, "none"},
		"an XRD with claims":           {object(xrd, map[string]any{"claimNames": true}, "Established=True"), nil, "Offered"},
		"an inactive revision":         {object(revision, nil, "RevisionHealthy=True", "RuntimeHealthy=False"), nil, "none"},
		"an active revision":           {object(revision, map[string]any{"desiredState": "Active"}, "RevisionHealthy=True"), nil, "RuntimeHealthy"},
		"an Operation that retries":    {object(once, nil, "Synced=False", "Succeeded=Unknown"), nil, "Succeeded"},
		"an Operation that gave up":    {object(once, nil, "Succeeded=False"), nil, "Succeeded stalled"},
		"an Operation edited too late": {object(once, nil, "Succeeded=True@1"), nil, "none"},
	} {
		obstacle, found := Judge(test.object, GoalOf(test.object.GroupVersionKind().GroupKind(), true), test.parts)
		got := obstacle.Condition
		for word, holds := range map[string]bool{"none": !found, "stalled": obstacle.Stalled, "lagging": obstacle.Lagging} {
			if holds {
				got = strings.TrimSpace(fmt.Sprint(got, " ", word))
			}
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

// A kind whose new objects say "not seen yet" must have a goal, or nothing would ever say otherwise.
func TestEveryKindWithAStatusHasAGoal(t *testing.T) {
	crds, err := api.CRDs()
	if err != nil {
		t.Fatal(err)
	}
	withStatus := map[string]bool{}
	for _, crd := range crds {
		kind := schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
		for _, version := range crd.Spec.Versions {
			if version.Subresources == nil || version.Subresources.Status == nil {
				continue
			}
			withStatus[kind.String()] = true
			if given := version.Schema.OpenAPIV3Schema.Properties["status"].Default; given == nil || string(given.Raw) != `{"observedGeneration":-1}` {
				t.Errorf("a new %s of version %s has the status %v", kind, version.Name, given)
			}
			if GoalOf(kind, false) == nil {
				t.Errorf("%s has no goal", kind)
			}
		}
	}
	for kind := range goals {
		if !withStatus[kind] {
			t.Errorf("%s has a goal, but no status", kind)
		}
	}
}
