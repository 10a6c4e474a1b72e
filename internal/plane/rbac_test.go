package plane

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/controller/rbac"
	"github.com/monoplane/monoplane/internal/kube"
	roles "github.com/monoplane/monoplane/internal/rbac"
	"github.com/monoplane/monoplane/test/apiserver"
)

// Without that right, the plane in a cluster could never finish removing the Provider.
func TestAKindStaysInItsProvidersRolesAfterItsDefinitionHasGone(t *testing.T) {
	ctx := t.Context()
	installKinds(t)
	client := apiserver.Client(t)
	for _, name := range []string{"leaving", "stranger"} {
		provider := apiserver.Must(client.Create(ctx, apiserver.Object(t,
			`{apiVersion: pkg.crossplane.io/v1, kind: Provider, metadata: {name: %s}, spec: {package: "127.0.0.1:1/%[1]s:v1"}}`, name)))(t)
		apiserver.Must(client.Patch(ctx, kube.RefOf(apiserver.Define(t, client, name+".example.org")), apiserver.Object(t,
			`metadata: {ownerReferences: [{apiVersion: pkg.crossplane.io/v1, kind: Provider, name: %s, uid: %q}]}`, name, provider.GetUID()).Object))(t)
	}
	revision := apiserver.Must(client.Create(ctx, apiserver.Object(t, `{apiVersion: pkg.crossplane.io/v1, kind: ProviderRevision,
		metadata: {name: leaving-1, labels: {%s: leaving}}, spec: {desiredState: Active, revision: 1, image: "127.0.0.1:1/leaving:v1"}}`, pkg.LabelPackage)))(t).DeepCopy()
	revision.Object["status"] = apiserver.Object(t, `objectRefs: [{%s, name: things.leaving.example.org}, {%[1]s, name: things.stranger.example.org}]`,
		"apiVersion: apiextensions.crossplane.io/v1alpha1, kind: ManagedResourceDefinition").Object
	apiserver.Must(client.UpdateStatus(ctx, revision))(t)

	t.Cleanup(rbac.Start(ctx, client, slog.New(slog.DiscardHandler), "default"))
	apiserver.Eventually(t, func() error {
		role, err := client.Get(ctx, kube.Ref{Kind: roles.RoleKind, Name: "crossplane:provider:leaving-1:aggregate-to-edit"})
		if text := fmt.Sprint(role); err != nil || !strings.Contains(text, "leaving.example.org") || strings.Contains(text, "stranger") {
			return fmt.Errorf("want a role for its own kind alone, got %s (%w)", text, err)
		}
		return nil
	})
}
