package xrd

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
)

// The categories that kubectl get accepts in place of a kind.
const (
	categoryComposite = "composite"
	categoryClaim     = "claim"
)

// A role is what sets the CRD of composite resources apart from that of claims.
type role struct {
	names        extv1.CustomResourceDefinitionNames
	category     string
	scope        extv1.ResourceScope
	spec, status properties
	columns      []extv1.CustomResourceColumnDefinition
}

// CRDs returns the CustomResourceDefinitions of an XRD, as the API server would default them: that of
// its composite resources, then that of its claims if it offers any. The errors name the XRD's fields.
// Whether each schema is one that Kubernetes accepts is left to the API server's own validation.
func CRDs(x *v1.CompositeResourceDefinition) ([]*extv1.CustomResourceDefinition, error) {
	schemas, problems := parseSchemas(x)
	if problems = append(validate(x), problems...); len(problems) > 0 {
		return nil, problems.ToAggregate()
	}
	d := Digest(x)
	crds := []*extv1.CustomResourceDefinition{generate(x, schemas, compositeRole(d, x.Spec.Names))}
	if d.OffersClaim() {
		crds = append(crds, generate(x, schemas, claimRole(d, *x.Spec.ClaimNames)))
	}
	return crds, nil
}

// CRDNames returns the names of an XRD's CustomResourceDefinitions in the order of CRDs, valid or not.
func CRDNames(x *v1.CompositeResourceDefinition) []string {
	if x.Spec.ClaimNames == nil {
		return []string{x.Name}
	}
	return []string{x.Name, x.Spec.ClaimNames.Plural + "." + x.Spec.Group}
}

func parseSchemas(x *v1.CompositeResourceDefinition) ([]extv1.JSONSchemaProps, field.ErrorList) {
	var problems field.ErrorList
	schemas := make([]extv1.JSONSchemaProps, len(x.Spec.Versions))
	for i, version := range x.Spec.Versions {
		if version.Schema == nil || len(version.Schema.OpenAPIV3Schema.Raw) == 0 {
			continue
		}
		if err := json.Unmarshal(version.Schema.OpenAPIV3Schema.Raw, &schemas[i]); err != nil {
			path := field.NewPath("spec", "versions").Index(i).Child("schema", "openAPIV3Schema")
			problems = append(problems, field.Invalid(path, field.OmitValueType{}, err.Error()))
		}
	}
	return schemas, problems
}

func declaresObservedGeneration(schemas []extv1.JSONSchemaProps) bool {
	return slices.ContainsFunc(schemas, func(user extv1.JSONSchemaProps) bool {
		_, declared := user.Properties["status"].Properties[crossplane.FieldObservedGeneration]
		return declared
	})
}

func generate(x *v1.CompositeResourceDefinition, schemas []extv1.JSONSchemaProps, r role) *extv1.CustomResourceDefinition {
	if declaresObservedGeneration(schemas) {
		delete(r.status, crossplane.FieldObservedGeneration)
	}
	crd := &extv1.CustomResourceDefinition{
		TypeMeta: metav1.TypeMeta{APIVersion: extv1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"},
		ObjectMeta: metav1.ObjectMeta{
			Name:            r.names.Plural + "." + x.Spec.Group,
			Labels:          map[string]string{},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(x, v1.CompositeResourceDefinitionGroupVersionKind)},
		},
		Spec: extv1.CustomResourceDefinitionSpec{
			Group:      x.Spec.Group,
			Names:      *r.names.DeepCopy(),
			Scope:      r.scope,
			Conversion: x.Spec.Conversion.DeepCopy(),
		},
	}
	maps.Copy(crd.Labels, x.Labels)
	if x.Spec.Metadata != nil {
		maps.Copy(crd.Labels, x.Spec.Metadata.Labels)
		crd.Annotations = maps.Clone(x.Spec.Metadata.Annotations)
	}
	if !slices.Contains(crd.Spec.Names.Categories, r.category) {
		crd.Spec.Names.Categories = append(crd.Spec.Names.Categories, r.category)
	}
	for i, version := range x.Spec.Versions {
		subresources := &extv1.CustomResourceSubresources{Status: &extv1.CustomResourceSubresourceStatus{}}
		if version.Subresources != nil {
			subresources.Scale = version.Subresources.Scale.DeepCopy()
		}
		crd.Spec.Versions = append(crd.Spec.Versions, extv1.CustomResourceDefinitionVersion{
			Name:                     version.Name,
			Served:                   version.Served,
			Storage:                  version.Referenceable,
			Deprecated:               version.Deprecated,
			DeprecationWarning:       version.DeprecationWarning,
			Schema:                   &extv1.CustomResourceValidation{OpenAPIV3Schema: rootSchema(schemas[i].DeepCopy(), r)},
			Subresources:             subresources,
			AdditionalPrinterColumns: slices.Concat(version.AdditionalPrinterColumns, r.columns),
		})
	}
	extv1.SetDefaults_CustomResourceDefinitionSpec(&crd.Spec)
	if webhook := crd.Spec.Conversion.Webhook; webhook != nil && webhook.ClientConfig != nil && webhook.ClientConfig.Service != nil {
		extv1.SetDefaults_ServiceReference(webhook.ClientConfig.Service)
	}
	return crd
}

// maxNameLength is the limit of a label's value, which the name of a claim or composite resource becomes.
const maxNameLength int64 = 63

func rootSchema(user *extv1.JSONSchemaProps, r role) *extv1.JSONSchemaProps {
	nameLength := maxNameLength
	if limit := user.Properties["metadata"].Properties["name"].MaxLength; limit != nil {
		nameLength = min(nameLength, *limit)
	}
	spec := section(user.Properties["spec"], r.spec)
	if preserve := user.Properties["spec"].XPreserveUnknownFields; preserve != nil && *preserve {
		spec.XPreserveUnknownFields = preserve
	}
	status := section(user.Properties["status"], r.status)
	// The API server refuses a CRD whose default breaks one of its own rules, and a rule at the root may ask whether there is a status.
	asked := slices.ContainsFunc(user.XValidations, func(rule extv1.ValidationRule) bool { return strings.Contains(rule.Rule, "status") })
	if _, reported := r.status[crossplane.FieldObservedGeneration]; reported && !asked && len(status.Required)+len(status.OneOf)+len(status.XValidations) == 0 {
		status.Default = &extv1.JSON{Raw: fmt.Appendf(nil, `{%q:%d}`, crossplane.FieldObservedGeneration, crossplane.NeverObserved)}
	}
	return &extv1.JSONSchemaProps{
		Type:         "object",
		Description:  user.Description,
		XValidations: user.XValidations,
		Required:     []string{"spec"},
		Properties: properties{
			"apiVersion": {Type: "string"},
			"kind":       {Type: "string"},
			"metadata":   {Type: "object", Properties: properties{"name": {Type: "string", MaxLength: &nameLength}}},
			"spec":       spec,
			"status":     status,
		},
	}
}

// section keeps those parts of a user's spec or status that cannot get in the machinery's way.
func section(user extv1.JSONSchemaProps, machinery properties) extv1.JSONSchemaProps {
	all := properties{}
	maps.Copy(all, user.Properties)
	for name, property := range machinery {
		all[name] = *property.DeepCopy()
	}
	return extv1.JSONSchemaProps{
		Type:         "object",
		Description:  user.Description,
		Properties:   all,
		Required:     user.Required,
		OneOf:        user.OneOf,
		XValidations: user.XValidations,
	}
}
