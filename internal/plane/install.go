package plane

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	extclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
)

const (
	// digestAnnotation holds a hash of the CRD as it was installed. The stored CRD cannot be compared, as it has defaults.
	digestAnnotation = "monoplane.dev/installed-digest"
	establishTimeout = 2 * time.Minute
)

func installNamespace(ctx context.Context, config *rest.Config) error {
	client, err := coreclient.NewForConfig(config)
	if err != nil {
		return err
	}
	_, err = client.Namespaces().Get(ctx, Namespace, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		_, err = client.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: Namespace}}, metav1.CreateOptions{})
	}
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("cannot create namespace %s: %w", Namespace, err)
	}
	return nil
}

func installCRDs(ctx context.Context, config *rest.Config, definitions []*extv1.CustomResourceDefinition) error {
	config = rest.CopyConfig(config)
	config.ContentType = runtime.ContentTypeProtobuf
	client, err := extclient.NewForConfig(config)
	if err != nil {
		return err
	}
	crds := client.CustomResourceDefinitions()
	group, ctx := errgroup.WithContext(ctx)
	for _, definition := range definitions {
		group.Go(func() error {
			err := retry.RetryOnConflict(retry.DefaultBackoff, func() error { return writeCRD(ctx, crds, definition) })
			if err == nil {
				err = awaitEstablished(ctx, crds, definition.Name)
			}
			if err != nil {
				return fmt.Errorf("cannot install CustomResourceDefinition %s: %w", definition.Name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func writeCRD(ctx context.Context, crds extclient.CustomResourceDefinitionInterface, definition *extv1.CustomResourceDefinition) error {
	encoded, err := json.Marshal(definition)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(encoded)
	digest := hex.EncodeToString(sum[:])

	stored, err := crds.Get(ctx, definition.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		created := definition.DeepCopy()
		metav1.SetMetaDataAnnotation(&created.ObjectMeta, digestAnnotation, digest)
		_, err = crds.Create(ctx, created, metav1.CreateOptions{})
	case err == nil && stored.Annotations[digestAnnotation] != digest:
		stored.Spec = definition.Spec
		stored.Labels = labels.Merge(stored.Labels, definition.Labels)
		stored.Annotations = labels.Merge(stored.Annotations, definition.Annotations)
		stored.Annotations[digestAnnotation] = digest
		_, err = crds.Update(ctx, stored, metav1.UpdateOptions{})
	}
	return err
}

func awaitEstablished(ctx context.Context, crds extclient.CustomResourceDefinitionInterface, name string) error {
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, establishTimeout, true, func(ctx context.Context) (bool, error) {
		stored, err := crds.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		if apihelpers.IsCRDConditionTrue(stored, extv1.Established) {
			return true, nil
		}
		if names := apihelpers.FindCRDCondition(stored, extv1.NamesAccepted); names != nil && names.Status == extv1.ConditionFalse {
			return false, fmt.Errorf("its names were refused: %s", names.Message)
		}
		return false, nil
	})
}
