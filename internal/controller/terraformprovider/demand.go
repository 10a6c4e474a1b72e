package terraformprovider

import (
	"path"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/pkg/v1alpha1"
	"github.com/monoplane/monoplane/internal/provider/terraform"
)

const (
	// smallProvider is the most kinds that a provider may have for all of them to be activated unasked.
	smallProvider = 25
	// maxDemands bounds the memory for kinds that no provider has.
	maxDemands = 4096
)

// demands are the kinds that something has asked for and that are not served yet. They are kept even if no provider
// has them, since one may be on its way. None is stored: after a restart, whatever still needs a kind asks again.
type demands struct {
	mu    sync.Mutex
	kinds map[schema.GroupKind]bool
}

func (d *demands) add(kind schema.GroupKind) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.kinds == nil || len(d.kinds) >= maxDemands {
		d.kinds = map[schema.GroupKind]bool{}
	}
	d.kinds[kind] = true
}

func (d *demands) has(kind terraform.Kind) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.kinds[kind.GroupKind()] || d.kinds[kind.GroupVersionKind(true).GroupKind()]
}

func (d *demands) settle(kind terraform.Kind) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.kinds, kind.GroupKind())
	delete(d.kinds, kind.GroupVersionKind(true).GroupKind())
}

// patternsOf gathers all that activates a provider's kinds by name.
func patternsOf(object *v1alpha1.TerraformProvider, kinds int) []string {
	if kinds <= smallProvider {
		return append(slices.Clone(object.Spec.Activate), "*")
	}
	return object.Spec.Activate
}

// named returns the kinds that a pattern names in either scope, and the patterns that name none.
func named(kinds []terraform.Kind, patterns []string) (matched map[schema.GroupKind]bool, idle []string) {
	matched = map[schema.GroupKind]bool{}
	used := make([]bool, len(patterns))
	for _, kind := range kinds {
		for _, name := range kind.CRDNames() {
			for i, pattern := range patterns {
				// The API allows no special character but the star, so no pattern is malformed.
				if matches, _ := path.Match(pattern, name); matches {
					matched[kind.GroupKind()], used[i] = true, true
				}
			}
		}
	}
	for i, pattern := range patterns {
		if !used[i] {
			idle = append(idle, pattern)
		}
	}
	return matched, idle
}
