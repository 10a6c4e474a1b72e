package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/monoplane/monoplane/internal/offline/render"
)

func newRender() *cobra.Command {
	var flags pipelineFlags
	var observed []string
	var xrd string
	command := &cobra.Command{
		Use:   "render XR COMPOSITION [FUNCTIONS]",
		Short: "Print what a Composition makes of a composite resource or claim",
		Long: "Print what a Composition makes of a composite resource or claim, with the controller's own engine and no server.\n" +
			"COMPOSITION and FUNCTIONS are files or directories. The built-in functions need no FUNCTIONS.",
		Example: "  monoplane render examples/quickstart/claim.yaml examples/quickstart",
		Args:    arguments(2, 3),
		RunE: func(command *cobra.Command, args []string) error {
			files := &render.Files{Stdin: command.InOrStdin()}
			input := render.Input{
				Subject:      files.One(args[0], "a composite resource or a claim").Object,
				Compositions: files.Documents(args[1]),
				Observed:     files.Objects(observed...),
			}
			world := flags.world(files, input.Compositions, args[2:])
			defer world.Close()
			files.Learn(world.Kinds, files.Documents(xrd))
			if files.Err != nil {
				return files.Err
			}
			if _, known := world.Kinds.Definition(input.Subject.GroupVersionKind().GroupKind()); xrd != "" && !known {
				return fmt.Errorf("--xrd %s does not define %s", xrd, input.Subject.GroupVersionKind().GroupKind())
			}
			ctx, cancel := context.WithTimeout(command.Context(), flags.timeout)
			defer cancel()
			output, err := render.Composite(ctx, world, input)
			if err != nil {
				return err
			}
			tell(command, "Warning", output.Warnings)
			tell(command, "Note", output.Notes())
			return printManifests(command.OutOrStdout(), output.Documents(flags.include))
		},
	}
	flags.addTo(command)
	command.Flags().BoolVarP(&flags.include.Whole, "include-full-xr", "x", false, "print the composite resource's spec and metadata too")
	command.Flags().StringArrayVarP(&observed, "observed-resources", "o", nil, "a `path` with the composed resources that exist; repeatable")
	command.Flags().StringArrayVar(&flags.extra, "extra-resources", nil, "the same as --required-resources `path`")
	command.Flags().StringVar(&xrd, "xrd", "", "a `path` with the XRD, for its scope, claim names and defaults")
	return command
}
