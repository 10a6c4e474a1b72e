package install

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/test/tfregistry"
)

const (
	thing   = "acme/thing"
	program = "terraform-provider-thing_v1"
)

// A rig is an installer whose every download goes to a registry on loopback.
type rig struct {
	*testing.T
	Installer
	registry *tfregistry.Registry
	source   string
}

func newRig(t *testing.T) *rig {
	served := tfregistry.Start(t)
	return &rig{T: t, Installer: Installer{Cache: t.TempDir(), Dirs: []string{t.TempDir()}}, registry: served, source: served.Source(thing)}
}

func newMirrorRig(t *testing.T) *rig {
	r := newRig(t)
	r.Mirror, r.source = r.registry.Mirror(), thing
	return r
}

func (r *rig) archive(content string) []byte {
	return tfregistry.Zip(r, map[string][]byte{program: []byte(content), "docs/LICENSE": []byte("terms")})
}

func (r *rig) publish(versions ...string) {
	for _, version := range versions {
		r.registry.Publish(thing, version, tfregistry.Sign(r, r.archive(version)))
	}
}

func (r *rig) place(path string, content []byte) string {
	path = filepath.Join(r.Dirs[0], path)
	r.ok(os.MkdirAll(filepath.Dir(path), 0o700))
	r.ok(os.WriteFile(path, content, 0o700))
	return path
}

func (r *rig) try(ctx context.Context, version string, pin Pin) (*Package, error) {
	source, err := ParseSource(r.source)
	r.ok(err)
	constraint, err := ParseConstraint(version)
	r.ok(err)
	return r.Install(ctx, Request{Owner: "owner", Source: source, Constraint: constraint, Pin: pin})
}

func (r *rig) install(version string, pin Pin, wantContent string) *Package {
	r.Helper()
	installed, err := r.try(r.Context(), version, pin)
	r.ok(err)
	content, err := os.ReadFile(installed.Executable())
	r.ok(err)
	if string(content) != wantContent {
		r.Fatalf("%q gave the program %q, want %q", version, content, wantContent)
	}
	return installed
}

func (r *rig) refuses(version string, pin Pin, parts ...string) {
	r.Helper()
	_, err := r.try(r.Context(), version, pin)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			r.Fatalf("got error %v, want one with %q", err, part)
		}
	}
}

func (r *rig) wantCached(count int) {
	r.Helper()
	if kept, _ := filepath.Glob(filepath.Join(r.Cache, "*", "*")); len(kept) != count {
		r.Fatalf("the cache holds %q, want %d entries", kept, count)
	}
}

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func eachServer(t *testing.T, test func(*rig)) {
	t.Run("registry", func(t *testing.T) { test(newRig(t)) })
	t.Run("mirror", func(t *testing.T) { test(newMirrorRig(t)) })
}

func TestTheNewestMatchIsInstalled(t *testing.T) {
	eachServer(t, func(r *rig) {
		r.publish("1.2.0", "1.9.0", "1.10.0", "2.0.0", "3.0.0-beta1", "../../9.0.0")
		for constraint, want := range map[string]string{
			"": "2.0.0", "1.9.0": "1.9.0", "v1.9.0": "1.9.0", "~> 1.2": "1.10.0", "~> 1.2.0": "1.2.0",
			">= 1.0, < 2.0, != 1.10.0": "1.9.0", ">= 2": "2.0.0", "3.0.0-beta1": "3.0.0-beta1",
		} {
			if got := r.install(constraint, Pin{}, want); got.Version != want || got.Platform != Platform {
				r.Errorf("%q is pinned as %+v, want %s", constraint, got.Pin, want)
			}
		}
	})
}

func TestAPinNeedsNoNetworkAndHoldsWhileItMatches(t *testing.T) {
	eachServer(t, func(r *rig) {
		r.publish("1.0.0")
		first := r.install("~> 1.0", Pin{}, "1.0.0")
		r.publish("1.1.0")
		before := r.registry.Requests()
		r.install("~> 1.0", first.Pin, "1.0.0")
		if r.registry.Requests() != before {
			r.Error("a pinned provider was looked up again")
		}
		r.ok(r.Prune("owner", nil))
		r.install("~> 1.0", first.Pin, "1.0.0")

		second := r.install("~> 1.1", first.Pin, "1.1.0")
		r.wantCached(2)
		r.ok(r.Prune("owner", second))
		r.wantCached(1)
		r.ok(second.Verify())
	})
}

