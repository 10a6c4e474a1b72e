package builtin

import (
	"context"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/util/keyutil"
	"k8s.io/klog/v2"
	accounts "k8s.io/kubernetes/pkg/controller/serviceaccount"
	"k8s.io/kubernetes/pkg/serviceaccount"

	"github.com/monoplane/monoplane/internal/pki"
)

// keepAccounts gives every namespace its default service account.
func (c *controllers) keepAccounts(ctx context.Context) error {
	core := c.typed.Core().V1()
	defaults, err := accounts.NewServiceAccountsController(klog.FromContext(ctx), core.ServiceAccounts(), core.Namespaces(), c.client,
		accounts.DefaultServiceAccountsControllerOptions())
	if err != nil {
		return err
	}
	go defaults.Run(ctx, 1)
	return nil
}

func (c *controllers) fillTokenSecrets(ctx context.Context) error {
	options, err := tokenOptions(c.PKI)
	if err != nil {
		return err
	}
	onlyTokens := informers.NewSharedInformerFactoryWithOptions(c.client, 0, informers.WithTweakListOptions(func(options *metav1.ListOptions) {
		options.FieldSelector = fields.OneTermEqualSelector("type", string(corev1.SecretTypeServiceAccountToken)).String()
	}))
	tokens, err := accounts.NewTokensController(klog.FromContext(ctx), c.typed.Core().V1().ServiceAccounts(),
		onlyTokens.Core().V1().Secrets(), c.client, options)
	if err != nil {
		return err
	}
	onlyTokens.Start(ctx.Done())
	go tokens.Run(ctx, 1)
	return nil
}

func tokenOptions(folder string) (options accounts.TokensControllerOptions, err error) {
	keyFile, err := pki.TokenKeyFile(folder)
	if err != nil {
		return options, err
	}
	key, err := keyutil.PrivateKeyFromFile(keyFile)
	if err != nil {
		return options, err
	}
	// The API server tells a token that lives in a Secret from one that expires by its issuer.
	if options.TokenGenerator, err = serviceaccount.JWTTokenGenerator(serviceaccount.LegacyIssuer, key); err != nil {
		return options, err
	}
	options.RootCA, err = os.ReadFile(pki.CertificateFile(folder))
	return options, err
}
