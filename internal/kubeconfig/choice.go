// Package kubeconfig writes the credentials for a plane, and decides which plane a client command talks to.
//
// A client command fills a Choice from its flags, and connects with Choice.Config.
package kubeconfig

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/monoplane/monoplane/internal/datadir"
)

// A Choice is what the user said, in flags, about which plane to use.
type Choice struct {
	Kubeconfig, Context, Cluster, Server string
}

// AddFlags adds kubectl's flags that fill the choice.
func (c *Choice) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.Kubeconfig, clientcmd.RecommendedConfigPathFlag, "", "the kubeconfig `file` (default: the running plane's)")
	flags.StringVar(&c.Context, clientcmd.FlagContext, "", "the `name` of the kubeconfig's context to use")
	flags.StringVar(&c.Cluster, clientcmd.FlagClusterName, "", "the `name` of the kubeconfig's cluster to use")
	flags.StringVarP(&c.Server, clientcmd.FlagAPIServer, "s", "", "the `URL` of the API server")
}

// Config returns the way to the chosen plane, with the user's own credentials.
func (c Choice) Config() (*rest.Config, error) {
	chosen, err := c.load()
	if err != nil {
		return nil, err
	}
	config, err := chosen.ClientConfig()
	return config, c.explain(err)
}

// Namespace returns the one that the chosen context names, or else the default one.
func (c Choice) Namespace() (string, error) {
	chosen, err := c.load()
	if err != nil {
		return "", err
	}
	namespace, _, err := chosen.Namespace()
	return namespace, c.explain(err)
}

func (c Choice) load() (clientcmd.ClientConfig, error) {
	local, err := c.Local()
	if err != nil {
		return nil, err
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = cmp.Or(c.Kubeconfig, local)
	overrides := &clientcmd.ConfigOverrides{CurrentContext: c.Context}
	overrides.Context.Cluster, overrides.ClusterInfo.Server = c.Cluster, c.Server
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides), nil
}

func (c Choice) explain(err error) error {
	if clientcmd.IsEmptyConfig(err) && c.Kubeconfig != "" {
		return fmt.Errorf("%s names no plane: pass the kubeconfig that 'monoplane up' prints, or choose one of its contexts with --context", c.Kubeconfig)
	} else if clientcmd.IsEmptyConfig(err) {
		return errors.New("no plane is running: start one with 'monoplane up', or pass --kubeconfig")
	}
	return err
}

// Local returns the running local plane's kubeconfig, which ranks below flags and KUBECONFIG and above the usual default.
// It returns "" where the usual rules apply.
func (c Choice) Local() (string, error) {
	if c != (Choice{}) || os.Getenv(clientcmd.RecommendedConfigPathEnvVar) != "" {
		return "", nil
	}
	dir, err := datadir.Running()
	if err != nil {
		return "", fmt.Errorf("%w: pass --kubeconfig or set KUBECONFIG to choose one", err)
	}
	if dir == "" {
		return "", nil
	}
	return dir.Kubeconfig(), nil
}
