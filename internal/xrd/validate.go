package xrd

import (
	"fmt"

	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
)

// validate finds the mistakes that a CustomResourceDefinition's own validation would miss, or report
// under names that the XRD does not have.
func validate(x *v1.CompositeResourceDefinition) field.ErrorList {
	var problems field.ErrorList
	spec := field.NewPath("spec")
	if want := x.Spec.Names.Plural + "." + x.Spec.Group; x.Name != want {
		problems = append(problems, field.Invalid(field.NewPath("metadata", "name"), x.Name,
			fmt.Sprintf("must be %q: spec.names.plural, a dot and spec.group", want)))
	}
	problems = append(problems, metav1validation.ValidateLabelSelector(x.Spec.DefaultCompositionRevisionSelector,
		metav1validation.LabelSelectorValidationOptions{}, spec.Child("defaultCompositionRevisionSelector"))...)
	problems = append(problems, validateVersions(x.Spec.Versions, spec.Child("versions"))...)
	return append(problems, validateClaimNames(&x.Spec, spec.Child("claimNames"))...)
}

func validateVersions(versions []v1.DefinedVersion, path *field.Path) field.ErrorList {
	var problems field.ErrorList
	referenceable := 0
	for i, version := range versions {
		if !version.Referenceable {
			continue
		}
		referenceable++
		if !version.Served {
			problems = append(problems, field.Invalid(path.Index(i).Child("served"), false, "the referenceable version must be served"))
		}
	}
	if referenceable != 1 {
		problems = append(problems, field.Invalid(path, field.OmitValueType{},
			fmt.Sprintf("exactly one version must be referenceable, not %d", referenceable)))
	}
	return problems
}

func validateClaimNames(spec *v1.CompositeResourceDefinitionSpec, path *field.Path) field.ErrorList {
	if spec.ClaimNames == nil {
		return nil
	}
	if spec.Scope != v1.ScopeLegacyCluster {
		return field.ErrorList{field.Forbidden(path, "claims need scope LegacyCluster")}
	}
	var problems field.ErrorList
	for _, name := range []struct{ field, claim, composite string }{
		{"kind", spec.ClaimNames.Kind, spec.Names.Kind},
		{"plural", spec.ClaimNames.Plural, spec.Names.Plural},
		{"singular", spec.ClaimNames.Singular, spec.Names.Singular},
		{"listKind", spec.ClaimNames.ListKind, spec.Names.ListKind},
	} {
		if name.claim != "" && name.claim == name.composite {
			problems = append(problems, field.Invalid(path.Child(name.field), name.claim, "must differ from spec.names."+name.field))
		}
	}
	return problems
}
