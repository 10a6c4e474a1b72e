package terraformprovider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/pkg/v1alpha1"
	"github.com/monoplane/monoplane/internal/controller/activation"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed/crd"
	"github.com/monoplane/monoplane/internal/provider/terraform"
)

// installers is how many kinds are installed at once. Each may take megabytes while it is built.
const installers = 4

// serve makes the CRDs that are wanted, updates those that exist, and runs their controllers.
func (w *work) serve(ctx context.Context, r *release) error {
	// Whoever takes a CRD from here on finds the provider running, and waits for it.
	if err := w.checkCustody(ctx, r); err != nil {
		return err
	}
	owned, err := w.ownCRDs(ctx)
	if err != nil {
		return err
	}
	exists := map[string]bool{}
	for _, definition := range owned {
		exists[definition.GetName()] = true
	}
	if err := w.ensure(ctx, r, exists, r.configNames, func() ([]*extv1.CustomResourceDefinition, error) { return r.ConfigCRDs(), nil }); err != nil {
		return err
	}
	matched, idle := named(r.Kinds(), patternsOf(w.object, len(r.Kinds())))
	if len(idle) > 0 && len(r.Kinds()) > 0 {
		w.Warn("NothingToActivate", fmt.Sprintf("spec.activate: no CRD is named %s; 'monoplane kinds -o json' lists the names", strings.Join(idle, " or ")))
	}
	policies, err := activation.Patterns(ctx, w.Client)
	if err != nil {
		return err
	}
	byPolicy, _ := named(r.Kinds(), policies)
	maps.Copy(matched, byPolicy)

	failures := make([]error, len(r.Kinds()))
	complete := true
	var installing errgroup.Group
	installing.SetLimit(installers)
	for i, kind := range r.Kinds() {
		switch served := slices.ContainsFunc(kind.CRDNames(), func(name string) bool { return exists[name] }); {
		case served:
			// A package may have only one of the two scopes, which are reconciled together.
			if failures[i] = w.checkOwners(ctx, kind.CRDNames()); failures[i] != nil {
				continue
			}
			// Even if its CRD cannot be updated: a config must know of all its users before it lets go.
			if err := r.Activate(kind); err != nil {
				failures[i], complete = fmt.Errorf("cannot serve %s: %w", kind.GroupKind(), err), false
				continue
			}
		case !matched[kind.GroupKind()] && !w.demands.has(kind) && !r.Active(kind):
			continue
		}
		installing.Go(func() error {
			failures[i] = w.serveKind(ctx, r, exists, kind)
			return nil
		})
	}
	_ = installing.Wait() // The errors are in failures.
	if complete {
		r.start(w.lifetime, w.options.Run)
	}
	return errors.Join(append(failures, w.removeRetired(ctx, r, owned))...)
}

func (w *work) serveKind(ctx context.Context, r *release, exists map[string]bool, kind terraform.Kind) error {
	err := w.ensure(ctx, r, exists, kind.CRDNames(), func() ([]*extv1.CustomResourceDefinition, error) { return r.CRDs(kind) })
	if err == nil {
		err = r.Activate(kind)
	}
	if err != nil {
		return fmt.Errorf("cannot activate %s: %w", kind.GroupKind(), err)
	}
	w.demands.settle(kind)
	return nil
}

// ensure builds and installs a set of CRDs once for each release, and again if one of them goes missing.
func (w *work) ensure(ctx context.Context, r *release, exists map[string]bool, names []string, build func() ([]*extv1.CustomResourceDefinition, error)) error {
	if _, done := r.installed.Load(names[0]); done && !slices.ContainsFunc(names, func(name string) bool { return !exists[name] }) {
		return nil
	}
	definitions, err := build()
	if err != nil {
		return err
	}
	for _, definition := range definitions {
		if err := w.fitTo(ctx, definition); err != nil {
			return err
		}
	}
	if err := w.options.InstallCRDs(ctx, definitions); err != nil {
		return err
	}
	r.installed.Store(names[0], true)
	return nil
}

// fitTo marks a CRD as this provider's, and keeps in it the fields that stored objects may still have.
func (w *work) fitTo(ctx context.Context, definition *extv1.CustomResourceDefinition) error {
	metav1.SetMetaDataLabel(&definition.ObjectMeta, v1alpha1.LabelProviderType, w.provider.providerType)
	object, err := w.Client.Get(ctx, kube.Ref{Kind: kube.CRDKind, Name: definition.Name})
	if err != nil || object == nil {
		return err
	}
	if err := w.checkOwner(ctx, object); err != nil {
		return err
	}
	stored, err := kube.Decode[extv1.CustomResourceDefinition](object)
	if err == nil {
		crd.KeepRetired(definition, stored)
	}
	return err
}

// ownCRDs leaves out those that a package has taken, which may still have the label.
func (w *work) ownCRDs(ctx context.Context) ([]*unstructured.Unstructured, error) {
	labelled, err := w.labelledCRDs(ctx)
	return slices.DeleteFunc(labelled, custody.Taken), err
}

func (w *work) labelledCRDs(ctx context.Context) ([]*unstructured.Unstructured, error) {
	return w.Client.List(ctx, kube.CRDKind, "", map[string]string{v1alpha1.LabelProviderType: w.provider.providerType})
}
