package reference

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/external"
)

// A Graph knows the references between the kinds of one provider. The zero value has no kinds.
type Graph struct {
	mu sync.Mutex
	// referrers are kept by the kind that refers, since building their indexes again would be wasted.
	referrers map[schema.GroupKind][]referrer
	kinds     []external.Kind
}

// Follow makes the graph that of these kinds.
func (g *Graph) Follow(kinds []external.Kind) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.kinds = kinds; g.referrers == nil {
		g.referrers = map[schema.GroupKind][]referrer{}
	}
	for _, kind := range kinds {
		if g.referrers[kind.GroupKind()] != nil {
			continue
		}
		for _, reference := range kind.References {
			g.referrers[kind.GroupKind()] = append(g.referrers[kind.GroupKind()], newReferrer(kind.Shape, reference))
		}
	}
}

// to returns the reference fields that can point to a kind in one scope, and the kinds that have spec.valuesFrom.
func (g *Graph) to(target schema.GroupKind, namespaced bool) (referrers []referrer, takers []external.Shape) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, kind := range g.kinds {
		if namespaced && kind.ClusterOnly {
			continue
		}
		if kind.ValuesFrom {
			takers = append(takers, kind.Shape)
		}
		for _, r := range g.referrers[kind.GroupKind()] {
			if r.reference.To == target {
				referrers = append(referrers, r)
			}
		}
	}
	return referrers, takers
}
