package helm

import (
	"bytes"
	"cmp"
	"fmt"

	"helm.sh/helm/v4/pkg/postrenderer"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/monoplane/monoplane/internal/external"
)

// patches edit what a chart renders, in memory.
type patches []types.Patch

func (p parameters) postRenderer() postrenderer.PostRenderer {
	if len(p.Patches) == 0 {
		return nil
	}
	return patches(p.Patches)
}

func (p patches) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	files := filesys.MakeFsInMemory()
	kustomization := external.Remember(types.Kustomization{Resources: []string{"rendered.yaml"}, Patches: p})
	if err := cmp.Or(files.WriteFile("/rendered.yaml", rendered.Bytes()), files.WriteFile("/kustomization.yaml", kustomization)); err != nil {
		return nil, err
	}
	patched, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, "/")
	if err != nil {
		return nil, fmt.Errorf("spec.forProvider.patchesFrom: %w", err)
	}
	text, err := patched.AsYaml()
	return bytes.NewBuffer(text), err
}
