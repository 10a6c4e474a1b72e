package trace

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/cause"
)

// Glance is Why for a long list: it reads nothing but the object, and so gives the cause that has travelled up to it.
func Glance(object *unstructured.Unstructured) (State, []Finding) {
	s := &search{source: blind{}, known: map[cause.Object][]Finding{}}
	s.diagnosis.conclude(s.explain(context.Background(), nil, object))
	return s.diagnosis.State, s.diagnosis.Causes
}

// blind is a Source that can read nothing.
type blind struct{}

var errBlind = errors.New("not looked at")

func (blind) Get(context.Context, cause.Object) (*unstructured.Unstructured, error) {
	return nil, errBlind
}

func (blind) List(context.Context, schema.GroupVersionKind, string, string) ([]*unstructured.Unstructured, error) {
	return nil, errBlind
}

func (blind) Kinds(string) ([]Kind, error) { return nil, errBlind }
