package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/monoplane/monoplane/internal/shellword"
	"github.com/monoplane/monoplane/internal/xpkg/scaffold"
)

func newXpkgInit() *cobra.Command {
	var (
		project   scaffold.Project
		runScript bool
	)
	command := &cobra.Command{
		Use:   "init NAME TEMPLATE",
		Short: "Start a package from a template",
		Long: "Fill an empty folder from a template: a git URL, a local folder, or one of these, which are built in:\n\n  " +
			strings.Join(scaffold.Templates(), "\n  "),
		Example: `  monoplane xpkg init platform configuration-template -d platform
  monoplane xpkg init function-x https://git.example.com/acme/template.git --ref-name v2 -d function-x`,
		Args: arguments(2, 2),
		RunE: func(command *cobra.Command, args []string) error {
			project.Name, project.Template = args[0], args[1]
			if err := project.Create(command.Context()); err != nil {
				return err
			}
			out := command.OutOrStdout()
			fmt.Fprintf(out, "Created %s in %s\n", project.Name, project.Dir)
			if notes, err := os.ReadFile(filepath.Join(project.Dir, "NOTES.txt")); err == nil {
				fmt.Fprintf(out, "\n%s", notes)
			}
			return runInitScript(command, project, runScript)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&project.Dir, "directory", "d", ".", "the `folder` to fill, which must be empty or missing")
	flags.StringVarP(&project.Ref, "ref-name", "b", "", "the `branch` or tag of a template in git")
	flags.BoolVarP(&runScript, "run-init-script", "r", false, "run the template's init.sh, if it has one")
	return command
}

func runInitScript(command *cobra.Command, project scaffold.Project, allowed bool) error {
	dir, err := filepath.Abs(project.Dir)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "init.sh")
	if info, _ := os.Stat(path); info == nil {
		return nil
	}
	if !allowed {
		command.PrintErrf("The template has a script, which was not run. Read it, then run: %s %s %s\n", shellword.Quote(path), project.Name, shellword.Quote(dir))
		return nil
	}
	script := exec.CommandContext(command.Context(), path, project.Name, dir)
	script.Dir, script.Stdin, script.Stdout, script.Stderr = dir, command.InOrStdin(), command.OutOrStdout(), command.ErrOrStderr()
	if err := script.Run(); err != nil {
		return fmt.Errorf("init.sh failed: %w", err)
	}
	return nil
}
