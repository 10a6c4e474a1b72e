package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	corev1 "k8s.io/api/core/v1"
)

var errPull = errors.New("cannot pull the image")

// An image is what a container starts from.
type image struct {
	// mounts are bubblewrap's arguments for its files.
	mounts, entrypoint, command []string
	env                         []corev1.EnvVar
	dir                         string
}

func (p *pod) image(ctx context.Context) (image, error) {
	p.mu.Lock()
	program, provided := p.programs[p.container.Image]
	p.mu.Unlock()
	if provided {
		inside := "/" + filepath.Base(program)
		return image{mounts: []string{"--ro-bind", program, inside}, entrypoint: []string{inside}}, nil
	}
	pulled, err := pull(ctx, p.container.Image, filepath.Join(p.dir, "root"))
	if err != nil {
		return image{}, fmt.Errorf("%w %s: %w", errPull, p.container.Image, err)
	}
	return pulled, nil
}

// pull unpacks an image from a registry on loopback that wants no credentials.
func pull(ctx context.Context, source, root string) (image, error) {
	reference, err := name.ParseReference(source)
	if err != nil {
		return image{}, err
	}
	if host := (&url.URL{Host: reference.Context().RegistryStr()}).Hostname(); host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return image{}, errors.New("it is not on loopback")
	}
	content, err := remote.Image(reference, remote.WithContext(ctx))
	if err != nil {
		return image{}, err
	}
	file, err := content.ConfigFile()
	if err := errors.Join(err, os.RemoveAll(root), os.Mkdir(root, 0o700)); err != nil {
		return image{}, err
	}
	archive := mutate.Extract(content)
	defer archive.Close()
	unpack := exec.CommandContext(ctx, "tar", "--extract", "--no-same-owner", "--directory", root)
	unpack.Stdin = archive
	if output, err := unpack.CombinedOutput(); err != nil {
		return image{}, fmt.Errorf("%w: %s", err, output)
	}
	pulled := image{entrypoint: file.Config.Entrypoint, command: file.Config.Cmd, dir: file.Config.WorkingDir}
	for _, entry := range file.Config.Env {
		key, value, _ := strings.Cut(entry, "=")
		pulled.env = append(pulled.env, corev1.EnvVar{Name: key, Value: value})
	}
	pulled.mounts = []string{"--bind", root, "/"}
	return pulled, nil
}
