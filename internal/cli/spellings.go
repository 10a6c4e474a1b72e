package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
)

// offlineCommands returns the commands that need no server, under their own names and under Crossplane's.
// Its groups also hold Crossplane's names for trace.
func offlineCommands() []*cobra.Command {
	alphaRender := group("render", "", renamed("xr", newRender()), renamed("op", newRenderOperation()))
	return []*cobra.Command{
		newRender(), newValidate(), newTest(), newConvert(),
		group("function", "Work with one function", newFunctionRun()),
		group("operation", "Work with Operations", newRenderOperation()),

		group("composition", "", newRender(), newConvert()),
		group("resource", "", newValidate(), newTrace()),
		group("beta", "", newRender(), newValidate(), newConvert(), newTrace()),
		group("alpha", "", alphaRender),
	}
}

// group is a command that only holds others. One with no description is another spelling, and is left out of help.
func group(name, description string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{
		Use: name, Short: description, Hidden: description == "", Args: cobra.NoArgs, Example: commands[0].Example,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	parent.AddCommand(commands...)
	return parent
}

func renamed(name string, command *cobra.Command) *cobra.Command {
	command.Use = name + strings.TrimPrefix(command.Use, command.Name())
	return command
}

// refuseFlags answers flags of Crossplane's that have no meaning here with the reason. Each is given as its name,
// then a comma and its letter if it has one, then "=" if it takes a value.
func refuseFlags(command *cobra.Command, reason string, flags ...string) {
	for _, spelling := range flags {
		spelling, takesValue := strings.CutSuffix(spelling, "=")
		name, letter, _ := strings.Cut(spelling, ",")
		flag := command.Flags().VarPF(refusedFlag(reason), name, letter, "")
		if flag.Hidden = true; !takesValue {
			flag.NoOptDefVal = "true"
		}
	}
}

type refusedFlag string

func (r refusedFlag) Set(string) error { return errors.New("leave it out, since " + string(r)) }
func (refusedFlag) String() string     { return "" }
func (refusedFlag) Type() string       { return "" }
