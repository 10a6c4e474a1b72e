package cli

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/offline/render"
)

func newFunctionRun() *cobra.Command {
	var flags functionFlags
	command := &cobra.Command{
		Use:   "run NAME [FUNCTIONS]",
		Short: "Call one function once, to debug a step",
		Long: "Read a RunFunctionRequest in JSON or YAML from standard input, and print the function's response in JSON.\n" +
			"A fatal result is a response like any other, so the exit status is then 0.",
		Example: "  monoplane function run function-auto-ready < request.yaml",
		Args:    arguments(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			files := &render.Files{Stdin: command.InOrStdin()}
			request := files.Value(manifest.Stdin)
			if files.Err != nil {
				return fmt.Errorf("%w: pipe in a RunFunctionRequest, such as {}", files.Err)
			}
			functions := flags.functions(files.Documents(args[1:]...))
			defer functions.Close()
			if files.Err != nil {
				return files.Err
			}
			ctx, cancel := context.WithTimeout(command.Context(), flags.timeout)
			defer cancel()
			response, err := functions.Call(ctx, args[0], request)
			if err != nil {
				return err
			}
			encoder := json.NewEncoder(command.OutOrStdout())
			encoder.SetIndent("", "  ")
			encoder.SetEscapeHTML(false)
			return encoder.Encode(response)
		},
	}
	flags.addTo(command)
	return command
}
