package importer

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	planapi "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/endpoint"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/managed/crd"
	"github.com/monoplane/monoplane/internal/tfstate"
)

// MaxResources is the most that one import takes.
const MaxResources = 5000

// Call is where a plane answers, and within which limits.
var Call = endpoint.Call[Request, Result]{
	Resource: schema.GroupResource{Group: planapi.Group, Resource: "imports"},
	Path:     "/apis/" + planapi.Group + "/" + planapi.Version + "/imports/new/" + planapi.Subresource,
	Name:     "import", Less: "split the state with 'tofu state mv', or name fewer ids",
	MaxBytes: tfstate.MaxBytes, MaxAtOnce: 2, MaxPerUser: 1, MaxTime: 30 * time.Minute,
}

// A Request has either the entries of a state file, or a kind and ids.
type Request struct {
	Entries []tfstate.Entry `json:"entries,omitempty"`
	Kind    string          `json:"kind,omitempty"`
	IDs     []string        `json:"ids,omitempty"`
	// Parameters help to find the resources. An entry takes only those that its kind always needs, and that it lacks.
	Parameters external.Fields `json:"parameters,omitempty"`
	Manage     bool            `json:"manage,omitempty"`
	// Namespace is empty for cluster-scoped kinds, whose Secrets are in SecretNamespace.
	Namespace       string `json:"namespace,omitempty"`
	SecretNamespace string `json:"secretNamespace,omitempty"`
	// Configs has a "[KIND/]NAME" for each tfstate.Entry.Provider, and under "" the one for all others.
	Configs map[string]string `json:"configs,omitempty"`
	// WithSecrets asks for the values of the Secrets.
	WithSecrets bool `json:"withSecrets,omitempty"`
}

// A Result has an outcome for each entry or id, in their order.
type Result struct {
	Outcomes []Outcome `json:"outcomes"`
	// Activated are the CRDs that were installed on the way.
	Activated []string `json:"activated,omitempty"`
}

// An Outcome is a manifest, or the reason why there is none.
type Outcome struct {
	// Source is an address or an id.
	Source   string         `json:"source"`
	Manifest map[string]any `json:"manifest,omitempty"`
	// Managed is set if the manifest takes the resource over.
	Managed bool     `json:"managed,omitempty"`
	Secrets []Secret `json:"secrets,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	Reason  string   `json:"reason,omitempty"`
	// Failed is set if the resource is of a sort that can be imported, and yet was not.
	Failed bool `json:"failed,omitempty"`
}

// A Secret is one that a manifest refers to.
type Secret struct {
	Namespace string   `json:"namespace"`
	Name      string   `json:"name"`
	Keys      []string `json:"keys"`
	// Values lacks those that cannot be read, and is empty unless it was asked for.
	Values map[string]string `json:"values,omitempty"`
}

func (r Request) check() error {
	problem := ""
	switch count := len(r.Entries) + len(r.IDs); {
	case count > MaxResources:
		problem = fmt.Sprintf("an import takes at most %d resources: %s", MaxResources, Call.Less)
	case count == 0 || len(r.Entries) > 0 && len(r.IDs) > 0:
		problem = "an import needs either a state or ids"
	case len(validation.IsDNS1123Label(r.secretNamespace())) > 0:
		problem = fmt.Sprintf("%q is not the name of a namespace", r.secretNamespace())
	}
	for provider := range r.Configs {
		kind, name := r.config(provider)
		if name == "" || kind != crd.KindConfig && (kind != crd.KindClusterConfig || r.Namespace == "") {
			problem = fmt.Sprintf("--provider-config %q names no config: write NAME or, with --namespace, %s/NAME for one in that namespace", r.Configs[provider], crd.KindConfig)
		}
	}
	if problem != "" {
		return apierrors.NewBadRequest(problem)
	}
	return nil
}

func (r Request) secretNamespace() string { return cmp.Or(r.Namespace, r.SecretNamespace, "default") }

func (r Request) config(provider string) (kind, name string) {
	unaliased, _, _ := strings.Cut(provider, ".")
	kind, name, hasKind := strings.Cut(cmp.Or(r.Configs[provider], r.Configs[unaliased], r.Configs[""], "default"), "/")
	switch {
	case hasKind:
		return kind, name
	case r.Namespace != "":
		return crd.KindClusterConfig, kind
	}
	return crd.KindConfig, kind
}
