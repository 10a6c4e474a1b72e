package view

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

const mostFields = 600

// Fields are those of a schema, each followed by its own.
type Fields struct {
	Items   []Field `json:"items,omitempty"`
	Omitted int     `json:"omitted,omitempty"`
}

// A Field is one of a schema.
type Field struct {
	Name        string `json:"name"`
	Path        string `json:"path"`
	Depth       int    `json:"depth"`
	Type        string `json:"type"`
	Required    bool   `json:"required,omitempty"`
	Description string `json:"description,omitempty"`
	Rules       []Rule `json:"rules,omitempty"`
}

// A Rule is a default, or a limit on the value.
type Rule struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

func fieldsOf(path string, section extv1.JSONSchemaProps) (fields Fields) {
	fields.add(path, 0, section)
	return fields
}

// add puts the required fields first.
func (f *Fields) add(path string, depth int, parent extv1.JSONSchemaProps) {
	if element, suffix := elementOf(parent); element != nil {
		f.add(path+suffix, depth, *element)
	}
	names := slices.Sorted(maps.Keys(parent.Properties))
	for _, required := range []bool{true, false} {
		for _, name := range names {
			if slices.Contains(parent.Required, name) != required {
				continue
			}
			field := parent.Properties[name]
			if len(f.Items) == mostFields {
				f.Omitted++
			} else {
				f.Items = append(f.Items, Field{name, path + "." + name, depth, typeOf(field), required, field.Description, rulesOf(field)})
			}
			f.add(path+"."+name, depth+1, field)
		}
	}
}

// elementOf returns the schema of a list's items or a map's values, and how a path leads to one.
func elementOf(field extv1.JSONSchemaProps) (*extv1.JSONSchemaProps, string) {
	switch {
	case field.Items != nil:
		return field.Items.Schema, "[]"
	case field.AdditionalProperties != nil:
		return field.AdditionalProperties.Schema, ".*"
	}
	return nil, ""
}

func typeOf(field extv1.JSONSchemaProps) string {
	switch element, _ := elementOf(field); {
	case field.XIntOrString:
		return "integer or string"
	case element != nil && field.Type == "array":
		return "list of " + typeOf(*element)
	case element != nil:
		return "map of " + typeOf(*element)
	}
	return cmp.Or(field.Type, "anything")
}

func rulesOf(field extv1.JSONSchemaProps) (rules []Rule) {
	add := func(name string, values ...string) {
		if len(values) > 0 && values[0] != "" {
			rules = append(rules, Rule{name, values})
		}
	}
	var choices, checks []string
	for _, choice := range field.Enum {
		choices = append(choices, string(choice.Raw))
	}
	for _, check := range field.XValidations {
		checks = append(checks, cmp.Or(check.Message, check.Rule))
	}
	if field.Default != nil {
		add("Default", string(field.Default.Raw))
	}
	add("One of", choices...)
	add(map[bool]string{false: "At least", true: "More than"}[field.ExclusiveMinimum], numberOf(field.Minimum))
	add(map[bool]string{false: "At most", true: "Less than"}[field.ExclusiveMaximum], numberOf(field.Maximum))
	add("Least length", numberOf(cmp.Or(field.MinLength, field.MinItems)))
	add("Greatest length", numberOf(cmp.Or(field.MaxLength, field.MaxItems)))
	add("Pattern", field.Pattern)
	add("Checks", checks...)
	return rules
}

func numberOf[T int64 | float64](limit *T) string {
	if limit == nil {
		return ""
	}
	return strconv.FormatFloat(float64(*limit), 'f', -1, 64)
}
