package terraform

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/managed/crd"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/driver"
	"github.com/monoplane/monoplane/internal/provider/terraform/generic"
	"github.com/monoplane/monoplane/internal/provider/terraform/host"
	"github.com/monoplane/monoplane/internal/provider/terraform/names"
	"github.com/monoplane/monoplane/internal/provider/terraform/plugin"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
	"github.com/monoplane/monoplane/internal/provider/terraform/upbound"
)

// cacheFormat is raised when a cached schema of an earlier release can no longer be used.
const cacheFormat = 1

// The most processes of one provider that namespaced configs run at once.
const (
	pluginsOfNamespace = 4
	pluginsOfTenants   = 32
)

// A Binary is a provider's program on this machine.
type Binary struct {
	// Source is its address, with or without the registry's host. The last part decides its groups, so two
	// providers whose sources end alike cannot be installed together.
	Source, Version, Path string
	// Verify, if set, must succeed each time before the program is started for a config.
	Verify func() error
}

// Name returns the last part of the source, such as "aws".
func (b Binary) Name() string { return strings.ToLower(path.Base(b.Source)) }

// A Release is one version of one provider. It is safe for concurrent use.
type Release struct {
	Binary
	program  *driver.Program
	cloud    *upbound.Cloud
	provider *external.Provider
	kinds    []Kind
}

// Open reads a provider's schema from the cache folder, running the binary if it is not there yet.
// The dialect is nil for a provider that has none.
func Open(ctx context.Context, binary Binary, cacheDir string, own dialect.Dialect) (*Release, error) {
	var err error
	if binary.Path, err = filepath.Abs(binary.Path); err != nil {
		return nil, err
	}
	schema, err := cachedSchema(ctx, binary, cacheDir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the schema of %s %s: %w", binary.Source, binary.Version, err)
	}
	r := &Release{Binary: binary, cloud: upbound.For(binary.Name())}
	if own == nil {
		own = generic.New(names.Config(binary.Name(), r.cloud), schema.Provider)
	}
	r.program = &driver.Program{Path: binary.Path, Version: binary.Version, Verify: binary.Verify, Schema: schema, Dialect: own}
	r.program.Tenants = &plugin.Quota{Each: pluginsOfNamespace, All: pluginsOfTenants}
	r.provider = &external.Provider{Name: names.Label(binary.Name()), Config: own.Config(), Connect: r.program.Connect, Activated: &external.KindSet{}}
	if r.cloud != nil {
		r.provider.Name = r.cloud.Name
	}
	r.provider.Config.ClusterOnly = host.Reaches(binary.Name())
	r.kinds = r.list()
	return r, nil
}

func cachedSchema(ctx context.Context, binary Binary, dir string) (*tfschema.Cache, error) {
	info, err := os.Stat(binary.Path)
	if err != nil {
		return nil, err
	}
	// A binary that is built again under the same version must not be taken for the old one.
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q %d %d", cacheFormat, binary.Version, info.Size(), info.ModTime().UnixNano()))
	file := filepath.Join(dir, fmt.Sprintf("%s-%x.zip", names.Label(binary.Name()), sum[:8]))
	if cache, err := tfschema.OpenCache(file); err == nil {
		return cache, nil
	}
	client, err := plugin.Start(ctx, binary.Path, plugin.Environment{})
	if err != nil {
		return nil, err
	}
	defer debug.FreeOSMemory() // A large schema takes hundreds of megabytes on its way through.
	defer client.Stop()
	err = tfschema.WriteCache(file, func(add func(tfschema.Type, *tfschema.Schema) error) (tfschema.Index, error) {
		return client.Schema(ctx, add)
	})
	if err != nil {
		return nil, err
	}
	return tfschema.OpenCache(file)
}

// Provider returns what the life cycle runs. Its kinds are those that are active.
func (r *Release) Provider() *external.Provider { return r.provider }

// Changing reports whether an external change is running, which stopping the life cycle would have to wait for.
func (r *Release) Changing() bool { return r.program.Changing() }

// ConfigCRDs returns the CRDs of the provider's configs and their usages.
func (r *Release) ConfigCRDs() []*extv1.CustomResourceDefinition { return crd.Configs(r.provider) }

// CRDs returns a kind's CRDs, in the order of Kind.CRDNames.
func (r *Release) CRDs(kind Kind) ([]*extv1.CustomResourceDefinition, error) {
	built, err := r.build(kind)
	if err != nil {
		return nil, err
	}
	return crd.Managed(r.provider.Name, built), nil
}

// Activate starts the life cycle of a kind, in both scopes. It does nothing for one that is active.
// Both of its CRDs must be installed, or about to be.
func (r *Release) Activate(kind Kind) error {
	if r.Active(kind) {
		return nil
	}
	built, err := r.build(kind)
	if err == nil {
		// The life cycle has no use for the schemas, which are large.
		built.Spec, built.Status = extv1.JSONSchemaProps{}, extv1.JSONSchemaProps{}
		r.provider.Activated.Add(built)
	}
	return err
}

// Active reports whether a kind's life cycle is started.
func (r *Release) Active(kind Kind) bool { return r.provider.Activated.Has(kind.GroupKind()) }
