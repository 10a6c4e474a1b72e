package trace

import (
	"cmp"
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	apiextensions "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	protection "github.com/monoplane/monoplane/api/protection/v1beta1"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/kube"
)

// Why follows an object's children, references, functions and providers to what is really wrong. Where the caller may
// read no further, it gives the cause that the last readable object was told from below.
func Why(ctx context.Context, source Source, object *unstructured.Unstructured) Diagnosis {
	s := &search{source: source, diagnosis: Diagnosis{Object: cause.NameOf(object)}, known: map[cause.Object][]Finding{}, room: MaxObjects}
	if paused := s.planePaused(ctx); paused != nil {
		s.diagnosis.conclude(paused)
		return s.diagnosis
	}
	findings := s.explain(ctx, nil, object)
	// A refused deletion leaves only this trace.
	if _, refused := object.GetAnnotations()[protection.AnnotationDeletionAttempt]; refused && cause.IsProtected(object) {
		findings = append(findings, s.usages(ctx, &visit{Unstructured: object}, cause.NameOf(object))...)
	}
	s.diagnosis.conclude(findings)
	return s.diagnosis
}

type search struct {
	source    Source
	diagnosis Diagnosis
	// known keeps an object that many lead to from being explained again.
	known map[cause.Object][]Finding
	room  int
	// providers has, by the name of a CRD, the Provider that brought it.
	providers map[string]string
}

// A visit is an object, and the way to it.
type visit struct {
	*unstructured.Unstructured
	from *visit
}

func (v *visit) path() []cause.Object {
	if v == nil {
		return nil
	}
	return append(v.from.path(), cause.NameOf(v.Unstructured))
}

func (v *visit) passed(name cause.Object) bool {
	return v != nil && (identityOf(v.Unstructured) == versionless(name) || v.from.passed(name))
}

func (v *visit) condition(name string) crossplane.Condition {
	return crossplane.ConditionOf(v.Object, name)
}

func (v *visit) deleted() bool { return v != nil && v.GetDeletionTimestamp() != nil }

// message is what the object says of its trouble.
func (v *visit) message() string {
	return cmp.Or(v.condition(crossplane.TypeSynced).Message, v.condition(crossplane.TypeReady).Message)
}

func (v *visit) finding(reason cause.Reason, about cause.Object, message string) []Finding {
	found := Finding{Reason: reason, About: about, Path: v.path(), Message: message}
	found.Summary, found.Next = advise(found)
	return []Finding{found}
}

// own is a finding about the object itself.
func (v *visit) own(reason cause.Reason, message string) []Finding {
	return v.finding(reason, cause.NameOf(v.Unstructured), message)
}

func (s *search) explain(ctx context.Context, from *visit, object *unstructured.Unstructured) []Finding {
	identity := identityOf(object)
	if findings, known := s.known[identity]; known {
		return slices.Clone(findings)
	}
	if len(from.path()) >= MaxDepth {
		s.diagnosis.Truncated = true
		return nil
	}
	s.known[identity] = nil // Ends a cycle.
	s.known[identity] = distinct(s.examine(ctx, &visit{object, from}))
	return slices.Clone(s.known[identity])
}

func (s *search) examine(ctx context.Context, v *visit) []Finding {
	reported, reports := cause.Reported(v.Unstructured)
	switch {
	case reported.Reason == cause.Paused && reported.About == cause.NameOf(v.Unstructured):
		return s.follow(ctx, v, reported)
	case !v.deleted() && cause.IsProtected(v.Unstructured) && v.from.deleted():
		return s.usages(ctx, v, cause.NameOf(v.Unstructured))
	case v.deleted() && len(cause.ForeignFinalizers(v.Unstructured)) > 0:
		return v.own(cause.HeldByFinalizer, enumerateFinalizers(v))
	case IsPackage(v.Unstructured) && !v.deleted():
		return s.examinePackage(ctx, v)
	case isA(v.Unstructured, apiextensions.CompositionGroupVersionKind):
		return s.examineComposition(ctx, v)
	case cause.IsManaged(v.Unstructured) && v.condition(cause.TypeBlocked).Status == "":
		if findings := s.examineManaged(ctx, v); findings != nil {
			return findings
		}
	case isConfig(v.Unstructured) && !v.deleted():
		return s.credentials(ctx, v, v.Unstructured)
	}

	below := s.examineChildren(ctx, v)
	if reports {
		// Unless the cause is one that came up from a child, it is the first to be put right.
		if own := s.follow(ctx, v, reported); !isStuck(below) && (isStuck(own) || len(below) == 0) || isOwn(v, reported) {
			return append(own, below...)
		}
		return below
	}
	own := examineConditions(v)
	switch {
	case len(own) == 0:
		return slices.DeleteFunc(below, Finding.mayPass) // The Composition does not wait for these.
	case len(below) > 0 && !isStuck(own):
		return below
	}
	return append(own, below...)
}

