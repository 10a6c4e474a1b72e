package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/internal/kubeconfig"
	"github.com/monoplane/monoplane/internal/plan/show"
)

func newApprove() *cobra.Command {
	return deciding(api.Approved, &cobra.Command{
		Use:     "approve NAME...",
		Short:   "Let a held change go ahead, once",
		Long:    "Let a held change go ahead, once, as 'monoplane approvals NAME' shows it. It takes the RBAC verb approve on approvals.monoplane.dev.",
		Example: "  monoplane approve delete-database-3f9a1c2e --reason 'moved to the new server'",
	})
}

func newReject() *cobra.Command {
	return deciding(api.Rejected, &cobra.Command{
		Use:   "reject NAME...",
		Short: "Refuse a held change",
		Long: "Refuse a held change. If it is the deletion of an object that is already terminating, the object goes and its external resource stays.\n" +
			"It takes the RBAC verb approve on approvals.monoplane.dev.",
		Example: "  monoplane reject delete-database-3f9a1c2e --reason 'still in use'",
	})
}

func deciding(verdict api.Phase, command *cobra.Command) *cobra.Command {
	var plane kubeconfig.Choice
	reason := command.Flags().String("reason", "", "a `text` to keep with the decision")
	plane.AddFlags(command.Flags())
	command.ValidArgsFunction = completeApprovals
	command.RunE = func(command *cobra.Command, names []string) error {
		if len(names) == 0 {
			return errors.New("name an approval: 'monoplane approvals' lists them")
		}
		approvals, err := openDesk(plane)
		if err != nil {
			return err
		}
		var failures []error
		for _, name := range names {
			a, err := approvals.Decide(command.Context(), name, verdict, *reason)
			if failures = append(failures, err); err != nil {
				continue
			}
			fmt.Fprintln(command.OutOrStdout(), show.Printable(fmt.Sprintf("%s %s: %s", verdict, a.Name, a.Spec.Summary)))
			if verdict == api.Approved && a.Spec.RequestedBy != "" {
				fmt.Fprintln(command.OutOrStdout(), show.Printable("It goes ahead when "+a.Spec.RequestedBy+" tries again."))
			}
		}
		return errors.Join(failures...)
	}
	return command
}
