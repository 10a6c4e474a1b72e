package install

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// A mirror speaks Terraform's network mirror protocol, which has hashes but no signatures.
type mirror struct {
	base   *url.URL
	source Source
}

func parseMirror(text string) (*url.URL, error) {
	base, err := url.Parse(text)
	if err != nil {
		return nil, errors.New("the plugin mirror is not a URL")
	}
	if err := siteAt(base).check(base); err != nil {
		return nil, fmt.Errorf("the plugin mirror %w", err)
	}
	return base, nil
}

func (m mirror) String() string { return "the mirror " + shown(m.base) }

func (m mirror) read(ctx context.Context, name string, into any) (*url.URL, error) {
	return siteAt(m.base).readJSON(ctx, m.base.JoinPath(m.source.host(), m.source.Namespace, m.source.Type, name+".json"), into)
}

func (m mirror) releases(ctx context.Context) (releases, error) {
	var index struct{ Versions map[string]struct{} }
	_, err := m.read(ctx, "index", &index)
	if errors.Is(err, errNotFound) {
		return nil, unknownProvider(m, m.source)
	}
	all := releases{}
	for version := range index.Versions {
		all[version] = nil
	}
	return all, err
}

func (m mirror) fetch(ctx context.Context, version, scratch string) (string, error) {
	var release struct {
		Archives map[string]struct {
			URL    string
			Hashes []string
		}
	}
	base, err := m.read(ctx, version, &release)
	if err != nil {
		return "", err
	}
	build, built := release.Archives[Platform]
	if !built {
		return "", notBuiltHere(slices.Collect(maps.Keys(release.Archives)))
	}
	if len(build.Hashes) == 0 {
		return "", errors.New("the mirror lists no hash for it, so it cannot be verified")
	}
	archive, sum, err := siteAt(m.base).saveArchive(ctx, base, build.URL, scratch)
	if err != nil {
		return "", err
	}
	folder, err := unpack(ctx, archive, scratch)
	if err != nil || slices.Contains(build.Hashes, "zh:"+sum) {
		return folder, err
	}
	hash, err := hashFolder(folder)
	if err == nil && !slices.Contains(build.Hashes, hash) {
		err = fmt.Errorf("the archive is refused: its hash is %s, and the mirror lists %s", hash, strings.Join(build.Hashes, ", "))
	}
	return folder, err
}
