package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/function/builtin"
	"github.com/monoplane/monoplane/internal/manifest"
)

// offline runs a command that needs no plane, and returns its standard output.
func offline(t testing.TB, stdin string, args ...string) string {
	t.Helper()
	output, err := runProgram(isolatedEnv(t.TempDir()), stdin, binary, args...)
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return output
}

func TestEveryExampleIsValidAndTested(t *testing.T) {
	t.Parallel()
	examples := filepath.Join(repository, "examples")
	results := offline(t, "", "test", examples)
	if report := offline(t, "", "validate", examples, "--skip-success-results"); strings.Contains(report, "warning") {
		t.Error(report)
	}
	found, err := manifest.Read([]string{examples}, nil)
	noError(t, err)
	for _, document := range found.Documents {
		tested := regexp.MustCompile(`(?m)^ok +` + regexp.QuoteMeta(filepath.Dir(document.File)) + `/(tests/)?[^/:]+:`)
		if kind := document.Object.GetKind(); (kind == "Composition" || strings.HasSuffix(kind, "Operation")) && !tested.MatchString(results) {
			t.Errorf("%s has no *.test.yaml next to it", document.File)
		}
	}
	for _, name := range builtin.Names() {
		if _, err := os.Stat(filepath.Join(examples, "functions", strings.TrimPrefix(name, "function-"))); err != nil {
			t.Errorf("%s has no example: %v", name, err)
		}
	}
}

// TestExamplesBecomeReadyAndRenderAsOnAPlane gives render what the plane holds, and expects what the plane made of it.
func TestExamplesBecomeReadyAndRenderAsOnAPlane(t *testing.T) {
	t.Parallel()
	definitions, err := filepath.Glob(filepath.Join(repository, "examples", "functions", "*", "definition.yaml"))
	noError(t, err)
	if len(definitions) == 0 {
		t.Fatal("there are no examples")
	}
	p := startPlane(t, "-f", filepath.Join(repository, "examples", "functions"))
	for _, definition := range definitions {
		directory := filepath.Dir(definition)
		t.Run(filepath.Base(directory), func(t *testing.T) {
			found, err := manifest.Read([]string{directory}, nil)
			noError(t, err)
			subject := found.Documents[slices.IndexFunc(found.Documents, func(d manifest.Document) bool { return d.Object.GetName() == "shop" })]
			xr := p.waitCondition(t, subject.Object, "Ready", "True")
			if name := fieldOf(xr, "spec", "resourceRef", "name"); name != "" {
				xr = p.get(t, objectRef(xr.GetAPIVersion(), fieldOf(xr, "spec", "resourceRef", "kind"), "", name))
			}
			noError(t, compareWithPlane(t, p, directory, subject.File, xr))
		})
	}
}

func compareWithPlane(t *testing.T, p *testPlane, directory, subjectFile string, xr *unstructured.Unstructured) error {
	t.Helper()
	// From the example's own file, but under the identity that the plane gave it.
	subject, err := os.ReadFile(subjectFile)
	noError(t, err)
	given := parseObjects(t, string(subject))[0]
	isClaim := given.GetKind() != xr.GetKind()
	if isClaim {
		noError(t, unstructured.SetNestedField(given.Object, xr.GetName(), "spec", "resourceRef", "name"))
	} else {
		given.SetUID(xr.GetUID())
	}
	children := childrenOnPlane(t, p, xr)
	observed, err := manifest.Format(children)
	noError(t, err)
	observedFile := filepath.Join(t.TempDir(), "observed.yaml")
	noError(t, os.WriteFile(observedFile, []byte(observed), 0o600))
	render := func(args ...string) []*unstructured.Unstructured {
		return parseObjects(t, offline(t, asYAML(given), append([]string{"render", "-", directory, "-x", "-e", directory}, args...)...))
	}

	rendered := render("-o", observedFile)
	want, got := comparableComposite(xr), comparableComposite(rendered[0])
	for _, child := range children {
		want[child.GetName()] = appliedPart(t, child)
	}
	for _, child := range rendered[1:] {
		got[child.GetName()] = withoutIdentity(child.Object)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		return fmt.Errorf("(-plane +render):\n%s", diff)
	}
	for _, child := range render()[1:] {
		if _, exists := want[child.GetName()]; !exists && !isClaim {
			return fmt.Errorf("render names a new child %s, and the plane did not", child.GetName())
		}
	}
	return nil
}

func childrenOnPlane(t *testing.T, p *testPlane, xr *unstructured.Unstructured) (children []*unstructured.Unstructured) {
	t.Helper()
	refs, found, _ := unstructured.NestedSlice(xr.Object, "spec", "crossplane", "resourceRefs")
	if !found {
		refs, _, _ = unstructured.NestedSlice(xr.Object, "spec", "resourceRefs")
	}
	for _, item := range refs {
		ref := &unstructured.Unstructured{Object: item.(map[string]any)}
		children = append(children, p.get(t, objectRef(ref.GetAPIVersion(), ref.GetKind(), "default", fieldOf(ref, "name"))))
	}
	if len(children) == 0 {
		t.Fatalf("%s has no children", nameOf(xr))
	}
	return children
}

