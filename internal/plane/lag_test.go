package plane

import (
	"log/slog"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	protection "github.com/monoplane/monoplane/api/protection/v1beta1"
	"github.com/monoplane/monoplane/internal/admission"
	"github.com/monoplane/monoplane/internal/controller/revision"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/test/apiserver"
)

func installKinds(t *testing.T) {
	t.Helper()
	p := apiserver.Must(New(testServer, Options{Logger: slog.New(slog.DiscardHandler), LocalRoot: t.TempDir(), PollInterval: time.Hour}))(t)
	t.Cleanup(p.Close)
	if err := p.Install(t.Context()); err != nil {
		t.Fatal(err)
	}
}

// userAndLaggard returns two clients of a server that has the plane's kinds. The second does not hear what the first writes.
func userAndLaggard(t *testing.T) (user, laggard *kube.Client) {
	t.Helper()
	installKinds(t)
	laggard, _ = apiserver.LaggingClient(t)
	return apiserver.Client(t), laggard
}

func TestAReplicaThatHasNotHeardOfAUsageRefusesTheDeletion(t *testing.T) {
	user, laggard := userAndLaggard(t)
	ctx, ns := t.Context(), apiserver.Namespace(t, user)
	used := apiserver.Must(user.Create(ctx, apiserver.Object(t,
		`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: db, labels: {%s: "true"}}}`, ns, protection.LabelInUse)))(t)
	review := func() error {
		_, err := admission.Usages{Client: laggard}.Review(ctx, admission.Request{Operation: admissionv1.Delete, Old: used})
		return err
	}
	if err := review(); err != nil {
		t.Fatalf("the label alone refuses the deletion: %v", err)
	}

	apiserver.Must(user.Create(ctx, apiserver.Object(t, `{apiVersion: protection.crossplane.io/v1beta1, kind: Usage, metadata: {namespace: %s, name: keep},
		spec: {reason: audit, of: {apiVersion: v1, kind: ConfigMap, resourceRef: {name: db}}}}`, ns)))(t)
	if err := review(); !apierrors.IsConflict(err) {
		t.Fatalf("got %v, want a refusal", err)
	}
}

func TestARevisionRestoredJustBeforeItsCompositionIsNotMadeAgain(t *testing.T) {
	user, laggard := userAndLaggard(t)
	ctx, labels := t.Context(), map[string]string{crossplane.LabelCompositionName: "restored"}
	apiserver.Must(laggard.List(ctx, v1.CompositionRevisionGroupVersionKind, "", nil))(t)
	const spec = "compositeTypeRef: {apiVersion: lag.example.org/v1, kind: App}, mode: Pipeline, pipeline: [{step: a, functionRef: {name: f}}]"
	apiserver.Must(user.Create(ctx, apiserver.Object(t, `{apiVersion: apiextensions.crossplane.io/v1, kind: CompositionRevision,
		metadata: {name: restored-0123abc, labels: {%s: restored, %s: 0123abc}}, spec: {revision: 4, %s}}`, crossplane.LabelCompositionName, crossplane.LabelCompositionHash, spec)))(t)
	composition := apiserver.Must(user.Create(ctx, apiserver.Object(t,
		`{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: restored}, spec: {%s}}`, spec)))(t)

	apiserver.Must(loop.Rehearse(ctx, laggard, slog.New(slog.DiscardHandler), revision.Spec(), composition))(t)
	if got := apiserver.Must(laggard.List(ctx, v1.CompositionRevisionGroupVersionKind, "", labels))(t); len(got) != 1 || got[0].GetName() != "restored-0123abc" {
		t.Fatalf("the revisions are %v", got)
	}
}
