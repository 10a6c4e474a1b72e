// Package workspace is the providers opentofu and terraform, which run a root module with the program of that name.
// Hand what [New] returns to the life cycle.
//
// Each Workspace has a folder of its own, where the program runs. With no backend, the state is the resource's
// private state; the copy in the folder outlasts a crash in the middle of an apply, and counts if it is newer.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/resource"
	workspaceapi "github.com/monoplane/monoplane/api/workspace"
	"github.com/monoplane/monoplane/internal/external"
)

const opentofuGroup, terraformGroup = "opentofu.upbound.io", "tf.upbound.io"

// IsKind reports whether a kind is either provider's Workspace, in either scope.
func IsKind(kind schema.GroupKind) bool {
	group := strings.Replace(kind.Group, ".m.", ".", 1)
	return kind.Kind == "Workspace" && (group == opentofuGroup || group == terraformGroup)
}

// lookTimeout bounds fetching, init and plan together.
const lookTimeout = 30 * time.Minute

// Options are the same for both providers.
type Options struct {
	// Dir is the absolute path of the folder that holds the Workspaces' own.
	Dir string
	// Namespaced serves the namespaced kinds too, which let whoever may create one run commands on the host.
	Namespaced bool
}

// A host is what all Workspaces share.
type host struct {
	dir string
	// looks holds a token for each look that is running, and cache one while the plugin cache is being written.
	looks, cache chan struct{}
}

// New returns the two providers.
func New(options Options) ([]*external.Provider, error) {
	shapes, err := external.ReadShapes(workspaceapi.Schemas)
	if err != nil {
		return nil, err
	}
	shared := &host{dir: options.Dir, looks: make(chan struct{}, 2*runtime.NumCPU()), cache: make(chan struct{}, 1)}
	provider := func(name, group string, programs ...string) *external.Provider {
		shape := func(kind string) external.Shape {
			shape := shapes[kind]
			shape.Group, shape.ClusterOnly = group, !options.Namespaced
			return shape
		}
		return &external.Provider{
			Name: name,
			Config: external.ConfigKind{Shape: shape("ProviderConfig"), Optional: true, Secrets: []external.SecretInput{
				{Field: "credentials.secretRef", Description: "For the source Secret."},
			}},
			Connect: func(_ context.Context, config external.Config) (external.Connection, error) {
				c := &connection{host: shared, group: group, programs: programs, config: config}
				return c, config.Spec.Decode(&c.spec)
			},
			Kinds: []external.Kind{{
				Shape: shape("Workspace"), Prepare: external.Preparing(prepare), ObserveTimeout: lookTimeout, Handler: external.Typed(workspaces{}),
				Leave: func(r external.Resource[external.Fields]) error { return shared.leave(group, r) },
			}},
		}
	}
	return []*external.Provider{provider("opentofu", opentofuGroup, "tofu"), provider("terraform", terraformGroup, "terraform", "tofu")}, nil
}

// A connection is one ProviderConfig.
type connection struct {
	*host
	group string
	// programs are looked for on the PATH, in order.
	programs []string
	config   external.Config
	spec     workspaceapi.ProviderConfigSpec
}

// Server is always the same, since a module may reach anything. The state's lineage stands guard in its place.
func (*connection) Server(context.Context) (string, error) { return "the modules' providers", nil }

func (*connection) Close() {}

// credentials returns files by name. Those of the host are read each time, since they may be renewed.
func (c *connection) credentials() (map[string][]byte, error) {
	files := map[string][]byte{}
	for i, file := range c.spec.Credentials {
		secret, hasSecret := c.config.Values[fmt.Sprintf("credentials[%d].secretRef", i)]
		var content []byte
		var err error
		switch {
		case file.Source == resource.SourceNone:
		case file.Source == resource.SourceSecret && hasSecret:
			content = []byte(secret)
		case file.Source != resource.SourceSecret && c.config.Tenant:
			err = fmt.Errorf("source %s belongs to the host, and a namespaced config may use only None and Secret", file.Source)
		case file.Source == resource.SourceEnvironment && file.Env != nil:
			if content = []byte(os.Getenv(file.Env.Name)); len(content) == 0 {
				err = fmt.Errorf("the control plane has no environment variable %s", file.Env.Name)
			}
		case file.Source == resource.SourceFilesystem && file.FS != nil:
			content, err = os.ReadFile(file.FS.Path)
		default:
			err = errors.New("source is None, Secret with secretRef, Environment with env, or Filesystem with fs")
		}
		name := filepath.Base(file.Filename)
		if name == "." || !filepath.IsLocal(name) {
			err = cmp.Or(err, errors.New("filename is not the name of a file"))
		}
		if err != nil {
			return nil, fmt.Errorf("the ProviderConfig's spec.credentials[%d]: %w", i, err)
		}
		files[name] = content
	}
	return files, nil
}

// acquire takes a token, unless the context ends first.
func acquire(ctx context.Context, tokens chan struct{}) (release func(), err error) {
	select {
	case tokens <- struct{}{}:
		return func() { <-tokens }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
