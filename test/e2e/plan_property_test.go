package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	planapi "github.com/monoplane/monoplane/api/plan/v1alpha1"
)

const editedGroup = "edited.plan.example.org"

// An editedPart is one resource of the Composition that is edited at random.
type editedPart struct{ name, kind, value, from, suffix string }

// An editedPlatform is the manifests: Apps made of ConfigMaps, Files and nested Parts.
type editedPlatform struct {
	random        *rand.Rand
	parts         []editedPart
	apps          map[string]map[string]string
	region, inner string
	serial        int
}

func (e *editedPlatform) word() string {
	e.serial++
	return fmt.Sprint("w", e.serial)
}

func (e *editedPlatform) pick(choices ...string) string { return choices[e.random.IntN(len(choices))] }

func (e *editedPlatform) source() string {
	return e.pick("spec.a", "spec.b", "spec.c", "metadata.uid", "status.a")
}

func (e *editedPlatform) edit() {
	part, app := &e.parts[e.random.IntN(len(e.parts))], e.apps[e.pick(slices.Sorted(maps.Keys(e.apps))...)]
	switch e.random.IntN(10) {
	case 0:
		e.parts = append(e.parts, editedPart{e.word(), e.pick("ConfigMap", "File", "Part"), e.word(), e.source(), e.word()})
	case 1:
		if name := part.name; len(e.parts) > 2 {
			e.parts = slices.DeleteFunc(e.parts, func(other editedPart) bool { return other.name == name })
		}
	case 2:
		part.name, part.suffix = e.word(), e.word()
	case 3:
		part.value, part.suffix = e.word(), e.pick(part.suffix, e.word())
	case 4:
		part.from = e.source()
	case 5:
		e.apps[e.word()] = map[string]string{"a": e.word()}
	case 6:
		delete(app, e.pick("a", "b", "c"))
	case 7:
		app[e.pick("a", "b", "c")] = e.word()
	case 8:
		e.region = e.word()
	case 9:
		e.inner = e.word()
	}
}

func (e *editedPlatform) manifests() string {
	environment, step := plannedEnvironment(editedGroup, e.region)
	named := func(suffix string) string {
		return `{fromFieldPath: metadata.name, toFieldPath: spec.forProvider.path, transforms: [{type: string, string: {type: Format, fmt: "%s-` + suffix + `"}}]}`
	}
	file := func(name, content string, patches ...string) string {
		return fmt.Sprintf("{name: %s, base: {apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {annotations: {monoplane.dev/replace: allow}}, "+
			"spec: {forProvider: {content: %s}}}, patches: [%s]}", name, content, strings.Join(patches, ", "))
	}
	// The status has a value that only the provider knows.
	resources := []string{file("anchor", "anchor", named("anchor"), "{type: ToCompositeFieldPath, fromFieldPath: status.atProvider.path, toFieldPath: status.a}")}
	for _, part := range e.parts {
		patch := func(to string) string { return fmt.Sprintf("{fromFieldPath: %s, toFieldPath: %s}", part.from, to) }
		resources = append(resources, map[string]string{
			"ConfigMap": plannedConfigMap(part.name, part.value, patch("data.patched"), fromEnvironment),
			"File":      file(part.name, part.value, named(part.suffix), patch("spec.forProvider.content")),
			"Part":      fmt.Sprintf("{name: %s, base: {apiVersion: %s/v1, kind: Part, spec: {b: %s}}, patches: [%s]}", part.name, editedGroup, part.value, patch("spec.a")),
		}[part.kind])
	}
	text := environment + plannedXRD(editedGroup, "App") + plannedXRD(editedGroup, "Part") + plannedComposition(editedGroup, "App", step, resources...) +
		plannedComposition(editedGroup, "Part", "", plannedConfigMap("inner", e.inner, "{fromFieldPath: spec.a, toFieldPath: data.a}", "{fromFieldPath: spec.b, toFieldPath: data.b}"))
	for _, name := range slices.Sorted(maps.Keys(e.apps)) {
		var spec []string
		for field, value := range e.apps[name] {
			spec = append(spec, field+": "+value)
		}
		text += plannedXR(editedGroup, "App", name, strings.Join(spec, ", "))
	}
	return text
}

var editedFields = []string{"data.fixed", "data.patched", "data.region", "data.a", "data.b", "spec.a", "spec.b", "spec.c", "spec.forProvider.path", "spec.forProvider.content"}

// An editedState has the fields of each object, by its App and resource names, and the content of each file on disk.
type editedState struct {
	objects map[string]map[string]string
	disk    map[string]string
}

func editedStateOf(t *testing.T, p *testPlane, ns string) editedState {
	byUID := map[string]*unstructured.Unstructured{}
	for kind, apiVersion := range map[string]string{"App": editedGroup + "/v1", "Part": editedGroup + "/v1", "File": "local.m.monoplane.dev/v1alpha1", "ConfigMap": "v1"} {
		for _, object := range p.list(t, apiVersion, kind, ns, "crossplane.io/composite") {
			byUID[string(object.GetUID())] = object
		}
	}
	var key func(*unstructured.Unstructured) string
	key = func(object *unstructured.Unstructured) string {
		if owner := metav1.GetControllerOf(object); owner != nil {
			return key(byUID[string(owner.UID)]) + "/" + object.GetAnnotations()["crossplane.io/composition-resource-name"]
		}
		return object.GetName()
	}
	state := editedState{map[string]map[string]string{}, map[string]string{}}
	for _, object := range byUID {
		fields := map[string]string{"name": object.GetName()}
		for _, path := range editedFields {
			if value := fieldOf(object, strings.Split(path, ".")...); value != "" {
				fields[path] = value
			}
		}
		state.objects[key(object)] = fields
	}
	noError(t, filepath.WalkDir(p.localRoot(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		state.disk[entry.Name()] = string(content)
		return err
	}))
	return state
}

