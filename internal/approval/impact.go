package approval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	plan "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/usage"
)

const evaluationTimeout = 10 * time.Minute

// Precious reports whether deleting an object may destroy something that composing it again would not bring back.
func Precious(object *unstructured.Unstructured) bool {
	kind := object.GroupVersionKind()
	policies, limited, _ := unstructured.NestedStringSlice(object.Object, "spec", "managementPolicies")
	switch {
	case object.GetDeletionTimestamp() != nil,
		slices.ContainsFunc(usage.Kinds, func(other schema.GroupVersionKind) bool { return other.GroupKind() == kind.GroupKind() }):
		return false
	case kind == kube.NamespaceKind || kind == kube.CRDKind:
		return true
	case limited && len(policies) == 0:
		return true // It is paused, and what its deletion does is decided when it resumes.
	case limited && !slices.Contains(policies, string(resource.ActionAll)):
		return slices.Contains(policies, string(resource.ActionDelete))
	case function.Field[string](object.Object, "spec", "deletionPolicy") == string(resource.DeletionOrphan):
		return false
	}
	return slices.ContainsFunc(object.GetFinalizers(), func(name string) bool { return name != compose.FinalizerOrdering })
}

// An impact is all that would be deleted or replaced if the controllers went on.
type impact struct {
	began   time.Time
	changes []api.Change
	// nested are the composite resources that would be deleted. Only what they are made of is among the changes.
	nested map[types.UID]bool
}

// evaluate rehearses all objects of some kinds, and what they are made of. The empty kind stands for every composite one.
func (g *Gate) evaluate(ctx context.Context, client *kube.Client, kinds map[schema.GroupKind]bool) (*impact, error) {
	ctx, cancel := context.WithTimeout(ctx, evaluationTimeout)
	defer cancel()
	if kinds[schema.GroupKind{}] {
		delete(kinds, schema.GroupKind{})
		definitions, err := client.List(ctx, v1.CompositeResourceDefinitionGroupVersionKind, "", nil)
		if err != nil {
			return nil, err
		}
		for _, x := range definitions {
			kinds[schema.GroupKind{Group: function.Field[string](x.Object, "spec", "group"), Kind: function.Field[string](x.Object, "spec", "names", "kind")}] = true
		}
	}
	planned, err := g.options.Impact(ctx, slices.Collect(maps.Keys(kinds))...)
	if err != nil {
		return nil, fmt.Errorf("nothing is deleted or replaced, since it cannot be told how much would be: %w", err)
	}
	found, deleted := &impact{nested: map[types.UID]bool{}}, map[string]bool{}
	for _, c := range planned.Changes {
		deleted[c.Object.UID] = c.Object.UID != "" && (c.Action == plan.Delete || c.Action == plan.Replace)
	}
	for _, c := range planned.Changes {
		if err := found.add(ctx, client, c, deleted); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (i *impact) add(ctx context.Context, client *kube.Client, c plan.Change, deleted map[string]bool) error {
	goes := deleted[c.Object.UID] && len(c.Owners) > 0
	replaced := !deleted[c.Object.UID] && c.Object.UID != "" && c.External != nil && c.External.Destructive() && c.External.Waits == ""
	if !goes && !replaced {
		return nil
	}
	// What a user has deleted goes for that reason.
	var live *unstructured.Unstructured
	for _, named := range slices.Concat(c.Owners, []plan.Object{c.Object}) {
		object, going, err := Find(ctx, client, objectIn(named))
		if live = object; going || err != nil {
			return err
		}
	}
	change := api.Change{Object: objectIn(c.Object), Action: api.Replace}
	if c.External != nil {
		change.Identity = cut(c.External.Identity)
	}
	switch {
	case replaced:
		change.Fields = shown(c.External.Fields, nil, fieldsOfMany)
	case live.GetAnnotations()[compose.AnnotationNameSeed] != "":
		i.nested[live.GetUID()] = true
		return nil
	case !Precious(live):
		return nil
	default:
		holder := len(c.Owners) - 1
		if top := slices.IndexFunc(c.Owners, func(owner plan.Object) bool { return deleted[owner.UID] }); top > 0 {
			holder, change.PartOf = top-1, types.UID(c.Owners[top].UID)
		}
		change.Action, change.Composite = api.Delete, new(objectIn(c.Owners[holder]))
	}
	i.changes = append(i.changes, change)
	return nil
}

func objectIn(o plan.Object) api.Object {
	return api.Object{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, UID: types.UID(o.UID)}
}

func byObject(a, b api.Change) int {
	return cmp.Or(cmp.Compare(a.Object.Namespace, b.Object.Namespace), cmp.Compare(a.Object.Name, b.Object.Name), cmp.Compare(a.Object.UID, b.Object.UID))
}
