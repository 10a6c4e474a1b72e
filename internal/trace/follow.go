package trace

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	apiextensions "github.com/monoplane/monoplane/api/apiextensions/v1"
	activation "github.com/monoplane/monoplane/api/apiextensions/v1alpha1"
	apiextensionsv2 "github.com/monoplane/monoplane/api/apiextensions/v2"
	approval "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/shellword"
	"github.com/monoplane/monoplane/internal/usage"
)

// follow goes on from a cause that an object reports to whatever is behind it.
func (s *search) follow(ctx context.Context, v *visit, reported cause.Cause) []Finding {
	var behind []Finding
	switch reported.Reason {
	case cause.ReferenceNotReady:
		if v.passed(reported.About) {
			return v.finding(ReferenceCycle, reported.About, v.message())
		}
		behind = s.explainNamed(ctx, v, reported.About)
	case cause.FunctionUnavailable, cause.FunctionFailed:
		if reported.About.Kind == pkg.FunctionGroupVersionKind.Kind {
			behind = s.explainNamed(ctx, v, reported.About)
		}
	case cause.HeldByDependent:
		if dependent, _ := s.get(ctx, reported.About); dependent != nil && dependent.GetDeletionTimestamp() != nil {
			behind = s.explain(ctx, v, dependent)
		}
	case cause.KindNotServed:
		behind = s.definitions(ctx, v, reported.About.GroupVersionKind())
	case cause.HeldByUsage:
		return s.usages(ctx, v, reported.About)
	case cause.ApprovalPending, cause.ApprovalRejected:
		return s.approvals(ctx, v, reported)
	case cause.Paused:
		return s.pause(ctx, v, reported.About)
	}
	if len(behind) > 0 {
		return behind
	}
	return v.finding(reported.Reason, reported.About, v.message())
}

func (s *search) explainNamed(ctx context.Context, v *visit, name cause.Object) []Finding {
	if object, _ := s.get(ctx, name); object != nil {
		return s.explain(ctx, v, object)
	}
	return nil
}

// pause tells the two ways to pause apart.
func (s *search) pause(ctx context.Context, v *visit, name cause.Object) []Finding {
	findings := v.finding(cause.Paused, name, v.message())
	if object, _ := s.get(ctx, name); object != nil && object.GetAnnotations()[crossplane.AnnotationPaused] != "true" {
		findings[0].Next = "List what may be done in spec.managementPolicies: " + kubectl("edit", name)
	}
	return findings
}

// definitions looks for what should serve a kind.
func (s *search) definitions(ctx context.Context, v *visit, kind schema.GroupVersionKind) []Finding {
	defines := func(object *unstructured.Unstructured) bool {
		return text(object, "spec", "group") == kind.Group && slices.Contains([]string{text(object, "spec", "names", "kind"), text(object, "spec", "claimNames", "kind")}, kind.Kind)
	}
	for _, xrd := range s.list(ctx, apiextensionsv2.CompositeResourceDefinitionGroupVersionKind, "", "") {
		if defines(xrd) {
			return s.explain(ctx, v, xrd)
		}
	}
	for _, mrd := range s.list(ctx, activation.ManagedResourceDefinitionGroupVersionKind, "", "") {
		if defines(mrd) && text(mrd, "spec", "state") != "Active" {
			return v.finding(KindInactive, cause.NameOf(mrd), v.message())
		}
	}
	return nil
}

// usages names those that protect an object.
func (s *search) usages(ctx context.Context, v *visit, used cause.Object) []Finding {
	var findings []Finding
	for _, kind := range usage.Kinds {
		if (kind == usage.Kinds[0]) != (used.Namespace != "") {
			continue
		}
		candidates, err := s.source.List(ctx, kind, "", "")
		if err != nil {
			candidates = s.list(ctx, kind, used.Namespace, "")
		}
		for _, candidate := range candidates {
			decoded, err := usage.Decode(candidate)
			if err != nil || versionless(decoded.Ref(&decoded.Spec.Of).Object()) != versionless(used) {
				continue
			}
			var user cause.Object
			if decoded.Spec.By != nil {
				user = decoded.Ref(decoded.Spec.By).Object()
			}
			findings = append(findings, s.heldBy(ctx, v, candidate, user, fmt.Sprintf("%s is protected by %s", used, decoded))...)
		}
	}
	if findings == nil {
		findings = v.finding(cause.HeldByUsage, used, v.message())
		findings[0].Summary, findings[0].Next = "A Usage keeps "+used.String()+" from being deleted", "Ask an administrator to run: "+command("monoplane why", used)
	}
	return findings
}

