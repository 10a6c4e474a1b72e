package function

// A Linter is a Runner that can check its input against schemas before any composite resource uses it.
// An error means that the step cannot run while the schemas are as they are. An unknown schema causes neither result.
type Linter interface {
	Lint(composite SchemaSelector, schemas Schemas) (warnings []string, err error)
}

// Schemas returns a kind's OpenAPI v3 schema, and nil if it is not known.
type Schemas func(SchemaSelector) Object

// KindOf returns the selector for an object's own schema.
func KindOf(object Object) SchemaSelector {
	return SchemaSelector{APIVersion: Field[string](object, "apiVersion"), Kind: Field[string](object, "kind")}
}
