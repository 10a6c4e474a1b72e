package cli

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/plan/rollout"
	"github.com/monoplane/monoplane/internal/plan/show"
)

type applyCommand struct {
	planFlags
	yes      bool
	patience rollout.Patience
}

func newApply() *cobra.Command {
	a := &applyCommand{}
	command := &cobra.Command{
		Use:     "apply -f FILE|DIR",
		Short:   "Plan manifests, apply them, and wait until they are ready",
		Long:    "Show the plan, ask, apply the manifests, and report progress until everything is ready, or stuck with a cause.",
		Example: "  monoplane apply -f database.yaml\n  monoplane apply -f platform/ --yes --timeout 10m",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.run(command) },
	}
	a.add(command)
	flags := command.Flags()
	flags.BoolVarP(&a.yes, "yes", "y", false, "apply without asking")
	flags.DurationVar(&a.patience.Total, "timeout", 30*time.Minute, "how long to wait for everything to be ready; 0 does not wait")
	flags.DurationVar(&a.patience.Stuck, "stuck-after", 15*time.Second, "how long a failure must last to end the wait")
	return command
}

func (a *applyCommand) run(command *cobra.Command) error {
	switch {
	case len(a.files) == 0:
		return errors.New("pass -f with the manifests to apply")
	case a.patience.Total < 0 || a.patience.Stuck < 0:
		return errors.New("--timeout and --stuck-after must not be negative: pass a time such as 10m")
	case !a.yes && slices.Contains(a.files, manifest.Stdin):
		return errors.New("standard input holds the manifests, so it cannot hold an answer: pass --yes")
	}
	ctx, out := command.Context(), command.OutOrStdout()
	request, err := a.request(command.InOrStdin())
	if err != nil {
		return err
	}
	config, err := a.plane.Config()
	if err != nil {
		return err
	}
	planned, err := askForPlan(ctx, config, request)
	if err != nil {
		return err
	}
	if err := show.Text(out, planned, wantsColour(out)); err != nil {
		return err
	}
	if slices.ContainsFunc(planned.Errors, func(failure api.Message) bool { return failure.Source != "" }) {
		tellOfRights(command, planned)
		return errors.New("nothing was applied, since a manifest would be refused: correct what the plan lists as errors")
	}
	if len(planned.Changes) > 0 && !a.yes && !confirmed(command) {
		return errors.New("nothing was applied: answer yes, or pass --yes")
	}
	report := func(line string) { _, _ = fmt.Fprintln(out, show.Printable(line)) } // The rollout goes on if nobody reads.
	report("")
	rolling, err := rollout.New(config, request, report)
	if err != nil {
		return err
	}
	if err := rolling.Apply(ctx); err != nil || a.patience.Total == 0 {
		return err
	}
	if err := rolling.Follow(ctx, planned, a.patience); err != nil {
		lines := strings.Split(err.Error(), "\n")
		for i, line := range lines {
			lines[i] = show.Printable(line)
		}
		return errors.New(strings.Join(lines, "\n"))
	}
	report("Everything is ready.")
	return nil
}

func confirmed(command *cobra.Command) bool {
	command.PrintErr("\nApply these changes? [y/N] ")
	answer, _ := bufio.NewReader(command.InOrStdin()).ReadString('\n') // No answer is a no.
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}
