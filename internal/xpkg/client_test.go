package xpkg_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/monoplane/monoplane/internal/xpkg"
	"github.com/monoplane/monoplane/internal/xpkg/signature"
	"github.com/monoplane/monoplane/test/registry"
)

func TestMain(m *testing.M) {
	// The logins of whoever runs the tests stay out of them.
	for _, variable := range []string{"HOME", "DOCKER_CONFIG", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "REGISTRY_AUTH_FILE"} {
		_ = os.Setenv(variable, filepath.Join(os.DevNull, "none"))
	}
	m.Run()
}

func function(name string) string {
	return "apiVersion: meta.pkg.crossplane.io/v1\nkind: Function\nmetadata: {name: " + name + "}\n"
}

func file(t *testing.T, name, content string) v1.Layer {
	return registry.Layer(t, registry.File{Name: name, Content: []byte(content)})
}

func runnable(t *testing.T, program string) v1.Image {
	return registry.Image(t, v1.Config{Entrypoint: []string{"/program"}}, file(t, "program", program))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("want an error with %q, got %v", part, err)
	}
}

func indexOf(t *testing.T, architectures ...string) v1.ImageIndex {
	var index v1.ImageIndex = empty.Index
	for _, architecture := range architectures {
		image := registry.Package(t, function(architecture), registry.ImageFor(t, architecture, v1.Config{}, file(t, "program", architecture)))
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: architecture}}})
	}
	return index
}

type rawManifest string

func (m rawManifest) RawManifest() ([]byte, error)      { return []byte(m), nil }
func (rawManifest) MediaType() (types.MediaType, error) { return types.OCIManifestSchema1, nil }

func TestTheShapesOfAnImage(t *testing.T) {
	r, client := registry.Start(t), xpkg.NewClient(t.TempDir())
	stream := func(name string) v1.Layer { return file(t, "package.yaml", function(name)) }
	flat := func(layers ...v1.Layer) v1.Image { return registry.Image(t, v1.Config{}, layers...) }
	base := func(name string) mutate.Addendum {
		return mutate.Addendum{Layer: stream(name), Annotations: map[string]string{xpkg.LayerAnnotation: xpkg.BaseLayer}}
	}
	described := func(size int64) string {
		return fmt.Sprintf(`{"digest":"sha256:%s","size":%d}`, strings.Repeat("0", 64), size)
	}
	nested := indexOf(t, "s390x")
	for range 4 {
		nested = mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: nested})
	}
	for i, test := range []struct {
		image         interface{ RawManifest() ([]byte, error) }
		name, refusal string
	}{
		{image: must(mutate.Append(empty.Image, base("base"), mutate.Addendum{Layer: stream("above")})), name: "base"},
		{image: flat(stream("below"), stream("above"), file(t, "other", "")), name: "above"},
		{image: flat(file(t, "/package.yaml", function("rooted"))), name: "rooted"},
		{image: indexOf(t, "mips", runtime.GOARCH), name: runtime.GOARCH},
		{image: indexOf(t, "mips"), name: "mips"},
		{image: mutate.AppendManifests(indexOf(t, "mips"), mutate.IndexAddendum{
			Add: flat(file(t, "icon.svg", "")), Descriptor: v1.Descriptor{Annotations: map[string]string{xpkg.LayerAnnotation: "xpkg-extensions"}},
		}), name: "mips"},
		{image: flat(stream("below"), file(t, ".wh.package.yaml", "")), refusal: "not a package"},
		{image: must(mutate.Append(empty.Image, base("a"), base("b"))), refusal: "only one may be"},
		{image: flat(registry.Layer(t, registry.File{Name: "package.yaml", Link: "other"})), refusal: "not a plain file"},
		{image: flat(file(t, "../package.yaml", "")), refusal: "leaves the image's root"},
		{image: nested, refusal: "nested more than"},
		{image: rawManifest(`{"layers":7}`), refusal: "malformed"},
		{image: rawManifest(`{}`), refusal: "has 0 layers"},
		{image: rawManifest(`{"layers":[` + described(3<<30) + "," + described(3<<30) + `]}`), refusal: "larger than 4 GiB"},
		{image: rawManifest(`{"layers":[` + strings.Repeat(described(1)+",", xpkg.MaxLayers) + described(1) + `]}`), refusal: "has 129 layers"},
		{image: rawManifest(`{"a":"` + strings.Repeat("a", xpkg.MaxManifestSize) + `"}`), refusal: "longer than"},
		{image: rawManifest(fmt.Sprintf(`{"layers":[{"digest":%q,"size":9}]}`, must(stream("below").Digest()))), refusal: "longer than 9 bytes"},
	} {
		reference := r.PushImage(t, fmt.Sprint("acme/x:", i), test.image)
		pkg, err := client.Pull(t.Context(), xpkg.Source{Reference: reference})
		if test.refusal != "" {
			wantError(t, err, test.refusal)
		} else if err != nil || pkg.Meta.Name != test.name || pkg.Digest != r.Digest(t, reference) {
			t.Errorf("want %s, got %+v, %v", test.name, pkg, err)
		}
	}
	_, err := client.RootFS(t.Context(), xpkg.Source{Reference: r.Host + "/acme/x:4"})
	wantError(t, err, "is for linux/mips")
}

