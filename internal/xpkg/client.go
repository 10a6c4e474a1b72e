package xpkg

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/monoplane/monoplane/internal/xpkg/credentials"
)

// A Client reads packages. It is safe for concurrent use, and several processes may share its cache folder.
type Client struct {
	cache     cache
	transport guard
	cloud     *credentials.Cloud
}

// NewClient returns a client that keeps what it pulls in a folder, which is made at the first use.
func NewClient(cacheDir string) *Client {
	return &Client{
		cache:     cache(cacheDir),
		transport: guard{next: remote.DefaultTransport, patience: time.Minute},
		cloud:     credentials.NewCloud(http.DefaultTransport),
	}
}

// SkipTLSVerification makes the client accept any certificate of a registry. Call it before anything else.
func (c *Client) SkipTLSVerification() {
	c.transport.next = &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
}

// Resolve returns the digest that a tag has at the registry now, and remembers it for Pull. A digest resolves to itself.
func (c *Client) Resolve(ctx context.Context, source Source) (string, error) {
	return visit(ctx, c, source, "resolve", func(v *visitor) (string, error) {
		digest, err := v.resolve()
		return digest.String(), err
	})
}

// Digest is Resolve, but for a tag that was resolved before it gives the same answer without asking.
func (c *Client) Digest(ctx context.Context, source Source) (string, error) {
	return visit(ctx, c, source, "resolve", func(v *visitor) (string, error) {
		digest, err := v.digest()
		return digest.String(), err
	})
}

// Tags lists the tags of a repository.
func (c *Client) Tags(ctx context.Context, source Source) ([]string, error) {
	return visit(ctx, c, source, "list the tags of", func(v *visitor) ([]string, error) {
		const most = 100_000
		var tags []string
		lister, err := v.puller.Lister(ctx, v.reference.Context())
		for pages := 0; err == nil && lister.HasNext(); pages++ {
			if max(len(tags), pages*10) > most {
				return nil, fmt.Errorf("it has more than %d: name a version by its digest", most)
			}
			var page *remote.Tags
			if page, err = lister.Next(ctx); err == nil {
				tags = append(tags, page.Tags...)
			}
		}
		return tags, err
	})
}

// Pull returns the package at what Digest gives. It downloads only the layers that it has to look in.
func (c *Client) Pull(ctx context.Context, source Source) (*Package, error) {
	return visit(ctx, c, source, "pull", func(v *visitor) (*Package, error) {
		digest, stream, err := v.stream()
		if err != nil {
			return nil, err
		}
		pkg, err := Parse(stream)
		if err != nil {
			return nil, err
		}
		pkg.Digest = digest.String()
		return pkg, nil
	})
}

// Stream is Pull, but returns the StreamFile as it is.
func (c *Client) Stream(ctx context.Context, source Source) ([]byte, error) {
	return visit(ctx, c, source, "pull", func(v *visitor) ([]byte, error) {
		_, stream, err := v.stream()
		return stream, err
	})
}

// Remote runs a function that talks to a source's registry itself, with this client's credentials and its rule on plain HTTP.
func (c *Client) Remote(ctx context.Context, source Source, talk func(name.Reference, ...remote.Option) error) error {
	reference, err := ParseReference(source.Reference)
	if err != nil {
		return err
	}
	keychain, err := credentials.NewKeychain(source.PullSecrets, c.cloud)
	if err != nil {
		return err
	}
	if source.Offline {
		if err = talk(reference, remote.WithContext(ctx), remote.WithTransport(unplugged{})); errors.Is(err, ErrNotCached) {
			return ErrNotCached
		}
		return err
	}
	err = talk(reference, remote.WithContext(ctx), remote.WithAuthFromKeychain(keychain), remote.WithTransport(c.transport), remote.WithUserAgent("monoplane"))
	if status := statusOf(err); status == http.StatusUnauthorized || status == http.StatusForbidden {
		return fmt.Errorf("%w (%s)", err, keychain.Explain())
	}
	return err
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*transport.Error](err); ok {
		return refusal.StatusCode
	}
	return 0
}

// A visitor is one call's access to a repository and the cache.
type visitor struct {
	ctx       context.Context
	cache     cache
	reference name.Reference
	puller    *remote.Puller
	options   []remote.Option
}

func visit[T any](ctx context.Context, c *Client, source Source, verb string, do func(*visitor) (T, error)) (result T, err error) {
	err = c.Remote(ctx, source, func(reference name.Reference, options ...remote.Option) error {
		puller, err := remote.NewPuller(options...)
		if err != nil {
			return err
		}
		release, err := c.cache.share(ctx)
		if err != nil {
			return err
		}
		defer release()
		result, err = do(&visitor{ctx: ctx, cache: c.cache, reference: reference, puller: puller, options: options})
		return err
	})
	if err != nil {
		var none T
		return none, fmt.Errorf("cannot %s %s: %w", verb, source.Reference, err)
	}
	return result, nil
}

func (v *visitor) resolve() (v1.Hash, error) {
	if pinned, ok := v.reference.(name.Digest); ok {
		return v1.NewHash(pinned.DigestStr())
	}
	// Registries that ration pulls do not count a HEAD, but some do not answer one.
	found, err := v.puller.Head(v.ctx, v.reference)
	if err != nil {
		whole, err := v.puller.Get(v.ctx, v.reference)
		if err != nil {
			return v1.Hash{}, err
		}
		found = &whole.Descriptor
	}
	return found.Digest, v.cache.remember(v.reference.Name(), found.Digest)
}

func (v *visitor) digest() (v1.Hash, error) {
	digest, known := v.cache.recall(v.reference.Name())
	if !known {
		var err error
		if digest, err = v.resolve(); err != nil {
			return v1.Hash{}, err
		}
	}
	return digest, v.cache.markUsed(digest)
}
