package managed

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/managed/config"
	"github.com/monoplane/monoplane/internal/managed/crd"
)

func (l *look) usageRef() kube.Ref {
	object := l.pass.Object
	version := l.provider.Config.GroupVersionKind(object.GetNamespace() != "").GroupVersion()
	return kube.Ref{Kind: version.WithKind(crd.KindUsage), Namespace: object.GetNamespace(), Name: string(object.GetUID())}
}

// recordUsage keeps the ProviderConfigUsage that shows people which config the object uses.
func (l *look) recordUsage(ctx context.Context) error {
	if l.provider.Config.None {
		return nil
	}
	object := l.pass.Object
	used, err := config.RefOf(l.provider.Config, object)
	if err != nil {
		return loop.Waiting(err)
	}
	configRef, labels := map[string]any{"name": used.Name}, map[string]string{}
	if len(validation.IsValidLabelValue(used.Name)) == 0 {
		labels[resource.LabelProviderConfig] = used.Name
	}
	if object.GetNamespace() != "" {
		configRef["kind"], labels[resource.LabelProviderConfigKind] = used.Kind.Kind, used.Kind.Kind
	}

	live, err := l.pass.Client.Get(ctx, l.usageRef())
	if err != nil || live != nil && equality.Semantic.DeepEqual(live.Object["providerConfigRef"], configRef) {
		return err
	}
	usage := l.usageRef().Empty()
	usage.SetLabels(labels)
	usage.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(object, object.GroupVersionKind())})
	usage.Object["providerConfigRef"] = configRef
	usage.Object["resourceRef"] = map[string]any{"apiVersion": object.GetAPIVersion(), "kind": object.GetKind(), "name": object.GetName(), "uid": string(object.GetUID())}
	if _, err := l.pass.Client.Apply(ctx, usage); err != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return fmt.Errorf("cannot record the use of %s: %w", used, err)
	}
	return nil
}

func (l *look) removeUsage(ctx context.Context) error {
	if l.provider.Config.None {
		return nil
	}
	usage, err := l.pass.Client.Get(ctx, l.usageRef())
	if usage != nil {
		_, err = l.pass.Client.Delete(ctx, usage, metav1.DeletePropagationBackground)
	}
	return err
}