// after returns the state that a plan predicts. It takes what the plan calls unknown from the real one.
func (s editedState) after(t *testing.T, plan *planapi.Plan, actual editedState) editedState {
	next := editedState{maps.Clone(s.objects), maps.Clone(s.disk)}
	for _, change := range plan.Changes {
		if !slices.Contains([]string{"App", "Part", "File", "ConfigMap"}, change.Object.Kind) {
			continue
		}
		key := change.Root().Name
		for _, link := range append(slices.Clone(change.Owners), change.Object)[1:] {
			key += "/" + link.ResourceName
		}
		before := s.objects[key]
		if (before == nil) != (change.Action == planapi.Create) {
			t.Errorf("%s: planned to %s, but it was %v", key, change.Action, before)
		}
		fields := map[string]string{"name": change.Object.Name}
		if maps.Copy(fields, before); fields["name"] == "" {
			fields["name"] = actual.objects[key]["name"]
		}
		for _, field := range change.Fields {
			if !slices.Contains(editedFields, field.Path) {
				continue
			}
			from, _ := field.From.(string)
			to, _ := field.To.(string)
			if from != before[field.Path] || from == to && !field.Unknown {
				t.Errorf("%s: planned %+v, but it was %q", key, field, before[field.Path])
			}
			if field.Unknown {
				to = actual.objects[key][field.Path]
			}
			if fields[field.Path] = to; to == "" {
				delete(fields, field.Path)
			}
		}
		if next.objects[key] = fields; change.Action == planapi.Delete {
			delete(next.objects, key)
		}
		if change.External == nil {
			continue
		}
		const path, content = "spec.forProvider.path", "spec.forProvider.content"
		if action := change.External.Action; action == planapi.Delete || action == planapi.Replace {
			delete(next.disk, before[path])
		}
		if _, exists := next.disk[fields[path]]; change.External.Action != planapi.Delete {
			if next.disk[fields[path]] = fields[content]; exists != (change.External.Action == planapi.Update) || change.External.Action == planapi.Adopt {
				t.Errorf("%s: planned to %s %s", key, change.External.Action, fields[path])
			}
		}
	}
	return next
}

// storedWrites counts the requests that store something.
func storedWrites(t *testing.T, p *testPlane) (count float64) {
	for _, metric := range p.metrics(t)["apiserver_request_total"].GetMetric() {
		labels := map[string]string{}
		for _, label := range metric.GetLabel() {
			labels[label.GetName()] = label.GetValue()
		}
		if slices.Contains([]string{"POST", "PUT", "PATCH", "APPLY", "DELETE"}, labels["verb"]) && labels["dry_run"] == "" &&
			!slices.Contains([]string{"subjectaccessreviews", "plans", "leases"}, labels["resource"]) {
			count += metric.GetCounter().GetValue()
		}
	}
	return count
}

// PLAN_SEED and PLAN_ROUNDS choose other edits, and more of them.
func TestPlanPredictsWhatApplyDoesAndDoesNothing(t *testing.T) {
	t.Parallel()
	seed, rounds := 1, 8
	for name, setting := range map[string]*int{"PLAN_SEED": &seed, "PLAN_ROUNDS": &rounds} {
		if value, err := strconv.Atoi(os.Getenv(name)); err == nil {
			*setting = value
		}
	}
	p := startPlane(t)
	ns := p.namespace(t)
	noError(t, os.MkdirAll(p.localRoot(), 0o700))
	e := &editedPlatform{
		random: rand.New(rand.NewPCG(uint64(seed), 0)), region: "north", inner: "inner", apps: map[string]map[string]string{"first": {"a": "one", "b": "two"}, "second": {}},
		parts: []editedPart{{"settings", "ConfigMap", "x", "status.a", "s"}, {"page", "File", "text", "spec.a", "p"}, {"nested", "Part", "z", "spec.b", "nest"}},
	}
	before := editedState{map[string]map[string]string{}, map[string]string{}}
	for round := range rounds {
		manifests := e.manifests()
		p.settledWrites(t)
		writes := storedWrites(t, p)
		plan := p.cleanPlan(t, manifests, "-n", ns)
		if more := storedWrites(t, p) - writes; more > 0 || round > 0 && !cmp.Equal(before.disk, editedStateOf(t, p, ns).disk) {
			t.Fatalf("seed %d, round %d: planning made %v writes, or changed a file", seed, round, more)
		}
		p.rollOut(t, manifests, "-n", ns)
		p.settledWrites(t)
		actual := editedStateOf(t, p, ns)
		if diff := cmp.Diff(before.after(t, plan, actual), actual, cmp.AllowUnexported(actual)); diff != "" || t.Failed() {
			t.Fatalf("seed %d, round %d: -planned +applied\n%s\nfor:\n%s", seed, round, diff, manifests)
		}
		t.Logf("round %d: %v", round, plan.Summary)
		before = actual
		for range 4 {
			e.edit()
		}
	}
}
