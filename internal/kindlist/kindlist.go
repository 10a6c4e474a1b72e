// Package kindlist tells users which kinds of managed resource a plane has, also those that have no CRD yet.
//
// Handler answers at Path, behind the API server and its access control, and a Client asks there.
package kindlist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/nearest"
)

// The list has the address of a resource, so that roles can grant it and a cluster can route to it.
const (
	Group    = "kinds.monoplane.dev"
	Resource = "kinds"
	Path     = "/apis/" + Group + "/v1alpha1/" + Resource
)

// mostSuggested is how many kinds an error offers.
const mostSuggested = 10

// A Kind is one kind of managed resource, in both its scopes.
type Kind struct {
	// Name is that of the cluster-scoped CRD.
	Name string `json:"name"`
	Kind string `json:"kind"`
	// APIVersion is the cluster-scoped one. NamespacedAPIVersion is empty if there is no other.
	APIVersion           string `json:"apiVersion"`
	NamespacedAPIVersion string `json:"namespacedAPIVersion,omitempty"`
	Provider             string `json:"provider"`
	// TerraformType is as Terraform writes it, such as aws_vpc or data.aws_vpc.
	TerraformType string `json:"terraformType,omitempty"`
	Active        bool   `json:"active"`
}

// Of describes a shape of a provider.
func Of(provider string, shape external.Shape) Kind {
	kind := Kind{Name: shape.Plural + "." + shape.Group, Kind: shape.Kind, APIVersion: shape.Group + "/" + shape.Version, Provider: provider}
	if !shape.ClusterOnly {
		kind.NamespacedAPIVersion = shape.GroupVersionKind(true).GroupVersion().String()
	}
	return kind
}

// GroupKinds names the kind in each of its scopes, the cluster's first.
func (k Kind) GroupKinds() []schema.GroupKind {
	names := []schema.GroupKind{schema.FromAPIVersionAndKind(k.APIVersion, k.Kind).GroupKind()}
	if k.NamespacedAPIVersion != "" {
		names = append(names, schema.FromAPIVersionAndKind(k.NamespacedAPIVersion, k.Kind).GroupKind())
	}
	return names
}

// CRDNames names the kind's CRDs, the cluster-scoped one first.
func (k Kind) CRDNames() []string {
	plural, _, _ := strings.Cut(k.Name, ".")
	var names []string
	for _, name := range k.GroupKinds() {
		names = append(names, plural+"."+name.Group)
	}
	return names
}

// spellings are the ways to name a kind, in lower case.
func (k Kind) spellings() []string {
	all := append(k.CRDNames(), strings.ToLower(k.Kind))
	for _, name := range k.GroupKinds() {
		all = append(all, strings.ToLower(name.String()))
	}
	if k.TerraformType != "" {
		all = append(all, k.TerraformType)
	}
	return all
}

func (k Kind) isCalled(word string) bool {
	return slices.Contains(k.spellings(), strings.ToLower(word))
}

// Search returns the kinds that have every word in one of their names. Those called by just that word come first.
func Search(kinds []Kind, words []string) []Kind {
	var exact, others []Kind
	for _, kind := range slices.SortedFunc(slices.Values(kinds), byGroup) {
		names := strings.Join(append(kind.spellings(), kind.Provider), " ")
		switch {
		case slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(names, strings.ToLower(word)) }):
		case slices.ContainsFunc(words, kind.isCalled):
			exact = append(exact, kind)
		default:
			others = append(others, kind)
		}
	}
	return append(exact, others...)
}

func byGroup(a, b Kind) int {
	return cmp.Or(cmp.Compare(a.Provider, b.Provider), cmp.Compare(a.GroupKinds()[0].Group, b.GroupKinds()[0].Group), cmp.Compare(a.Kind, b.Kind))
}

// Choose returns the one kind that the words mean.
func Choose(kinds []Kind, words []string) (Kind, error) {
	found := Search(kinds, words)
	if exact := slices.DeleteFunc(slices.Clone(found), func(k Kind) bool { return !slices.ContainsFunc(words, k.isCalled) }); len(exact) > 0 {
		found = exact
	}
	switch len(found) {
	case 0:
		return Kind{}, NoMatch(kinds, words)
	case 1:
		return found[0], nil
	}
	var names []string
	for _, kind := range found[:min(len(found), mostSuggested)] {
		names = append(names, kind.GroupKinds()[0].String())
	}
	if len(found) > mostSuggested {
		names = append(names, "…")
	}
	return Kind{}, fmt.Errorf("%d kinds match %q; name one of them:\n  %s", len(found), strings.Join(words, " "), strings.Join(names, "\n  "))
}

// NoMatch is the error for words that Search finds nothing for.
func NoMatch(kinds []Kind, words []string) error {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = kind.Kind
	}
	asked := strings.Join(words, " ")
	return fmt.Errorf("no installed provider has a kind that matches %q%s", asked, cmp.Or(nearest.Hint(asked, names), "; a TerraformProvider adds more"))
}
