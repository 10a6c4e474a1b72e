package xpkg

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/monoplane/monoplane/internal/xpkg/layer"
)

// An image past these limits is refused before its layers are downloaded. Package layer has those on their content.
const (
	MaxImageSize    = 4 << 30
	MaxLayers       = 128
	MaxManifestSize = 4 << 20
	maxIndexDepth   = 4
)

// ErrNotPackage is the error for an image with no StreamFile.
var ErrNotPackage = errors.New("the image has no " + StreamFile + ", so it is not a package: build it with 'monoplane xpkg build'")

// An image is the manifest for one platform.
type image struct {
	v1.Manifest
	digest v1.Hash
}

// image follows a digest through its indexes, to this machine's platform if that is there, else to the first.
func (v *visitor) image(digest v1.Hash) (image, error) {
	for range maxIndexDepth {
		var parsed struct {
			v1.Manifest
			Manifests []v1.Descriptor `json:"manifests"`
		}
		if err := v.decode(digest, v.manifestAt(digest), &parsed); err != nil {
			return image{}, err
		}
		if len(parsed.Manifests) == 0 {
			return image{Manifest: parsed.Manifest, digest: digest}, checkLayers(parsed.Layers)
		}
		digest = slices.MinFunc(parsed.Manifests, func(a, b v1.Descriptor) int { return rank(a) - rank(b) }).Digest
	}
	return image{}, fmt.Errorf("its indexes are nested more than %d deep", maxIndexDepth-1)
}

// rank puts last what marketplaces append to an index: icons and notes, in a manifest that has no platform.
func rank(manifest v1.Descriptor) int {
	if manifest.Annotations[LayerAnnotation] == "xpkg-extensions" {
		return math.MaxInt8
	}
	return distance(manifest.Platform)
}

func distance(platform *v1.Platform) int {
	switch {
	case platform == nil || platform.Architecture == "":
		return 1
	case platform.OS == "linux" && platform.Architecture == runtime.GOARCH:
		return 0
	case platform.OS == "unknown": // Build tools list their attestations so.
		return 3
	}
	return 2
}

func checkLayers(layers []v1.Descriptor) error {
	if len(layers) == 0 || len(layers) > MaxLayers {
		return fmt.Errorf("the image has %d layers, and a package has 1 to %d", len(layers), MaxLayers)
	}
	room := int64(MaxImageSize)
	for _, described := range layers {
		if described.Size < 0 || described.Size > room {
			return fmt.Errorf("the image is larger than %d GiB", MaxImageSize>>30)
		}
		room -= described.Size
	}
	return nil
}

type download = func() (io.ReadCloser, error)

func (v *visitor) manifestAt(digest v1.Hash) download {
	return func() (io.ReadCloser, error) {
		found, err := v.puller.Get(v.ctx, v.reference.Context().Digest(digest.String()))
		if err != nil {
			return nil, err
		}
		return io.NopCloser(bytes.NewReader(found.Manifest)), nil
	}
}

// blobAt downloads from the repository alone, whatever other addresses a manifest lists.
func (v *visitor) blobAt(digest v1.Hash) download {
	return func() (io.ReadCloser, error) {
		found, err := v.puller.Layer(v.ctx, v.reference.Context().Digest(digest.String()))
		if err != nil {
			return nil, err
		}
		return found.Compressed()
	}
}

// decode reads a manifest or a config.
func (v *visitor) decode(digest v1.Hash, from download, into any) error {
	file, err := v.cache.blob(v.ctx, digest, MaxManifestSize, from)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := json.NewDecoder(io.LimitReader(file, MaxManifestSize)).Decode(into); err != nil {
		return fmt.Errorf("%s is malformed: %w", digest, err)
	}
	return nil
}

func (v *visitor) layers(described []v1.Descriptor) []layer.Opener {
	var layers []layer.Opener
	for _, one := range described {
		layers = append(layers, func() (io.ReadCloser, error) { return v.cache.blob(v.ctx, one.Digest, one.Size, v.blobAt(one.Digest)) })
	}
	return layers
}

func (v *visitor) stream() (v1.Hash, []byte, error) {
	digest, err := v.digest()
	if err != nil {
		return digest, nil, err
	}
	found, err := v.image(digest)
	if err != nil {
		return digest, nil, err
	}
	base := slices.DeleteFunc(slices.Clone(found.Layers), func(d v1.Descriptor) bool { return d.Annotations[LayerAnnotation] != BaseLayer })
	switch {
	case len(base) == 0:
		base = found.Layers
	case len(base) > 1:
		return digest, nil, fmt.Errorf("%d layers are annotated %s: %s, and only one may be", len(base), LayerAnnotation, BaseLayer)
	}
	stream, err := layer.ReadFile(v.ctx, v.layers(base), StreamFile, MaxStreamSize)
	if errors.Is(err, layer.ErrNoFile) {
		err = ErrNotPackage
	}
	return digest, stream, err
}
