package cli

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/offline/kinds"
	"github.com/monoplane/monoplane/internal/offline/render"
)

// pairs is a repeatable flag of KEY=VALUE. Values may hold commas, which pflag's own map would split at.
type pairs map[string]string

func (p pairs) Set(text string) error {
	key, value, found := strings.Cut(text, "=")
	if !found || key == "" {
		return errors.New("write it as KEY=VALUE")
	}
	p[key] = value
	return nil
}

func (pairs) String() string { return "" }
func (pairs) Type() string   { return "KEY=VALUE" }

// functionFlags are those of every command that calls functions.
type functionFlags struct {
	annotations pairs
	timeout     time.Duration
	cache       string
}

func (f *functionFlags) addTo(command *cobra.Command) {
	f.annotations = pairs{}
	command.Flags().VarP(f.annotations, "function-annotations", "a", "an annotation for every Function; repeatable")
	command.Flags().DurationVar(&f.timeout, "timeout", time.Minute, "how long the functions may take, with the download of their packages")
	addPackageCacheFlag(command, &f.cache)
}

func addPackageCacheFlag(command *cobra.Command, folder *string) {
	command.Flags().StringVar(folder, "cache-dir", "", "the `folder` in which packages are kept (default: monoplane/packages in the user's cache folder)")
}

func (f *functionFlags) functions(documents []manifest.Document) *render.Functions {
	functions := render.NewFunctions(documents, f.annotations)
	functions.Cache = f.cache
	return functions
}

// pipelineFlags are those of the commands that run a pipeline.
type pipelineFlags struct {
	functionFlags
	include                     render.Include
	required, extra             []string
	schemas, credentials        string
	contextFiles, contextValues pairs
}

func (p *pipelineFlags) addTo(command *cobra.Command) {
	p.functionFlags.addTo(command)
	p.contextFiles, p.contextValues = pairs{}, pairs{}
	flags := command.Flags()
	flags.BoolVarP(&p.include.Results, "include-function-results", "r", false, "print the steps' messages too, each as a Result")
	flags.BoolVarP(&p.include.Context, "include-context", "c", false, "print the last step's context too")
	flags.StringArrayVarP(&p.required, "required-resources", "e", nil, "a `path` with the resources that steps may ask for; repeatable")
	flags.StringVarP(&p.schemas, "required-schemas", "s", "", "a `path` with OpenAPI v3 documents, CRDs or XRDs, for steps that ask for schemas")
	flags.StringVar(&p.credentials, "function-credentials", "", "a `path` with the Secrets that steps name")
	flags.Var(p.contextFiles, "context-files", "a `KEY=FILE` of JSON or YAML for the first step's context; repeatable")
	flags.Var(p.contextValues, "context-values", "a value in JSON or YAML for the first step's context, which wins over a file; repeatable")
	refuseFlags(command, "the engine is part of this program", "crossplane-version=", "crossplane-image=", "crossplane-binary=", "crossplane-docker-network=")
	refuseFlags(command, "no project is built; give Functions as the last argument", "max-concurrency=", "project-file,f=")
}

// world reads what the flags name. Definitions and Functions that lie among the platform's documents count too.
func (p *pipelineFlags) world(files *render.Files, platform []manifest.Document, functions []string) *render.World {
	world := &render.World{
		Kinds:     kinds.New(),
		Functions: p.functions(slices.Concat(platform, files.Documents(functions...))),
		Required:  files.Objects(slices.Concat(p.required, p.extra)...),
		Secrets:   files.Objects(p.credentials),
		Context:   function.Object{},
	}
	files.Learn(world.Kinds, platform)
	files.Schemas(world.Kinds, p.schemas)
	for key, path := range p.contextFiles {
		world.Context[key] = files.Value(path)
	}
	for key, text := range p.contextValues {
		world.Context[key] = files.Literal("--context-values "+key, text)
	}
	return world
}
