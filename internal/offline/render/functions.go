package render

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/catalog"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/builtin"
	"github.com/monoplane/monoplane/internal/function/remote"
	"github.com/monoplane/monoplane/internal/manifest"
)

// Functions are the built-in ones, and those that manifests name. Close them after use.
type Functions struct {
	// Cache is the folder in which packages are kept. By default it is in the user's cache folder.
	Cache string

	given       map[string]*unstructured.Unstructured
	annotations map[string]string
	connections remote.Pool
	packaged    packaged
}

// NewFunctions takes the Functions among some documents, and annotations that override those of every one.
func NewFunctions(documents []manifest.Document, annotations map[string]string) *Functions {
	f := &Functions{given: map[string]*unstructured.Unstructured{}, annotations: annotations}
	for _, document := range documents {
		if document.Object.GroupVersionKind().GroupKind() == pkg.FunctionGroupVersionKind.GroupKind() {
			f.given[document.Object.GetName()] = document.Object
		}
	}
	return f
}

// Names returns every name that a step may use.
func (f *Functions) Names() []string { return slices.AppendSeq(builtin.Names(), maps.Keys(f.given)) }

// Close ends the connections to functions that run elsewhere, and stops those that were started.
func (f *Functions) Close() {
	f.connections.Close()
	f.packaged.stop()
}

// Function implements compose.Functions.
func (f *Functions) Function(_ context.Context, name string, input function.Object) (function.Function, error) {
	choice, err := f.choose(name)
	if err != nil {
		return nil, err
	}
	if found, err := choice.For(input); found != nil || err != nil {
		return found, err
	}
	if choice.Endpoint == "" {
		return packagedFunction{owner: f, name: name, reference: choice.Package}, nil
	}
	if !choice.Insecure {
		return nil, fmt.Errorf(`the Function %s is called with a plane's certificates, and there is no plane; run it with --insecure, and annotate it %s: "true"`,
			name, pkg.AnnotationInsecure)
	}
	return f.connections.Connect(name, remote.Target{Address: choice.Endpoint, Insecure: true})
}

func (f *Functions) choose(name string) (catalog.Choice, error) {
	installed := &pkg.Function{}
	installed.Annotations = f.annotations
	if object := f.given[name]; object != nil {
		installed.Annotations = labels.Merge(object.GetAnnotations(), f.annotations)
		installed.Spec.Package = function.Field[string](object.Object, "spec", "package")
		return catalog.ChooseOffline(name, installed)
	}
	// The annotations alone may say where the function runs.
	if choice, err := catalog.ChooseOffline(name, installed); err == nil {
		return choice, nil
	}
	return catalog.ChooseOffline(name, nil)
}
