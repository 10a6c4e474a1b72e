package plane

import (
	"net/http"

	"k8s.io/apimachinery/pkg/runtime/schema"

	planapi "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/importer"
	"github.com/monoplane/monoplane/internal/kindlist"
	"github.com/monoplane/monoplane/internal/plan"
)

// An Endpoint is a cluster-scoped resource that the plane answers for itself, behind the API server, and that is not
// stored. Its group has no CRD, because a cluster routes whole groups.
type Endpoint struct {
	Resource schema.GroupVersionResource
	// Kind and Verbs are for discovery.
	Kind  string
	Verbs []string
	// Handler answers at Path and below it. The request has been authorised, and its context names the user.
	Handler http.Handler
}

// Path is the address of the resource.
func (e Endpoint) Path() string {
	return "/apis/" + e.Resource.GroupVersion().String() + "/" + e.Resource.Resource
}

// Endpoints returns all of them. It may be called before Install; they get requests only after Start.
func (p *Plane) Endpoints() ([]Endpoint, error) {
	kinds, err := p.KindList()
	return []Endpoint{
		{Resource: schema.GroupVersionResource{Group: kindlist.Group, Version: "v1alpha1", Resource: kindlist.Resource}, Kind: "Kind", Verbs: []string{"get", "list"}, Handler: kinds},
		{Resource: schema.GroupVersionResource{Group: planapi.Group, Version: planapi.Version, Resource: planapi.Resource}, Kind: planapi.Kind, Verbs: []string{"create"}, Handler: plan.Handler(p.Planner().Plan)},
		{Resource: importer.Call.Resource.WithVersion(planapi.Version), Kind: "Import", Verbs: []string{"create"}, Handler: p.imports()},
	}, err
}