// isOwn reports whether a cause arose in a composite resource's own reconcile. A claim only repeats it.
func isOwn(v *visit, reported cause.Cause) bool {
	isClaim := text(v.Unstructured, "spec", "resourceRef", "name") != ""
	return !isClaim && v.condition(crossplane.TypeSynced).IsFalse() && reported.Reason != cause.HeldByUsage
}

func (s *search) examineChildren(ctx context.Context, v *visit) []Finding {
	b := newBranches(s.source, Options{Revisions: None, Dependencies: All})
	children := b.below(ctx, v.Unstructured)
	if len(children) > s.room {
		children, s.diagnosis.Truncated = children[:s.room], true
	}
	s.room -= len(children)
	b.read(ctx, children)
	var findings []Finding
	for _, child := range children {
		name := cause.NameOf(child.Object)
		switch {
		case child.Error == nil:
			findings = append(findings, s.explain(ctx, v, child.Object)...)
		case cause.Reason(child.Error.ErrStatus.Reason) == cause.KindNotServed:
			findings = append(findings, s.follow(ctx, v, cause.Cause{Reason: cause.KindNotServed, About: cause.Named(name.GroupVersionKind(), "", "")})...)
		default:
			s.noteUnread(name, child.Error)
		}
	}
	return findings
}

// examineConditions reads an object that shows no cause.
func examineConditions(v *visit) []Finding {
	var findings []Finding
	for _, condition := range crossplane.ConditionsOf(v.Object) {
		reason, judged := judgedConditions[condition.Type]
		switch {
		case v.deleted() && condition.Reason == "InUse":
			return v.own(cause.HeldByDependent, condition.Message)
		case v.deleted() && judged && !condition.IsTrue() && condition.Message != "":
			return v.own(Deleting, condition.Message)
		case judged && !condition.IsTrue():
			if condition.Status == "Unknown" {
				reason = NotReady
			}
			findings = append(findings, v.own(reason, cmp.Or(condition.Message, condition.Reason))...)
		}
	}
	synced := v.condition(crossplane.TypeSynced)
	switch {
	case v.deleted():
		return v.own(Deleting, enumerateFinalizers(v))
	case findings == nil && synced.IsTrue() && synced.Message != "":
		return v.own(cause.Failed, synced.Message)
	case findings == nil && isBehind(v):
		return v.own(NotReconciled, "")
	case findings == nil && synced.IsTrue() && v.condition(crossplane.TypeReady).Status == "" && cause.IsManaged(v.Unstructured):
		return v.own(NotReady, "")
	}
	return findings
}

// judgedConditions says what it means for each not to be true.
var judgedConditions = map[string]cause.Reason{
	crossplane.TypeReady: NotReady, "Available": NotReady, crossplane.TypeResponsive: cause.Unsettled,
	"Established": DefinitionInvalid, "Offered": DefinitionInvalid, "ValidPipeline": DefinitionInvalid,
	"Installed": PackageUnhealthy, "Healthy": PackageUnhealthy, "RevisionHealthy": PackageUnhealthy, "RuntimeHealthy": PackageUnhealthy,
	"Resolved": PackageUnhealthy, "Succeeded": cause.Failed, "Scheduling": cause.Failed, "Watching": cause.Failed,
}

// isBehind reports whether an object that has a controller still lacks its answer to the spec.
func isBehind(v *visit) bool {
	synced := v.condition(crossplane.TypeSynced)
	if synced.Status == "" {
		return cause.IsManaged(v.Unstructured) || text(v.Unstructured, "spec", "compositeDeletePolicy") != "" ||
			text(v.Unstructured, "spec", "compositionUpdatePolicy") != "" && v.GetKind() != apiextensions.CompositeResourceDefinitionGroupVersionKind.Kind ||
			text(v.Unstructured, "spec", "crossplane", "compositionUpdatePolicy") != ""
	}
	return synced.ObservedGeneration != 0 && synced.ObservedGeneration < v.GetGeneration()
}

// get returns nil for what cannot be read. It is absent only if the API server has said so.
func (s *search) get(ctx context.Context, name cause.Object) (object *unstructured.Unstructured, absent bool) {
	if s.room--; s.room < 0 {
		s.room, s.diagnosis.Truncated = 0, true
		return nil, false
	}
	object, err := s.source.Get(ctx, name)
	s.noteUnread(name, err)
	return object, apierrors.IsNotFound(err)
}

func (s *search) list(ctx context.Context, kind schema.GroupVersionKind, namespace, selector string) []*unstructured.Unstructured {
	objects, err := s.source.List(ctx, kind, namespace, selector)
	s.noteUnread(cause.Named(kind, namespace, ""), err)
	return objects
}

func (s *search) noteUnread(name cause.Object, err error) {
	noted := slices.ContainsFunc(s.diagnosis.Unread, func(u Unread) bool { return u.Object == name })
	if err != nil && !noted && !apierrors.IsNotFound(err) && !kube.IsNotServed(err) {
		s.diagnosis.Unread = append(s.diagnosis.Unread, Unread{Object: name, Forbidden: apierrors.IsForbidden(err), Message: err.Error()})
	}
}
