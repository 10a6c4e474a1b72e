package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/internal/approval/desk"
	"github.com/monoplane/monoplane/internal/kubeconfig"
	"github.com/monoplane/monoplane/internal/plan/show"
)

type approvalsCommand struct {
	plane             kubeconfig.Choice
	all               bool
	namespace, output string
}

func newApprovals() *cobra.Command {
	a := &approvalsCommand{}
	command := &cobra.Command{
		Use:     "approvals [NAME...]",
		Short:   "List the changes that wait for approval, or show some in full",
		Example: "  monoplane approvals\n  monoplane approvals delete-database-3f9a1c2e\n  monoplane approvals --all -o json",
		RunE:    a.run,
	}
	flags := command.Flags()
	flags.BoolVar(&a.all, "all", false, "list finished approvals too")
	flags.StringVarP(&a.namespace, "namespace", "n", "", "list only those with a change in this `namespace`")
	flags.StringVarP(&a.output, "output", "o", "text", "the `format`: text, json or name")
	a.plane.AddFlags(flags)
	offer(command, "output", "text", "json", "name")
	command.ValidArgsFunction = completeApprovals
	return command
}

func openDesk(plane kubeconfig.Choice) (*desk.Desk, error) {
	config, err := plane.Config()
	if err != nil {
		return nil, err
	}
	return desk.New(config)
}

func (a *approvalsCommand) run(command *cobra.Command, names []string) error {
	if !slices.Contains([]string{"text", "json", "name"}, a.output) {
		return fmt.Errorf("--output is %q: pass text, json or name", a.output)
	}
	if len(names) > 0 && (a.all || a.namespace != "") {
		return fmt.Errorf("--all and --namespace are for the list: leave them out, or leave out %s", names[0])
	}
	approvals, err := openDesk(a.plane)
	if err != nil {
		return err
	}
	found, err := approvals.Get(command.Context(), names...)
	if len(names) == 0 {
		found, err = approvals.List(command.Context(), a.namespace, a.all)
	}
	if err != nil {
		return err
	}
	switch out := command.OutOrStdout(); {
	case a.output == "json":
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(found)
	case a.output == "name":
		for _, one := range found {
			fmt.Fprintln(out, one.Name)
		}
	case len(names) > 0:
		for _, one := range found {
			printApproval(out, one)
		}
	case len(found) == 0:
		command.PrintErrln("No change is waiting for approval.")
	default:
		return listApprovals(out, found)
	}
	return nil
}

func heldBy(a *api.Approval) string {
	if a.Spec.Brake != "" {
		return "the brake"
	}
	return strings.Join(a.Spec.Policies, ",")
}

func listApprovals(out io.Writer, approvals []*api.Approval) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "NAME\tPHASE\tCHANGE\tHELD BY\tDECIDED BY\tAGE")
	for _, a := range approvals {
		fmt.Fprintln(table, show.Printable(strings.Join([]string{
			a.Name, string(a.Phase()), a.Spec.Summary, heldBy(a), cmp.Or(a.Decision().By, "-"), duration.HumanDuration(time.Since(a.CreationTimestamp.Time)),
		}, "\t")))
	}
	return table.Flush()
}

// printApproval escapes every line, since a tenant's values must not be able to redraw what an approver sees.
func printApproval(out io.Writer, a *api.Approval) {
	line := func(format string, values ...any) { fmt.Fprintln(out, show.Printable(fmt.Sprintf(format, values...))) }
	line("Approval %s is %s: %s", a.Name, a.Phase(), a.Spec.Summary)
	switch {
	case a.Spec.Brake != "":
		line("Held by the brake. Cause: %s", a.Spec.Brake)
	case a.Spec.RequestedBy != "":
		line("Held by policy %s, at the request of %s", heldBy(a), a.Spec.RequestedBy)
	default:
		line("Held by policy %s", heldBy(a))
	}
	for _, decision := range a.Spec.Decisions {
		line("%s", strings.TrimSuffix(fmt.Sprintf("%s by %s at %s: %s", decision.Verdict, decision.By, decision.At.UTC().Format(time.RFC3339), decision.Reason), ": "))
	}
	line("")
	for _, change := range a.Spec.Changes {
		line("  %s", strings.TrimSuffix(fmt.Sprintf("%s %s (%s)", change.Action, change.Object, change.Identity), " ()"))
		for _, field := range change.Fields {
			line("      %s", strings.TrimSuffix(field.Path+": "+describeField(field), ": "))
		}
	}
	line("")
}

func describeField(field api.Field) (text string) {
	switch {
	case field.Sensitive:
		text = "(sensitive)"
	case field.Unknown:
		text = fmt.Sprintf("%q -> (known after apply)", field.From)
	case field.From != "":
		text = fmt.Sprintf("%q -> %q", field.From, field.To)
	case field.To != "":
		text = fmt.Sprintf("%q", field.To)
	}
	if field.Replaces {
		text += " (forces replacement)"
	}
	if field.Destroys != "" {
		text += " (destroys " + field.Destroys + ")"
	}
	return text
}
