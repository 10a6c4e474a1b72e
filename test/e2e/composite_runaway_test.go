package e2e

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/compose"
)

// A runaway is a namespace with the kind App, whose Composition is a template.
type runaway struct {
	approvalRig
	clinic clinic
}

func newRunaway(t *testing.T) runaway {
	t.Parallel()
	c := newClinic(t, sharedPlane(t))
	r := runaway{approvalRig{c.testPlane, t, c.id}, c}
	r.define("App")
	return r
}

func (r runaway) start(template string) *unstructured.Unstructured {
	r.composeWith("App", template)
	return r.instances("App", 1, "")[0]
}

func (r runaway) wantWhy(object *unstructured.Unstructured, want verdict) {
	r.t.Helper()
	r.clinic.wantWhy(r.t, r.testClient, object, want)
}

func (r runaway) waitCount(kind string, want int) {
	r.t.Helper()
	eventually(r.t, func() error {
		if got := len(r.list(r.t, r.ns+".example.org/v1", kind, r.ns, "")); got != want {
			return fmt.Errorf("there are %d of kind %s, want %d", got, kind, want)
		}
		return nil
	})
}

// onConfigMaps calls react for each event, until stop is called.
func (r runaway) onConfigMaps(react func(context.Context, watch.EventType, *unstructured.Unstructured)) (stop func()) {
	ctx, cancel := context.WithCancel(r.t.Context())
	events, err := r.resource(r.t, objectRef("v1", "ConfigMap", r.ns, "")).Watch(ctx, metav1.ListOptions{LabelSelector: "crossplane.io/composite"})
	noError(r.t, err)
	var running sync.WaitGroup
	running.Go(func() {
		for event := range events.ResultChan() {
			if object, ok := event.Object.(*unstructured.Unstructured); ok {
				react(ctx, event.Type, object)
			}
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	r.t.Cleanup(stop)
	return stop
}

func settingsChild(name, value string) string {
	return approvalChild(name, "v1", "ConfigMap", "    gotemplating.fn.crossplane.io/ready: 'True'\n  name: "+name+"\ndata:\n  value: '"+value+"'")
}

func TestAFightOverAChildIsThrottled(t *testing.T) {
	for verb, want := range map[string]string{"changing": `the field manager "rival" keeps changing`, "deleting": "another writer keeps deleting"} {
		t.Run(verb, func(t *testing.T) {
			r := newRunaway(t)
			maps, blows := r.resource(t, objectRef("v1", "ConfigMap", r.ns, "")), 0
			stop := r.onConfigMaps(func(ctx context.Context, event watch.EventType, object *unstructured.Unstructured) {
				if object.GetName() != "prize" || event == watch.Deleted || fieldOf(object, "data", "value") != "ours" {
					return
				}
				if blows++; verb == "deleting" {
					_ = maps.Delete(ctx, "prize", metav1.DeleteOptions{}) // It fails once the test ends.
				} else {
					_, _ = maps.Patch(ctx, "prize", types.MergePatchType, []byte(`{"data": {"value": "theirs"}}`), metav1.PatchOptions{FieldManager: "rival"})
				}
			})
			xr := r.start(settingsChild("prize", "ours") + settingsChild("other", "kept"))
			r.waitCondition(t, xr, "Responsive", "False", "WatchCircuitOpen", want)
			r.wantWhy(xr, verdict{cause.Contested, "ConfigMap ID/prize", want, "--show-managed-fields"})

			other := objectRef("v1", "ConfigMap", r.ns, "other")
			r.patch(t, other, "{data: {value: edited}}")
			r.waitField(t, other, "kept", "data", "value")
			if stop(); blows > 35 {
				t.Errorf("the child was put back %d times", blows)
			}
			r.waitField(t, objectRef("v1", "ConfigMap", r.ns, "prize"), "ours", "data", "value")
			r.instances("App", 1, "edited")
			r.wantWhy(xr, verdict{})
		})
	}
}

func TestOutputThatNeverSettlesIsThrottled(t *testing.T) {
	for name, c := range map[string]struct {
		template, want string
		writes         int
	}{
		"a random value":  {settingsChild("dice", "{{ randAlphaNum 12 }}"), `keeps changing resource "dice"`, 35},
		"a counter":       {settingsChild("count", `{{ dig "resources" "count" "resource" "data" "value" "0" .observed | add1 }}`), `keeps changing resource "count"`, 35},
		"a random child":  {"{{ $n := randAlpha 12 | lower }}" + settingsChild("{{ $n }}", "x"), "none is created or deleted", 15},
		"there and again": {"{{ if not .observed.resources }}" + settingsChild("ghost", "x") + "{{ end }}", "none is created or deleted", 15},
	} {
		t.Run(name, func(t *testing.T) {
			r, writes := newRunaway(t), 0
			r.composeWith("App", c.template)
			r.waitRevision("App")
			_, planned := r.planOf(t, r.instance("App", "x0", ""), "-n", r.ns)
			wantText(t, planned, `"errors"`, "never settles")

			stop := r.onConfigMaps(func(context.Context, watch.EventType, *unstructured.Unstructured) { writes++ })
			xr := r.start(c.template)
			r.waitCondition(t, xr, "Responsive", "False", "WatchCircuitOpen", c.want)
			r.wantWhy(xr, verdict{cause.Unsettled, "App ID/x0", c.want, "monoplane render"})
			if stop(); writes > c.writes {
				t.Errorf("its children were written %d times", writes)
			}
			r.composeWith("App", settingsChild("calm", "x"))
			r.wantWhy(xr, verdict{})
		})
	}
}

func checkUnsettledOutputAsksForFewApprovals(r approvalRig) {
	defer r.removeAll(r.t, r.policy(`actions: [create], kinds: [{group: "", kind: ConfigMap}]`))
	r.define("Game")
	r.composeWith("Game", settingsChild("dice", "{{ randAlphaNum 12 }}"))
	xr := r.instances("Game", 1, "")[0]
	r.waitCondition(r.t, xr, "Synced", "False", "never settles")
	if asked := strings.Fields(r.run("approvals", "--all", "-n", r.ns, "-o", "name")); len(asked) > 35 {
		r.t.Errorf("%d approvals were asked for", len(asked))
	}
	r.removeAll(r.t, xr)
}

func TestResultsThatArePassedOnAreNotThrottled(t *testing.T) {
	r := newRunaway(t)
	xr := r.start(settingsChild("source", "x") + settingsChild("copy", `{{ dig "resources" "source" "resource" "data" "result" "" .observed }}`))
	r.waitCondition(t, xr, "Ready", "True")
	for i := range 30 {
		r.patch(t, objectRef("v1", "ConfigMap", r.ns, "source"), fmt.Sprintf("{data: {result: '%d'}}", i))
		r.waitField(t, objectRef("v1", "ConfigMap", r.ns, "copy"), fmt.Sprint(i), "data", "value")
		if synced := conditionOf(r.get(t, xr), "Synced"); synced.Status != "True" {
			t.Fatalf("after %d results: %s", i, synced.Message)
		}
	}
}

func TestACompositionThatComposesItselfIsStopped(t *testing.T) {
	nested := func(count int, kind, text string) string {
		return fmt.Sprintf("{{ range $i := until %d }}%s{{ end }}", count, approvalChild("r{{ $i }}", "NS.example.org/v1", kind, "spec:\n  text: '"+text+"'"))
	}
	for name, c := range map[string]struct {
		template, want string
		count          int
	}{
		"unchanged":     {nested(3, "App", "{{ $text }}"), "the same spec as App ID/x0", 4},
		"ever deeper":   {nested(1, "App", "{{ $text }}x"), "more than 15 levels deep", compose.MaxLevels},
		"ever wider":    {nested(32, "App", "{{ $text }}x"), "more than 1000 composite resources", 33},
		"its own child": {approvalChild("self", "NS.example.org/v1", "App", "  name: {{ $name }}\nspec: {}"), "a part of itself", 1},
		"by another":    {nested(2, "Mirror", "{{ $text }}"), "the same spec as App ID/x0", 3},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRunaway(t)
			if strings.Contains(c.template, "Mirror") {
				r.define("Mirror")
				r.composeWith("Mirror", nested(1, "App", "{{ $text }}"))
				r.waitRevision("Mirror")
			}
			r.composeWith("App", c.template)
			r.waitRevision("App")
			_, planned := r.planOf(t, r.instance("App", "x0", ""), "-n", r.ns)
			wantText(t, planned, `"errors"`, r.clinic.fill(c.want))

			xr := r.start(c.template)
			r.waitCondition(t, xr, cause.TypeBlocked, "True", "ComposesItself")
			r.wantWhy(xr, verdict{cause.ComposesItself, "Composition ID-app", c.want, "kubectl edit composition."})
			r.waitCount("App", c.count)

			// Nesting that ends is let be.
			r.composeWith("App", `{{ if lt (len $text) 2 }}`+nested(1, "App", "{{ $text }}x")+"{{ end }}")
			if c.count > 10 {
				r.composeWith("App", "")
				r.waitCount("App", 1)
			} else {
				r.waitCount("App", 3)
			}
			r.wantWhy(xr, verdict{})
		})
	}
}

func TestNestingIsFollowedThroughClaims(t *testing.T) {
	t.Parallel()
	c := newClinic(t, sharedPlane(t))
	claim := c.site(t, stepMaking("{apiVersion: ID.example.org/v1, kind: Site, metadata: {namespace: ID}, spec: {}}"))
	c.waitCondition(t, claim, cause.TypeBlocked, "True", "ComposesItself")
	c.wantWhy(t, c.testClient, claim, verdict{cause.ComposesItself, "Composition ID-xsite", "the same spec as XSite shop-", "kubectl edit"})
	if made := c.list(t, c.id+".example.org/v1", "XSite", "", ""); len(made) != 2 {
		t.Errorf("there are %d composite resources", len(made))
	}
}
