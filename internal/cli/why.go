package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/monoplane/monoplane/internal/kubeconfig"
	"github.com/monoplane/monoplane/internal/trace"
	"github.com/monoplane/monoplane/internal/trace/show"
)

// A subject is the object, or the kind, that why and trace are asked about.
type subject struct {
	plane                 kubeconfig.Choice
	kind, namespace, name string
	client                *trace.Client
}

// addFlags gives -c to --context and leaves -s free, as Crossplane's trace has them.
func (s *subject) addFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&s.namespace, "namespace", "n", "", "the object's `namespace` (default: the kubeconfig's)")
	var plane pflag.FlagSet
	s.plane.AddFlags(&plane)
	plane.Lookup(clientcmd.FlagAPIServer).Shorthand, plane.Lookup(clientcmd.FlagContext).Shorthand = "", "c"
	flags.AddFlagSet(&plane)
}

func (s *subject) connect() error {
	utilruntime.ErrorHandlers = nil // Discovery would log the errors that it also returns.
	config, err := s.plane.Config()
	if err == nil && s.namespace == "" {
		s.namespace, err = s.plane.Namespace()
	}
	if err == nil {
		s.client, err = trace.Connect(config)
	}
	return err
}

func (s *subject) find(ctx context.Context) ([]*unstructured.Unstructured, error) {
	return trace.Find(ctx, s.client, s.kind, s.namespace, s.name)
}

func newWhy() *cobra.Command {
	var about subject
	var output string
	command := &cobra.Command{
		Use:   "why KIND/NAME",
		Short: "Say why an object is stuck, and what to do next",
		Long: "Follow an object's children, references, ProviderConfigs, functions, packages, Usages and finalizers to the root cause.\n" +
			"It reads only what you may read.",
		Example:           "  monoplane why database/orders -n shop\n  monoplane why provider/provider-acme -o json",
		Args:              arguments(1, 2),
		ValidArgsFunction: completeObject,
		RunE: func(command *cobra.Command, args []string) (err error) {
			if output != "text" && output != "json" {
				return fmt.Errorf("--output is %q: pass text or json", output)
			}
			if about.kind, about.name, err = trace.ParseArguments(args); err != nil {
				return err
			} else if about.name == "" {
				return fmt.Errorf("name one object, as in %s/NAME; 'monoplane trace %[1]s' shows them all", about.kind)
			}
			if err := about.connect(); err != nil {
				return err
			}
			found, err := about.find(command.Context())
			if err != nil {
				return err
			}
			diagnosis := trace.Why(command.Context(), about.client, found[0])
			if output == "json" {
				return show.JSON(command.OutOrStdout(), diagnosis)
			}
			return show.Diagnosis(command.OutOrStdout(), diagnosis)
		},
	}
	about.addFlags(command.Flags())
	command.Flags().StringVarP(&output, "output", "o", "text", "the answer's `format`: text or json")
	offer(command, "output", "text", "json")
	return command
}
