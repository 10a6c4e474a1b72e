package server

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/client-go/discovery"
)

// founding stores the CRDs that a new plane installs as already established. Kubernetes would write each twice more,
// to accept its names and to establish it, which is most of the work of a first start. It is only for an empty
// database, before clients come in: then every name that is taken has passed through here.
type founding struct {
	mu sync.Mutex
	// taken is nil when CRDs go the usual way.
	taken   sets.Set[schema.GroupResource]
	founded sets.Set[string]
}

func (f *founding) begin() { f.taken, f.founded = sets.New[schema.GroupResource](), sets.New[string]() }

// establish leaves a CRD that Kubernetes might refuse to it, and all that come after.
func (f *founding) establish(crd *apiextensions.CustomResourceDefinition) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.taken == nil {
		return
	}
	var names []schema.GroupResource
	wanted := crd.Spec.Names
	for _, name := range append([]string{wanted.Plural, wanted.Singular, wanted.Kind, wanted.ListKind}, wanted.ShortNames...) {
		names = append(names, schema.GroupResource{Group: crd.Spec.Group, Resource: name})
	}
	if c := crd.Spec.Conversion; f.taken.HasAny(names...) || c != nil && c.WebhookClientConfig != nil && len(c.WebhookClientConfig.CABundle) > 0 {
		f.taken = nil
		return
	}
	f.taken.Insert(names...)
	f.founded.Insert(crd.Name)
	at := metav1.NewTime(time.Now().Add(-backdating))
	crd.Status.AcceptedNames = wanted
	crd.Status.Conditions = []apiextensions.CustomResourceDefinitionCondition{
		{Type: apiextensions.NamesAccepted, Status: apiextensions.ConditionTrue, LastTransitionTime: at, Reason: "NoConflicts", Message: "no conflicts found"},
		{Type: apiextensions.Established, Status: apiextensions.ConditionTrue, LastTransitionTime: at, Reason: "InitialNamesAccepted", Message: "the initial names have been accepted"},
	}
}

// end returns once discovery shows the CRDs that were established here.
func (f *founding) end(ctx context.Context, client discovery.ServerResourcesInterface) error {
	f.mu.Lock()
	missing := maps.Clone(f.founded)
	f.taken = nil
	f.mu.Unlock()
	err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, startTimeout, true, func(context.Context) (bool, error) {
		if len(missing) > 0 {
			lists, _ := client.ServerPreferredResources() // What cannot be read stays missing.
			served, _ := discovery.GroupVersionResources(lists)
			for resource := range served {
				missing.Delete(resource.GroupResource().String())
			}
		}
		return len(missing) == 0, nil
	})
	if err != nil {
		return fmt.Errorf("discovery does not show %v: %w", sets.List(missing), err)
	}
	return nil
}

// foundingStorage puts a founding in front of the storage of CRDs.
type foundingStorage struct {
	storage.Interface
	founding *founding
}

func (s foundingStorage) Create(ctx context.Context, key string, object, out runtime.Object, ttl uint64) error {
	if crd, ok := object.(*apiextensions.CustomResourceDefinition); ok {
		s.founding.establish(crd)
	}
	return s.Interface.Create(ctx, key, object, out, ttl)
}
