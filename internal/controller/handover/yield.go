package handover

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/api/pkg/v1alpha1"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/identity"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed/config"
	"github.com/monoplane/monoplane/internal/managed/crd"
	"github.com/monoplane/monoplane/internal/xpkg/substitute"
)

// A holder is a provider of the plane's that has CRDs which a package wants.
type holder struct {
	name string
	// crds are all that it has, and lacking those of them that no package is going to take.
	crds, lacking []*unstructured.Unstructured
	runs          func() bool
}

// Yield gives up the CRDs of these names for a ProviderRevision. It fails until nothing in the plane reconciles their kinds.
func (c *Controller) Yield(ctx context.Context, client *kube.Client, revision *unstructured.Unstructured, names []string) error {
	wanted, err := existing(ctx, client, names)
	if err != nil {
		return err
	}
	holders := map[string]*holder{}
	var ours []*unstructured.Unstructured
	for _, stored := range wanted {
		if custody.Has(stored, custody.AnnotationImported) {
			// A move was called off. What it imported is out of date as soon as the package runs.
			if err := custody.Annotate(ctx, client, stored, map[string]any{custody.AnnotationImported: nil, custody.AnnotationYielded: revision.GetName()}); err != nil {
				return err
			}
		}
		if custody.Ours(stored) {
			ours = append(ours, stored)
		} else if custody.Owner(stored) != nil || !custody.Has(stored, custody.AnnotationYielded) {
			continue
		}
		if err := c.addHolder(ctx, client, holders, stored, names); err != nil {
			return err
		}
	}
	if len(ours) > 0 {
		for _, h := range holders {
			if err := c.checkMayGo(ctx, client, h, revision); err != nil {
				return err
			}
		}
	}
	// The mark is what stops a provider, now and after a restart.
	for _, stored := range ours {
		if err := custody.Annotate(ctx, client, stored, map[string]any{custody.AnnotationDigest: nil, custody.AnnotationYielded: revision.GetName()}); err != nil {
			return err
		}
	}
	for _, h := range holders {
		if h.runs() {
			return fmt.Errorf("waiting for %s to finish its external changes and stop", h.name)
		}
		if err := c.recheckWorkspaces(ctx, client, h); err != nil {
			return err
		}
		if err := h.tidy(ctx, client); err != nil {
			return err
		}
		if err := c.withdrawReports(ctx, client, h); err != nil {
			return err
		}
	}
	return nil
}

func (c *Controller) addHolder(ctx context.Context, client *kube.Client, holders map[string]*holder, stored *unstructured.Unstructured, names []string) (err error) {
	if providerType := stored.GetLabels()[v1alpha1.LabelProviderType]; providerType != "" {
		h := &holder{name: "the Terraform provider " + providerType, runs: func() bool { return c.BridgeRuns(providerType) }}
		if holders[h.name] == nil {
			// None is lacking, since each package of a family takes only its own.
			holders[h.name] = h
			h.crds, err = client.List(ctx, kube.CRDKind, "", map[string]string{v1alpha1.LabelProviderType: providerType})
		}
		return err
	}
	i := slices.IndexFunc(c.builtIns, func(b *builtIn) bool { return slices.Contains(b.names(), stored.GetName()) })
	switch {
	case i < 0 && custody.Ours(stored):
		return fmt.Errorf("%s is Monoplane's own, and no package can replace it", kube.RefOf(stored))
	case i < 0:
		return nil
	}
	b := c.builtIns[i]
	h := &holder{name: "the built-in provider of " + b.provider.Config.Group, runs: b.busy.Load}
	if holders[h.name] == nil {
		holders[h.name] = h
		h.crds, err = b.stored(ctx, client)
		h.lacking = slices.DeleteFunc(slices.Clone(h.crds), func(own *unstructured.Unstructured) bool {
			return custody.Taken(own) || slices.Contains(names, own.GetName())
		})
	}
	return err
}

// checkMayGo lets no resource change hands unasked, nor be left with nothing that can manage it.
func (c *Controller) checkMayGo(ctx context.Context, client *kube.Client, h *holder, revision *unstructured.Unstructured) error {
	resources, err := custody.Resources(ctx, client, slices.DeleteFunc(slices.Clone(h.crds), custody.Taken))
	if err != nil || len(resources) == 0 {
		return err
	}
	if asked, err := isAsked(ctx, client, revision); err != nil {
		return err
	} else if !asked {
		return fmt.Errorf(`%s manages %s: to hand them to this package, annotate the Provider with %s: "false"`, h.name, kube.NameSome(resources), pkg.AnnotationBuiltIn)
	}
	if stranded, err := custody.Resources(ctx, client, h.lacking); err != nil {
		return err
	} else if len(stranded) > 0 {
		return fmt.Errorf("the package has no kind for %s, which %s manages: delete those, or install a version that has it", kube.NameSome(stranded), h.name)
	}
	return c.checkWorkspaces(ctx, client, h.crds)
}

// isAsked reports whether the revision's Provider, or another of the same cloud, has opted out.
func isAsked(ctx context.Context, client *kube.Client, revision *unstructured.Unstructured) (bool, error) {
	image, _, _ := unstructured.NestedString(revision.Object, "spec", "image")
	s := substitute.Named(substitute.KindProvider, image)
	providers, err := identity.Providers(ctx, client, s)
	return slices.ContainsFunc(providers, func(provider *unstructured.Unstructured) bool {
		return provider.GetAnnotations()[pkg.AnnotationBuiltIn] == "false" && (s != nil || provider.GetName() == revision.GetLabels()[pkg.LabelPackage])
	}), err
}

// tidy takes off the credentials the finalizers that nobody is left to remove, and removes the unused kinds that nothing is going to serve.
func (h *holder) tidy(ctx context.Context, client *kube.Client) error {
	for _, stored := range h.crds {
		kind := custody.StoredKind(stored).Kind
		isConfig, isLacking := kind == crd.KindConfig || kind == crd.KindClusterConfig, slices.Contains(h.lacking, stored)
		if !isConfig && !isLacking {
			continue
		}
		objects, err := custody.Objects(ctx, client.Untracked(), []*unstructured.Unstructured{stored})
		if err == nil && isLacking && len(objects) == 0 {
			_, err = client.Delete(ctx, stored, metav1.DeletePropagationBackground)
		}
		for i := 0; err == nil && isConfig && i < len(objects); i++ {
			err = config.Found{Ref: kube.RefOf(objects[i])}.HoldSecrets(ctx, client.Untracked(), false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
