package compose

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/function"
)

// decide sets the desired state against the observed.
func decide(ctx context.Context, composite *unstructured.Unstructured, run *PipelineRun, observed *family, sources Sources) ([]Child, error) {
	if count := len(run.Desired.Resources); count > MaxChildren {
		return nil, fmt.Errorf("the pipeline composes %d resources, and the limit is %d; split them among nested composite resources", count, MaxChildren)
	}
	parent := newParent(composite)
	var children []Child
	for name, desired := range run.Desired.Resources {
		child := Child{Name: name, Observed: observed.named[name].Object, Ready: desired.Ready == function.ReadyTrue}
		if reason, held := run.Held[name]; held && child.Observed != nil {
			child.Action, child.Reason = Hold, reason
		} else if err := parent.adorn(ctx, &child, desired.Object, sources); err != nil {
			child.refuse(err.Error())
			child.Cause = cause.Of(err)
		}
		children = append(children, child)
	}
	for name, reason := range run.Held {
		if _, desired := run.Desired.Resources[name]; !desired {
			children = append(children, Child{Name: name, Action: Hold, Reason: reason, Observed: observed.named[name].Object})
		}
	}
	for name, existing := range observed.named {
		_, desired := run.Desired.Resources[name]
		if _, held := run.Held[name]; !desired && !held {
			children = append(children, Child{Name: name, Action: Remove, Observed: existing.Object})
		}
	}
	slices.SortFunc(children, func(a, b Child) int { return cmp.Compare(a.Name, b.Name) })

	refuseTwins(children)
	order(children)
	for i := range children {
		checkReplacement(&children[i])
	}
	children = guardUnnamed(children, observed.unnamed)
	keepAllIfAnyRefused(children)
	return children, nil
}

// Refuse marks a child, by its index, as one that turned out not to be possible. Nothing is then removed.
func (o *Outcome) Refuse(index int, reason string) {
	o.Children[index].refuse(reason)
	keepAllIfAnyRefused(o.Children)
}

func (c *Child) refuse(reason string) {
	c.Action, c.Reason, c.Desired, c.Ready = Refuse, reason, nil, c.Ready && c.Observed != nil
}

// refuseTwins stops two resource names from fighting over one object. The one that has it keeps it.
func refuseTwins(children []Child) {
	owners := make(map[identity]string, len(children))
	for _, child := range children {
		if child.Observed != nil && child.Action != Remove {
			owners[identityOf(child.Observed)] = child.Name
		}
	}
	for i := range children {
		child := &children[i]
		if child.Desired == nil {
			continue
		}
		id := identityOf(child.Desired)
		if owner, taken := owners[id]; taken && owner != child.Name {
			child.refuse(fmt.Sprintf("it is the same object as resource %q, %s %s; give one of them another metadata.name", owner, id.kind.Kind, id.name))
		} else {
			owners[id] = child.Name
		}
	}
}

// checkReplacement handles a resource whose kind has changed: the old object goes first, and then the new one is made.
// An object with a finalizer stands for something outside, so its deletion needs consent.
func checkReplacement(child *Child) {
	if child.Desired == nil || child.Observed == nil || identityOf(child.Desired).kind == identityOf(child.Observed).kind {
		return
	}
	allowed := func(object *unstructured.Unstructured) bool {
		return object.GetAnnotations()[resource.AnnotationReplace] == resource.ReplaceAllow
	}
	guarded := slices.ContainsFunc(child.Observed.GetFinalizers(), func(name string) bool { return name != FinalizerOrdering })
	if guarded && child.Observed.GetDeletionTimestamp() == nil && !allowed(child.Desired) && !allowed(child.Observed) {
		child.refuse(fmt.Sprintf("its kind changed from %s to %s, which would delete %s; to go ahead, annotate that with %s=allow",
			identityOf(child.Observed).kind, identityOf(child.Desired).kind, child.Observed.GetName(), resource.AnnotationReplace))
		child.Cause = cause.Cause{Reason: cause.ReplacementNeedsConsent, About: cause.NameOf(child.Observed)}
		return
	}
	child.Action, child.Ready = Remove, false
}

// Replaced reports whether a child that is being removed is to be made again as another kind.
func (c *Child) Replaced() bool { return c.Action == Remove && c.Desired != nil }

// guardUnnamed neither removes a child whose resource name is lost nor makes what may be its double.
func guardUnnamed(children []Child, unnamed []Observed) []Child {
	for _, lost := range unnamed {
		id := identityOf(lost.Object)
		reason := fmt.Sprintf("%s %s has no resource name of its own; set its %s annotation, or delete it", id.kind.Kind, id.name, crossplane.AnnotationResourceName)
		for i := range children {
			if child := &children[i]; child.Action == Apply && child.Observed == nil && identityOf(child.Desired).kind == id.kind {
				// Desired stays, so that the object can still be recognised by its name.
				child.Action, child.Reason, child.Ready = Refuse, reason, false
			}
		}
		children = append(children, Child{Name: id.name, Action: Refuse, Reason: reason, Observed: lost.Object})
	}
	return children
}

// keepAllIfAnyRefused removes nothing on the word of a pipeline that is plainly at fault: what it dropped may be
// what the refused resource was meant to be.
func keepAllIfAnyRefused(children []Child) {
	refused := slices.IndexFunc(children, func(child Child) bool { return child.Action == Refuse })
	if refused < 0 {
		return
	}
	for i := range children {
		if child := &children[i]; child.Action == Remove && child.Observed.GetDeletionTimestamp() == nil {
			child.Action, child.Desired, child.Ready = Hold, nil, true
			child.Reason = fmt.Sprintf("it is no longer composed, but stays until resource %q is put right", children[refused].Name)
		}
	}
}
