package terraform

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/external"
)

// Describe returns a kind with its schemas and handler, or nil if the release lacks it. It activates nothing.
func (r *Release) Describe(name schema.GroupKind) (*external.Kind, error) {
	kind, found := r.Find(name)
	if !found {
		return nil, nil
	}
	built, err := r.build(kind)
	return &built, err
}
