package cli

import (
	"iter"
	"slices"

	"github.com/spf13/cobra"
)

// helpSections sort the commands in 'monoplane --help'. One that is in none comes last.
var helpSections = []struct {
	title    string
	commands []string
}{
	{"Commands that run a plane:", []string{"up", "controller", "kubeconfig", "backup", "restore", "resume"}},
	{"Commands that use a plane:", []string{"kubectl", "plan", "apply", "import", "approvals", "approve", "reject"}},
	{"Commands that look into a plane:", []string{"ui", "why", "trace", "kinds", "logs"}},
	{"Commands for writing a platform:", []string{"init", "render", "validate", "test", "schema", "convert", "function", "operation", "xpkg"}},
}

// addHelp lays out the root's help, once it has all its commands.
func addHelp(root *cobra.Command) {
	root.Example = "  monoplane up --example quickstart\n  monoplane kubectl get claim,composite,managed\n  monoplane init my-platform"
	for _, section := range helpSections {
		root.AddGroup(&cobra.Group{ID: section.title, Title: section.title})
		for _, command := range root.Commands() {
			if slices.Contains(section.commands, command.Name()) {
				command.GroupID = section.title
			}
		}
	}
	root.InitDefaultHelpCmd()
	for _, command := range root.Commands() {
		if command.Name() == "help" {
			command.Example = "  monoplane help xpkg build"
		}
	}
}

// commandsBelow yields a command, and all that it holds.
func commandsBelow(root *cobra.Command) iter.Seq[*cobra.Command] {
	all := []*cobra.Command{root}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].Commands()...)
	}
	return slices.Values(all)
}
