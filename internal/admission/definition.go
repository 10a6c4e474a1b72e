package admission

import (
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/xrd"
)

// sampleSize is how many instances are enough to name some in a refusal.
const sampleSize = 10

// Definitions refuses an XRD that cannot be served, and, unless an annotation consents, any edit or deletion
// of an XRD, or deletion of its CRDs or those of managed resources, that would lose what users have stored.
type Definitions struct {
	Client *kube.Client
}

// Concerns implements Reviewer.
func (Definitions) Concerns(kind schema.GroupKind, operation admissionv1.Operation, _ map[string]string) bool {
	return kind == v1.CompositeResourceDefinitionGroupVersionKind.GroupKind() ||
		kind == kube.CRDKind.GroupKind() && operation == admissionv1.Delete
}

// Review implements Reviewer.
func (d Definitions) Review(ctx context.Context, request Request) ([]string, error) {
	switch {
	case request.Operation != admissionv1.Delete:
		return d.reviewWrite(ctx, request)
	case xrd.Consents(request.Old, v1.AnnotationDeleteInstances):
		return nil, nil
	case request.Kind.GroupKind() == kube.CRDKind.GroupKind():
		return nil, d.reviewCRDDeletion(ctx, request.Old)
	default:
		return nil, d.reviewDeletion(ctx, request.Old)
	}
}

func (d Definitions) reviewDeletion(ctx context.Context, object *unstructured.Unstructured) error {
	x, err := xrd.Decode(object)
	if err != nil {
		return err
	}
	var instances []*unstructured.Unstructured
	for _, name := range xrd.CRDNames(x) {
		crd, err := d.crd(ctx, name)
		if err != nil {
			return err
		}
		if crd == nil || xrd.CheckOwner(x, crd) != nil {
			continue
		}
		some, err := d.instances(ctx, crd, sampleSize)
		if err != nil {
			return err
		}
		// Claims go first, since their names are the ones that people know.
		instances = append(some, instances...)
	}
	return refuseToDelete(instances, "xrd", x.Name)
}

// reviewCRDDeletion also stands between the instances and the garbage collector, which deletes a CRD that
// was restored with the UID that its XRD once had.
func (d Definitions) reviewCRDDeletion(ctx context.Context, object *unstructured.Unstructured) error {
	crd, err := kube.Decode[extv1.CustomResourceDefinition](object)
	if err != nil {
		return err
	}
	if name := xrd.OwnerOf(object); name != "" {
		owner, err := d.Client.GetLive(ctx, kube.Ref{Kind: v1.CompositeResourceDefinitionGroupVersionKind, Name: name})
		if err != nil || owner != nil && metav1.IsControlledBy(object, owner) && xrd.Consents(owner, v1.AnnotationDeleteInstances) {
			return err
		}
	} else if !custody.IsManaged(object) {
		return nil
	}
	instances, err := d.instances(ctx, crd, sampleSize)
	if err != nil {
		return err
	}
	return refuseToDelete(instances, "crd", crd.Name)
}

func refuseToDelete(instances []*unstructured.Unstructured, resource, name string) error {
	if len(instances) == 0 {
		return nil
	}
	return fmt.Errorf("this would also delete %s, and all that they are made of; delete those first, or allow it with: %s",
		kube.NameSome(instances), xrd.HowToConsent(resource, name, v1.AnnotationDeleteInstances))
}

// crd returns nil if there is none.
func (d Definitions) crd(ctx context.Context, name string) (*extv1.CustomResourceDefinition, error) {
	object, err := d.Client.GetLive(ctx, kube.Ref{Kind: kube.CRDKind, Name: name})
	if object == nil || err != nil {
		return nil, err
	}
	return kube.Decode[extv1.CustomResourceDefinition](object)
}

func (d Definitions) instances(ctx context.Context, crd *extv1.CustomResourceDefinition, limit int64) ([]*unstructured.Unstructured, error) {
	if !apihelpers.IsCRDConditionTrue(crd, extv1.Established) {
		return nil, nil
	}
	kind := xrd.StoredKind(crd)
	for _, version := range crd.Spec.Versions {
		// A provider may store a version that it no longer serves.
		if version.Served && !apihelpers.HasServedCRDVersion(crd, kind.Version) {
			kind.Version = version.Name
		}
	}
	instances, err := d.Client.ListLive(ctx, kind, "", limit)
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether any %s would be harmed: %w", crd.Spec.Names.Kind, err)
	}
	return instances, nil
}
