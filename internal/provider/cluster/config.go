package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/external"
)

const tokenTimeout = 30 * time.Second

func restConfig(config external.Config, own *rest.Config) (*rest.Config, error) {
	var spec struct {
		Credentials resource.Credentials `json:"credentials"`
		Identity    *struct{}            `json:"identity"`
	}
	switch err := config.Spec.Decode(&spec); {
	case err != nil:
		return nil, fmt.Errorf("cannot read spec: %w", err)
	case spec.Identity != nil:
		return nil, errors.New("spec.identity is not supported: put a token or a certificate in the kubeconfig")
	case spec.Credentials.Source == resource.SourceInjectedIdentity && !config.Tenant:
		return injected(config.Account, own)
	}
	// The parser's own error could quote a key.
	kubeconfig, err := clientcmd.Load(config.Credentials)
	if err != nil || kubeconfig.Contexts[kubeconfig.CurrentContext] == nil {
		return nil, errors.New("spec.credentials does not lead to a kubeconfig with a current-context")
	}
	// This comes first, since building a client already opens the files.
	if field := hostField(kubeconfig); config.Tenant && field != "" {
		return nil, fmt.Errorf("the kubeconfig has %s, which reaches into the host and is not for a namespaced ProviderConfig: put a token or certificate data in its place", field)
	}
	return clientcmd.NewNonInteractiveClientConfig(*kubeconfig, kubeconfig.CurrentContext, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
}

// injected returns the way to the control plane's API server: as an account or, if that is nil, as the plane itself.
func injected(account *external.ServiceAccount, own *rest.Config) (settings *rest.Config, err error) {
	if account == nil {
		return rest.CopyConfig(own), nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), tokenTimeout)
	defer cancel()
	settings = rest.AnonymousClientConfig(own)
	settings.Transport = own.Transport // That of the embedded server, which holds no credential.
	settings.BearerTokenFile, err = account.TokenFile(ctx, "")
	return settings, err
}

// hostField names a field of the kubeconfig that runs a command or reads a file, if there is one.
func hostField(kubeconfig *clientcmdapi.Config) string {
	for _, cluster := range kubeconfig.Clusters {
		if cluster.CertificateAuthority != "" {
			return "certificate-authority"
		}
	}
	for _, user := range kubeconfig.AuthInfos {
		switch {
		case user.Exec != nil:
			return "exec"
		case user.AuthProvider != nil:
			return "auth-provider"
		case user.TokenFile != "":
			return "tokenFile"
		case user.ClientCertificate != "":
			return "client-certificate"
		case user.ClientKey != "":
			return "client-key"
		}
	}
	return ""
}