func TestARestartNeedsNoRegistry(t *testing.T) {
	r, dir := registry.Start(t), t.TempDir()
	source := xpkg.Source{Reference: r.PushWithRuntime(t, "acme/x:v1", function("x"), runnable(t, "code"))}
	policy := signature.Policy{Authorities: []signature.Authority{{Key: &signature.Key{PEM: r.Sign(t, source.Reference)}}}}
	use := func(source xpkg.Source) error {
		client := xpkg.NewClient(dir)
		_, pullErr := client.Pull(t.Context(), source)
		root, err := client.RootFS(t.Context(), source)
		if err == nil {
			if program, _ := os.ReadFile(filepath.Join(root.Dir, root.Config.Entrypoint[0])); string(program) != "code" {
				err = fmt.Errorf("the program is %q", program)
			}
		}
		return errors.Join(pullErr, err, client.Verify(t.Context(), source, policy))
	}
	before := r.Requests()
	if err := use(xpkg.Source{Reference: source.Reference, Offline: true}); !errors.Is(err, xpkg.ErrNotCached) || r.Requests() != before {
		t.Errorf("offline, with an empty cache: %v", err)
	}
	var users sync.WaitGroup
	for range 8 {
		users.Go(func() {
			if err := errors.Join(use(source), xpkg.NewClient(dir).Prune(t.Context(), nil, time.Hour)); err != nil {
				t.Error(err)
			}
		})
	}
	users.Wait()

	// Any one file of the cache may be what a crash has cut short.
	for _, pattern := range []string{"blobs/*", "notes/*", "rootfs/*/inventory", "rootfs/*/root/program"} {
		paths := must(filepath.Glob(filepath.Join(dir, pattern)))
		if len(paths) == 0 {
			t.Fatalf("the cache has no %s", pattern)
		}
		for _, path := range paths {
			if err := errors.Join(os.Truncate(path, 2), use(source)); err != nil {
				t.Errorf("with %s damaged: %v", pattern, err)
			}
		}
	}

	pinned := xpkg.Source{Reference: source.Reference + "@" + r.Digest(t, source.Reference), Offline: true}
	r.Stop()
	if err := errors.Join(use(source), use(pinned)); err != nil {
		t.Error(err)
	}
	policy.Authorities[0].Key.HashAlgorithm = "sha512"
	if err := xpkg.NewClient(dir).Verify(t.Context(), pinned, policy); !errors.Is(err, xpkg.ErrNotCached) {
		t.Errorf("another policy must be checked afresh: %v", err)
	}
}

