package admission

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/xrd"
)

// mostLosses is how many dropped fields a message names.
const mostLosses = 10

func (d Definitions) reviewWrite(ctx context.Context, request Request) ([]string, error) {
	// Finalizers and consent can be edited even on an XRD that is broken.
	if request.keepsSpec() {
		return nil, nil
	}
	x, err := xrd.Decode(request.Object)
	if err != nil {
		return nil, err
	}
	crds, err := xrd.CRDs(x)
	if err != nil {
		return nil, err
	}
	var warnings, losses []string
	for _, next := range crds {
		if err := validateCRD(ctx, next); err != nil {
			return nil, err
		}
		live, err := d.crd(ctx, next.Name)
		if err != nil {
			return nil, err
		}
		if live == nil {
			continue
		}
		if taken := xrd.CheckOwner(x, live); taken != nil {
			warnings = append(warnings, next.Spec.Names.Kind+" cannot be served: "+taken.Error())
			continue
		}
		lost, err := d.losses(ctx, live, next)
		if err != nil {
			return nil, err
		}
		losses = append(losses, lost...)
	}
	if len(losses) == 0 {
		return warnings, nil
	}
	dropped := strings.Join(losses[:min(len(losses), mostLosses)], ", ")
	if !xrd.Consents(x, v1.AnnotationDropFields) {
		return warnings, fmt.Errorf("this would drop what is stored: %s; keep it in the XRD, or allow the loss with the annotation %s: %s",
			dropped, v1.AnnotationDropFields, v1.Allow)
	}
	return append(warnings, "this drops what is stored: "+dropped), nil
}

// losses names the versions and fields that stored objects use and that next lacks.
func (d Definitions) losses(ctx context.Context, live, next *extv1.CustomResourceDefinition) ([]string, error) {
	if equality.Semantic.DeepEqual(live.Spec.Versions, next.Spec.Versions) {
		return nil, nil
	}
	instances, err := d.instances(ctx, live, 0)
	if len(instances) == 0 || err != nil {
		return nil, err
	}
	var losses []string
	for _, version := range xrd.KeepStoredVersions(live, next) {
		if slices.ContainsFunc(live.Spec.Versions, func(v extv1.CustomResourceDefinitionVersion) bool { return v.Name == version && v.Served }) {
			losses = append(losses, fmt.Sprintf("version %s of %s", version, live.Spec.Names.Kind))
		}
	}
	dropped, err := xrd.DroppedFields(live, next, instances)
	if err != nil {
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(dropped)) {
		losses = append(losses, fmt.Sprintf("%s of %s", path, kube.RefOf(dropped[path])))
	}
	return losses, nil
}

func validateCRD(ctx context.Context, crd *extv1.CustomResourceDefinition) error {
	var causes []string
	for _, problem := range CRDProblems(ctx, crd) {
		causes = append(causes, problem.Error())
	}
	if len(causes) == 0 {
		return nil
	}
	return errors.New("CRD " + crd.Name + " would be invalid: " + strings.Join(causes, "; "))
}

// CRDProblems runs the API server's own checks on a CRD that is to be created.
func CRDProblems(ctx context.Context, crd *extv1.CustomResourceDefinition) field.ErrorList {
	crd = crd.DeepCopy()
	crd.OwnerReferences = nil // An XRD that is being created may have no UID yet.
	extv1.SetObjectDefaults_CustomResourceDefinition(crd)
	var internal apiextensions.CustomResourceDefinition
	if err := extv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(crd, &internal, nil); err != nil {
		return field.ErrorList{field.Invalid(field.NewPath("spec"), field.OmitValueType{}, err.Error())}
	}
	problems := validation.ValidateCustomResourceDefinition(ctx, &internal)
	for _, problem := range problems {
		// Where all versions agree, the checks speak of fields that only an older API of CRDs had.
		problem.Field = strings.Replace(problem.Field, "spec.validation.", "spec.versions[*].schema.", 1)
		if kind := reflect.ValueOf(problem.BadValue).Kind(); kind == reflect.Slice || kind == reflect.Struct || kind == reflect.Pointer {
			problem.BadValue = field.OmitValueType{}
		}
	}
	return problems
}
