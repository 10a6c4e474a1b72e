package view

import (
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	apiextensions "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/mask"
	"github.com/monoplane/monoplane/internal/trace"
)

// An inspection is one look at an object and at all that is behind it. Only its diagnosis is masked already.
type inspection struct {
	tree      *trace.Node
	diagnosis trace.Diagnosis
	read      *reader
	mask      *mask.Mask
}

func (v *Viewer) inspect(ctx context.Context, source trace.Source, name cause.Object) (*inspection, error) {
	read := &reader{Source: source, answers: map[kube.Ref]answer{}}
	root, err := read.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	seen := &inspection{read: read, tree: trace.Tree(ctx, read, root, trace.Options{}), diagnosis: trace.Why(ctx, read, root), mask: mask.New(nil)}
	readFamily(ctx, read, root)
	if err := v.learnSecrets(ctx, seen); err != nil {
		return nil, err
	}
	for i := range seen.diagnosis.Causes {
		seen.diagnosis.Causes[i].Message = seen.mask.Text(seen.diagnosis.Causes[i].Message)
	}
	return seen, nil
}

// readFamily reads the tree of the topmost owner that may be read, so that a part is masked as it is within the whole.
func readFamily(ctx context.Context, read *reader, object *unstructured.Unstructured) {
	for depth := 0; depth < trace.MaxDepth && partOf(object) != nil; depth++ {
		owner, err := read.Get(ctx, *partOf(object))
		if err != nil {
			break
		}
		object = owner
	}
	trace.Tree(ctx, read, object, trace.Options{})
}

// learnSecrets reads the Secrets that the objects and their pipelines name, since a function may have copied a value
// anywhere. Those that the user may not read stay unknown; any other failure ends the look.
func (v *Viewer) learnSecrets(ctx context.Context, seen *inspection) error {
	for _, object := range seen.read.objects() {
		for _, path := range [][]string{{"spec", "compositionRevisionRef", "name"}, {"spec", "crossplane", "compositionRevisionRef", "name"}} {
			if name := function.Field[string](object.Object, path...); name != "" {
				_, _ = seen.read.Get(ctx, cause.Named(apiextensions.CompositionRevisionGroupVersionKind, "", name)) // Tenants are refused.
			}
		}
	}
	named := map[kube.Ref]bool{}
	for _, object := range seen.read.objects() {
		for _, ref := range seen.mask.Inspect(object) {
			if validation.IsDNS1123Subdomain(ref.Name) == nil && validation.IsDNS1123Label(ref.Namespace) == nil {
				named[ref] = true
			}
		}
	}
	var learning sync.Mutex
	var reading errgroup.Group
	reading.SetLimit(trace.DefaultConcurrency)
	for ref := range named {
		reading.Go(func() error {
			secret, err := v.objects.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).Namespace(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
			if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
				return nil
			} else if err != nil {
				return fmt.Errorf("cannot read %s, to hide its values: %w", ref, err)
			}
			learning.Lock()
			defer learning.Unlock()
			seen.mask.Learn(secret)
			return nil
		})
	}
	return reading.Wait()
}

// A reader is a Source that gets each object once, so that the tree and the diagnosis agree.
type reader struct {
	trace.Source
	mu      sync.Mutex
	answers map[kube.Ref]answer
}

type answer struct {
	object *unstructured.Unstructured
	err    error
}

// Get implements trace.Source.
func (r *reader) Get(ctx context.Context, name cause.Object) (*unstructured.Unstructured, error) {
	known, asked := r.recall(name)
	if !asked {
		known.object, known.err = r.Source.Get(ctx, name)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.answers[keyOf(name)] = known
	}
	return known.object, known.err
}

func (r *reader) recall(name cause.Object) (known answer, asked bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	known, asked = r.answers[keyOf(name)]
	return known, asked
}

func (r *reader) objects() (objects []*unstructured.Unstructured) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, known := range r.answers {
		if known.err == nil {
			objects = append(objects, known.object)
		}
	}
	return objects
}

// keyOf is the same under every version.
func keyOf(name cause.Object) kube.Ref {
	return kube.Ref{Kind: name.GroupVersionKind(), Namespace: name.Namespace, Name: name.Name}.Unversioned()
}
