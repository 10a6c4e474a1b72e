// Package api holds the Go types of the kinds that Monoplane serves, one subpackage a group and version.
//
// The CustomResourceDefinitions in crds are generated from the types in apiextensions by "go generate ./api/...".
package api

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

//go:generate go tool controller-gen crd paths=./apiextensions/... paths=./protection/... paths=./pkg/... paths=./ops/... paths=./approval/... output:crd:dir=crds

//go:embed crds/*.yaml
var generated embed.FS

// CRDs returns the generated CustomResourceDefinitions, which the caller may change.
func CRDs() ([]*extv1.CustomResourceDefinition, error) { return read("") }

// CRDsOf is CRDs for one API group, and takes only as long as that group needs.
func CRDsOf(group string) ([]*extv1.CustomResourceDefinition, error) { return read(group + "_") }

func read(prefix string) ([]*extv1.CustomResourceDefinition, error) {
	files, err := generated.ReadDir("crds")
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(file fs.DirEntry) bool { return !strings.HasPrefix(file.Name(), prefix) })
	crds := make([]*extv1.CustomResourceDefinition, len(files))
	for i, file := range files {
		manifest, err := generated.ReadFile("crds/" + file.Name())
		if err != nil {
			return nil, err
		}
		if err := yaml.UnmarshalStrict(manifest, &crds[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name(), err)
		}
	}
	return crds, nil
}
