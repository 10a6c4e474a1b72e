package terraformprovider

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kindlist"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/provider/terraform"
	"github.com/monoplane/monoplane/internal/provider/terraform/install"
)

// A release is one version of a provider, loaded. It is started at most once.
type release struct {
	*terraform.Release
	source      install.Source
	files       *install.Package
	configNames []string

	// installed holds the first name of each set of CRDs that is as this release defines it.
	installed sync.Map
	stop      func()
}

func newRelease(source install.Source, files *install.Package, opened *terraform.Release) *release {
	r := &release{Release: opened, source: source, files: files}
	for _, definition := range opened.ConfigCRDs() {
		r.configNames = append(r.configNames, definition.Name)
	}
	return r
}

func (r *release) start(ctx context.Context, run func(context.Context, *external.Provider)) {
	if r.stop != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { run(ctx, r.Provider()) })
	r.stop = func() {
		cancel()
		running.Wait()
	}
}

func (r *release) countActive() int {
	active, _ := r.Provider().CurrentKinds()
	return len(active)
}

// lacks returns those of the CRDs that the release has no kind for.
func (r *release) lacks(definitions []*unstructured.Unstructured) []*unstructured.Unstructured {
	return slices.DeleteFunc(slices.Clone(definitions), func(definition *unstructured.Unstructured) bool {
		kind, found := r.Find(custody.StoredKind(definition).GroupKind())
		return found && slices.Contains(kind.CRDNames(), definition.GetName()) || slices.Contains(r.configNames, definition.GetName())
	})
}

func (r *release) list(provider string) []kindlist.Kind {
	all := make([]kindlist.Kind, len(r.Kinds()))
	for i, kind := range r.Kinds() {
		all[i] = kindlist.Of(provider, kind.Shape)
		all[i].TerraformType, all[i].Active = kind.Type.Name, r.Active(kind)
		if kind.Type.Data {
			all[i].TerraformType = "data." + kind.Type.Name
		}
	}
	return all
}

func (r *release) example(listed kindlist.Kind) (string, error) {
	kind, found := r.Find(listed.GroupKinds()[0])
	if !found {
		return "", fmt.Errorf("version %s has no kind %s", r.Version, listed.Name)
	}
	object, err := r.Example(kind)
	if err != nil {
		return "", err
	}
	text, err := manifest.Format([]*unstructured.Unstructured{object})
	return strings.TrimPrefix(text, "---\n"), err
}
