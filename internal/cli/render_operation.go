package cli

import (
	"context"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/offline/render"
)

func newRenderOperation() *cobra.Command {
	var flags pipelineFlags
	var watchedPath string
	command := &cobra.Command{
		Use:     "render OPERATION [FUNCTIONS]",
		Short:   "Print what an Operation, CronOperation or WatchOperation would apply",
		Example: "  monoplane operation render examples/operations/once.yaml --required-resources namespaces.yaml",
		Args:    arguments(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			files := &render.Files{Stdin: command.InOrStdin()}
			operation := files.One(args[0], "an Operation, CronOperation or WatchOperation")
			world := flags.world(files, nil, args[1:])
			defer world.Close()
			var watched *unstructured.Unstructured
			if watchedPath != "" {
				watched = files.One(watchedPath, "the watched resource").Object
				world.Required = append(world.Required, watched)
			}
			if files.Err != nil {
				return files.Err
			}
			ctx, cancel := context.WithTimeout(command.Context(), flags.timeout)
			defer cancel()
			output, err := render.Operation(ctx, world, operation, watched)
			if err != nil {
				return err
			}
			tell(command, "Warning", output.Warnings)
			return printManifests(command.OutOrStdout(), output.Documents(flags.include))
		},
	}
	flags.addTo(command)
	command.Flags().BoolVarP(&flags.include.Whole, "include-full-operation", "o", false, "print the Operation's spec and metadata too")
	command.Flags().StringVarP(&watchedPath, "watched-resource", "w", "", "a `file` with the resource whose change a WatchOperation has seen")
	return command
}
