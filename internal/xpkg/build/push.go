package build

import (
	"fmt"
	"maps"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/monoplane/monoplane/internal/xpkg"
)

// An Artifact is an image or an index, for remote.Push.
type Artifact interface {
	remote.Taggable
	Digest() (v1.Hash, error)
}

// Annotated returns an image whose layers are annotated as its labels say.
func Annotated(image v1.Image) (v1.Image, error) {
	config, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	layers, err := image.Layers()
	if err != nil {
		return nil, err
	}
	var additions []mutate.Addendum
	for _, layer := range layers {
		digest, err := layer.Digest()
		if err != nil {
			return nil, err
		}
		addition := mutate.Addendum{Layer: layer}
		if purpose := config.Config.Labels[purposeLabel(digest)]; purpose != "" {
			addition.Annotations = map[string]string{xpkg.LayerAnnotation: purpose}
		}
		additions = append(additions, addition)
	}
	if image, err = mutate.Append(empty.Image, additions...); err != nil {
		return nil, err
	}
	return mutate.ConfigFile(image, config)
}

// Combine returns what to push for some package files, by their names: the one image, or an index with one for each platform.
func Combine(images map[string]v1.Image) (Artifact, error) {
	index := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	platforms := map[string]string{}
	for _, file := range slices.Sorted(maps.Keys(images)) {
		image, err := Annotated(images[file])
		if err != nil || len(images) == 1 {
			return image, err
		}
		config, err := image.ConfigFile()
		if err != nil {
			return nil, err
		}
		platform := config.Platform()
		if config.OS == "" || config.Architecture == "" {
			return nil, fmt.Errorf("%s is for no platform: push it alone, or build it with a runtime image", file)
		}
		if other, taken := platforms[platform.String()]; taken {
			return nil, fmt.Errorf("%s and %s are both for %s: push one file for each platform", other, file, platform)
		}
		platforms[platform.String()] = file
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	return index, nil
}
