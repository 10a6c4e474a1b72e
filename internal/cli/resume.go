package cli

import (
	"github.com/spf13/cobra"

	"github.com/monoplane/monoplane/internal/kubeconfig"
)

func newResume() *cobra.Command {
	var choice kubeconfig.Choice
	command := &cobra.Command{
		Use:     "resume",
		Short:   "Let a restored plane take over its external resources",
		Long:    "End the pause that a restore began. Stop the original plane first, for good: both would manage the same external resources.",
		Example: "  monoplane resume\n  monoplane resume --context production",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			plane, err := connectForBackup(command, choice)
			if err != nil {
				return err
			}
			switch wasPaused, err := plane.Resume(command.Context()); {
			case err != nil:
				return err
			case wasPaused:
				command.PrintErrln("Resumed.")
			default:
				command.PrintErrln("The plane is not paused.")
			}
			return nil
		},
	}
	choice.AddFlags(command.Flags())
	return command
}
