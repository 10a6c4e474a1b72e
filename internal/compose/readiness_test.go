package compose

import (
	"fmt"
	"testing"

	"github.com/monoplane/monoplane/internal/function"
)

func TestReadiness(t *testing.T) {
	reporting := func(kind, metadata, condition string) Child {
		text := fmt.Sprintf(`{apiVersion: v1, kind: %s, metadata: {name: x, %s}, status: {conditions: [%s]}}`, kind, metadata, condition)
		return Child{Name: "db", Observed: existing(t, "db", text).Object}
	}
	nested := "annotations: {" + AnnotationNameSeed + ": seed}"
	for name, test := range map[string]struct {
		outcome Outcome
		want    string
	}{
		"no children":                {want: "True "},
		"a removed child is no wait": {Outcome{Children: []Child{{Name: "a", Ready: true}, {Name: "b", Action: Remove}}}, "True "},
		"three of many are named": {
			Outcome{Children: []Child{{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "d"}, {Name: "e"}}}, "False Unready resources: a, b, c, and 2 more",
		},
		"a function says ready": {Outcome{Composite: function.Resource{Ready: function.ReadyTrue}, Children: []Child{{Name: "a"}}}, "True "},
		"a function says not":   {Outcome{Composite: function.Resource{Ready: function.ReadyFalse}}, "False A function marks it as not ready"},
		"a held child":          {Outcome{Children: []Child{{Name: "a", Action: Hold, Reason: "no zone"}}}, `False Unready resources: a. Resource "a": no zone`},
		"a failure comes before a wait": {
			Outcome{Children: []Child{{Name: "a", Action: Hold, Reason: "no zone"}, reporting("Role", "", `{type: Synced, status: "False", message: refused}`)}},
			"False Unready resources: a, db. Role team/x: refused",
		},
		"a failure further down": {
			Outcome{Children: []Child{reporting("Inner", nested, `{type: Synced, status: "True", message: "Role team/y: refused"}`)}},
			"False Unready resources: db. Role team/y: refused",
		},
		"a wait further down": {
			Outcome{Children: []Child{reporting("Inner", nested, `{type: Ready, status: "False", message: "Unready resources: r. Role team/y: starting"}`)}},
			"False Unready resources: db. Role team/y: starting",
		},
	} {
		ready := test.outcome.Readiness()
		if got := string(ready.Status) + " " + ready.Message; got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
