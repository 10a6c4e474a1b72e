package crd

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/managed/crd/blocks"
)

var readBlocks = sync.OnceValue(func() map[string]external.Shape {
	shapes, err := external.ReadShapes(blocks.Schemas)
	if err != nil {
		panic(err) // The files are generated and embedded.
	}
	return shapes
})

// block returns a copy of the schema of a shared field.
func block(name string, namespaced bool) extv1.JSONSchemaProps {
	scope := "Cluster"
	if namespaced {
		scope = "Namespaced"
	}
	found := readBlocks()[scope].Spec.Properties[name]
	return *found.DeepCopy()
}

func managedSchema(kind external.Kind, namespaced bool) extv1.JSONSchemaProps {
	spec := merged(kind.Spec, block("managed", namespaced))
	forProvider := spec.Properties["forProvider"]
	forProvider.Type = "object"
	if !slices.Contains(spec.Required, "forProvider") {
		spec.Required = append(spec.Required, "forProvider")
	}

	if kind.Prepare != nil {
		kind.AlwaysRequired = forProvider.Required
	}
	// A required field may come from initProvider, and is not needed to observe, so a rule stands in.
	for _, field := range forProvider.Required {
		if celName.MatchString(field) && !slices.Contains(kind.AlwaysRequired, field) {
			spec.XValidations = append(spec.XValidations, requiredRule(field, kind.ValuesFrom))
		}
	}
	forProvider.Required = kind.AlwaysRequired
	if kind.ValuesFrom {
		put(&spec, "valuesFrom", block("valuesFrom", namespaced))
	}

	initProvider := *forProvider.DeepCopy()
	initProvider.Description = "Settings that count only when the external resource is created, for the fields that forProvider leaves out."
	initProvider.XValidations, initProvider.Required = nil, nil
	dropDefaults(&initProvider)

	for _, reference := range kind.References {
		named := described(block("reference", namespaced), "Takes %s from the %s of this name.", reference.Field, reference.To.Kind)
		if reference.List {
			named = listOf(named)
		}
		put(&forProvider, reference.RefField(), named)
		put(&forProvider, reference.SelectorField(),
			described(block("selector", namespaced), "Takes %s from a %s with these labels.", reference.Field, reference.To.Kind))
	}
	for _, input := range kind.Secrets {
		put(&forProvider, input.Field, secretSchema(input, namespaced))
	}
	put(&spec, "forProvider", forProvider)
	if kind.Prepare == nil {
		put(&spec, "initProvider", initProvider)
	}

	return extv1.JSONSchemaProps{
		Type:        "object",
		Description: kind.Description,
		Required:    []string{"spec"},
		Properties:  map[string]extv1.JSONSchemaProps{"spec": spec, "status": merged(kind.Status, block("managedStatus", namespaced))},
	}
}

func configSchema(config external.ConfigKind, namespaced bool) extv1.JSONSchemaProps {
	spec := *config.Spec.DeepCopy()
	spec.Type = "object"
	if config.StandardCredentials {
		put(&spec, "credentials", block("credentials", namespaced))
		spec.Required = append(spec.Required, "credentials")
	}
	for _, path := range config.SecretRefs {
		put(&spec, path, block("secret", namespaced))
	}
	for _, input := range config.Secrets {
		edit(&spec, input.Field, func(parent *extv1.JSONSchemaProps, name string) {
			if _, own := parent.Properties[name]; !own {
				put(parent, name, secretSchema(input, namespaced))
			}
		})
	}
	root := extv1.JSONSchemaProps{
		Type:        "object",
		Description: config.Description,
		Properties:  map[string]extv1.JSONSchemaProps{"spec": spec, "status": block("configStatus", namespaced)},
	}
	if len(spec.Required) > 0 {
		root.Required = []string{"spec"}
	}
	return root
}

