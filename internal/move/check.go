package move

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed"
	"github.com/monoplane/monoplane/internal/managed/conversion"
	"github.com/monoplane/monoplane/internal/managed/crd"
	"github.com/monoplane/monoplane/internal/xrd"
)

const (
	parallelChecks = 8
	problemsShown  = 10
)

// A Successor is the substitute, loaded but not running.
type Successor struct {
	Providers []*external.Provider
	// Bridge is set for a Terraform provider, which is then the only one.
	Bridge *Bridge
}

// A Bridge has the kinds of a Terraform provider.
type Bridge struct {
	Type string
	// Describe returns nil for a kind that the provider lacks.
	Describe func(schema.GroupKind) (*external.Kind, error)
}

// A counterpart is what the successor has for one of the package's CRDs.
type counterpart struct {
	crd      *extv1.CustomResourceDefinition
	provider *external.Provider
	// kind is nil unless its objects are managed resources.
	kind *external.Kind
}

// counterpartOf returns nil if there is none.
func (s Successor) counterpartOf(stored *unstructured.Unstructured) (*counterpart, error) {
	name := custody.StoredKind(stored).GroupKind()
	for _, provider := range s.Providers {
		found := &counterpart{provider: provider}
		definitions := crd.All(provider)
		if i := slices.IndexFunc(provider.Kinds, func(kind external.Kind) bool { return kind.Kind == name.Kind }); i >= 0 {
			found.kind = &provider.Kinds[i]
		}
		if s.Bridge != nil && !isConfig(stored) {
			var err error
			if found.kind, err = s.Bridge.Describe(name); err != nil || found.kind == nil {
				return nil, err
			}
			definitions = crd.Managed(provider.Name, *found.kind)
		}
		if i := slices.IndexFunc(definitions, func(definition *extv1.CustomResourceDefinition) bool { return definition.Name == stored.GetName() }); i >= 0 {
			found.crd = definitions[i]
			return found, nil
		}
	}
	return nil, nil
}

// check fails unless the successor can take every object as it is. If so and if asked, it imports them.
func (m *Move) check(ctx context.Context, to Successor, store bool) error {
	client := m.client.Untracked()
	resources := managed.NewImport(client, m.namespace)
	defer resources.Close()
	var problems []string
	for _, stored := range m.crds {
		found, err := checkKind(ctx, client, resources, to, stored)
		if problems = append(problems, found...); err != nil {
			problems = append(problems, fmt.Sprintf("%s: %s", stored.GetName(), err))
		}
	}
	switch more := len(problems) - problemsShown; {
	case len(problems) == 0 && store:
		return resources.Store(ctx)
	case len(problems) == 0:
		return nil
	case more > 0:
		problems = append(problems[:problemsShown], fmt.Sprintf("And %d more", more))
	}
	return errors.New(strings.Join(problems, ". "))
}

func checkKind(ctx context.Context, client *kube.Client, resources *managed.Import, to Successor, stored *unstructured.Unstructured) (problems []string, err error) {
	objects, err := client.ListLive(ctx, custody.StoredKind(stored), "", 0)
	if err != nil || len(objects) == 0 {
		return nil, err
	}
	next, err := to.counterpartOf(stored)
	if next == nil {
		if err == nil && custody.IsManaged(stored) {
			err = fmt.Errorf("the substitute has no kind for %s", kube.NameSome(objects))
		}
		return nil, err
	}
	conform, err := conformer(stored, next.crd)
	if err != nil {
		return nil, err
	}
	problems = make([]string, len(objects))
	var checking errgroup.Group
	checking.SetLimit(parallelChecks)
	for i, object := range objects {
		checking.Go(func() error {
			err := conform(object)
			if err == nil && next.kind != nil {
				err = resources.Check(ctx, next.provider, *next.kind, object)
			}
			if err != nil {
				problems[i] = fmt.Sprintf("%s: %s", kube.RefOf(object), err)
			}
			return nil
		})
	}
	_ = checking.Wait() // The errors are in problems.
	return slices.DeleteFunc(problems, func(problem string) bool { return problem == "" }), nil
}

// conformer returns what edits an object into how it reads under the next CRD, and fails if its spec loses anything by that.
func conformer(stored *unstructured.Unstructured, next *extv1.CustomResourceDefinition) (func(*unstructured.Unstructured) error, error) {
	if version := custody.StoredKind(stored).Version; !apihelpers.HasServedCRDVersion(next, version) {
		return nil, fmt.Errorf("its objects are stored as %s, which the substitute does not serve: bring the package to a version that it stands in for", version)
	}
	version := xrd.StoredKind(next).GroupVersion()
	validation, err := apihelpers.GetSchemaForVersion(next, version.Version)
	if err != nil {
		return nil, err
	}
	openAPI, err := runtime.DefaultUnstructuredConverter.ToUnstructured(validation.OpenAPIV3Schema)
	if err != nil {
		return nil, err
	}
	shape, err := xrd.NewShape(openAPI)
	return func(object *unstructured.Unstructured) error {
		if err := conversion.Convert(next, object.Object, version.String()); err != nil {
			return err
		}
		lost := slices.DeleteFunc(shape.Conform(object.Object), func(path string) bool { return !strings.HasPrefix(path, "spec.") })
		if len(lost) > 0 {
			return fmt.Errorf("the substitute has no field %s: take it out", strings.Join(lost, ", "))
		}
		return nil
	}, err
}
