package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"
	componentcli "k8s.io/component-base/cli"
	kubectl "k8s.io/kubectl/pkg/cmd"
	kubectlutil "k8s.io/kubectl/pkg/cmd/util"

	_ "github.com/monoplane/monoplane/internal/cli/untranslated" // Speeds up every command's start.
	"github.com/monoplane/monoplane/internal/kubeconfig"
	"github.com/monoplane/monoplane/internal/version"
)

func newKubectl() *cobra.Command {
	return &cobra.Command{
		Use:                "kubectl",
		Short:              "Run the built-in kubectl, against the running plane unless told otherwise",
		Example:            "  monoplane kubectl get claim,composite,managed\n  monoplane kubectl explain website.spec",
		DisableFlagParsing: true,
		RunE:               func(_ *cobra.Command, args []string) error { return runKubectl(args) },
		ValidArgsFunction: func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			// kubectl prints the whole answer itself, in the same protocol. The shell's choice of request comes first.
			if runKubectl(slices.Concat(os.Args[1:2], args, []string{typed})) == nil {
				os.Exit(0)
			}
			return nil, cobra.ShellCompDirectiveNoFileComp
		},
	}
}

func runKubectl(args []string) error {
	local, err := choiceIn(args).Local()
	if err != nil {
		return err
	}
	if local != "" {
		// Through the environment, so that kubectl's plugins reach the same plane.
		if err := os.Setenv(clientcmd.RecommendedConfigPathEnvVar, local); err != nil {
			return err
		}
	}
	version.StampKubernetes()
	kubectlutil.BehaviorOnFatal(endKubectl)
	// kubectl reads the process's arguments in several places, and sets the exit status itself.
	os.Args = append([]string{"kubectl"}, args...)
	kubectlutil.CheckErr(componentcli.RunNoErrOutput(kubectl.NewDefaultKubectlCommand()))
	return nil
}

// endKubectl adds a next step to the errors that newcomers meet.
func endKubectl(message string, status int) {
	if message != "" {
		fmt.Fprintln(os.Stderr, strings.TrimSuffix(message, "\n"))
	}
	if step := stepForMessage(message); step != "" {
		fmt.Fprintln(os.Stderr, step)
	}
	os.Exit(status)
}

// choiceIn picks the flags that name a plane out of kubectl's arguments.
func choiceIn(args []string) kubeconfig.Choice {
	var choice kubeconfig.Choice
	flags := pflag.NewFlagSet("kubectl", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	choice.AddFlags(flags)
	// Left unknown, -ojson would be read as a run of one-letter flags, -s among them, and -h would end the reading.
	for _, letter := range "cefklLnopv" {
		flags.StringP("-"+string(letter), string(letter), "", "")
	}
	flags.BoolP("help", "h", false, "")
	_ = flags.Parse(args) // kubectl reports what is wrong with them.
	return choice
}
