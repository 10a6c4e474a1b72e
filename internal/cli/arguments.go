package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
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

func checkNamespace(name string) error {
	if validation.IsDNS1123Label(name) != nil {
		return fmt.Errorf("--namespace is %q: use up to 63 lower-case letters and digits, with dashes between them", name)
	}
	return nil
}
