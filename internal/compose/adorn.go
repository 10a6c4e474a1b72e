package compose

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/function"
)

// AnnotationNameSeed keeps what a composite resource's children are named after, such as its UID. A restore changes the
// UID itself, and a child made again under another name would be a second external resource.
const AnnotationNameSeed = "monoplane.dev/name-seed"

const (
	maxGeneratedName = 63
	suffixLength     = 12
)

// serverFields are the API server's to set. A template that copies an observed object brings them along.
var serverFields = []string{"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields", "selfLink"}

// RootName returns the name that labels a composite resource's children: that of the outermost one.
func RootName(composite *unstructured.Unstructured) string {
	return cmp.Or(function.Field[string](composite.Object, "metadata", "labels", crossplane.LabelComposite), composite.GetName())
}

// NameSeed returns the value that AnnotationNameSeed should have. It names its object, so a copy starts afresh.
func NameSeed(composite *unstructured.Unstructured) string {
	prefix := seedPrefix(composite)
	if seed := function.Field[string](composite.Object, "metadata", "annotations", AnnotationNameSeed); strings.HasPrefix(seed, prefix) {
		return seed
	}
	if ResourceName(composite) != "" {
		// A nested one may be made again by its restored parent, and then has only its name to go by.
		return SeedFrom(composite, composite.GroupVersionKind().Group)
	}
	return prefix + string(composite.GetUID())
}

// SeedFrom returns a value for AnnotationNameSeed that is the same each time a composite resource is made from an origin.
func SeedFrom(composite *unstructured.Unstructured, origin string) string {
	prefix := seedPrefix(composite)
	digest := sha256.Sum256([]byte(prefix + origin))
	return prefix + hex.EncodeToString(digest[:16])
}

func seedPrefix(composite *unstructured.Unstructured) string {
	return composite.GetKind() + "/" + composite.GetNamespace() + "/" + composite.GetName() + "/"
}

// parent is what a composite resource gives each of its children.
type parent struct {
	*unstructured.Unstructured
	labels  map[string]any
	seed    string
	ordered bool
}

func newParent(composite *unstructured.Unstructured) *parent {
	labels := map[string]any{crossplane.LabelComposite: RootName(composite)}
	own := composite.GetLabels()
	if name, namespace := own[crossplane.LabelClaimName], own[crossplane.LabelClaimNamespace]; name != "" && namespace != "" {
		labels[crossplane.LabelClaimName], labels[crossplane.LabelClaimNamespace] = name, namespace
	}
	seed := NameSeed(composite)
	return &parent{
		Unstructured: composite, labels: labels, seed: seed[strings.LastIndex(seed, "/")+1:],
		ordered: slices.Contains(composite.GetFinalizers(), FinalizerOrdering),
	}
}

// adorn makes child.Desired from what the pipeline gave: named, labelled and owned.
func (p *parent) adorn(ctx context.Context, child *Child, object function.Object, sources Sources) error {
	desired := &unstructured.Unstructured{Object: function.CopyObject(object)}
	if desired.GetAPIVersion() == "" || desired.GetKind() == "" {
		return errors.New("it needs an apiVersion and a kind")
	}
	referToPresentUID(desired.Object, p.Unstructured)
	metadata, err := cleanMetadata(desired.Object)
	if err != nil {
		return err
	}
	maps.Copy(metadata["labels"].(map[string]any), p.labels)
	metadata["annotations"].(map[string]any)[crossplane.AnnotationResourceName] = child.Name
	metadata["ownerReferences"] = p.owners(metadata)
	if p.ordered {
		addOrderingFinalizer(desired)
	}

	child.NamedByFunction = desired.GetName() != ""
	if !child.NamedByFunction {
		desired.SetGenerateName(cmp.Or(desired.GetGenerateName(), RootName(p.Unstructured)+"-"))
		desired.SetName(generatedName(desired.GetGenerateName(), p.seed, child.Name))
	}
	if child.Observed != nil && identityOf(child.Observed).kind == identityOf(desired).kind {
		desired.SetName(child.Observed.GetName())
		// Functions often repeat the observed name, and that must not change what is applied.
		desired.SetGenerateName(child.Observed.GetGenerateName())
		desired.SetNamespace(child.Observed.GetNamespace())
	}
	if problems := content.IsPathSegmentName(desired.GetName()); len(problems) > 0 {
		return fmt.Errorf("metadata.name %q %s", desired.GetName(), problems[0])
	}
	if err := p.place(ctx, desired, sources); err != nil {
		return err
	}
	child.Desired = desired
	return nil
}

func (p *parent) place(ctx context.Context, desired *unstructured.Unstructured, sources Sources) error {
	namespaced, err := sources.Namespaced(ctx, desired)
	switch {
	case err != nil:
		return err
	case !namespaced && p.GetNamespace() != "":
		return fmt.Errorf("%s is cluster-scoped, which a namespaced composite resource may not compose; use a namespaced kind, or an XRD of scope Cluster", identityOf(desired).kind)
	case !namespaced:
		desired.SetNamespace("")
	case p.GetNamespace() != "":
		desired.SetNamespace(p.GetNamespace())
	case desired.GetNamespace() == "":
		return fmt.Errorf("%s is namespaced; set its metadata.namespace", identityOf(desired).kind)
	}
	return nil
}

// owners keeps the owners that a function set, but for a controller: that is the composite resource.
func (p *parent) owners(metadata map[string]any) []any {
	others, _ := metadata["ownerReferences"].([]any)
	others = slices.DeleteFunc(others, func(item any) bool {
		owner, _ := item.(map[string]any)
		return owner["controller"] == true || owner["uid"] == string(p.GetUID())
	})
	return append(others, map[string]any{
		"apiVersion": p.GetAPIVersion(), "kind": p.GetKind(), "name": p.GetName(), "uid": string(p.GetUID()),
		"controller": true, "blockOwnerDeletion": true,
	})
}

// cleanMetadata returns an object's metadata with labels and annotations that are present and hold only strings.
func cleanMetadata(object function.Object) (map[string]any, error) {
	metadata, err := objectAt(object, "metadata", "metadata")
	if err != nil {
		return nil, err
	}
	for _, field := range serverFields {
		delete(metadata, field)
	}
	for _, field := range []string{"name", "generateName", "namespace"} {
		if _, ok := metadata[field].(string); !ok && metadata[field] != nil {
			return nil, fmt.Errorf("metadata.%s must be a string; quote or convert it", field)
		}
	}
	for _, field := range []string{"labels", "annotations"} {
		values, err := objectAt(metadata, field, "metadata."+field)
		if err != nil {
			return nil, err
		}
		delete(values, AnnotationNameSeed)
		delete(values, AnnotationFirstUID)
		maps.DeleteFunc(values, func(_ string, value any) bool { return value == nil })
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if _, ok := values[key].(string); !ok {
				return nil, fmt.Errorf("metadata.%s[%s] must be a string; quote or convert it", field, key)
			}
		}
	}
	return metadata, nil
}

func objectAt(object map[string]any, field, path string) (map[string]any, error) {
	if object[field] == nil {
		object[field] = map[string]any{}
	}
	value, ok := object[field].(map[string]any)
	if !ok {
		return nil, fmt.Errorf("%s must be an object", path)
	}
	return value, nil
}

func generatedName(prefix, seed, resourceName string) string {
	digest := sha256.Sum256([]byte(seed + resourceName))
	if room := maxGeneratedName - suffixLength; len(prefix) > room {
		prefix = strings.TrimRight(prefix[:room-1], ".") + "-"
	}
	return prefix + hex.EncodeToString(digest[:])[:suffixLength]
}
