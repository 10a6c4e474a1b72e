package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/xrd"
)

// definitionOf returns the subject's XRD. Without one, it goes by how the subject looks and by the usual names of claims.
func definitionOf(world *World, subject *unstructured.Unstructured, compositions []composition) (xrd.Definition, error) {
	kind := subject.GroupVersionKind()
	if definition, known := world.Kinds.Definition(kind.GroupKind()); known {
		if schema, err := world.Kinds.Schema(kind); schema == nil {
			return definition, cmp.Or(err, fmt.Errorf("the XRD %s does not serve %s; use %s", definition.Name, kind.GroupVersion(), definition.Composite.GroupVersion()))
		}
		return definition, nil
	}
	definition := xrd.Definition{Composite: kind, Scope: v1.ScopeLegacyCluster, DefaultUpdatePolicy: v1.UpdateAutomatic}
	for _, candidate := range compositions {
		if candidate.Spec.CompositeTypeRef.GroupVersionKind() != kind {
			continue
		}
		if subject.GetNamespace() != "" {
			definition.Scope = v1.ScopeNamespaced
		} else if function.Field[function.Object](subject.Object, "spec", "crossplane") != nil {
			definition.Scope = v1.ScopeCluster
		}
		return definition, nil
	}
	for _, candidate := range compositions {
		composite := candidate.Spec.CompositeTypeRef.GroupVersionKind()
		if composite.GroupVersion() == kind.GroupVersion() && (composite.Kind == "X"+kind.Kind || composite.Kind == "Composite"+kind.Kind) {
			definition.Composite, definition.Claim = composite, kind
			return definition, nil
		}
	}
	return definition, fmt.Errorf("%w; if %s is a claim, give its XRD", mismatch(kind, compositions), kind.Kind)
}

// store makes the XR as a plane would hold it, with the same UID, and so the same names, on every run.
func (o *Output) store(world *World, subject *unstructured.Unstructured) error {
	o.XR = subject.DeepCopy()
	if o.XR.GetName() == "" {
		return fmt.Errorf("the %s needs a metadata.name", o.XR.GetKind())
	}
	isClaim := o.XR.GetKind() == o.Definition.Claim.Kind
	if isClaim || o.Definition.Scope == v1.ScopeNamespaced {
		o.XR.SetNamespace(cmp.Or(o.XR.GetNamespace(), metav1.NamespaceDefault))
	} else {
		o.XR.SetNamespace("")
	}
	if isClaim {
		if err := o.conform(world); err != nil {
			return err
		}
		o.XR.SetGroupVersionKind(o.Definition.Claim)
		name := xrd.CompositeName(o.XR.GetName(), string(stableUID(o.XR))[:xrd.ClaimSuffixLength])
		o.XR = o.Definition.DesiredComposite(o.XR, cmp.Or(function.Field[string](o.XR.Object, "spec", "resourceRef", "name"), name), nil)
	}
	if err := o.conform(world); err != nil {
		return err
	}
	o.XR.SetGroupVersionKind(o.Definition.Composite)
	o.XR.SetUID(cmp.Or(o.XR.GetUID(), stableUID(o.XR)))
	return nil
}

func (o *Output) conform(world *World) error {
	if o.XR.Object["spec"] == nil {
		o.XR.Object["spec"] = function.Object{}
	}
	dropped, err := world.Kinds.Conform(o.XR.GroupVersionKind(), o.XR.Object)
	if len(dropped) > 0 {
		o.Warnings = append(o.Warnings, fmt.Sprintf("%s has %s, which the XRD does not declare, so the Composition does not see it",
			kube.RefOf(o.XR), strings.Join(dropped, ", ")))
	}
	return err
}

func stableUID(object *unstructured.Unstructured) types.UID {
	identity := strings.Join([]string{object.GroupVersionKind().String(), object.GetNamespace(), object.GetName()}, "\x00")
	return types.UID(uuid.NewSHA1(uuid.Nil, []byte(identity)).String())
}
