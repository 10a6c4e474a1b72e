// Package unpack makes an image in a registry into one that a sandbox can run. Call Image.
package unpack

import (
	"context"

	"github.com/monoplane/monoplane/internal/runner/sandbox"
	"github.com/monoplane/monoplane/internal/xpkg"
)

// Image asks the registry only for what the client's cache lacks.
func Image(ctx context.Context, packages *xpkg.Client, source xpkg.Source) (sandbox.Image, error) {
	root, err := packages.RootFS(ctx, source)
	if err != nil {
		return sandbox.Image{}, err
	}
	config := root.Config
	return sandbox.Image{Digest: root.Digest, Root: root.Dir, Entrypoint: config.Entrypoint, Cmd: config.Cmd, Env: config.Env, WorkingDir: config.WorkingDir}, nil
}
