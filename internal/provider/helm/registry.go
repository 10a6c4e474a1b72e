package helm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	helmregistry "helm.sh/helm/v4/pkg/registry"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
)

// pull does without Helm's own client, which would sign in with the host's credentials.
func (s source) pull(ctx context.Context, name string) ([]byte, error) {
	repository, err := remote.NewRepository(name)
	if err != nil {
		return nil, err
	}
	repository.PlainHTTP, repository.Client = s.PlainHTTP, &auth.Client{
		Client: s.client, Cache: auth.NewCache(),
		Credential: auth.StaticCredential(repository.Reference.Registry, auth.Credential{Username: s.Username, Password: s.Password}),
	}
	reference := cmp.Or(s.Chart.Digest, repository.Reference.Reference)
	if reference == "" {
		if reference, err = s.tag(ctx, repository); err != nil {
			return nil, err
		}
	}
	_, text, err := oras.FetchBytes(ctx, repository, reference, oras.DefaultFetchBytesOptions)
	if err != nil {
		return nil, err
	}
	var manifest ocispec.Manifest
	if err := json.Unmarshal(text, &manifest); err != nil {
		return nil, err
	}
	for _, layer := range manifest.Layers {
		if layer.MediaType != helmregistry.ChartLayerMediaType && layer.MediaType != helmregistry.LegacyChartLayerMediaType {
			continue
		}
		if layer.Size > maxDownload {
			return nil, fmt.Errorf("the chart is larger than %d MiB", maxDownload>>20)
		}
		return content.FetchAll(ctx, repository, layer)
	}
	return nil, errors.New(name + " is not a chart")
}

// tag finds the wanted version. A tag has "_" where a version has "+".
func (s source) tag(ctx context.Context, repository *remote.Repository) (string, error) {
	version := s.Chart.Version
	if _, err := semver.StrictNewVersion(version); err != nil {
		versions, err := registry.Tags(ctx, repository)
		if err != nil {
			return "", err
		}
		for i := range versions {
			versions[i] = strings.ReplaceAll(versions[i], "_", "+")
		}
		at := newest(versions, version)
		if at < 0 {
			return "", s.noSuchVersion()
		}
		version = versions[at]
	}
	return strings.ReplaceAll(version, "+", "_"), nil
}
