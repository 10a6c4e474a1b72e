package approval

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
)

// A Policy is an ApprovalPolicy, ready to match.
type Policy struct {
	*api.ApprovalPolicy
	selector labels.Selector
	// Invalid is what is wrong with the selector, which then matches everything.
	Invalid error
}

// NewPolicy reads a stored policy.
func NewPolicy(object *unstructured.Unstructured) (Policy, error) {
	typed, err := kube.Decode[api.ApprovalPolicy](object)
	p := Policy{ApprovalPolicy: typed, selector: labels.Everything()}
	if err != nil || typed.Spec.Selector == nil {
		return p, err
	}
	if selector, err := metav1.LabelSelectorAsSelector(typed.Spec.Selector); err != nil {
		p.Invalid = fmt.Errorf("spec.selector: %w", err)
	} else {
		p.selector = selector
	}
	return p, nil
}

// Policies returns them all. It fails rather than return none that it is not sure of.
func Policies(ctx context.Context, client *kube.Client) ([]Policy, error) {
	objects, err := client.List(ctx, api.PolicyGroupVersionKind, "", nil)
	if kube.IsNotServed(err) {
		if crd, liveErr := client.GetLive(ctx, kube.Ref{Kind: kube.CRDKind, Name: "approvalpolicies." + api.Group}); crd == nil && liveErr == nil {
			return nil, nil
		}
	}
	return policiesOf(objects, err)
}

func policiesOf(objects []*unstructured.Unstructured, err error) ([]Policy, error) {
	objects = slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool { return object.GetDeletionTimestamp() != nil })
	policies := make([]Policy, len(objects))
	for i := 0; i < len(objects) && err == nil; i++ {
		policies[i], err = NewPolicy(objects[i])
	}
	if err != nil {
		return nil, fmt.Errorf("cannot tell which changes need approval: %w", err)
	}
	return policies, nil
}

// A Kind is what a policy needs to know of a kind of resource.
type Kind struct {
	schema.GroupKind
	// Managed is set for managed resources, and Own for those of them that this plane reconciles itself.
	Managed, Own bool
}

// KindOf looks a kind up.
func KindOf(ctx context.Context, client *kube.Client, kind schema.GroupKind) (Kind, error) {
	crds, err := client.CRDsOf(ctx, kind)
	if len(crds) == 0 {
		return Kind{GroupKind: kind}, err
	}
	return KindDefinedBy(crds[0]), nil
}

// KindDefinedBy returns a CRD's kind.
func KindDefinedBy(crd *unstructured.Unstructured) Kind {
	kind := Kind{
		GroupKind: schema.GroupKind{Group: function.Field[string](crd.Object, "spec", "group"), Kind: function.Field[string](crd.Object, "spec", "names", "kind")},
		Managed:   custody.IsManaged(crd),
	}
	kind.Own = kind.Managed && crd.GetAnnotations()[custody.AnnotationDigest] != "" && !slices.ContainsFunc(crd.GetOwnerReferences(), custody.IsPackages)
	return kind
}

// Matches reports whether a pattern covers a kind.
func Matches(pattern api.KindPattern, kind Kind) bool {
	if !strings.Contains(pattern.Group+pattern.Kind, "*") {
		return pattern.Group == kind.Group && pattern.Kind == kind.Kind
	}
	// The schema allows nothing that could make a pattern malformed.
	group, _ := path.Match(pattern.Group, kind.Group)
	name, _ := path.Match(pattern.Kind, kind.Kind)
	return kind.Managed && group && name
}

// Covers reports whether the policy is about a kind.
func (p Policy) Covers(kind Kind) bool {
	return len(p.Spec.Kinds) == 0 && kind.Managed || slices.ContainsFunc(p.Spec.Kinds, func(pattern api.KindPattern) bool { return Matches(pattern, kind) })
}

// A Subject is a resource, as policies see it.
type Subject struct {
	Kind   Kind
	Object *unstructured.Unstructured
	// Tenant is the namespace that the resource is on record for, whatever its labels say by now.
	Tenant string
	// Guards are those that Visit.Guards gave for it earlier.
	Guards []string
}

// Selects reports whether the policy is about a resource.
func (p Policy) Selects(s Subject) bool {
	within := len(p.Spec.Namespaces) == 0 || slices.ContainsFunc(p.Spec.Namespaces, s.isIn)
	return within && p.Covers(s.Kind) && (p.selector.Matches(labels.Set(s.Object.GetLabels())) || slices.Contains(s.Guards, p.guard()))
}

// guard stands for the policy for as long as it has the same selector.
func (p Policy) guard() string {
	return fmt.Sprintf("%s/%.4x", p.Name, sha256.Sum256([]byte(p.selector.String())))
}

func (p Policy) holds(action api.Action) bool {
	return action == api.Replace || slices.Contains(p.Spec.Actions, action)
}

// Guards returns what to keep where no tenant can write, so that changing a resource's labels neither frees it nor
// chooses who approves.
func (v *Visit) Guards(s Subject) []string {
	if v == nil {
		return s.Guards
	}
	var guards []string
	selected := false
	for _, p := range v.policies {
		if !p.Selects(s) {
			continue
		}
		if selected = true; !p.selector.Empty() {
			guards = append(guards, p.guard())
		}
	}
	if selected {
		guards = append(guards, s.tenancies()...)
	}
	slices.Sort(guards) // Policies come in any order, and a difference costs a write.
	return slices.Compact(guards)
}

// holding names the policies that a change has to wait for.
func (v *Visit) holding(r Request) (names []string) {
	for _, p := range v.policies {
		if p.Holds(r) {
			names = append(names, p.Name)
		}
	}
	return names
}

// Holds reports whether a change has to wait for the policy.
func (p Policy) Holds(r Request) bool {
	selects, selected := p.Selects(r.Subject), r.Former != nil && p.Selects(Subject{Kind: r.Kind, Object: r.Former})
	if r.OnlyLeaving {
		return selected && (!selects || r.changesTenant())
	}
	// Only its provider knows whether an update to a packaged kind is a replacement.
	mayReplace := r.Action == api.Update && r.Kind.Managed && !r.Kind.Own && slices.Contains(p.Spec.Actions, api.Replace)
	return (p.holds(r.Action) || mayReplace) && (selects || selected)
}

// Guards reports whether admission has to see writes to a kind for the policy's sake.
func (p Policy) Guards(kind Kind) bool {
	return !kind.Own && p.Covers(kind) && (p.holds(api.Delete) || !p.selector.Empty() || len(p.Spec.Namespaces) > 0)
}