func secretSchema(input external.SecretInput, namespaced bool) extv1.JSONSchemaProps {
	name := "secretKey"
	if input.Form == external.WholeSecret {
		name = "secret"
	}
	field := described(block(name, namespaced), "%s", input.Description)
	if input.Form == external.ManyKeys {
		return listOf(field)
	}
	return field
}

// listOf moves the item's description to the list.
func listOf(item extv1.JSONSchemaProps) extv1.JSONSchemaProps {
	list := extv1.JSONSchemaProps{Type: "array", Description: item.Description, Items: &extv1.JSONSchemaPropsOrArray{Schema: &item}}
	item.Description = ""
	return list
}

// celName matches the fields that a rule can name. The provider itself misses any other.
var celName = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9]*$`)

// celKeywords are the field names that CEL spells with two underscores on each side.
var celKeywords = strings.Fields("true false null in as break const continue else for function if import let loop package namespace return var void while")

func requiredRule(field string, valuesFrom bool) extv1.ValidationRule {
	name := field
	if slices.Contains(celKeywords, field) {
		name = "__" + field + "__"
	}
	rule := extv1.ValidationRule{
		Rule: fmt.Sprintf("has(self.forProvider.%[1]s) || (has(self.initProvider) && has(self.initProvider.%[1]s)) || "+
			"!('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)", name),
		Message: fmt.Sprintf("spec.forProvider.%s is required", field),
	}
	if valuesFrom {
		rule.Rule += " || has(self.valuesFrom)"
	}
	return rule
}

// merged returns a provider's own object schema with the shared fields added.
func merged(own, shared extv1.JSONSchemaProps) extv1.JSONSchemaProps {
	all := *own.DeepCopy()
	all.Type = "object"
	maps.Copy(shared.Properties, all.Properties)
	all.Properties = shared.Properties
	if len(all.Required) == 0 { // A default must be valid.
		all.Default = shared.Default
	}
	return all
}

func described(field extv1.JSONSchemaProps, format string, args ...any) extv1.JSONSchemaProps {
	field.Description = fmt.Sprintf(format, args...)
	return field
}

// put sets the field at a dotted path, making the objects on the way.
func put(object *extv1.JSONSchemaProps, path string, field extv1.JSONSchemaProps) {
	name, rest, nested := strings.Cut(path, ".")
	switch inner := contentOf(object, name); {
	case inner != nil && name == "*":
		put(inner, rest, field)
	case inner != nil:
		put(inner, path, field)
	case object.XPreserveUnknownFields == nil:
		if object.Type = "object"; object.Properties == nil {
			object.Properties = map[string]extv1.JSONSchemaProps{}
		}
		if nested {
			parent := object.Properties[name]
			put(&parent, rest, field)
			field = parent
		}
		object.Properties[name] = field
	}
}

// edit calls change with the object that is to hold the last field of a path, if the schema describes it.
func edit(object *extv1.JSONSchemaProps, path string, change func(parent *extv1.JSONSchemaProps, name string)) {
	name, rest, nested := strings.Cut(path, ".")
	child, found := object.Properties[name]
	switch inner := contentOf(object, name); {
	case inner != nil && name == "*":
		edit(inner, rest, change)
	case inner != nil:
		edit(inner, path, change)
	case !nested:
		change(object, name)
	case found:
		edit(&child, rest, change)
		object.Properties[name] = child
	}
}

// contentOf returns the schema of a list's items or, for the step "*", of a map's entries.
func contentOf(field *extv1.JSONSchemaProps, step string) *extv1.JSONSchemaProps {
	switch {
	case field.Items != nil:
		return field.Items.Schema
	case field.AdditionalProperties != nil && step == "*":
		return field.AdditionalProperties.Schema
	}
	return nil
}

func dropDefaults(field *extv1.JSONSchemaProps) {
	field.Default = nil
	for name, child := range field.Properties {
		dropDefaults(&child)
		field.Properties[name] = child
	}
}
