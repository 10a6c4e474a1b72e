package definition

import (
	"context"
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/xrd"
)

// A definedKind is what exists of one of an XRD's kinds.
type definedKind struct {
	*role
	// object and crd are two forms of the kind's CRD. They are nil if there is none, or if it is taken.
	object *unstructured.Unstructured
	crd    *extv1.CustomResourceDefinition
	// taken says whose the CRD is, if it is not this XRD's.
	taken error
}

type getter func(context.Context, kube.Ref) (*unstructured.Unstructured, error)

func (r *reconciler) observe(ctx context.Context, get getter, x *v1.CompositeResourceDefinition) ([]*definedKind, error) {
	var kinds []*definedKind
	for i, name := range xrd.CRDNames(x) {
		kind := &definedKind{role: r.roles[i]}
		if err := kind.set(get(ctx, kube.Ref{Kind: kube.CRDKind, Name: name})); err != nil {
			return nil, err
		}
		if kind.crd != nil {
			if taken := xrd.CheckOwner(x, kind.crd); taken != nil {
				kind = &definedKind{role: kind.role, taken: taken}
			}
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}

// set takes the result of a read or a write of the CRD.
func (k *definedKind) set(object *unstructured.Unstructured, err error) error {
	if object == nil || object == k.object || err != nil {
		return err
	}
	crd, err := kube.Decode[extv1.CustomResourceDefinition](object)
	if err != nil {
		return err
	}
	k.object, k.crd = object, crd
	return nil
}

func (k *definedKind) served() bool {
	return k.crd != nil && apihelpers.IsCRDConditionTrue(k.crd, extv1.Established)
}

func (k *definedKind) adopt(ctx context.Context, pass *loop.Pass) error {
	if k.crd == nil {
		return nil
	}
	return k.set(pass.Client.Adopt(ctx, k.object, pass.Object))
}

// converge brings the CRD to what is wanted, and says what keeps it from being served that way.
func (k *definedKind) converge(ctx context.Context, pass *loop.Pass, wanted *extv1.CustomResourceDefinition) error {
	if k.taken != nil {
		return loop.Waiting(k.taken)
	}
	if k.crd != nil {
		if k.crd.DeletionTimestamp != nil {
			return loop.Waiting(fmt.Errorf("CRD %s is being deleted, and is made again once its objects are gone", k.crd.Name))
		}
		xrd.KeepStoredVersions(k.crd, wanted)
	}
	if err := k.adopt(ctx, pass); err != nil {
		return err
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(wanted)
	if err != nil {
		return err
	}
	delete(content, "status")
	if err := k.set(apply.Object(ctx, pass.Client, fieldManager, &unstructured.Unstructured{Object: content}, k.object)); apierrors.IsInvalid(err) {
		return loop.Waiting(err)
	} else if err != nil {
		return fmt.Errorf("cannot apply CRD %s: %w", wanted.Name, err)
	}
	if names := apihelpers.FindCRDCondition(k.crd, extv1.NamesAccepted); names != nil && names.Status == extv1.ConditionFalse {
		return loop.Waiting(fmt.Errorf("the names of CRD %s clash with another kind's in group %s: %s", k.crd.Name, k.crd.Spec.Group, names.Message))
	}
	return nil
}

// report says nothing of a CRD that the API server has yet to establish, which takes it a moment.
func (k *definedKind) report(pass *loop.Pass, problem error) {
	switch {
	case problem != nil && k.served():
		pass.SetCondition(crossplane.False(k.condition, reasonCannotServe, fmt.Sprintf("%s is served as it was before: %v", k.crd.Spec.Names.Kind, problem)))
	case problem != nil:
		pass.SetCondition(crossplane.False(k.condition, reasonCannotServe, problem.Error()))
	case k.served():
		pass.SetCondition(crossplane.True(k.condition, "Watching"+k.noun))
	}
}
