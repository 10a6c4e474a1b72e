package show

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
)

func TestChangesAreGroupedAndDestructiveOnesComeFirst(t *testing.T) {
	plan := &api.Plan{Summary: api.Summary{Objects: map[api.Action]int{api.Update: 3, api.Delete: 2}, External: map[api.Action]int{api.Delete: 2}}}
	for _, name := range []string{"shop", "blog", "wiki"} {
		owners := []api.Object{{Kind: "App", Namespace: "a", Name: name}}
		plan.Changes = append(plan.Changes, api.Change{
			Object: api.Object{Kind: "ConfigMap", Name: name + "-1", ResourceName: "settings"}, Owners: owners, Action: api.Update,
			Fields: []api.Field{{Path: "data.host", From: name + ".old", To: name + ".new"}, {Path: "data.id", Unknown: true}},
		})
		if name != "wiki" {
			plan.Changes = append(plan.Changes, api.Change{
				Object: api.Object{Kind: "Database", Name: name + "-2", ResourceName: "db"}, Owners: owners, Action: api.Delete,
				External: &api.External{Action: api.Delete, Identity: name},
			})
		}
	}
	const want = `Destructive changes

- delete 2 × Database "db"
      of App a/shop, a/blog
    - delete each external resource

Other changes

~ update 3 × ConfigMap "settings"
      of App a/shop, a/blog, a/wiki
    ~ data.host: "‹name›.old" → "‹name›.new"
    + data.id: (known after apply)

Objects: 3 to update, 2 to delete.
External resources: 2 to delete.
`
	var plain, coloured strings.Builder
	if err := Text(&plain, plan, false); err != nil || plain.String() != want {
		t.Errorf("%v\n%s", err, cmp.Diff(want, plain.String()))
	}
	if err := Text(&coloured, plan, true); err != nil || !strings.Contains(coloured.String(), colours['-']+"    - delete each") {
		t.Errorf("%v\n%q", err, &coloured)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const text = "```\n# @all <img src=x> \x1b[2J"
	plan := &api.Plan{
		Changes: []api.Change{{Object: api.Object{Kind: "K", Name: text}, Action: api.Update, Fields: []api.Field{{Path: text, From: "a", To: text}}}},
		Errors:  []api.Message{{Text: text}},
	}
	var markdown, terminal strings.Builder
	if err := Text(&terminal, plan, false); err != nil || strings.Contains(terminal.String(), "\x1b") {
		t.Errorf("%v\n%q", err, &terminal)
	}
	if err := Markdown(&markdown, plan); err != nil {
		t.Fatal(err)
	}
	for i, part := range strings.Split(markdown.String(), "``````") {
		if outside := i%2 == 0; outside == strings.Contains(part, "@all") {
			t.Errorf("part %d is wrong in:\n%s", i, &markdown)
		}
	}
}
