package cluster

import (
	"context"
	"fmt"
	"strings"
	"time"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	extclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"
	"k8s.io/utils/lru"

	"github.com/monoplane/monoplane/internal/managed/conversion"
)

const (
	schemasKept   = 64
	schemaTimeout = 20 * time.Second
	crdsInAPage   = 50
)

// ownConversion returns where a CRD's conversions are sent, if that is to Monoplane.
func ownConversion(crd *extv1.CustomResourceDefinition) *extv1.WebhookClientConfig {
	if crd.Spec.Conversion == nil || crd.Spec.Conversion.Webhook == nil || crd.Spec.Conversion.Webhook.ClientConfig == nil {
		return nil
	}
	config := crd.Spec.Conversion.Webhook.ClientConfig
	if to := config.Service; to == nil || to.Name != serviceName || to.Path == nil || !strings.HasPrefix(*to.Path, conversion.Path) {
		return nil
	}
	return config
}

func (r *replica) addressCRD(crd *extv1.CustomResourceDefinition) {
	if config := ownConversion(crd); config != nil {
		config.Service.Namespace, config.CABundle = r.options.Plane.Namespace, r.certificates.Current().Bundle()
	}
}

// readdressCRDs gives the stored CRDs the current authority.
func (r *replica) readdressCRDs(ctx context.Context) error {
	client, err := extclient.NewForConfig(r.options.Config)
	if err != nil {
		return err
	}
	crds := client.CustomResourceDefinitions()
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return crds.List(ctx, options)
	})
	pages.PageSize, pages.PageBufferSize = crdsInAPage, 1
	return pages.EachListItem(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
		crd, ok := object.(*extv1.CustomResourceDefinition)
		if !ok {
			return nil
		}
		before := crd.Spec.Conversion.DeepCopy()
		if r.addressCRD(crd); equality.Semantic.DeepEqual(before, crd.Spec.Conversion) {
			return nil
		}
		_, err := crds.Update(ctx, crd, metav1.UpdateOptions{})
		return err
	})
}

// schemas reads the CRDs that conversions are asked for. They are large, so each is fetched again only when it has changed.
type schemas struct {
	lifetime context.Context
	versions metadata.ResourceInterface
	crds     extclient.CustomResourceDefinitionInterface
	kept     *lru.Cache
}

func newSchemas(lifetime context.Context, config *rest.Config) (*schemas, error) {
	versions, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	client, err := extclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &schemas{
		lifetime: lifetime, versions: versions.Resource(extv1.SchemeGroupVersion.WithResource("customresourcedefinitions")),
		crds: client.CustomResourceDefinitions(), kept: lru.New(schemasKept),
	}, nil
}

func (s *schemas) get(name string) (*extv1.CustomResourceDefinition, error) {
	ctx, cancel := context.WithTimeout(s.lifetime, schemaTimeout)
	defer cancel()
	latest, err := s.versions.Get(ctx, name, metav1.GetOptions{ResourceVersion: "0"})
	if err != nil {
		return nil, err
	}
	kept, _ := s.kept.Get(name)
	if crd, ok := kept.(*extv1.CustomResourceDefinition); ok && crd.UID == latest.UID && crd.Generation >= latest.Generation {
		return crd, nil
	}
	crd, err := s.crds.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	if ownConversion(crd) == nil {
		return nil, fmt.Errorf("%s is not converted by Monoplane", name)
	}
	s.kept.Add(name, crd)
	return crd, nil
}
