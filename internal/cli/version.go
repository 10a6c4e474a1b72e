package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/monoplane/monoplane/internal/version"
)

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version of Monoplane, and of the Kubernetes inside it",
		Example: "  monoplane version",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(command.OutOrStdout(), "Monoplane %s\nKubernetes %s\n", version.Monoplane(), version.Kubernetes)
			return err
		},
	}
}
