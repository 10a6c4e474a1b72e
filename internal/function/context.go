package function

import "maps"

// Keys of the pipeline's context that several functions agree on.
const (
	EnvironmentKey    = "apiextensions.crossplane.io/environment"
	ExtraResourcesKey = "apiextensions.crossplane.io/extra-resources"
)

// SetContext stores a value in the response's context, leaving the request's alone.
func (r *Response) SetContext(key string, value any) {
	context := make(Object, len(r.Context)+1)
	maps.Copy(context, r.Context)
	context[key] = value
	r.Context = context
}

// TypeEnvironment gives an environment its usual apiVersion and kind, unless it has either already.
func TypeEnvironment(environment Object) {
	if Field[string](environment, "apiVersion") == "" && Field[string](environment, "kind") == "" {
		environment["apiVersion"] = "internal.crossplane.io/v1alpha1"
		environment["kind"] = "Environment"
	}
}
