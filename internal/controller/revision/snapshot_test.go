package revision

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"github.com/monoplane/monoplane/api/crossplane"
)

func snap(t rapid.TB, name string, edit func(*unstructured.Unstructured)) snapshot {
	composition := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"pipeline": []any{map[string]any{"step": "one"}}}}}
	composition.SetName(name)
	edit(composition)
	s, err := snapshotOf(composition)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func unchanged(*unstructured.Unstructured) {}

func TestWhatMakesARevision(t *testing.T) {
	setSpec := func(field, value string) func(*unstructured.Unstructured) {
		return func(c *unstructured.Unstructured) { c.Object["spec"].(map[string]any)[field] = value }
	}
	for name, test := range map[string]struct {
		edit    func(*unstructured.Unstructured)
		differs bool
	}{
		"a label":          {func(c *unstructured.Unstructured) { c.SetLabels(map[string]string{"a": "b"}) }, true},
		"an annotation":    {func(c *unstructured.Unstructured) { c.SetAnnotations(map[string]string{"a": "b"}) }, true},
		"the spec":         {setSpec("writeConnectionSecretsToNamespace", "a"), true},
		"the implied mode": {setSpec("mode", "Pipeline"), false},
		"a new UID":        {func(c *unstructured.Unstructured) { c.SetUID("restored") }, false},
	} {
		if differs := snap(t, "c", test.edit).hash != snap(t, "c", unchanged).hash; differs != test.differs {
			t.Errorf("%s: hash differs is %t, want %t", name, differs, test.differs)
		}
	}
}

func TestAnyNameGivesAValidRevision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// The dot falls on each side of the places where names are cut.
		dot := rapid.OneOf(rapid.IntRange(45, 65), rapid.IntRange(228, 250)).Draw(t, "dot")
		name := strings.Repeat("a", dot) + "." + strings.Repeat("b", rapid.IntRange(1, 251-dot).Draw(t, "rest"))
		digits := rapid.SampledFrom([]int{shortHash, longHash}).Draw(t, "digits")
		revision, sibling := snap(t, name, unchanged).revision(1, digits), snap(t, name+"c", unchanged).revision(1, digits)
		if problems := validation.IsDNS1123Subdomain(revision.GetName()); len(problems) > 0 {
			t.Fatal(problems)
		}
		if problems := metav1validation.ValidateLabels(revision.GetLabels(), nil); len(problems) > 0 {
			t.Fatal(problems)
		}
		if revision.GetLabels()[crossplane.LabelCompositionName] == sibling.GetLabels()[crossplane.LabelCompositionName] {
			t.Fatal("two Compositions share their revisions' label")
		}
	})
}

func TestThePlanesStampMakesNoRevision(t *testing.T) {
	annotated := func(key string) snapshot {
		return snap(t, "app", func(c *unstructured.Unstructured) { c.SetAnnotations(map[string]string{key: "value"}) })
	}
	revisions := []*unstructured.Unstructured{snap(t, "app", unchanged).revision(1, shortHash)}
	if current, _ := annotated("monoplane.dev/applied").findIn(revisions); current == nil {
		t.Error("the stamp asks for a revision")
	}
	if current, _ := annotated("note").findIn(revisions); current != nil {
		t.Error("a user's annotation asks for none")
	}
}
