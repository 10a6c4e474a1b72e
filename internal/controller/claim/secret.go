package claim

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

const secretField = "writeConnectionSecretToRef"

// propagateSecret copies the XR's connection Secret into the claim's namespace. The first copy waits until the
// XR is ready. Later ones do not, or one unready child would keep a changed password from the tenant.
func propagateSecret(ctx context.Context, pass *loop.Pass, xr *unstructured.Unstructured, ready bool) error {
	name := text(pass.Object, "spec", secretField, "name")
	if name == "" {
		delete(pass.Status(), "connectionDetails")
		_, err := apply.ConnectionSecret(ctx, pass.Client, pass.Object, "", "", nil)
		return err
	}
	published := pass.Status()["connectionDetails"] != nil
	if !ready && !published {
		return nil
	}
	source, err := sourceSecret(ctx, pass, xr)
	if source == nil || err != nil {
		return err
	}
	wrote, err := apply.ConnectionSecret(ctx, pass.Client, pass.Object, pass.Object.GetNamespace(), name, kube.SecretData(source))
	if err == nil && (wrote || !published) {
		pass.Status()["connectionDetails"] = map[string]any{"lastPublishedTime": time.Now().UTC().Format(time.RFC3339)}
	}
	return err
}

// sourceSecret returns the XR's connection Secret, or nil if it has none, in which case the claim's stays as it is.
func sourceSecret(ctx context.Context, pass *loop.Pass, xr *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	ref := kube.SecretRef(text(xr, "spec", secretField, "namespace"), text(xr, "spec", secretField, "name"))
	if ref.Name == "" {
		pass.Warn(reasonPropagate, fmt.Sprintf("spec.%s has no effect, since %s writes no connection Secret: "+
			"its Composition needs spec.writeConnectionSecretsToNamespace", secretField, kube.RefOf(xr)))
		return nil, nil
	}
	// Confirmed, so that the claim does not turn ready just before its Secret appears.
	source, err := pass.Client.GetConfirmed(ctx, ref)
	if source == nil || err != nil {
		return nil, err
	}
	if !metav1.IsControlledBy(source, xr) {
		if source, err = pass.Client.GetLive(ctx, ref); source == nil || err != nil {
			return nil, err
		}
	}
	if !metav1.IsControlledBy(source, xr) {
		return nil, loop.Waiting(fmt.Errorf("%s is not copied, since %s does not control it", ref, kube.RefOf(xr)))
	}
	return source, nil
}
