package function

// Requirements are what a step asks to be called again with, each under a key of its choosing.
type Requirements struct {
	// Resources are answered in Request.RequiredResources.
	Resources map[string]ResourceSelector
	// ExtraResources is the protocol's older spelling, answered in Request.ExtraResources.
	ExtraResources map[string]ResourceSelector
	Schemas        map[string]SchemaSelector
}

// A ResourceSelector matches objects by name, or else by labels; with neither it matches all of the kind.
// An empty Namespace means every namespace.
type ResourceSelector struct {
	APIVersion  string
	Kind        string
	Namespace   string
	MatchName   string
	MatchLabels map[string]string
}

// A SchemaSelector names a kind whose OpenAPI v3 schema is wanted.
type SchemaSelector struct {
	APIVersion string
	Kind       string
}