func TestATagThatMoves(t *testing.T) {
	r, client := registry.Start(t), xpkg.NewClient(t.TempDir())
	source := xpkg.Source{Reference: r.Push(t, "acme/x:v1", function("old"))}
	must(client.Pull(t.Context(), source))
	r.Push(t, "acme/x:v1", function("new"))
	r.Push(t, "acme/x:v2", function("new"))
	if name := must(client.Pull(t.Context(), source)).Meta.Name; name != "old" {
		t.Errorf("before Resolve: %s", name)
	}
	if digest, pkg := must(client.Resolve(t.Context(), source)), must(client.Pull(t.Context(), source)); pkg.Meta.Name != "new" || pkg.Digest != digest {
		t.Errorf("after Resolve: %+v", pkg)
	}
	if tags := must(client.Tags(t.Context(), xpkg.Source{Reference: r.Host + "/acme/x"})); !slices.Equal(tags, []string{"v1", "v2"}) {
		t.Errorf("tags: %v", tags)
	}
}

func TestPrune(t *testing.T) {
	r, dir := registry.Start(t), t.TempDir()
	client := xpkg.NewClient(dir)
	references := []string{
		r.PushImage(t, "acme/x:index", indexOf(t, runtime.GOARCH)),
		r.PushWithRuntime(t, "acme/x:tag", function("tag"), runnable(t, "shared")),
		r.PushWithRuntime(t, "acme/x:unused", function("unused"), runnable(t, "shared")),
	}
	for _, reference := range references {
		must(client.RootFS(t.Context(), xpkg.Source{Reference: reference}))
	}
	if err := client.Prune(t.Context(), []string{r.Digest(t, references[0])[7:19], references[1]}, 0); err != nil {
		t.Fatal(err)
	}
	for i, reference := range references {
		if _, err := client.RootFS(t.Context(), xpkg.Source{Reference: reference, Offline: true}); (err == nil) != (i < 2) {
			t.Errorf("%s: %v", reference, err)
		}
	}
	if err, left := client.Prune(t.Context(), nil, 0), must(filepath.Glob(filepath.Join(dir, "*", "*"))); err != nil || len(left) > 0 {
		t.Errorf("left: %v, %v", left, err)
	}
}

func TestARefusedImageLeavesNothing(t *testing.T) {
	r, dir := registry.Start(t), t.TempDir()
	image := registry.Image(t, v1.Config{}, file(t, "first", "a"), registry.Layer(t, registry.File{Name: "out", Link: "../.."}))
	_, err := xpkg.NewClient(dir).RootFS(t.Context(), xpkg.Source{Reference: r.PushImage(t, "acme/x:v1", image)})
	wantError(t, err, "leaves the image's root")
	if left := must(filepath.Glob(filepath.Join(dir, "*", "*", "*"))); len(left) > 0 {
		t.Errorf("left: %v", left)
	}
}

func TestAPrivateRegistry(t *testing.T) {
	r, other, client := registry.StartPrivate(t, "ann", "sesame"), registry.StartPrivate(t, "ann", "sesame"), xpkg.NewClient(t.TempDir())
	reference := r.Push(t, "acme/x:v1", function("x"))
	_, err := client.Pull(t.Context(), xpkg.Source{Reference: reference, PullSecrets: [][]byte{other.DockerConfig()}})
	wantError(t, err, "there is no login for "+r.Host)
	_, err = client.Pull(t.Context(), xpkg.Source{Reference: reference, PullSecrets: [][]byte{[]byte(strings.Replace(string(r.DockerConfig()), "sesame", "barley", 1))}})
	wantError(t, err, "came from a pull Secret")
	must(client.Pull(t.Context(), xpkg.Source{Reference: reference, PullSecrets: [][]byte{other.DockerConfig(), r.DockerConfig()}}))
}
