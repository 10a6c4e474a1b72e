package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"k8s.io/client-go/discovery"

	"github.com/monoplane/monoplane/internal/datadir"
	"github.com/monoplane/monoplane/internal/kubeconfig"
	"github.com/monoplane/monoplane/internal/web"
)

type uiCommand struct {
	plane     kubeconfig.Choice
	namespace string
	port      int
	noOpen    bool
}

func newUI() *cobra.Command {
	u := &uiCommand{}
	command := &cobra.Command{
		Use:   "ui",
		Short: "Show the plane in a browser",
		Long: "Serve a read-only dashboard on this machine until Ctrl-C, and open it.\n" +
			"It reads only what you may read, and whoever has the printed link sees the same.",
		Example: "  monoplane ui\n  monoplane ui -n team-a --no-open --port 7444",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			stop, err := u.start(command.Context(), command.OutOrStdout())
			if err != nil {
				return err
			}
			defer stop()
			<-stopSignals()
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVarP(&u.namespace, "namespace", "n", "", "list only this `namespace` (default: all or, if that is refused, the kubeconfig's)")
	flags.IntVar(&u.port, "port", 0, "the port to listen on (default: any free one)")
	flags.BoolVar(&u.noOpen, "no-open", false, "only print the link")
	u.plane.AddFlags(flags)
	return command
}

// dashboardOf returns the administrator's dashboard of a local plane.
func dashboardOf(dir datadir.Dir) *uiCommand {
	return &uiCommand{plane: kubeconfig.Choice{Kubeconfig: dir.Kubeconfig()}}
}

// start serves the dashboard, prints its link and opens it.
func (u *uiCommand) start(ctx context.Context, out io.Writer) (stop func(), err error) {
	options := web.Options{Port: u.port}
	options.Scope.Namespace, options.Scope.Only = u.namespace, u.namespace != ""
	if err := checkNamespace(u.namespace); options.Scope.Only && err != nil {
		return nil, err
	}
	config, err := u.plane.Config()
	if err == nil && !options.Scope.Only {
		options.Scope.Namespace, err = u.plane.Namespace()
	}
	if err != nil {
		return nil, err
	}
	// A plane that is down, or credentials that have expired, are better told here than in the browser.
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err == nil {
		err = server.RESTClient().Get().AbsPath("/api").Do(ctx).Error()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach the plane at %s: %w", config.Host, err)
	}
	dashboard, err := web.Start(ctx, config, options)
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(out, "Dashboard:", dashboard.Link())
	if !u.noOpen {
		if failure := dashboard.Open(); failure != nil {
			fmt.Fprintln(out, "Warning:", failure)
		}
	}
	return dashboard.Close, nil
}
