package managed

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/resource"
)

// A policy is the actions that an object allows. It is empty while the object is paused.
type policy []resource.Action

func policyOf(object *unstructured.Unstructured) (policy, error) {
	listed, set, _ := unstructured.NestedStringSlice(object.Object, "spec", "managementPolicies")
	var p policy
	for _, action := range listed {
		p = append(p, resource.Action(action))
	}
	slices.Sort(p)
	p = slices.Compact(p)

	switch {
	case !set || slices.Equal(p, policy{resource.ActionAll}):
		p = policy{resource.ActionObserve, resource.ActionCreate, resource.ActionUpdate, resource.ActionLateInitialize}
		if deletion, _, _ := unstructured.NestedString(object.Object, "spec", "deletionPolicy"); deletion != string(resource.DeletionOrphan) {
			p = append(p, resource.ActionDelete)
		}
	case p.allows(resource.ActionAll):
		return nil, fmt.Errorf(`spec.managementPolicies %v has "*" beside other actions: write "*" alone, or leave it out`, listed)
	case len(p) > 0 && !p.allows(resource.ActionObserve):
		return nil, fmt.Errorf("spec.managementPolicies %v lacks Observe, which every other action needs: add it", listed)
	case p.allows(resource.ActionDelete) && !p.allows(resource.ActionCreate) && len(p) > 2:
		return nil, fmt.Errorf("spec.managementPolicies %v has Delete without Create, which goes only with Observe: add Create, or remove an action", listed)
	}
	return p, nil
}

func (p policy) allows(action resource.Action) bool { return slices.Contains(p, action) }

// changes reports whether the object may change its external resource, and so has to own it.
func (p policy) changes() bool {
	return p.allows(resource.ActionCreate) || p.allows(resource.ActionUpdate) || p.allows(resource.ActionDelete)
}