// comparableComposite leaves out what only a running plane has: times, revisions and its own responsiveness.
func comparableComposite(xr *unstructured.Unstructured) map[string]any {
	xr = xr.DeepCopy()
	parts := map[string]any{"labels": xr.GetLabels(), "spec": xr.Object["spec"], "status": xr.Object["status"]}
	for _, conditionType := range []string{"Ready", "Synced"} {
		condition := conditionOf(xr, conditionType)
		parts[conditionType] = []string{string(condition.Status), condition.Reason, condition.Message}
	}
	unstructured.RemoveNestedField(xr.Object, "status", "conditions")
	unstructured.RemoveNestedField(xr.Object, "status", "observedGeneration")
	unstructured.RemoveNestedField(xr.Object, "spec", "compositionRevisionRef")
	unstructured.RemoveNestedField(xr.Object, "spec", "crossplane", "compositionRevisionRef")
	return parts
}

// appliedPart returns the fields of a child that its composite resource applied, without defaults or others' fields.
func appliedPart(t *testing.T, child *unstructured.Unstructured) map[string]any {
	t.Helper()
	entries, _, _ := unstructured.NestedSlice(child.Object, "metadata", "managedFields")
	for _, item := range entries {
		if entry := item.(map[string]any); strings.HasPrefix(entry["manager"].(string), "apiextensions.crossplane.io/composed/") {
			return withoutIdentity(ownedFields(child.Object, entry["fieldsV1"].(map[string]any)))
		}
	}
	t.Fatalf("nothing was applied to %s", nameOf(child))
	return nil
}

func ownedFields(object, owned map[string]any) map[string]any {
	part := map[string]any{}
	for key, value := range object {
		below, isOwned := owned["f:"+key].(map[string]any)
		if inner, isObject := value.(map[string]any); isOwned && isObject && len(below) > 0 {
			part[key] = ownedFields(inner, below)
		} else if isOwned {
			part[key] = value
		}
	}
	return part
}

// withoutIdentity drops what has no manager, the note of the last apply, others' finalizers, and the owner's UID,
// which a claim cannot give.
func withoutIdentity(object map[string]any) map[string]any {
	child := &unstructured.Unstructured{Object: object}
	owners := child.GetOwnerReferences()
	for i := range owners {
		owners[i].UID = ""
	}
	child.SetOwnerReferences(owners)
	child.SetFinalizers(slices.DeleteFunc(child.GetFinalizers(), func(name string) bool { return name != "monoplane.dev/ordering" }))
	for _, path := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}, {"metadata", "annotations", "monoplane.dev/applied"}} {
		unstructured.RemoveNestedField(object, path...)
	}
	return object
}

func TestThePageOnTestingCompositions(t *testing.T) {
	t.Parallel()
	const page = "docs/testing-compositions.md"
	commands, cases := shellBlocks(t, page), manifestsOn(t, page)
	if len(commands) == 0 || len(cases) == 0 {
		t.Fatal("the page has no commands or no test case")
	}
	directory := t.TempDir()
	for _, command := range commands {
		_, err := runProgram(isolatedEnv(directory), "", "sh", "-ec", "cd \"$0\"\n"+command.script(), repository)
		noError(t, err)
	}
	noError(t, os.CopyFS(directory, os.DirFS(filepath.Join(repository, "examples", "quickstart"))))
	for _, written := range cases {
		file := filepath.Join(directory, "page.test.yaml")
		noError(t, os.WriteFile(file, []byte(written), 0o600))
		wantText(t, offline(t, "", "test", file), "1 passed")
	}
}

func TestRenderCallsARunningFunction(t *testing.T) {
	t.Parallel()
	running := newReporter(t)
	running.start(t, "", "--insecure")
	platform := filepath.Join(t.TempDir(), "platform.yaml")
	noError(t, os.WriteFile(platform, []byte(strings.ReplaceAll(reportsAPI, "NS", "offline")), 0o600))
	const claim = "{apiVersion: offline.example.org/v1, kind: Report, metadata: {name: sales}, spec: {name: sales, namespace: offline}}"
	for _, annotations := range [][2]string{
		{"render.crossplane.io/runtime=Development", "render.crossplane.io/runtime-development-target=" + running.address},
		{"monoplane.dev/insecure=true", "monoplane.dev/endpoint=" + running.address},
	} {
		eventually(t, func() error {
			output, err := runProgram(isolatedEnv(scratch), claim, binary, "render", "-", platform, "--function-credentials", platform, "-a", annotations[0], "-a", annotations[1])
			if err != nil {
				return err
			}
			return holdsAll(output, []string{"kind: ConfigMap", "name: sales", "ada"})
		})
	}
}
