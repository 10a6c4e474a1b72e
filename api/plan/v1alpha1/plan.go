// Package v1alpha1 holds what `monoplane plan` sends to a plane, and the plan that it gets and prints with -o json.
// Neither is stored.
package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Where a plane answers. A Request is sent to Path by POST.
const (
	Group    = "plan.monoplane.dev"
	Version  = "v1alpha1"
	Kind     = "Plan"
	Resource = "plans"
	// Subresource is the one name that an API server lets take longer than a minute.
	Subresource = "proxy"
	Path        = "/apis/" + Group + "/" + Version + "/" + Resource + "/new/" + Subresource
)

// A Request asks what applying, or deleting, manifests would do. With no manifests and nothing to refresh, it asks for drift.
type Request struct {
	Manifests []Manifest `json:"manifests,omitempty"`
	Delete    bool       `json:"delete,omitempty"`
	// Namespace is for the manifests that name none. It limits drift to that namespace.
	Namespace string `json:"namespace,omitempty"`
	// FieldManager is who applies, which decides whether a field that a manifest lacks is removed. The default is kubectl.
	FieldManager string `json:"fieldManager,omitempty"`
	// Refresh names further objects to check for drift, with all that they are made of.
	Refresh []Object `json:"refresh,omitempty"`
	// Activate plans nothing. It asks providers to serve the manifests' kinds, as applying them needs.
	Activate bool `json:"activate,omitempty"`
}

// A Manifest is one object, and where it was read.
type Manifest struct {
	Source string         `json:"source,omitempty"`
	Object map[string]any `json:"object"`
}

// A Plan is what would happen.
type Plan struct {
	metav1.TypeMeta `json:",inline"`
	Summary         Summary `json:"summary"`
	// Changes has the destructive ones first.
	Changes []Change `json:"changes"`
	// Errors are what would be refused or get stuck. With any, the changes may be incomplete.
	Errors   []Message `json:"errors,omitempty"`
	Warnings []Message `json:"warnings,omitempty"`
}

// A Summary counts the changes by action.
type Summary struct {
	Objects  map[Action]int `json:"objects"`
	External map[Action]int `json:"external"`
}

// A Message is an error or a warning.
type Message struct {
	Object *Object `json:"object,omitempty"`
	// Source is the manifest's. An error has one only if the API server would refuse that manifest.
	Source string `json:"source,omitempty"`
	Text   string `json:"text"`
}
