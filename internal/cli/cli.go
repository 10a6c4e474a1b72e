// Package cli is the monoplane command line: one file a command, each holding only its flags and what it prints.
package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	_ "github.com/monoplane/monoplane/internal/cli/headroom" // Shortens the start.
	"github.com/monoplane/monoplane/internal/version"
)

// errReported fails a command that has already said why.
var errReported = errors.New("failed")

// Main runs a command line, given without the program's name, and returns the exit status.
func Main(args []string) int {
	root := &cobra.Command{
		Use:           "monoplane",
		Short:         "A control plane for infrastructure, in one binary",
		Version:       version.Monoplane(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w: see '%s --help'", err, command.CommandPath())
	})
	root.AddCommand(newUp(), newController(), newKubectl(), newKubeconfig(), newKinds(), newLogs(), newVersion())
	root.AddCommand(newXpkg())
	root.AddCommand(newApprovals(), newApprove(), newReject())
	root.AddCommand(newPlan(), newApply())
	root.AddCommand(newWhy(), newTrace(), newUI())
	root.AddCommand(newImport())
	root.AddCommand(newBackup(), newRestore(), newResume())
	root.AddCommand(newInit(), newSchema())
	root.AddCommand(offlineCommands()...)
	addHelp(root)
	addCompletion(root)
	root.SetArgs(args)
	err := execute(root)
	if err == nil {
		return 0
	}
	if errors.Is(err, errChanges) {
		return 2
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(os.Stderr, "Error:", hidePrivateKeys(strings.TrimSpace(err.Error())))
	}
	return 1
}
