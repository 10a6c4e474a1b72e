package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/offline/convert"
	"github.com/monoplane/monoplane/internal/offline/render"
)

type convertCommand struct {
	output  string
	options convert.Options
}

// newConvert has Crossplane's subcommands too. Each does the whole conversion.
func newConvert() *cobra.Command {
	c := &convertCommand{}
	build := func(name string) *cobra.Command {
		return &cobra.Command{
			Use:   name + " [FILE]",
			Short: "Rewrite a Composition of mode Resources as a pipeline",
			Long: "Rewrite each Composition in FILE, or on standard input, as a pipeline that renders the same. Mode Resources becomes a step\n" +
				"of patch and transform, and spec.environment a step of environment configs. Comments are not kept.",
			Example: "  monoplane " + strings.TrimSuffix("convert "+name, " convert") + " composition.yaml -o pipeline.yaml",
			Args:    arguments(0, 1),
			RunE:    c.run,
		}
	}
	command := build("convert")
	command.AddCommand(build("pipeline-composition"), build("composition-environment"))
	flags := command.PersistentFlags()
	flags.StringVarP(&c.output, "output-file", "o", "", "the `file` to write, in place of standard output")
	flags.StringVar(&c.options.PatchFunction, "function-patch-and-transform-ref", "function-patch-and-transform", "the `name` of the function for patches")
	flags.StringVar(&c.options.EnvironmentFunction, "function-environment-configs-ref", "function-environment-configs", "the `name` of the function for the environment")
	return command
}

func (c *convertCommand) run(command *cobra.Command, args []string) error {
	path := manifest.Stdin
	if len(args) > 0 {
		path = args[0]
	}
	files := &render.Files{Stdin: command.InOrStdin()}
	var objects []*unstructured.Unstructured
	found := false
	for _, document := range files.Documents(path) {
		objects = append(objects, document.Object)
		if files.Err != nil || document.Object.GroupVersionKind() != v1.CompositionGroupVersionKind {
			continue
		}
		found = true
		where := fmt.Sprintf("%s: Composition %s", document.Position, document.Object.GetName())
		warnings, err := convert.Composition(document.Object, c.options)
		if err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
		tell(command, "Warning: "+where, warnings)
	}
	switch {
	case files.Err != nil:
		return files.Err
	case !found:
		return fmt.Errorf("%s holds no Composition: name a file that has one", manifest.NameOf(path))
	case c.output == "":
		return printManifests(command.OutOrStdout(), objects)
	}
	text, err := manifest.Format(objects)
	if err != nil {
		return err
	}
	return os.WriteFile(c.output, []byte(text), 0o666)
}
