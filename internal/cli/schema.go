package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/editorschema"
	"github.com/monoplane/monoplane/internal/kubeconfig"
	"github.com/monoplane/monoplane/internal/nearest"
	"github.com/monoplane/monoplane/internal/offline/kinds"
	"github.com/monoplane/monoplane/internal/offline/render"
	"github.com/monoplane/monoplane/internal/served"
)

type schemaCommand struct {
	plane kubeconfig.Choice
	files []string
	dir   string
}

// A schemaSource is the files or the plane that schemas come from.
type schemaSource struct {
	kinds   []served.Kind
	openAPI func(schema.GroupVersionKind) (editorschema.Schema, error)
}

func newSchema() *cobra.Command {
	s := &schemaCommand{}
	command := &cobra.Command{
		Use:   "schema [KIND...]",
		Short: "Print the JSON Schema of your APIs, for an editor",
		Long: "Print one JSON Schema for the named kinds, with which an editor completes and checks their manifests.\n" +
			"With no KIND, it covers all claims and composite resources of the plane, or all kinds that the files define.",
		Example: "  monoplane schema > platform.schema.json\n  monoplane schema website composition xrd > platform.schema.json\n" +
			"  monoplane schema -f examples/quickstart --output-dir schemas",
		ValidArgsFunction: completeKinds,
		RunE:              s.run,
	}
	flags := command.Flags()
	flags.StringArrayVarP(&s.files, "filename", "f", nil, "a `file` or directory with XRDs or CRDs, in place of a plane, or - for standard input; repeatable")
	flags.StringVar(&s.dir, "output-dir", "", "write a file for each kind and version to this `directory`, as GROUP/KIND_VERSION.json")
	s.plane.AddFlags(flags)
	return command
}

func (s *schemaCommand) run(command *cobra.Command, words []string) error {
	read := s.fromPlane
	if len(s.files) > 0 {
		read = s.fromFiles
	}
	source, err := read(command)
	if err != nil {
		return err
	}
	for _, word := range words {
		if err := source.check(word); err != nil {
			return err
		}
	}
	if len(words) == 0 && len(s.files) == 0 {
		words = []string{"claim", "composite"}
	}
	chosen := map[schema.GroupVersionKind]editorschema.Schema{}
	for _, kind := range source.kinds {
		if len(words) == 0 || slices.ContainsFunc(words, kind.IsCalled) {
			if chosen[kind.GroupVersionKind], err = source.openAPI(kind.GroupVersionKind); err != nil {
				return err
			}
		}
	}
	switch {
	case len(chosen) == 0:
		return errors.New("found no XRD: pass -f with a file that has one, or make one with 'monoplane init'")
	case s.dir != "":
		return s.writeEach(command.OutOrStdout(), chosen)
	}
	text, err := json.MarshalIndent(editorschema.Any(chosen), "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(command.OutOrStdout(), "%s\n", text)
	}
	return err
}

func (s *schemaCommand) fromPlane(command *cobra.Command) (schemaSource, error) {
	config, err := s.plane.Config()
	if err != nil {
		return schemaSource{}, err
	}
	client, err := served.New(config)
	if err != nil {
		return schemaSource{}, err
	}
	all, err := client.Kinds()
	return schemaSource{all, func(kind schema.GroupVersionKind) (editorschema.Schema, error) {
		return client.Schema(command.Context(), kind)
	}}, err
}

func (s *schemaCommand) fromFiles(command *cobra.Command) (schemaSource, error) {
	if s.plane != (kubeconfig.Choice{}) {
		return schemaSource{}, errors.New("with -f no plane is asked: leave out -f, or the flags that name a plane")
	}
	files, known := &render.Files{Stdin: command.InOrStdin()}, kinds.New()
	files.Learn(known, files.Documents(s.files...))
	source := schemaSource{openAPI: known.Schema}
	for _, crd := range known.Learned() {
		source.kinds = append(source.kinds, served.KindsOf(crd)...)
	}
	return source, files.Err
}

func (s schemaSource) check(word string) error {
	var names []string
	for _, kind := range s.kinds {
		if kind.IsCalled(word) {
			return nil
		}
		names = append(names, kind.Singular())
	}
	return fmt.Errorf("found no kind %q%s", word, cmp.Or(nearest.Hint(word, names), ": check the spelling, or leave it out for all of your APIs"))
}

func (s *schemaCommand) writeEach(out io.Writer, chosen map[schema.GroupVersionKind]editorschema.Schema) error {
	byPath := map[string]editorschema.Schema{}
	for kind, openAPI := range chosen {
		path := filepath.Join(kind.Group, strings.ToLower(kind.Kind)+"_"+kind.Version+".json")
		if !filepath.IsLocal(path) {
			return fmt.Errorf("%q is not the name of a kind: check its definition with 'monoplane validate'", kind)
		}
		byPath[filepath.Join(s.dir, path)] = editorschema.Of(kind, openAPI)
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		text, err := json.MarshalIndent(byPath[path], "", "  ")
		if err = cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o777)); err == nil {
			err = os.WriteFile(path, append(text, '\n'), 0o666)
		}
		if err != nil {
			return fmt.Errorf("--output-dir: %w", err)
		}
		fmt.Fprintln(out, "Wrote", path)
	}
	return nil
}
