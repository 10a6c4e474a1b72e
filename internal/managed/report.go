package managed

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/managed/reference"
	"github.com/monoplane/monoplane/internal/state"
)

// report brings the spec, the record, the connection Secret and the status in line with what was found.
func (l *look) report(ctx context.Context, found observation) error {
	if l.holds() && (l.record.Phase == state.Deleting || l.record.Place.Identity != l.identity) {
		return nil // A replacement is under way.
	}
	if !found.Exists {
		l.setReady(crossplane.ReasonCreating, "")
		l.pass.After(settlingPoll)
		return nil
	}
	if l.owns() && l.createPending() {
		l.endCreate(resource.AnnotationCreateSucceeded)
	}
	if found.LateInit != nil && l.policy.allows(resource.ActionLateInitialize) {
		l.lateInitialize(*found.LateInit)
	}
	if err := l.save(ctx); err != nil {
		return err
	}
	if len(found.Changes) == 0 {
		l.matched.now(l.pass.Ref())
	}
	if l.owns() {
		if len(found.Changes) == 0 {
			l.noteApplied()
		}
		l.record.FormerName = "" // The object is stored with the current one.
		l.keep(external.Result{Private: found.Private})
		if err := l.store.Save(ctx, l.record); err != nil {
			return err
		}
	}

	l.pass.Status()["atProvider"] = withoutNulls(found.AtProvider)
	// Whoever waits for Ready goes on to read the Secret.
	if err := l.publish(ctx, found); err != nil {
		return loop.WithReason(reasonCannotPublish, err)
	}
	l.pass.After(found.RenewIn)
	for _, condition := range found.Conditions {
		l.pass.SetCondition(condition)
	}
	if slices.ContainsFunc(found.Conditions, func(c crossplane.Condition) bool { return c.Type == crossplane.TypeReady }) {
		return nil
	}
	if found.NotReady != "" {
		l.setReady(crossplane.ReasonUnavailable, found.NotReady)
		l.pass.After(settlingPoll)
		return nil
	}
	l.pass.SetCondition(crossplane.True(crossplane.TypeReady, crossplane.ReasonAvailable))
	return nil
}

// reportBeside reports a resource that works, although a change to it has failed.
func (l *look) reportBeside(ctx context.Context, found observation, failure error) error {
	if err := l.report(ctx, found); err != nil {
		l.pass.Log().Debug("cannot report a resource whose change failed", "error", err)
	}
	return failure
}

// withoutNulls drops what the API server would, so that an unchanged status compares equal.
func withoutNulls(fields map[string]any) map[string]any {
	kept := map[string]any{}
	for name, value := range fields {
		if nested, ok := value.(map[string]any); ok {
			kept[name] = withoutNulls(nested)
		} else if value != nil {
			kept[name] = value
		}
	}
	return kept
}

// lateInitialize leaves out what initProvider sets, which would be enforced from then on, and what a reference is to fill.
func (l *look) lateInitialize(chosen external.Fields) {
	parameters, except := l.parameters(), l.specField("initProvider")
	for _, r := range l.kind.References {
		if reference.Claims(parameters, r) {
			_ = unstructured.SetNestedField(except, true, strings.Split(r.Field, ".")...) // Fails only if a parent is excepted.
		}
	}
	fill(parameters, chosen, except)
	l.setParameters(parameters)
}

func (l *look) publish(ctx context.Context, found observation) error {
	if found.DetailsUnknown {
		return nil
	}
	target, _, _ := unstructured.NestedStringMap(l.pass.Object.Object, "spec", "writeConnectionSecretToRef")
	ref := kube.SecretRef(cmp.Or(l.pass.Object.GetNamespace(), target["namespace"]), target["name"])
	details := map[string][]byte{}
	if ref.Name != "" {
		record := l.recordOfWanted()
		if record.Phase == "" && len(found.ConnectionDetails) > 0 {
			if err := l.checkMayRead(ctx, found); err != nil {
				return err
			}
		}
		if record.CreatedAt.IsZero() {
			if err := l.readPublished(ctx, ref, details); err != nil {
				return err
			}
		}
		maps.Copy(details, record.ConnectionDetails)
		maps.Copy(details, found.ConnectionDetails)
	}
	_, err := apply.ConnectionSecret(ctx, l.pass.Client, l.pass.Object, ref.Namespace, ref.Name, details)
	return err
}

// checkMayRead keeps a tenant from reading the secrets of somebody else's resource by observing it.
func (l *look) checkMayRead(ctx context.Context, found observation) error {
	allowed, err := l.mayAdopt(ctx, found)
	if !allowed && err == nil {
		allowed, err = l.tenantOwns(ctx, l.identity)
	}
	if !allowed && err == nil {
		return l.adoptionRefused("the connection details of " + l.identity + " are withheld, since this namespace did not create it")
	}
	return err
}

// readPublished keeps what was published for a resource that was created elsewhere: the Secret may
// hold the only copy of its password.
func (l *look) readPublished(ctx context.Context, ref kube.Ref, into map[string][]byte) error {
	secrets, err := l.pass.Client.Untracked().ListByIndex(ctx, kube.SecretKind, kube.ByController, string(l.pass.Object.GetUID()))
	if err != nil {
		return err
	}
	current, err := l.pass.Client.GetConfirmed(ctx, ref)
	for _, secret := range append(secrets, current) {
		if secret != nil && secret.Object["type"] == crossplane.SecretTypeConnection {
			maps.Copy(into, kube.SecretData(secret))
		}
	}
	return err
}
