package plane

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	planapi "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/test/apiserver"
)

var testServer *rest.Config

func TestMain(m *testing.M) {
	apiserver.Main(m, func(_ context.Context, config *rest.Config) error {
		testServer = config
		return nil
	})
}

func TestTheImpactOfAStoredInputIsFoundBeforeTheControllersAct(t *testing.T) {
	ctx, client := t.Context(), apiserver.Client(t)
	p := apiserver.Must(New(testServer, Options{Logger: slog.New(slog.DiscardHandler), LocalRoot: t.TempDir(), PollInterval: time.Hour}))(t)
	t.Cleanup(p.Close)
	if err := p.Install(ctx); err != nil {
		t.Fatal(err)
	}
	running, stop := context.WithCancel(ctx)
	p.cancel = stop
	p.startComposition(running)
	t.Cleanup(p.Stop)
	apply := func(format string, args ...any) (stored *unstructured.Unstructured) {
		apiserver.Eventually(t, func() (err error) {
			stored, err = client.Apply(ctx, apiserver.Object(t, format, args...))
			return err
		})
		return stored
	}
	const environment = `{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: %s}, data: {part: %s}}`
	apply(environment, "shared", "first")
	apply(`{apiVersion: apiextensions.crossplane.io/v2, kind: CompositeResourceDefinition, metadata: {name: apps.example.org}, spec: {group: example.org,
		names: {kind: App, plural: apps}, versions: [{name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {type: object}}}]}}`)
	apply(`{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: app}, spec: {compositeTypeRef: {apiVersion: example.org/v1, kind: App}, mode: Pipeline, pipeline: [
		{step: a, functionRef: {name: function-environment-configs}, input: {apiVersion: environmentconfigs.fn.crossplane.io/v1beta1, kind: Input,
		spec: {environmentConfigs: [{type: Reference, ref: {name: shared}}]}}},
		{step: b, functionRef: {name: function-go-templating}, input: {apiVersion: gotemplating.fn.crossplane.io/v1beta1, kind: GoTemplate, source: Inline, inline: {template: %q}}}]}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {annotations: {gotemplating.fn.crossplane.io/composition-resource-name: {{ index .context "apiextensions.crossplane.io/environment" "part" }} }}}`)
	for _, namespace := range []string{apiserver.Namespace(t, client), apiserver.Namespace(t, client)} {
		apply(`{apiVersion: example.org/v1, kind: App, metadata: {name: app, namespace: %s}, spec: {}}`, namespace)
		apiserver.Eventually(t, func() error {
			made, err := client.List(ctx, kube.SecretKind.GroupVersion().WithKind("ConfigMap"), namespace, map[string]string{"crossplane.io/composite": "app"})
			if len(made) == 0 {
				return errors.Join(err, errors.New("nothing is composed"))
			}
			return nil
		})
	}
	p.Stop()

	changed := kube.RefOf(apply(environment, "shared", "second"))
	apiserver.Must(p.client.GetLive(ctx, changed))(t)
	for kind, want := range map[string]int{"App": 2, "Other": 0} {
		impact := apiserver.Must(p.Planner().Impact(ctx, schema.GroupKind{Group: "example.org", Kind: kind}))(t)
		if got := impact.Summary.Objects; got[planapi.Delete] != want || got[planapi.Create] != want || len(impact.Errors) > 0 || want > 0 && !impact.Changes[0].Destructive() {
			t.Errorf("%s: got %+v, want %d deletions first", kind, impact, want)
		}
	}
}
