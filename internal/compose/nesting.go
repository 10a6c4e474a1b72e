package compose

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/function"
)

// The limits on nested composite resources. The spread of one is what its level would hold if every composite resource
// above it had as many nested ones as its own ancestors have. Unlike a count, that is the same in whatever order a tree
// grows, and is known before the level is made.
const (
	MaxLevels = 15
	MaxSpread = 100_000
	// MaxRecursiveSpread counts from a Composition that is used again further down.
	MaxRecursiveSpread = 1000
)

// machinerySpec are the fields of a spec that are not a Composition's input.
var machinerySpec = []string{
	"crossplane", "claimRef", "resourceRefs", "writeConnectionSecretToRef",
	"compositionRef", "compositionSelector", "compositionRevisionRef", "compositionRevisionSelector", "compositionUpdatePolicy",
}

// A Level is one composite resource on the way down a tree.
type Level struct {
	Composite *unstructured.Unstructured
	// Nested is how many of its children are composite resources or claims.
	Nested int
}

// Machinery returns a field that the plane reads from a composite resource of any scope, such as compositionRef.
func Machinery[T any](composite *unstructured.Unstructured, path ...string) T {
	spec := function.Field[function.Object](composite.Object, "spec")
	if apart := function.Field[function.Object](spec, "crossplane"); apart != nil {
		spec = apart
	}
	return function.Field[T](spec, path...)
}

func (l Level) composition() string { return Machinery[string](l.Composite, "compositionRef", "name") }

// CheckNesting says why the last of a line, which starts with the outermost, may make no more composite resources.
func CheckNesting(line []Level) error {
	last, above := line[len(line)-1], line[:len(line)-1]
	recursion := slices.IndexFunc(line, func(first Level) bool {
		return slices.ContainsFunc(line, func(other Level) bool { return other != first && other.composition() == first.composition() })
	})
	var err error
	switch twin := slices.IndexFunc(above, func(l Level) bool {
		return l.composition() == last.composition() && SameInput(l.Composite, last.Composite)
	}); {
	case twin >= 0:
		return composesItself(last, fmt.Errorf("it has the same spec as %s above it, so the nesting would never end", cause.NameOf(above[twin].Composite)))
	case len(line) >= MaxLevels:
		err = fmt.Errorf("it would be nested more than %d levels deep", MaxLevels)
	case recursion >= 0 && spread(line[recursion:]) > MaxRecursiveSpread:
		err = fmt.Errorf("one level could come to more than %d composite resources", MaxRecursiveSpread)
	case spread(line) > MaxSpread:
		err = fmt.Errorf("one level could come to more than %d composite resources", MaxSpread)
	default:
		return nil
	}
	if recursion >= 0 {
		return composesItself(line[recursion], err)
	}
	root := cause.NameOf(line[0].Composite)
	return cause.Mark(cause.NestingLimit, root, fmt.Errorf("%w below %s; nest less, or split that into several", err, root))
}

func composesItself(at Level, why error) error {
	composition := cause.Named(v1.CompositionGroupVersionKind, "", at.composition())
	return cause.Mark(cause.ComposesItself, composition, fmt.Errorf("%s composes itself, and %w; compose another kind, or end the nesting by a field of the spec", composition, why))
}

// spread stops counting once it is past every limit.
func spread(line []Level) int {
	product := 1
	for _, level := range line {
		product = min(product*max(level.Nested, 1), MaxSpread+1)
	}
	return product
}

// SameInput reports whether two composite resources differ only in their names, and in what the plane writes into them.
func SameInput(a, b *unstructured.Unstructured) bool {
	return reflect.DeepEqual(inputOf(a), inputOf(b))
}

func inputOf(composite *unstructured.Unstructured) []any {
	part := func(drop func(key string) bool, path ...string) function.Object {
		kept := function.Object{}
		maps.Copy(kept, function.Field[function.Object](composite.Object, path...))
		maps.DeleteFunc(kept, func(key string, _ any) bool { return drop(key) })
		return kept
	}
	isBookkeeping := func(key string) bool {
		return strings.Contains(key, "crossplane.io/") || strings.HasPrefix(key, "monoplane.dev/") || strings.HasPrefix(key, "kubectl.kubernetes.io/")
	}
	return []any{
		identityOf(composite).kind, composite.GetNamespace(), part(func(key string) bool { return slices.Contains(machinerySpec, key) }, "spec"),
		part(isBookkeeping, "metadata", "labels"), part(isBookkeeping, "metadata", "annotations"),
	}
}

// CheckNotAbove refuses a child that is one of a line, which would come to own itself.
func CheckNotAbove(line []Level, child *unstructured.Unstructured) error {
	if !slices.ContainsFunc(line, func(l Level) bool { return identityOf(l.Composite) == identityOf(child) }) {
		return nil
	}
	return composesItself(line[len(line)-1], fmt.Errorf("%s would be a part of itself", cause.NameOf(child)))
}
