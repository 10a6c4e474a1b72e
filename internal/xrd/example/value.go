package example

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"
)

// mostItems bounds the lists and maps of one example, all together, whatever least size its schema asks for.
const mostItems = 1000

// Value returns content for a field: its example, its default, the first of its enum, or else something made up.
// An object has its required fields, and those with an example or a default. If it has none of these, it has them all.
func Value(schema extv1.JSONSchemaProps) any {
	m := maker{itemsLeft: mostItems}
	return m.value(schema, 0)
}

type maker struct{ itemsLeft int }

// value differs for each variant where the schema allows, since the items of a list may have to.
func (m *maker) value(schema extv1.JSONSchemaProps, variant int) any {
	given := cmp.Or(schema.Example, schema.Default)
	if len(schema.Enum) > 0 && (given == nil || variant > 0) {
		given = &schema.Enum[variant%len(schema.Enum)]
	} else if variant > 0 {
		given = nil
	}
	var content any
	if given != nil && json.Unmarshal(given.Raw, &content) == nil && content != nil {
		if fields, isObject := content.(map[string]any); !isObject || len(fields) > 0 {
			return content
		}
	}
	switch {
	case schema.Type == "boolean":
		return variant%2 == 1
	case schema.Type == "integer", schema.Type == "number":
		return number(schema, variant)
	case schema.Type == "string", schema.XIntOrString:
		return text(schema, variant)
	case schema.Type == "array":
		return m.list(schema)
	}
	return m.object(schema, variant)
}

func (m *maker) list(schema extv1.JSONSchemaProps) []any {
	items := []any{}
	if schema.Items == nil || schema.Items.Schema == nil {
		return items
	}
	for variant := 0; m.wantsMore(len(items), schema.MinItems, schema.MaxItems); variant++ {
		items = append(items, m.value(*schema.Items.Schema, variant))
	}
	return items
}

// wantsMore aims for one item, within the bounds.
func (m *maker) wantsMore(have int, least, most *int64) bool {
	if have > 0 && (least == nil || int64(have) >= *least) || most != nil && int64(have) >= *most || m.itemsLeft == 0 {
		return false
	}
	m.itemsLeft--
	return true
}

func (m *maker) object(schema extv1.JSONSchemaProps, variant int) map[string]any {
	fields := map[string]any{}
	for _, name := range shownFields(schema) {
		fields[name] = m.value(schema.Properties[name], variant)
	}
	if values := schema.AdditionalProperties; values != nil && values.Schema != nil {
		for i := 0; m.wantsMore(len(fields), schema.MinProperties, schema.MaxProperties); i++ {
			fields["key"+strconv.Itoa(i+1)] = m.value(*values.Schema, i)
		}
	}
	return fields
}

func shownFields(schema extv1.JSONSchemaProps) []string {
	shown := slices.Clone(schema.Required)
	for _, choices := range [][]extv1.JSONSchemaProps{schema.OneOf, schema.AnyOf} {
		if len(choices) > 0 {
			shown = append(shown, choices[0].Required...)
		}
	}
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(schema.Properties)), func(name string) bool { return slices.Contains(shown, name) })
	// Fields that a rule speaks of may exclude each other.
	constrained := len(schema.OneOf)+len(schema.XValidations) > 0 || schema.MaxProperties != nil
	for _, name := range optional {
		if field := schema.Properties[name]; field.Default != nil || field.Example != nil && len(schema.OneOf) == 0 {
			shown = append(shown, name)
		}
	}
	if len(shown) == 0 && !constrained {
		return optional
	}
	for _, name := range optional {
		if schema.MinProperties != nil && int64(len(shown)) < *schema.MinProperties && !slices.Contains(shown, name) {
			shown = append(shown, name)
		}
	}
	return shown
}

// number is the one nearest to 1 that the bounds allow.
func number(schema extv1.JSONSchemaProps, variant int) float64 {
	step := 1.0
	if schema.MultipleOf != nil && *schema.MultipleOf > 0 {
		step = *schema.MultipleOf
	}
	least, most := math.Inf(-1), math.Inf(1)
	if schema.Minimum != nil {
		if least = math.Ceil(*schema.Minimum / step); schema.ExclusiveMinimum && least*step == *schema.Minimum {
			least++
		}
	}
	if schema.Maximum != nil {
		if most = math.Floor(*schema.Maximum / step); schema.ExclusiveMaximum && most*step == *schema.Maximum {
			most--
		}
	}
	if least > most {
		return (*schema.Minimum + *schema.Maximum) / 2
	}
	first := min(max(1, least), most)
	if steps := first + float64(variant); steps <= most {
		return steps * step
	}
	return max(most-float64(variant), least) * step
}
