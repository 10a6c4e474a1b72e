package revision

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/kube"
)

// How many digits of the hash end a revision's name: few, unless that name is taken.
const (
	shortHash = 7
	longHash  = 20
)

// A snapshot is the present state of a Composition.
type snapshot struct {
	composition *unstructured.Unstructured
	spec        map[string]any
	hash        string
}

func snapshotOf(composition *unstructured.Unstructured) (snapshot, error) {
	typed, err := kube.Decode[v1.Composition](composition)
	if err != nil {
		return snapshot{}, err
	}
	// Crossplane stores a mode in every Composition. With one here too, both arrive at the same hash,
	// so revisions that are brought over from it stay current.
	spec := map[string]any{}
	given, _ := composition.Object["spec"].(map[string]any)
	maps.Copy(spec, given)
	spec["mode"] = string(typed.Spec.EffectiveMode())

	var text []byte
	for _, part := range []any{typed.Labels, typed.Annotations, spec} {
		encoded, err := yaml.Marshal(part)
		if err != nil {
			return snapshot{}, fmt.Errorf("cannot hash %s: %w", kube.RefOf(composition), err)
		}
		text = append(text, encoded...)
	}
	sum := sha256.Sum256(text)
	return snapshot{composition: composition, spec: spec, hash: hex.EncodeToString(sum[:])[:validation.DNS1123LabelMaxLength]}, nil
}

// findIn returns the revision of this state, if there is one, and the highest number among the rest.
func (s snapshot) findIn(revisions []*unstructured.Unstructured) (current *unstructured.Unstructured, highestOther int64) {
	for _, revision := range revisions {
		if revision.GetLabels()[crossplane.LabelCompositionHash] == s.hash && (current == nil || numberOf(revision) > numberOf(current)) {
			current = revision
		}
	}
	if len(revisions) > 0 && current == nil {
		if latest := slices.MaxFunc(revisions, func(a, b *unstructured.Unstructured) int { return cmp.Compare(numberOf(a), numberOf(b)) }); s.isIn(latest) {
			current = latest
		}
	}
	for _, revision := range revisions {
		if revision != current {
			highestOther = max(highestOther, numberOf(revision))
		}
	}
	return current, highestOther
}

// isIn reports whether a revision holds this state under another hash, as one does that another release of Crossplane has made.
// Older ones copied no annotations.
func (s snapshot) isIn(revision *unstructured.Unstructured) bool {
	labels, annotations := revision.GetLabels(), revision.GetAnnotations()
	delete(labels, crossplane.LabelCompositionName)
	delete(labels, crossplane.LabelCompositionHash)
	spec, _, _ := unstructured.NestedMap(revision.Object, "spec")
	delete(spec, "revision")
	if !reflect.DeepEqual(spec, s.spec) || !maps.Equal(labels, s.composition.GetLabels()) {
		return false
	}
	// The plane's own stamp on a package's Composition is no change to it.
	wanted := s.composition.GetAnnotations()
	delete(wanted, apply.AnnotationApplied)
	delete(annotations, apply.AnnotationApplied)
	bare := s.composition.DeepCopy()
	bare.SetAnnotations(nil)
	unannotated, err := snapshotOf(bare)
	return maps.Equal(annotations, wanted) ||
		len(annotations) == 0 && err == nil && unannotated.hash != revision.GetLabels()[crossplane.LabelCompositionHash]
}

func (s snapshot) revision(number int64, hashDigits int) *unstructured.Unstructured {
	spec := maps.Clone(s.spec)
	spec["revision"] = number
	labels := map[string]string{}
	maps.Copy(labels, s.composition.GetLabels())
	labels[crossplane.LabelCompositionName] = v1.CompositionNameLabel(s.composition.GetName())
	labels[crossplane.LabelCompositionHash] = s.hash
	prefix := fmt.Sprintf("%.*s", validation.DNS1123SubdomainMaxLength-len("-")-hashDigits, s.composition.GetName())

	revision := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	revision.SetGroupVersionKind(v1.CompositionRevisionGroupVersionKind)
	revision.SetName(strings.TrimSuffix(prefix, ".") + "-" + s.hash[:hashDigits])
	revision.SetLabels(labels)
	revision.SetAnnotations(s.composition.GetAnnotations())
	revision.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(s.composition, v1.CompositionGroupVersionKind)})
	return revision
}

func numberOf(revision *unstructured.Unstructured) int64 {
	number, _, _ := unstructured.NestedInt64(revision.Object, "spec", "revision")
	return number
}
