package e2e

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	lua "github.com/yuin/gopher-lua"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// A reading is how an object looks to Flux and to Argo CD.
type reading struct {
	flux kstatus.Status
	argo string
}

var (
	readsCurrent    = reading{kstatus.CurrentStatus, "Healthy"}
	readsInProgress = reading{kstatus.InProgressStatus, "Progressing"}
	readsWaiting    = reading{kstatus.InProgressStatus, "Suspended"}
	readsFailed     = reading{kstatus.FailedStatus, "Degraded"}
)

// readingOf also returns both tools' messages.
func readingOf(t testing.TB, object *unstructured.Unstructured) (reading, string) {
	t.Helper()
	result, err := kstatus.Compute(object)
	noError(t, err)
	health, message := argoHealth(t, object)
	return reading{result.Status, health}, result.Message + "\n" + message
}

func wantReading(t testing.TB, object *unstructured.Unstructured, want reading) {
	t.Helper()
	if got, _ := readingOf(t, object); got != want {
		t.Fatalf("it reads as %v, want %v:\n%s", got, want, asYAML(object))
	}
}

// waitReading returns an object once its latest generation reads so, with all the parts in the messages.
func (c *testClient) waitReading(t testing.TB, object *unstructured.Unstructured, want reading, parts ...string) *unstructured.Unstructured {
	t.Helper()
	return c.waitFor(t, object, func(current *unstructured.Unstructured) error {
		got, message := readingOf(t, current)
		if got != want || fieldOf(current, "status", "observedGeneration") != fmt.Sprint(current.GetGeneration()) {
			return fmt.Errorf("it reads as %v, want %v", got, want)
		}
		return holdsAll(message, parts)
	})
}

// versionsBetween returns each version of an object after one, up to and including another.
func (c *testClient) versionsBetween(t testing.TB, first, last *unstructured.Unstructured) (versions []*unstructured.Unstructured) {
	t.Helper()
	watch, err := c.resource(t, first).Watch(t.Context(), metav1.ListOptions{
		FieldSelector: "metadata.name=" + first.GetName(), ResourceVersion: first.GetResourceVersion(), TimeoutSeconds: new(int64(patience.Seconds())),
	})
	noError(t, err)
	defer watch.Stop()
	for event := range watch.ResultChan() {
		if version, ok := event.Object.(*unstructured.Unstructured); ok {
			if versions = append(versions, version); version.GetResourceVersion() == last.GetResourceVersion() {
				return versions
			}
		}
	}
	t.Fatalf("the watch on %s ended early", nameOf(first))
	return nil
}

// argoScript returns the shipped health check whose pattern matches an object's kind.
func argoScript(t testing.TB, object *unstructured.Unstructured) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(repository, "integrations", "argocd", "health.yaml"))
	noError(t, err)
	var patch struct{ Data map[string]string }
	noError(t, yaml.UnmarshalStrict(text, &patch))
	var checks map[string]map[string]string
	noError(t, yaml.UnmarshalStrict([]byte(patch.Data["resource.customizations"]), &checks))
	for _, pattern := range slices.Sorted(maps.Keys(checks)) {
		if matches, _ := path.Match(pattern, object.GroupVersionKind().Group+"/"+object.GetKind()); matches {
			return checks[pattern]["health.lua"]
		}
	}
	t.Fatalf("no health check matches %s", object.GroupVersionKind())
	return ""
}

// argoHealth runs the check in Argo CD's interpreter, with none of the libraries that Argo CD withholds.
func argoHealth(t testing.TB, object *unstructured.Unstructured) (status, message string) {
	t.Helper()
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", luaValue(state, object.Object))
	noError(t, state.DoString(argoScript(t, object)))
	health := state.Get(-1)
	return state.GetField(health, "status").String(), lua.LVAsString(state.GetField(health, "message"))
}

func luaValue(state *lua.LState, content any) lua.LValue {
	table := state.NewTable()
	switch content := content.(type) {
	case map[string]any:
		for key, value := range content {
			table.RawSetString(key, luaValue(state, value))
		}
	case []any:
		for _, value := range content {
			table.Append(luaValue(state, value))
		}
	case int64:
		return lua.LNumber(content)
	case bool:
		return lua.LBool(content)
	default:
		return lua.LString(fmt.Sprint(content))
	}
	return table
}