func TestARepublishedVersionIsRefused(t *testing.T) {
	eachServer(t, func(r *rig) {
		r.publish("1.0.0")
		pin := r.install("", Pin{}, "1.0.0").Pin
		r.ok(r.Prune("owner", nil))
		r.registry.Publish(thing, "1.0.0", tfregistry.Sign(r, r.archive("other")))
		r.refuses("", pin, "changed since it was pinned", pin.Hash)
		r.wantCached(0)

		pin.Platform = "plan9_mips"
		r.install("", pin, "other")
	})
}

func TestAChangedFileIsRefused(t *testing.T) {
	r := newRig(t)
	r.publish("1.0.0")
	installed := r.install("", Pin{}, "1.0.0")
	r.ok(os.WriteFile(installed.Executable(), []byte("something else"), 0o700))
	if err := installed.Verify(); !errors.Is(err, ErrChanged) {
		t.Errorf("Verify gave %v", err)
	}
	r.refuses("", installed.Pin, "changed since it was pinned", "delete that folder")
}

func TestWhatIsMissingIsNamedWithWhatIsThere(t *testing.T) {
	eachServer(t, func(r *rig) {
		r.refuses("", Pin{}, "has no provider acme/thing", "127.0.0.1")
		r.publish("2.0.0-rc1")
		r.refuses("", Pin{}, "only prereleases", "2.0.0-rc1")
		r.publish("1.0.0", "1.1.0")
		r.refuses("~> 4.0", Pin{}, `no version matches "~> 4.0"`, "available: 2.0.0-rc1, 1.1.0, 1.0.0")
		foreign := tfregistry.Sign(r, r.archive("foreign"))
		foreign.OS, foreign.Arch = "plan9", "mips"
		r.registry.Publish(thing, "3.0.0", foreign)
		r.refuses("3.0.0", Pin{}, "not built for "+Platform, "only for: plan9_mips")
	})
}

func TestACancelledDownloadLeavesNothing(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	held := tfregistry.Sign(r, r.archive("held"))
	held.Before = func(request context.Context) {
		cancel()
		<-request.Done()
	}
	r.registry.Publish(thing, "1.0.0", held)
	if _, err := r.try(ctx, "", Pin{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v", err)
	}
	r.wantCached(0)
}

func TestPluginDirectories(t *testing.T) {
	r := newMirrorRig(t)
	r.publish("9.0.0")
	unpacked := r.place("registry.example.org/Acme/thing/1.0.0/"+Platform+"/"+program, []byte("unpacked"))
	r.place("registry.example.org/Acme/thing/1.0.0/"+Platform+"/docs/LICENSE", []byte("terms"))
	r.place("other.example.org/acme/thing/terraform-provider-thing_1.1.0_"+Platform+".zip", r.archive("unpacked"))
	r.place("other.example.org/acme/thing/1.2.0/plan9_mips/"+program, nil)
	r.place("other.example.org/acme/thing/index.json", []byte("{}"))

	inPlace := r.install("1.0.0", Pin{}, "unpacked")
	if inPlace.Executable() != unpacked {
		t.Errorf("an unpacked provider runs from %s, want %s", inPlace.Executable(), unpacked)
	}
	if packed := r.install("", Pin{}, "unpacked"); packed.Version != "1.1.0" || packed.Hash != inPlace.Hash {
		t.Errorf("the same files are pinned as %+v packed, and %+v unpacked", packed.Pin, inPlace.Pin)
	}
	r.refuses("9.0.0", Pin{}, "--plugin-dir", "available: 1.2.0, 1.1.0, 1.0.0")
	r.refuses("1.2.0", Pin{}, "only for: plan9_mips")
	if r.registry.Requests() > 0 {
		t.Error("a provider that a directory holds was looked up in the mirror")
	}

	r.source = "other.example.org/" + thing
	r.refuses("1.0.0", Pin{}, "available: 1.2.0, 1.1.0")
	r.source = thing
	r.ok(os.WriteFile(unpacked, []byte("swapped"), 0o700))
	r.refuses("", inPlace.Pin, "changed since it was pinned")
	r.ok(os.Chmod(unpacked, 0o600))
	r.refuses("1.0.0", Pin{}, "chmod +x")
}
