package cli

import (
	"github.com/spf13/cobra"
	"k8s.io/client-go/kubernetes"

	"github.com/monoplane/monoplane/internal/kubeconfig"
	"github.com/monoplane/monoplane/internal/plane"
	"github.com/monoplane/monoplane/internal/runner/logs"
)

func newLogs() *cobra.Command {
	var choice kubeconfig.Choice
	var request logs.Request
	var namespace string
	command := &cobra.Command{
		Use:               "logs [provider/|function/]NAME",
		Short:             "Print what a packaged provider or function has logged",
		Example:           "  monoplane logs provider-acme --follow\n  monoplane logs function/acme-naming --tail 20",
		Args:              arguments(1, 1),
		ValidArgsFunction: completePackages,
		RunE: func(command *cobra.Command, args []string) (err error) {
			if request.Name, err = logs.ParseName(args[0]); err != nil {
				return err
			}
			if request.Namespaces = []string{namespace}; namespace == "" {
				request.Namespaces = []string{plane.Namespace, "crossplane-system"}
			}
			config, err := choice.Config()
			if err != nil {
				return err
			}
			client, err := kubernetes.NewForConfig(config)
			if err != nil {
				return err
			}
			return logs.Print(command.Context(), client, request, command.OutOrStdout())
		},
	}
	flags := command.Flags()
	flags.BoolVarP(&request.Follow, "follow", "f", false, "go on printing as more is logged")
	flags.Int64Var(&request.Tail, "tail", -1, "how many of the last `lines` to print; -1 is all")
	flags.StringVarP(&namespace, "namespace", "n", "", "in a cluster, the plane's `namespace` (default: "+plane.Namespace+" or crossplane-system)")
	choice.AddFlags(flags)
	return command
}
