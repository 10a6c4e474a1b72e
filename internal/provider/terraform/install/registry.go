package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
)

// A registry speaks Terraform's provider registry protocol.
type registry struct {
	source Source
	// site and provider are found by releases.
	site     site
	provider *url.URL
}

// A registryBuild is what a registry says of one version on one platform.
type registryBuild struct {
	Filename    string `json:"filename"`
	Archive     string `json:"download_url"`
	Sums        string `json:"shasums_url"`
	Signature   string `json:"shasums_signature_url"`
	SigningKeys struct {
		GPG []struct {
			Armored string `json:"ascii_armor"`
		} `json:"gpg_public_keys"`
	} `json:"signing_keys"`
}

func (r *registry) String() string { return "the registry " + r.source.host() }

func (r *registry) discover(ctx context.Context) error {
	address := &url.URL{Scheme: "https", Host: r.source.host(), Path: "/.well-known/terraform.json"}
	r.site = siteAt(address)
	var services struct {
		Providers string `json:"providers.v1"`
	}
	answered, err := r.site.readJSON(ctx, address, &services)
	if errors.Is(err, http.ErrSchemeMismatch) && r.site.loopback {
		address.Scheme = "http"
		answered, err = r.site.readJSON(ctx, address, &services)
	}
	if err != nil && !errors.Is(err, errNotFound) {
		return fmt.Errorf("%w; without a way to %s, pass --plugin-dir or --plugin-mirror", err, r)
	}
	if services.Providers == "" {
		return fmt.Errorf("%s is not a registry of providers: check the host in the source", address.Host)
	}
	base, err := answered.Parse(services.Providers)
	if err != nil {
		return fmt.Errorf("%s: providers.v1 is no URL", shown(address))
	}
	r.provider = base.JoinPath(r.source.Namespace, r.source.Type)
	return nil
}

func (r *registry) releases(ctx context.Context) (releases, error) {
	if err := r.discover(ctx); err != nil {
		return nil, err
	}
	var listing struct {
		Versions []struct {
			Version   string
			Platforms []struct{ OS, Arch string }
		}
	}
	_, err := r.site.readJSON(ctx, r.provider.JoinPath("versions"), &listing)
	if errors.Is(err, errNotFound) {
		return nil, unknownProvider(r, r.source)
	}
	all := releases{}
	for _, release := range listing.Versions {
		var platforms []string
		for _, platform := range release.Platforms {
			platforms = append(platforms, platform.OS+"_"+platform.Arch)
		}
		all[release.Version] = platforms
	}
	return all, err
}

func unknownProvider(from supplier, source Source) error {
	return fmt.Errorf("%s has no provider %s/%s, and no --plugin-dir holds it: check the spelling of its namespace and type", from, source.Namespace, source.Type)
}

func (r *registry) fetch(ctx context.Context, version, scratch string) (string, error) {
	var build registryBuild
	base, err := r.site.readJSON(ctx, r.provider.JoinPath(version, "download", runtime.GOOS, runtime.GOARCH), &build)
	if err != nil {
		return "", err
	}
	signed, err := r.signedSum(ctx, base, build)
	if err != nil {
		return "", err
	}
	archive, sum, err := r.site.saveArchive(ctx, base, build.Archive, scratch)
	if err != nil {
		return "", err
	}
	if !strings.EqualFold(sum, signed) {
		return "", fmt.Errorf("the archive is refused: its SHA-256 sum is %s, and its author signed %s", sum, signed)
	}
	return unpack(ctx, archive, scratch)
}

// signedSum returns the archive's SHA-256 sum from the list that the provider's author signed.
func (r *registry) signedSum(ctx context.Context, base *url.URL, build registryBuild) (string, error) {
	var keys openpgp.EntityList
	for _, key := range build.SigningKeys.GPG {
		// One unreadable key among several is no reason to refuse what another has signed.
		if more, err := openpgp.ReadArmoredKeyRing(strings.NewReader(key.Armored)); err == nil {
			keys = append(keys, more...)
		}
	}
	if len(keys) == 0 {
		return "", errors.New("the registry has no usable signing key for it, so it cannot be verified: " +
			"if you trust it, download it yourself and pass --plugin-dir")
	}
	var sums, signature bytes.Buffer
	if err := r.site.follow(ctx, &sums, base, build.Sums, maxDocumentBytes); err != nil {
		return "", err
	}
	if err := r.site.follow(ctx, &signature, base, build.Signature, maxDocumentBytes); err != nil {
		return "", err
	}
	// Expiry is reported only of a good signature by a key that is not revoked. Releases outlive their keys.
	_, err := openpgp.CheckDetachedSignature(keys, bytes.NewReader(sums.Bytes()), &signature, nil)
	if err != nil && !errors.Is(err, pgperrors.ErrKeyExpired) {
		return "", fmt.Errorf("the signature of its SHA256SUMS is refused: %w", err)
	}
	for line := range strings.Lines(sums.String()) {
		if fields := strings.Fields(line); len(fields) == 2 && strings.TrimPrefix(fields[1], "*") == build.Filename {
			return fields[0], nil
		}
	}
	return "", fmt.Errorf("its signed SHA256SUMS does not list %q", build.Filename)
}
