package packagerevision

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/monoplane/monoplane/api/apiextensions/v1alpha1"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/catalog/trust"
	"github.com/monoplane/monoplane/internal/holdings"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/xpkg"
)

const webhookPort = int64(9443)

var mrdKind = v1alpha1.ManagedResourceDefinitionGroupVersionKind

// desired turns a package's objects, which it changes, into those to apply, in their order.
func (w *work) desired(ctx context.Context, content *xpkg.Package) ([]*unstructured.Unstructured, error) {
	objects := content.Objects
	webhookSets := map[string]int{}
	for _, object := range objects {
		w.resetMetadata(object)
		if content.Meta.Kind == xpkg.Provider && holdings.Is(object, kube.CRDKind) && !isPlumbing(object) {
			object.SetGroupVersionKind(mrdKind)
		}
		if holdings.IsWebhooks(object) {
			// Generators give those of all providers one name.
			name := "crossplane-provider-" + w.parent.GetName()
			if webhookSets[object.GetKind()]++; webhookSets[object.GetKind()] > 1 {
				name += "-" + object.GetName()
			}
			object.SetName(name)
		}
		if content.Meta.Kind == xpkg.Provider {
			if err := w.pointWebhooks(ctx, object); err != nil {
				return nil, err
			}
		}
	}
	holdings.Sort(w.parent.GetKind(), objects)
	return objects, nil
}

// isPlumbing tells the kinds that a provider needs in order to start from those of its managed resources.
func isPlumbing(crd *unstructured.Unstructured) bool {
	kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
	return holdings.IsConfig(strings.TrimSuffix(kind, "Usage"))
}

// resetMetadata keeps only what is a package's to say.
func (w *work) resetMetadata(object *unstructured.Unstructured) {
	name, spec := object.GetName(), w.revision.Spec
	allLabels, annotations := labels.Merge(object.GetLabels(), spec.CommonLabels), labels.Merge(object.GetAnnotations(), spec.CommonAnnotations)
	delete(object.Object, "status")
	delete(object.Object, "metadata")
	object.SetName(name)
	if len(allLabels) > 0 {
		object.SetLabels(allLabels)
	}
	object.SetAnnotations(annotations)
	object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(w.Stored(), w.Ref().Kind), holdings.Reference(w.parent)})
}

// pointWebhooks has the API server call the provider's Service, for admission and for conversion.
func (w *work) pointWebhooks(ctx context.Context, object *unstructured.Unstructured) error {
	hooks, _ := object.Object["webhooks"].([]any)
	defaultPath := ""
	if strategy, _, _ := unstructured.NestedString(object.Object, "spec", "conversion", "strategy"); strategy == "Webhook" {
		field, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "conversion")
		conversion, _ := field.(map[string]any)
		if conversion["webhook"] == nil {
			conversion["webhook"] = map[string]any{"conversionReviewVersions": []any{"v1"}}
		}
		hooks, defaultPath = []any{conversion["webhook"]}, "/convert"
	}
	for _, item := range hooks {
		hook, ok := item.(map[string]any)
		if !ok {
			continue
		}
		authority, err := w.authority(ctx)
		if err != nil {
			return err
		}
		w.caBundle = authority
		service := map[string]any{"namespace": w.Namespace, "name": w.parent.GetName(), "port": webhookPort}
		if path, _, _ := unstructured.NestedString(hook, "clientConfig", "service", "path"); path != "" {
			service["path"] = path
		} else if defaultPath != "" {
			service["path"] = defaultPath
		}
		hook["clientConfig"] = map[string]any{"service": service, "caBundle": authority}
	}
	return nil
}

func (w *work) authority(ctx context.Context) (string, error) {
	ref := kube.SecretRef(w.Namespace, trust.ServerSecret(w.parent.GetName()))
	secret, err := w.Client.Get(ctx, ref)
	if err != nil {
		return "", err
	}
	data := kube.SecretData(secret)
	for _, key := range []string{"ca.crt", corev1.TLSCertKey} {
		if len(data[key]) > 0 {
			return base64.StdEncoding.EncodeToString(data[key]), nil
		}
	}
	return "", pendingError(fmt.Sprintf("waiting for %s, the certificate of the %s's webhooks", ref, pkg.ProviderGroupVersionKind.Kind))
}
