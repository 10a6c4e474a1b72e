package credentials

import (
	"cmp"
	"context"

	"github.com/monoplane/monoplane/internal/external"
)

// How EKS and AKS tie a service account to an identity, and where they put a pod's token.
const (
	AWSRoleAnnotation = "eks.amazonaws.com/role-arn"
	AWSProjectedToken = "/var/run/secrets/eks.amazonaws.com/serviceaccount/token"

	AzureClientAnnotation = "azure.workload.identity/client-id"
	AzureProjectedToken   = "/var/run/secrets/azure/tokens/azure-identity-token"
)

// AWSToken returns the file of a token that STS takes from an account.
func AWSToken(ctx context.Context, account *external.ServiceAccount) (string, error) {
	return account.TokenFile(ctx, cmp.Or(account.Annotations["eks.amazonaws.com/audience"], "sts.amazonaws.com"))
}

// AzureToken returns the file of a token that Entra ID takes from an account.
func AzureToken(ctx context.Context, account *external.ServiceAccount) (string, error) {
	return account.TokenFile(ctx, "api://AzureADTokenExchange")
}
