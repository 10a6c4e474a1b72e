package render

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/runner/local"
	"github.com/monoplane/monoplane/internal/xpkg"
)

// packaged are the functions that run from their images. Each is started when it is first called, so a command that
// only checks a pipeline pulls nothing.
type packaged struct {
	mu      sync.Mutex
	running map[string]*local.Function
}

// A packagedFunction is a function.Function.
type packagedFunction struct {
	owner           *Functions
	name, reference string
}

func (p packagedFunction) Compile(input function.Object) (function.Runner, error) {
	return packagedRunner{packagedFunction: p, input: input}, nil
}

type packagedRunner struct {
	packagedFunction
	input function.Object
}

func (p packagedRunner) Run(ctx context.Context, request *function.Request) (*function.Response, error) {
	running, err := p.start(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot run package %s: %w", p.reference, err)
	}
	connection, err := p.owner.connections.Connect(p.name, running.Target)
	if err != nil {
		return nil, err
	}
	runner, err := connection.Compile(p.input)
	if err != nil {
		return nil, err
	}
	response, err := runner.Run(ctx, request)
	if err != nil {
		err = running.Explain(err)
	}
	return response, err
}

func (p packagedFunction) start(ctx context.Context) (*local.Function, error) {
	all := &p.owner.packaged
	all.mu.Lock()
	defer all.mu.Unlock()
	if running := all.running[p.name]; running != nil {
		return running, nil
	}
	cache := p.owner.Cache
	if cache == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("there is no folder to keep it in: %w", err)
		}
		cache = filepath.Join(base, "monoplane", "packages")
	}
	running, err := local.StartFunction(ctx, xpkg.NewClient(cache), xpkg.Source{Reference: p.reference}, []string{"FUNCTION_NAME=" + p.name})
	if err != nil {
		return nil, err
	}
	if all.running == nil {
		all.running = map[string]*local.Function{}
	}
	all.running[p.name] = running
	return running, nil
}

func (p *packaged) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, running := range p.running {
		running.Stop()
	}
	clear(p.running)
}
