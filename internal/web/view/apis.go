package view

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/kindlist"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/served"
	"github.com/monoplane/monoplane/internal/web/inventory"
	"github.com/monoplane/monoplane/internal/xrd/example"
)

const kindsOnAPage = 24

// definitions also wakes a page for any kind that comes or goes, whether or not the user may list XRDs.
var definitions = []inventory.Class{inventory.Definition}

// A Kind is an entry of the catalogue.
type Kind struct {
	cause.Object
	Class       inventory.Class `json:"class"`
	Namespaced  bool            `json:"namespaced"`
	Description string          `json:"description,omitempty"`
	// Provider, TerraformType and Inactive are for the kinds that the plane's own providers have.
	Provider      string `json:"provider,omitempty"`
	TerraformType string `json:"terraformType,omitempty"`
	Inactive      bool   `json:"inactive,omitempty"`

	listed kindlist.Kind
}

// APIs is a page of the catalogue.
type APIs struct {
	Paged[Kind]
	Loading bool `json:"loading,omitempty"`
}

// APIs is a Page. Its query has class, which is managed or else empty, q and page.
func (v *Viewer) APIs(ctx context.Context, query url.Values, show func(APIs, error)) {
	v.follow(ctx, definitions, func() {
		loading := v.inventory.Coverage().Loading
		if query.Get("class") == string(inventory.Managed) {
			kinds, err := v.managedKinds(ctx, wordsOf(query))
			show(APIs{pageOf(kinds, query, kindsOnAPage), loading}, err)
			return
		}
		page := APIs{pageOf(v.servedKinds(wordsOf(query), inventory.Claim, inventory.Composite), query, kindsOnAPage), loading}
		schemas, err := served.New(v.config)
		for i := 0; err == nil && i < len(page.Items); i++ {
			if root, err := schemaOf(ctx, schemas, page.Items[i].GroupVersionKind()); err == nil { // The kind's own page shows the error.
				page.Items[i].Description, _, _ = strings.Cut(root.Description, "\n\n")
			}
		}
		show(page, err)
	})
}

// servedKinds returns those of each class in turn that have all the words in their name.
func (v *Viewer) servedKinds(words []string, classes ...inventory.Class) (kinds []Kind) {
	for _, class := range classes {
		for _, kind := range v.inventory.Kinds(class) {
			if hasAll(strings.ToLower(kind.GroupKind().String()), words) {
				kinds = append(kinds, Kind{Object: cause.Named(kind.GroupVersionKind, "", ""), Class: class, Namespaced: kind.Namespaced})
			}
		}
	}
	return kinds
}

// managedKinds returns those of the plane's own providers, in one scope each, and then those that packages bring.
func (v *Viewer) managedKinds(ctx context.Context, words []string) (kinds []Kind, err error) {
	all, err := v.kinds.Kinds(ctx)
	own := map[schema.GroupKind]bool{}
	for _, listed := range all {
		for _, name := range listed.GroupKinds() {
			own[name] = true
		}
	}
	for _, listed := range kindlist.Search(all, words) {
		kind := Kind{
			Object: cause.Object{APIVersion: listed.APIVersion, Kind: listed.Kind}, Class: inventory.Managed,
			Provider: listed.Provider, TerraformType: listed.TerraformType, Inactive: !listed.Active, listed: listed,
		}
		if kind.Namespaced = listed.NamespacedAPIVersion != ""; kind.Namespaced {
			kind.APIVersion = listed.NamespacedAPIVersion
		}
		kinds = append(kinds, kind)
	}
	packaged := slices.DeleteFunc(v.servedKinds(words, inventory.Managed), func(kind Kind) bool { return own[kind.GroupVersionKind().GroupKind()] })
	return append(kinds, packaged...), err
}

func schemaOf(ctx context.Context, schemas *served.Client, kind schema.GroupVersionKind) (*extv1.JSONSchemaProps, error) {
	found, err := schemas.Schema(ctx, kind)
	if err != nil {
		return nil, err
	}
	return kube.Decode[extv1.JSONSchemaProps](&unstructured.Unstructured{Object: found})
}

// An API is one kind, in full.
type API struct {
	Kind
	Spec    Fields `json:"spec"`
	Status  Fields `json:"status"`
	Example string `json:"example"`
}

// API is a Page. Its query has the kind in of.
func (v *Viewer) API(ctx context.Context, query url.Values, show func(API, error)) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	v.follow(ctx, definitions, func() {
		if v.inventory.Coverage().Loading {
			return
		}
		described, err := v.describe(ctx, parseName(query.Get("of")))
		// A provider's schema can be megabytes, and changes only with its version.
		if show(described, err); err == nil && described.Class == inventory.Managed && !described.Inactive {
			done()
		}
	})
}

func (v *Viewer) findKind(ctx context.Context, name cause.Object) (_ Kind, err error) {
	isIt := func(kind Kind) bool { return keyOf(kind.Object) == keyOf(name) }
	kinds := v.servedKinds(nil, inventory.Claim, inventory.Composite)
	if !slices.ContainsFunc(kinds, isIt) {
		kinds, err = v.managedKinds(ctx, nil)
	}
	if at := slices.IndexFunc(kinds, isIt); at >= 0 {
		return kinds[at], nil
	} else if err != nil {
		return Kind{}, err
	}
	return Kind{}, fmt.Errorf("the plane has no kind %q of %q: choose one from the list of APIs", name.Kind, name.APIVersion)
}

func (v *Viewer) describe(ctx context.Context, name cause.Object) (api API, err error) {
	if api.Kind, err = v.findKind(ctx, name); err != nil {
		return api, err
	}
	if api.Provider != "" {
		if api.Example, err = v.kinds.Example(ctx, api.listed); err != nil || api.Inactive {
			return api, err
		}
	}
	schemas, err := served.New(v.config)
	if err != nil {
		return api, err
	}
	root, err := schemaOf(ctx, schemas, api.GroupVersionKind())
	if err != nil {
		return api, err
	}
	api.Description, api.Spec, api.Status = root.Description, fieldsOf("spec", example.OwnFields(root, "spec")), fieldsOf("status", example.OwnFields(root, "status"))
	if api.Example == "" {
		text, err := example.Manifest(api.GroupVersionKind(), api.Namespaced, root)
		api.Example = strings.Replace(string(text), "\n  namespace: default\nspec:", fmt.Sprintf("\n  namespace: %s\nspec:", v.scope.Namespace), 1)
		return api, err
	}
	return api, nil
}
