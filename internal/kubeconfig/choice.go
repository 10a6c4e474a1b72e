// Package kubeconfig writes the credentials for a plane, and decides which plane a client command talks to.
//
// A client command fills a Choice from its flags, and uses the file that Choice.Local returns in place of the usual ones.
package kubeconfig

import (
	"fmt"
	"os"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/monoplane/monoplane/internal/datadir"
)

// A Choice is what the user said, in flags, about which plane to use.
type Choice struct {
	Kubeconfig, Context, Cluster, Server string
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
