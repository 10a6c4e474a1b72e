package standin

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/api/pkg/v1alpha1"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

// labelSubstitute is on a TerraformProvider that was made for Providers, and goes with the last of them.
const labelSubstitute = "monoplane.dev/substitute"

var errInstalling = errors.New("is being installed")

// bridges returns the TerraformProviders of the cloud, whoever made them.
func (w *work) bridges(ctx context.Context) ([]*unstructured.Unstructured, error) {
	all, err := w.Client.List(ctx, v1alpha1.TerraformProviderGroupVersionKind, "", nil)
	return slices.DeleteFunc(all, func(bridge *unstructured.Unstructured) bool {
		return !strings.EqualFold(path.Base(function.Field[string](bridge.Object, "spec", "source")), path.Base(w.substitute.Bridge.Source))
	}), err
}

// keepBridge makes the cloud's TerraformProvider if it has none, and says what keeps that from being healthy.
func (w *work) keepBridge(ctx context.Context) error {
	bridges, err := w.bridges(ctx)
	if err != nil {
		return err
	}
	if len(bridges) == 0 {
		return w.makeBridge(ctx)
	}
	var unwell error
	for _, bridge := range bridges {
		if owned := bridge.DeepCopy(); bridge.GetLabels()[labelSubstitute] != "" && w.own(owned) {
			if _, err := w.Client.Update(ctx, owned); err != nil {
				return err
			}
		}
		installed, healthy := crossplane.ConditionOf(bridge.Object, pkg.TypeInstalled), crossplane.ConditionOf(bridge.Object, pkg.TypeHealthy)
		switch {
		case healthy.IsTrue():
			return nil
		case healthy.IsFalse() && (unwell == nil || installed.Reason != v1alpha1.ReasonConflict):
			unwell = fmt.Errorf("%s is not healthy: %s", kube.RefOf(bridge), healthy.Message)
		case !healthy.IsFalse():
			unwell = fmt.Errorf("%s %w", kube.RefOf(bridge), errInstalling)
		}
	}
	return loop.Waiting(unwell)
}

func (w *work) makeBridge(ctx context.Context) error {
	wanted := w.substitute.Bridge
	ref := kube.Ref{Kind: v1alpha1.TerraformProviderGroupVersionKind, Name: wanted.Cloud}
	if namesake, err := w.Client.Get(ctx, ref); err != nil {
		return err
	} else if namesake != nil {
		return fmt.Errorf("%s is not for %s: make one that is, under another name", ref, wanted.Source)
	}
	bridge := ref.Empty()
	bridge.SetLabels(map[string]string{labelSubstitute: w.substitute.Name})
	w.own(bridge)
	bridge.Object["spec"] = map[string]any{"source": wanted.Source, "version": wanted.Version}
	if _, err := w.Client.Create(ctx, bridge); err != nil {
		return fmt.Errorf("cannot create %s: %w", ref, lostIfExists(err))
	}
	return fmt.Errorf("%s %w", ref, errInstalling)
}

// lostIfExists is for what each Provider of a family tries to create.
func lostIfExists(err error) error {
	if apierrors.IsAlreadyExists(err) {
		return loop.ErrStale
	}
	return err
}
