package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// arguments is cobra.RangeArgs with the usage in its error.
func arguments(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("wrong number of arguments; the usage is: %s", command.UseLine())
		}
		return nil
	}
}
