package e2e

import (
	"testing"
)

func TestCompositionSelection(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("plain", ""))
	chosen := func(name, machinery string) string {
		return fieldOf(a.readyApp(t, name, "crossplane: {"+machinery+"}"), "spec", "crossplane", "compositionRef", "name")
	}
	want := func(got, name string) {
		t.Helper()
		if got != name+"."+a.group {
			t.Errorf("chose %s, want %s", got, name)
		}
	}

	waiting := a.make(t, "App", "waiting", "crossplane: {compositionSelector: {matchLabels: {tier: gold}}}")
	a.waitCondition(t, waiting, "Synced", "False", "no Composition", "tier=gold")
	a.compose(t, "gold", "App", "tier: gold", part("gold", ""))
	a.compose(t, "silver", "App", "tier: silver", part("silver", ""))
	want(chosen("waiting", "compositionSelector: {matchLabels: {tier: gold}}"), "gold")
	a.patch(t, waiting, `{spec: {crossplane: {compositionSelector: {matchLabels: {tier: silver}}}}}`)
	want(fieldOf(a.reconciled(t, waiting), "spec", "crossplane", "compositionRef", "name"), "gold")
	want(chosen("by-name", "compositionRef: {name: silver.$GROUP}"), "silver")

	a.compose(t, "alien", "Other", "", part("alien", ""))
	a.waitCondition(t, a.make(t, "App", "wrong", "crossplane: {compositionRef: {name: alien.$GROUP}}"), "Synced", "False", "is for Other")
}

func TestDefaultAndEnforcedCompositions(t *testing.T) {
	t.Parallel()
	for field, whenAsked := range map[string]string{"defaultCompositionRef": "app", "enforcedCompositionRef": "special"} {
		a := apps{newShelves(t, sharedPlane(t))}
		a.compose(t, "app", "App", "", part("a", ""))
		a.compose(t, "special", "App", "", part("a", ""))
		a.put(t, appXRD, "$KIND", "App", "$PLURAL", "apps", "  scope:", "  "+field+": {name: special.$GROUP}\n  scope:")
		a.waitField(t, a.readyApp(t, "silent", ""), "special."+a.group, "spec", "crossplane", "compositionRef", "name")
		a.waitField(t, a.readyApp(t, "asking", "crossplane: {compositionRef: {name: app.$GROUP}}"), whenAsked+"."+a.group, "spec", "crossplane", "compositionRef", "name")
	}
}

func TestRevisionPolicies(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("first", ""))
	version := func(labels, name string) { a.compose(t, "App", "App", labels, part(name, "")) }
	wantParts := func(xr, name string) {
		t.Helper()
		eventually(t, func() error {
			var got string
			for _, child := range a.list(t, "v1", "ConfigMap", a.ns, "crossplane.io/composite="+xr) {
				got += fieldOf(child, "data", "part")
			}
			return holdsAll("["+got+"]", []string{"[" + name + "]"})
		})
	}
	version("channel: stable", "first")
	automatic := a.readyApp(t, "automatic", "")
	manual := a.readyApp(t, "manual", "crossplane: {compositionUpdatePolicy: Manual}")
	stable := a.readyApp(t, "stable", "crossplane: {compositionRevisionSelector: {matchLabels: {channel: stable}}}")

	version("channel: beta", "second")
	wantParts("automatic", "second")
	a.reconciled(t, manual)
	a.reconciled(t, stable)
	wantParts("manual", "first")
	wantParts("stable", "first")

	latest := fieldOf(a.get(t, automatic), "spec", "crossplane", "compositionRevisionRef", "name")
	a.patch(t, manual, `{spec: {crossplane: {compositionRevisionRef: {name: `+latest+`}}}}`)
	wantParts("manual", "second")

	a.compose(t, "other", "App", "", part("other", ""))
	a.patch(t, manual, `{spec: {crossplane: {compositionRef: {name: other.`+a.group+`}}}}`)
	a.waitCondition(t, manual, "Synced", "False", "belongs to Composition app."+a.group, "names other."+a.group)
	wantParts("manual", "second")
}
