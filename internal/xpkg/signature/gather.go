package signature

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// No more is read for one image.
const (
	maxEvidence     = 200
	maxEvidenceSize = 64 << 20
)

var errTooMuch = fmt.Errorf("there are more than %d, or they are larger than %d MiB", maxEvidence, maxEvidenceSize>>20)

type gatherer struct {
	repository name.Repository
	options    []remote.Option
	found      []*evidence
	seen       int
	size       int64
	// problem is the first. The rest is still read, so that one bad signature does not hide a good one.
	problem error
}

// gather returns what is stored beside an image, and why some of it could not be read.
func gather(image name.Digest, options []remote.Option) ([]*evidence, error) {
	g := &gatherer{repository: image.Context(), options: options}
	tag := strings.Replace(image.DigestStr(), ":", "-", 1)
	g.note(g.readLayers(g.repository.Tag(tag+".sig"), "application/vnd.dev.cosign.simplesigning", classicSignature))
	g.note(g.readBundles(image))
	g.note(g.readLayers(g.repository.Tag(tag+".att"), "application/vnd.dsse.envelope", classicAttestation))
	return g.found, g.problem
}

func (g *gatherer) note(err error) { g.problem = cmp.Or(g.problem, err) }

func (g *gatherer) readBundles(image name.Digest) error {
	index, err := remote.Referrers(image, g.options...)
	if err != nil {
		return err
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return err
	}
	if len(listed.Manifests) > maxEvidence {
		return errTooMuch
	}
	// The artifact types in the list are not to be relied on: registries fill them in differently.
	for _, referrer := range listed.Manifests {
		g.note(g.readLayers(g.repository.Digest(referrer.Digest.String()), "application/vnd.dev.sigstore.bundle", bundled))
	}
	return nil
}

func (g *gatherer) readLayers(at name.Reference, mediaType string, parse func([]byte, map[string]string) (*evidence, error)) error {
	stored, err := remote.Get(at, g.options...)
	if refusal, ok := errors.AsType[*transport.Error](err); ok && refusal.StatusCode == http.StatusNotFound {
		return nil
	} else if err != nil {
		return err
	}
	manifest, err := v1.ParseManifest(bytes.NewReader(stored.Manifest))
	if err != nil {
		return err
	}
	for _, layer := range manifest.Layers {
		if !strings.HasPrefix(string(layer.MediaType), mediaType) {
			continue
		}
		content, err := g.download(layer)
		if err != nil {
			g.note(err)
		} else if one, err := parse(content, layer.Annotations); err != nil {
			g.note(fmt.Errorf("%s: %w", layer.Digest, err))
		} else {
			g.found = append(g.found, one)
		}
	}
	return nil
}

func (g *gatherer) download(described v1.Descriptor) ([]byte, error) {
	if g.seen++; g.seen > maxEvidence || described.Size < 0 || described.Size > maxEvidenceSize-g.size {
		return nil, errTooMuch
	}
	g.size += described.Size
	layer, err := remote.Layer(g.repository.Digest(described.Digest.String()), g.options...)
	if err != nil {
		return nil, err
	}
	content, err := layer.Compressed()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, described.Size))
}
