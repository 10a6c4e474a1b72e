package backup

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/monoplane/monoplane/internal/backup/archive"
	"github.com/monoplane/monoplane/internal/state"
)

func TestWorkUnderWayIsHeld(t *testing.T) {
	const (
		takenAt, earlier = "2026-01-02T03:04:05Z", "2026-01-01T00:00:00Z"
		pending, name    = "crossplane.io/external-create-pending", "crossplane.io/external-name"
		well             = "status: {conditions: [{type: Ready, status: 'True'}, {type: Synced, status: 'True', observedGeneration: 2}]}"
	)
	type annotations = map[string]string
	for title, c := range map[string]struct {
		group, kind, category, metadata, rest string
		phase, wantPhase                      state.Phase
		want                                  annotations
		note                                  string
	}{
		"never created": {want: annotations{pending: takenAt}, note: "no external name yet"},
		"refused so far": {
			metadata: "annotations: {" + pending + ": '" + earlier + "', crossplane.io/external-create-failed: '" + earlier + "'}",
			phase:    state.Reserved, wantPhase: state.Creating, want: annotations{pending: earlier}, note: "no external name yet",
		},
		"created in the background by a package": {
			metadata: "annotations: {" + pending + ": '" + earlier + "', crossplane.io/external-create-succeeded: '" + earlier + "'}",
			want:     annotations{pending: earlier}, note: "no external name yet",
		},
		"named by its object":    {metadata: "annotations: {" + name + ": it}", phase: state.Reserved, wantPhase: state.Reserved, want: annotations{name: "it"}},
		"named only on record":   {phase: state.Exists, wantPhase: state.Exists},
		"ready without a name":   {rest: well},
		"only observed":          {rest: "spec: {managementPolicies: [Observe]}"},
		"deleted before a start": {metadata: "deletionTimestamp: '" + earlier + "'"},
		"half replaced": {
			metadata: "annotations: {" + name + ": vpc-1}", phase: state.Deleting, wantPhase: state.Deleting, note: "stays paused",
			want: annotations{name: "vpc-1", "crossplane.io/paused": "true", annotationPausedBecause: halfReplaced},
		},
		"a Workspace":        {group: "tf.m.upbound.io", kind: "Workspace", rest: well, want: annotations{"monoplane.dev/restored-from": takenAt}, note: "workspaces/"},
		"a cloud's namesake": {kind: "Workspace", rest: well},
		"a ready XR":         {category: "composite", metadata: "generation: 2", rest: well},
		"an edited XR":       {category: "composite", metadata: "generation: 3", rest: well, note: "were not ready"},
		"a new claim":        {category: "claim", note: "were not ready"},
		"a new XR":           {category: "composite", note: "were not ready"},
	} {
		t.Run(title, func(t *testing.T) {
			if c.group == "" {
				c.group = "example.org"
			}
			if c.kind == "" {
				c.kind = "Thing"
			}
			if c.category == "" {
				c.category = "managed"
			}
			from := &archive.Backup{Header: archive.Header{Namespace: "own", TakenAt: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)}}
			add := func(resource, name, namespace, format string, values ...any) {
				content, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, values...))
				if err != nil {
					t.Fatal(err)
				}
				from.Objects = append(from.Objects, archive.Object{
					Resource: schema.ParseGroupResource(resource).WithVersion("v1"), Namespace: namespace, Name: name, JSON: content,
					Deleted: strings.Contains(string(content), "deletionTimestamp"),
				})
			}
			add("things."+c.group, "it", "", "{apiVersion: %s/v1, kind: %s, metadata: {name: it, %s}, %s}", c.group, c.kind, c.metadata, c.rest)
			record := fmt.Appendf(nil, `{"key":{"group":%q,"kind":%q,"name":"it"},"phase":%q}`, c.group, c.kind, c.phase)
			add(secrets, "state", "own", "{apiVersion: v1, kind: Secret, type: monoplane.dev/state, data: {version: MQ==, content: %s}}", base64.StdEncoding.EncodeToString(record))
			add(crds, "things."+c.group, "", "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {names: {categories: [%s]}}}", c.category)

			r := &restoring{Plane: &Plane{Namespace: "own", served: map[string]kind{secrets: {}, crds: {}}}, backup: from, custom: map[string]customKind{}}
			if err := r.choose(nil); err != nil {
				t.Fatal(err)
			}
			object, err := r.adapt(r.items[0])
			if err != nil {
				t.Fatal(err)
			}
			if difference := cmp.Diff(c.want, object.GetAnnotations()); difference != "" && c.category == "managed" {
				t.Error(difference)
			}
			if secret, err := r.adapt(r.items[1]); err != nil || state.RecordIn(secret).Phase != c.wantPhase {
				t.Errorf("the record is %v: %v", secret, err)
			}
			if notes := strings.Join(r.Notes, "\n"); (notes == "") != (c.note == "") || !strings.Contains(notes, c.note) {
				t.Errorf("the notes are %q", notes)
			}
		})
	}
}
