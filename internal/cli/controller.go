package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/monoplane/monoplane/internal/cluster"
	"github.com/monoplane/monoplane/internal/cluster/lease"
	"github.com/monoplane/monoplane/internal/plane"
)

type controllerCommand struct {
	planeFlags
	options    cluster.Options
	kubeconfig string
}

func newController() *cobra.Command {
	c := &controllerCommand{}
	command := &cobra.Command{
		Use:   "controller",
		Short: "Run the controllers against a Kubernetes cluster",
		Long: "Run one replica of Monoplane against an existing cluster, as the Helm chart does.\n" +
			"It uses the credentials of its Pod, or --kubeconfig, and never $KUBECONFIG or your current context.",
		Example: "  monoplane controller --namespace monoplane-system --bind 0.0.0.0 --log-format json",
		Args:    cobra.NoArgs,
	}
	c.bind(command, &c.options.Plane, c.run)
	shared := command.PersistentFlags()
	shared.StringVar(&c.kubeconfig, "kubeconfig", "", "the `file` of credentials, for running outside the cluster")
	shared.StringVarP(&c.options.Plane.Namespace, "namespace", "n", plane.Namespace, "the namespace of the lease, providers' state and packages")
	flags := command.Flags()
	flags.StringVar(&c.options.Bind, "bind", "127.0.0.1", "the `address` to listen on, at which the API server and other replicas reach this one")
	flags.IntVar(&c.options.Port, "port", 9443, "the port for webhooks and the aggregated API")
	flags.IntVar(&c.options.HealthPort, "health-port", 8080, "the port for /healthz, /readyz and /metrics")
	flags.DurationVar(&c.options.LeaseDuration, "lease-duration", 12*time.Second, "how long a leader that has died is waited for; longer suits a slow API server")
	flags.StringVar(&c.options.CacheDir, "cache-dir", "", "the `directory` for downloads (default: monoplane in your cache folder)")
	flags.StringVar(&c.options.SharedDir, "shared-dir", "", "a `directory` that all replicas share; without it, Workspaces and provider local are switched off")

	command.AddCommand(&cobra.Command{
		Use:     "drain",
		Short:   "Scale the chart's replicas to zero, and wait until they have recorded their changes",
		Example: "  monoplane controller drain --kubeconfig admin.kubeconfig",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := c.connect(); err != nil {
				return err
			}
			return cluster.Drain(command.Context(), c.options.Config, c.options.Plane.Namespace)
		},
	})
	return command
}

func (c *controllerCommand) run(command *cobra.Command) error {
	if c.options.LeaseDuration < lease.MinDuration {
		return fmt.Errorf("--lease-duration must be at least %s", lease.MinDuration)
	}
	if err := c.connect(); err != nil {
		return err
	}
	if c.options.CacheDir == "" {
		folder, err := os.UserCacheDir()
		if err != nil {
			return fmt.Errorf("%w: pass --cache-dir", err)
		}
		c.options.CacheDir = filepath.Join(folder, "monoplane")
	}
	return cluster.Run(command.Context(), c.options, stopSignals())
}

func (c *controllerCommand) connect() (err error) {
	if err := checkNamespace(c.options.Plane.Namespace); err != nil {
		return err
	}
	if c.kubeconfig == "" {
		if c.options.Config, err = rest.InClusterConfig(); errors.Is(err, rest.ErrNotInCluster) {
			return errors.New("this is not a Pod, and your current context is never used: pass --kubeconfig, or run 'monoplane up' for a plane on this machine")
		}
		return err
	}
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: c.kubeconfig}).Load()
	if err == nil {
		c.options.Config, err = clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig()
	}
	if clientcmd.IsEmptyConfig(err) {
		return fmt.Errorf("%s names no cluster: pass the cluster's kubeconfig as --kubeconfig", c.kubeconfig)
	} else if err != nil {
		return fmt.Errorf("cannot use --kubeconfig %s: %w", c.kubeconfig, err)
	}
	return nil
}
