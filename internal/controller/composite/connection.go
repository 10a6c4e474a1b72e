package composite

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
)

const secretRefField = "writeConnectionSecretToRef"

// isLegacy reports whether the resource is of the one scope that has claims and connection Secrets.
func (w *work) isLegacy() bool { return w.xr.Definition.Scope == v1.ScopeLegacyCluster }

func (w *work) secretRef() function.Object {
	return function.Field[function.Object](w.Object.Object, "spec", secretRefField)
}

func (w *work) defaultConnectionSecret(revision *unstructured.Unstructured) {
	if w.isLegacy() {
		compose.DefaultConnectionSecret(w.Object, function.Field[string](revision.Object, "spec", "writeConnectionSecretsToNamespace"))
	}
}

// publish writes the connection Secret. It comes before the Ready condition, so whoever sees that finds the Secret.
func (w *work) publish(ctx context.Context, outcome *compose.Outcome) error {
	if !w.isLegacy() {
		return nil
	}
	details := outcome.ConnectionDetails(w.xr.Definition.ConnectionSecretKeys)
	target := w.secretRef()
	wrote, err := apply.ConnectionSecret(ctx, w.Client, w.Stored(), function.Field[string](target, "namespace"), function.Field[string](target, "name"), details)
	if wrote {
		w.Status()["connectionDetails"] = map[string]any{"lastPublishedTime": time.Now().UTC().Format(time.RFC3339)}
	}
	return err
}
