// Package importer writes manifests for external resources that exist, from a state file or from ids.
//
// Importer.Import answers a Request within the user's rights: before a resource is looked at, the API server must accept
// from that user, as a dry run, a manifest that observes it. No object is stored, and nothing outside is changed.
// A Result prints itself.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kindlist"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed"
	"github.com/monoplane/monoplane/internal/managed/reference"
	"github.com/monoplane/monoplane/internal/provider/terraform/layout"
	"github.com/monoplane/monoplane/internal/tfstate"
)

const workers = 8

// An Importer serves one plane. It is safe for concurrent use.
type Importer struct {
	Client *kube.Client
	// Config is the plane's own, and may impersonate users.
	Config *rest.Config
	// Managed has the options that the providers run with.
	Managed managed.Options
	// Kinds lists the kinds, active or not.
	Kinds func() []kindlist.Kind
}

// A run is one import.
type run struct {
	*Importer
	Request
	caller *caller
	survey *managed.Import
	items  []*item
}

// An item is one resource on its way to a manifest.
type item struct {
	Outcome
	// entry is nil for an id.
	entry  *tfstate.Entry
	listed kindlist.Kind
	name   string
	err    error

	provider *external.Provider
	kind     external.Kind
	// object has a status, for the sake of references.
	object *unstructured.Unstructured
	// identity tells the resource from all others.
	identity string
}

// Import answers a user's request. What is wrong with one resource is in the result, not in the error.
func (i *Importer) Import(ctx context.Context, user authenticationv1.UserInfo, request Request) (*Result, error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	who, err := newCaller(i.Config, user)
	if err != nil {
		return nil, err
	}
	r := &run{Importer: i, Request: request, caller: who, survey: managed.NewImport(i.Client.Untracked(), i.Managed.Namespace)}
	defer r.survey.Close()
	if err := r.list(); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	result := &Result{Activated: r.activate(ctx)}
	name(r.items)
	var group errgroup.Group
	group.SetLimit(workers)
	for _, it := range r.pending() {
		group.Go(func() error {
			it.err = r.describe(ctx, it)
			return nil
		})
	}
	_ = group.Wait() // Each item has its own error.
	r.link()
	for _, it := range r.items {
		result.Outcomes = append(result.Outcomes, it.outcome())
	}
	return result, ctx.Err()
}

func (r *run) pending() []*item {
	return slices.DeleteFunc(slices.Clone(r.items), func(it *item) bool { return it.err != nil })
}

// list makes the items, and finds the kind of each.
func (r *run) list() error {
	kinds := r.Kinds()
	if len(r.IDs) > 0 {
		listed, err := kindlist.Choose(kinds, []string{r.Kind})
		if err != nil {
			return err
		}
		if r.Namespace == "" && listed.NamespacedAPIVersion != "" && strings.HasSuffix(r.Kind, "."+listed.GroupKinds()[1].Group) {
			return fmt.Errorf("%s is namespaced: pass --namespace", r.Kind)
		}
		for _, id := range r.IDs {
			if id == "" {
				return errors.New("an id is empty")
			}
			r.items = append(r.items, &item{Outcome: Outcome{Source: id}, listed: listed})
		}
	}
	byType := map[string][]kindlist.Kind{}
	for _, kind := range kinds {
		byType[kind.TerraformType] = append(byType[kind.TerraformType], kind)
	}
	for _, entry := range r.Entries {
		it := &item{Outcome: Outcome{Source: entry.Address}, entry: &entry}
		provider, _, _ := strings.Cut(entry.Provider, ".")
		switch candidates := byType[entry.Type]; {
		case entry.Unsupported != "":
			it.err = external.UnsupportedError(entry.Unsupported)
		case len(candidates) == 0 || entry.Type == "":
			it.err = external.UnsupportedError(fmt.Sprintf("no installed provider has the type %s: add a TerraformProvider for %s", entry.Type, cmp.Or(provider, "it")))
		default:
			slices.SortFunc(candidates, func(a, b kindlist.Kind) int { return strings.Compare(a.Name, b.Name) })
			it.listed = candidates[max(0, slices.IndexFunc(candidates, func(kind kindlist.Kind) bool { return kind.Provider == provider }))]
		}
		r.items = append(r.items, it)
	}
	for _, it := range r.pending() {
		if r.Namespace != "" && it.listed.NamespacedAPIVersion == "" {
			it.err = external.UnsupportedError(it.listed.Kind + " has no namespaced form: import it without --namespace")
		}
	}
	return nil
}

// served names a kind in the scope that is asked for.
func (r *run) served(listed kindlist.Kind) schema.GroupVersionResource {
	version := listed.APIVersion
	if r.Namespace != "" {
		version = listed.NamespacedAPIVersion
	}
	plural, _, _ := strings.Cut(listed.Name, ".")
	return schema.FromAPIVersionAndKind(version, "").GroupVersion().WithResource(plural)
}

// link leaves out a resource that is there twice, since it can have one owner, and has the others refer to each other.
func (r *run) link() {
	first := map[string]*item{}
	var nodes []*reference.Node
	for _, it := range r.pending() {
		if earlier := first[it.identity]; earlier != nil {
			it.err = external.UnsupportedError("it is the same resource as " + earlier.Source)
			continue
		}
		first[it.identity] = it
		node := &reference.Node{Kind: it.kind, Object: it.object}
		if it.entry != nil {
			node.Name, node.Needs = it.entry.Resource, it.entry.Dependencies
		}
		nodes = append(nodes, node)
	}
	leaveSettings(r.pending())
	reference.Link(nodes)
}

// leaveSettings takes a field out of a resource if it is also a resource of its own, as a queue's policy can be.
// Otherwise the two would undo each other's changes.
func leaveSettings(items []*item) {
	byID := map[string][]*item{}
	for _, it := range items {
		if id, _, _ := unstructured.NestedString(it.object.Object, "status", "atProvider", "id"); id != "" {
			byID[id] = append(byID[id], it)
		}
	}
	for _, alike := range byID {
		for _, whole := range alike {
			for _, setting := range alike {
				if argument, isPart := strings.CutPrefix(setting.listed.TerraformType, whole.listed.TerraformType+"_"); isPart {
					delete(parametersOf(whole.object), layout.Camel(argument))
				}
			}
		}
	}
}

func (it *item) outcome() Outcome {
	if it.err != nil {
		return Outcome{Source: it.Source, Reason: it.err.Error(), Failed: !errors.As(it.err, new(external.UnsupportedError))}
	}
	it.Manifest = it.object.Object
	delete(it.Manifest, "status")
	return it.Outcome
}
