package external

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A KindSet holds kinds that come and go while a provider runs. The zero value is empty and ready to use.
type KindSet struct {
	mu      sync.Mutex
	kinds   []Kind
	changed chan struct{}
}

// Add does nothing if the set has a kind of that name.
func (s *KindSet) Add(kind Kind) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.index(kind.GroupKind()) < 0 {
		s.replace(append(slices.Clip(s.kinds), kind))
	}
}

// Remove takes a kind out, by its cluster-scoped name.
func (s *KindSet) Remove(name schema.GroupKind) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := s.index(name); at >= 0 {
		s.replace(slices.Concat(s.kinds[:at], s.kinds[at+1:]))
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

func (s *KindSet) replace(kinds []Kind) {
	if s.kinds = kinds; s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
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
