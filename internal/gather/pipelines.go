package gather

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/kube"
)

// pipelinesKept is well above the number of revisions that a large platform has in use at once.
const pipelinesKept = 2048

// Pipelines compiles each revision once. It is safe for concurrent use.
type Pipelines struct{ known *lru.Cache }

// NewPipelines returns an empty cache.
func NewPipelines() *Pipelines { return &Pipelines{known: lru.New(pipelinesKept)} }

type revisionKey struct {
	uid        types.UID
	generation int64
}

type compiled struct {
	pipeline *compose.Pipeline
	err      error
}

// Of returns a revision's pipeline.
func (p *Pipelines) Of(revision *unstructured.Unstructured) (*compose.Pipeline, error) {
	key := revisionKey{revision.GetUID(), revision.GetGeneration()}
	if known, found := p.known.Get(key); found {
		return known.(compiled).pipeline, known.(compiled).err
	}
	typed, err := kube.Decode[v1.CompositionRevision](revision)
	if err != nil {
		return nil, err
	}
	pipeline, err := compose.NewPipeline(&typed.Spec.CompositionSpec)
	p.known.Add(key, compiled{pipeline, err})
	return pipeline, err
}