// heldBy goes on to the user of a Usage that has been deleted, and only waits for that one to go.
func (s *search) heldBy(ctx context.Context, v *visit, holding *unstructured.Unstructured, user cause.Object, message string) []Finding {
	if holding.GetDeletionTimestamp() != nil && user.Name != "" {
		if behind := s.explainNamed(ctx, v, user); len(behind) > 0 {
			return behind
		}
	}
	findings := v.finding(cause.HeldByUsage, cause.NameOf(holding), message)
	if user.Name != "" {
		findings[0].Next = fmt.Sprintf("Delete %s first, which needs it. %s", user, destroy(user))
	}
	return findings
}

// approvals names the Approval that holds an object's change.
func (s *search) approvals(ctx context.Context, v *visit, reported cause.Cause) []Finding {
	message := cmp.Or(v.condition(approval.TypeApproved).Message, v.message())
	concerns := func(change approval.Change) bool {
		holder := change.Holder()
		return versionless(cause.Named(holder.GroupVersionKind(), holder.Namespace, holder.Name)) == versionless(reported.About)
	}
	for _, object := range s.list(ctx, approval.ApprovalGroupVersionKind, "", "") {
		if held, err := kube.Decode[approval.Approval](object); err == nil && held.Open() && slices.ContainsFunc(held.Spec.Changes, concerns) {
			findings := v.finding(reported.Reason, cause.NameOf(object), message)
			findings[0].Next = fmt.Sprintf("Review it with 'monoplane approvals %s', then run: monoplane approve %[1]s", shellword.Quote(held.Name))
			if reported.Reason == cause.ApprovalRejected {
				findings[0].Next = "Undo the change or, if the decision is to be reversed: monoplane approve " + shellword.Quote(held.Name)
			}
			return findings
		}
	}
	return v.finding(reported.Reason, reported.About, message)
}

func (s *search) examinePackage(ctx context.Context, v *visit) []Finding {
	installed, healthy := v.condition(pkg.TypeInstalled), v.condition(pkg.TypeHealthy)
	switch {
	case installed.IsTrue() && healthy.IsTrue():
		return s.examineChildren(ctx, v)
	case !installed.IsFalse() && !healthy.IsFalse():
		return v.own(NotReconciled, "")
	}
	if dependencies := s.examineChildren(ctx, v); isStuck(dependencies) {
		return dependencies
	}
	message := cmp.Or(healthy.Message, installed.Message)
	if installed.IsFalse() {
		message = cmp.Or(installed.Message, healthy.Message)
	}
	findings := v.own(PackageUnhealthy, message)
	name := cause.Named(pkg.RevisionKindOf(v.GroupVersionKind()), "", text(v.Unstructured, "status", "currentRevision"))
	if name.Name == "" {
		return findings
	}
	revision, _ := s.get(ctx, name)
	switch {
	case revision == nil:
	case installed.Reason == pkg.ReasonInactive && text(revision, "spec", "desiredState") != "Active":
		return v.finding(PackageInactive, name, message)
	case crossplane.ConditionOf(revision.Object, pkg.TypeRevisionHealthy).IsTrue() && crossplane.ConditionOf(revision.Object, pkg.TypeRuntimeHealthy).IsFalse():
		findings[0].Next = "See why its program does not run: monoplane logs " + shellword.Quote(strings.ToLower(v.GetKind())+"/"+v.GetName())
	}
	return findings
}

// examineComposition reads the latest revision, since a Composition has no status.
func (s *search) examineComposition(ctx context.Context, v *visit) []Finding {
	revisions := s.list(ctx, apiextensions.CompositionRevisionGroupVersionKind, "", crossplane.LabelCompositionName+"="+apiextensions.CompositionNameLabel(v.GetName()))
	if len(revisions) == 0 {
		return nil
	}
	if valid := crossplane.ConditionOf(slices.MaxFunc(revisions, byRevision).Object, "ValidPipeline"); valid.IsFalse() {
		return v.own(DefinitionInvalid, valid.Message)
	}
	return nil
}

func enumerateFinalizers(v *visit) string {
	finalizers := cause.ForeignFinalizers(v.Unstructured)
	if len(finalizers) == 0 {
		finalizers = v.GetFinalizers()
	}
	return "Waiting for the finalizers: " + strings.Join(finalizers, ", ")
}
