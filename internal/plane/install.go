package plane

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	extclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"k8s.io/client-go/util/retry"

	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/xrd"
)

const (
	establishTimeout = 2 * time.Minute
	concurrentWrites = 8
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
	writing := make(chan struct{}, concurrentWrites)
	for _, definition := range definitions {
		group.Go(func() error {
			var stored *extv1.CustomResourceDefinition
			err := retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
				writing <- struct{}{}
				defer func() { <-writing }()
				stored, err = writeCRD(ctx, crds, definition)
				return err
			})
			if err == nil {
				err = awaitEstablished(ctx, crds, stored)
			}
			if err != nil {
				return fmt.Errorf("cannot install CustomResourceDefinition %s: %w", definition.Name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func writeCRD(ctx context.Context, crds extclient.CustomResourceDefinitionInterface, definition *extv1.CustomResourceDefinition) (*extv1.CustomResourceDefinition, error) {
	encoded, err := json.Marshal(definition)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(encoded)
	digest := hex.EncodeToString(sum[:])

	stored, err := crds.Get(ctx, definition.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		created := definition.DeepCopy()
		metav1.SetMetaDataAnnotation(&created.ObjectMeta, custody.AnnotationDigest, digest)
		return crds.Create(ctx, created, metav1.CreateOptions{})
	case err == nil && slices.ContainsFunc(stored.OwnerReferences, custody.IsPackages):
		return nil, errors.New("a provider's package has it")
	case err == nil && stored.Annotations[custody.AnnotationDigest] != digest:
		next := definition.DeepCopy()
		xrd.KeepStoredVersions(stored, next) // Those of Crossplane, or of a provider's package.
		stored.Spec = next.Spec
		stored.Labels = labels.Merge(stored.Labels, definition.Labels)
		stored.Annotations = labels.Merge(stored.Annotations, definition.Annotations)
		stored.Annotations[custody.AnnotationDigest] = digest
		return crds.Update(ctx, stored, metav1.UpdateOptions{})
	}
	return stored, err
}

func awaitEstablished(ctx context.Context, crds extclient.CustomResourceDefinitionInterface, stored *extv1.CustomResourceDefinition) error {
	if done, err := established(stored); done || err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, establishTimeout)
	defer cancel()
	changes := &cache.ListWatch{WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, stored.Name).String()
		return crds.Watch(ctx, options)
	}}
	_, err := watchtools.Until(ctx, stored.ResourceVersion, changes, func(event watch.Event) (bool, error) {
		crd, ok := event.Object.(*extv1.CustomResourceDefinition)
		if !ok {
			return false, apierrors.FromObject(event.Object)
		}
		return established(crd)
	})
	return err
}

func established(crd *extv1.CustomResourceDefinition) (bool, error) {
	if apihelpers.IsCRDConditionTrue(crd, extv1.Established) {
		return true, nil
	}
	if names := apihelpers.FindCRDCondition(crd, extv1.NamesAccepted); names != nil && names.Status == extv1.ConditionFalse {
		return false, fmt.Errorf("its names were refused: %s", names.Message)
	}
	return false, nil
}
