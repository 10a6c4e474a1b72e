package view

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/internal/trace"
	"github.com/monoplane/monoplane/internal/web/inventory"
)

// crowd returns rows of which every tenth is stuck for a cause of its own.
func crowd(count int) []inventory.Row {
	rows := make([]inventory.Row, count)
	for i := range rows {
		object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.org/v1", "kind": "App"}}
		object.SetName(fmt.Sprintf("app-%05d", i*7919%count))
		object.SetNamespace(fmt.Sprint("team-", i%50))
		object.SetUID(types.UID(object.GetName()))
		object.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": "Synced", "status": map[bool]string{true: "False", false: "True"}[i%10 == 0]}}}
		rows[i] = inventory.RowOf(inventory.Composite, object)
	}
	return rows
}

func TestSearch(t *testing.T) {
	rows := crowd(120)
	for query, want := range map[string]string{
		"":                               "page 1 has 50 of 120, from app-00000",
		"page=3":                         "page 3 has 20 of 120, from app-00100",
		"page=99999999999999999999999":   "page 3 has 20 of 120, from app-00100",
		"page=-1":                        "page 1 has 50 of 120, from app-00000",
		"state=Stuck":                    "page 1 has 12 of 12, from app-00000",
		"q=APP-0011+failed":              "page 1 has 1 of 1, from app-00110",
		"q=team-1/&kind=App.example.org": "page 1 has 3 of 3, from app-00019",
		"kind=App.other.org":             "page 1 has 0 of 0",
	} {
		values, _ := url.ParseQuery(query)
		found := search(rows, values)
		got := fmt.Sprintf("page %d has %d of %d", found.Page, len(found.Items), found.Total)
		if len(found.Items) > 0 {
			got += ", from " + found.Items[0].Name
		}
		if got != want {
			t.Errorf("%q: %s, want %s", query, got, want)
		}
	}
}

func TestAnOverviewCountsAPartOnlyIfItDiffersFromItsOwner(t *testing.T) {
	rows := crowd(30)
	rows[10].Owner, rows[20].Owner = rows[0].UID, rows[1].UID
	if got := summarise(rows); got.Tally.Stuck != 2 || got.Causes != 2 || got.Classes[inventory.Composite].Stuck != 3 {
		t.Errorf("got %+v", got)
	}
}

func TestALargeGraphKeepsWhatIsWrong(t *testing.T) {
	root, room := &Node{}, mostNodes
	for range 1000 {
		root.Children = append(root.Children, &Node{State: trace.Healthy})
	}
	root.Children[500].State, root.Children[999].OnPath = trace.Waiting, true
	got := root.drawn(&room)
	if last := len(got.Children) - 1; last > mostChildren || got.Omitted != 999-last || !got.Children[last].OnPath || got.Children[last-1].State != trace.Waiting {
		t.Errorf("%d are drawn and %d left out", len(got.Children), got.Omitted)
	}
}

func TestAnApprovalShowsNoSecret(t *testing.T) {
	held := &api.Approval{Spec: api.ApprovalSpec{Changes: []api.Change{{Fields: []api.Field{
		{Path: "size", From: "small", To: "large"},
		{Path: "values.adminPassword", From: "s3same"},
		{Path: "manifest.metadata.annotations[kubectl.kubernetes.io/last-applied-configuration]", To: "s3same"},
		{Path: "content", To: "kind: Secret\nstringData: {a: s3same}"},
	}}}}}
	if shown, _ := json.Marshal(approvalOf(held)); strings.Contains(string(shown), "s3same") || !strings.Contains(string(shown), "large") {
		t.Errorf("got %s", shown)
	}
}

func TestFields(t *testing.T) {
	var schema extv1.JSONSchemaProps
	if err := yaml.Unmarshal([]byte(`{required: [size], properties: {
  size: {type: integer, minimum: 0, exclusiveMinimum: true, maximum: 1000000, default: 5},
  ports: {type: array, items: {type: object, properties: {port: {x-kubernetes-int-or-string: true}}}},
  labels: {type: object, additionalProperties: {type: string}}}}`), &schema); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, field := range fieldsOf("spec", schema).Items {
		got = append(got, fmt.Sprint(field.Depth, " ", field.Path, " ", field.Type, " ", field.Required, field.Rules))
	}
	want := "0 spec.size integer true [{Default [5]} {More than [0]} {At most [1000000]}]; 0 spec.labels map of string false []; " +
		"0 spec.ports list of object false []; 1 spec.ports[].port integer or string false []"
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}

// BenchmarkTenThousand measures one update of a page, up to the line that is sent.
func BenchmarkTenThousand(b *testing.B) {
	rows := crowd(10_000)
	for name, draw := range map[string]func([]inventory.Row) ([]byte, error){
		"list":     func(rows []inventory.Row) ([]byte, error) { return json.Marshal(search(rows, nil)) },
		"overview": func(rows []inventory.Row) ([]byte, error) { return json.Marshal(summarise(rows)) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				line, err := draw(append([]inventory.Row{}, rows...))
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(len(line)), "bytes-sent")
			}
		})
	}
}
