package managed

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/approval"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/loop"
)

// visiting runs a step that may be held, and reports a hold in place of its error.
func (l *look) visiting(ctx context.Context, step func(*look, context.Context) error) (err error) {
	if l.visit, err = l.Approvals.Visit(ctx, l.pass.Client, l.pass.Stored()); err != nil {
		return err
	}
	if l.guards = l.visit.Guards(l.subject(l.record.Guards)); l.holds() && !slices.Equal(l.guards, l.record.Guards) {
		l.record.Guards = l.guards
		if err := l.store.Save(ctx, l.record); err != nil {
			return err
		}
	}
	err = step(l, ctx)
	held := approval.AsHeld(err)
	if err == nil || held != nil {
		l.visit.End()
	}
	if held == nil {
		l.pass.RemoveCondition(api.TypeApproved)
		return err
	}
	condition := held.Condition()
	l.pass.SetCondition(condition)
	l.pass.SetCondition(crossplane.False(crossplane.TypeSynced, condition.Reason, condition.Message))
	l.pass.Warn(condition.Reason, condition.Message)
	return nil
}

func (l *look) subject(guards []string) approval.Subject {
	kind := approval.Kind{GroupKind: l.pass.Ref().Kind.GroupKind(), Managed: true, Own: true}
	return approval.Subject{Kind: kind, Object: l.pass.Stored(), Tenant: cmp.Or(l.tenant(), l.record.Tenant), Guards: guards}
}

// requestFor says what an approval of a change would cover, and what its approver is shown.
func (l *look) requestFor(c change) approval.Request {
	r := approval.Request{Subject: l.subject(l.guards)}
	if !l.visit.HasPolicies() {
		return r
	}
	r.Secrets, r.Identity = l.wanted().Secrets, l.record.Place.Identity
	// The time tells the resource from a later one of the same name.
	existing := []any{l.record.Place, l.record.CreatedAt.UnixNano()}
	switch {
	case c.action == resource.ActionCreate:
		r.Action, r.Values, r.Identity, r.After = api.Create, l.creation(), l.identity, l.parameters()
		fill(r.After, l.specField("initProvider"), nil)
	case c.action == resource.ActionUpdate:
		r.Action, r.Changes = api.Update, slices.SortedStableFunc(slices.Values(c.changes), func(a, b external.Change) int { return cmp.Compare(a.Field, b.Field) })
		if r.Values = []any{existing, r.Changes, l.input(), l.givenSecrets()}; len(c.destroys) > 0 {
			r.Action = api.Replace
		}
	case c.replaces == "":
		r.Action, r.Values = api.Delete, existing
	default:
		r.Action, r.Successor, r.Changes = api.Replace, l.creation(), c.changes
		if r.Values = []any{existing, r.Successor}; len(c.changes) == 0 {
			r.Changes, r.After = external.Diff{{Field: "(identity)", From: l.record.Place.Identity, To: l.identity, Replaces: true}}, l.parameters()
			if l.kind.Prepare == nil { // What was prepared may hold secrets.
				r.Before = l.record.Parameters
			}
		}
	}
	return r
}

// creation is all that is known of the resource that would be created.
func (l *look) creation() []any {
	r := l.initial()
	if l.kind.NamedByProvider {
		r.ExternalName = ""
	}
	return []any{l.server, r.ExternalName, r.Parameters, l.givenSecrets()}
}

// givenSecrets leaves out those that are among the prepared parameters.
func (l *look) givenSecrets() map[string]string {
	given := maps.Clone(l.secrets)
	maps.DeleteFunc(given, func(field, _ string) bool { return strings.HasPrefix(field, "prepared[") })
	return given
}

// seekApproval asks the policies about a change or, if none holds it, the brake.
func (l *look) seekApproval(ctx context.Context, c change, r approval.Request) (*approval.Grant, error) {
	if c.replaces == "" && len(c.destroys) == 0 || l.visit.Holds(r) {
		return l.visit.Check(ctx, r)
	}
	loss := approval.Loss{Object: l.pass.Stored(), Action: api.Replace, Created: l.record.CreatedAt, Cause: l.Approvals.Inherited(l.pass.Stored())}
	if l.record.Applied && l.record.ExternalName == l.annotation(crossplane.AnnotationExternalName) &&
		equality.Semantic.DeepEqual(external.Fields(l.record.Parameters), l.input()) {
		loss.Cause = approval.Unedited(loss.Object)
	}
	grant, err := l.visit.Brake(ctx, loss, l.pass.Slowly)
	return grant, loop.WithReason(reasonCannotUpdate, err)
}
