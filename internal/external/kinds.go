package external

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A KindSet holds kinds that are added while a provider runs. The zero value is empty and ready to use.
type KindSet struct {
	mu      sync.Mutex
	kinds   []Kind
	changed chan struct{}
}

// Add does nothing if the set has a kind of that name.
func (s *KindSet) Add(kind Kind) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.index(kind.GroupKind()) >= 0 {
		return
	}
	if s.kinds = append(s.kinds, kind); s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// Has reports whether the set has a kind.
func (s *KindSet) Has(name schema.GroupKind) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.index(name) >= 0
}

func (s *KindSet) index(name schema.GroupKind) int {
	return slices.IndexFunc(s.kinds, func(kind Kind) bool { return kind.GroupKind() == name })
}

// CurrentKinds returns the provider's kinds, and a channel that is closed when they next change.
func (p *Provider) CurrentKinds() ([]Kind, <-chan struct{}) {
	s := p.Activated
	if s == nil {
		return p.Kinds, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return slices.Concat(p.Kinds, s.kinds), s.changed
}
