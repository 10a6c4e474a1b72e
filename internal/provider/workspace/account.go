package workspace

import (
	"context"
	"os"
	"regexp"
	"slices"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/clouds/credentials"
)

// workloadVariables are what EKS and AKS give a pod for its service account.
var workloadVariables = regexp.MustCompile(`^(AWS_ROLE_ARN|AWS_WEB_IDENTITY_TOKEN_FILE|AWS_CONTAINER_[A-Z_]+|AZURE_CLIENT_ID|AZURE_FEDERATED_TOKEN_FILE)=`)

// hostEnvironment returns the plane's environment, with an account's workload identity in place of the plane's if it is not nil.
func hostEnvironment(ctx context.Context, account *external.ServiceAccount) ([]string, error) {
	if account == nil {
		return os.Environ(), nil
	}
	env := slices.DeleteFunc(os.Environ(), workloadVariables.MatchString)
	if role := account.Annotations[credentials.AWSRoleAnnotation]; role != "" {
		token, err := credentials.AWSToken(ctx, account)
		if err != nil {
			return nil, err
		}
		env = append(env, "AWS_ROLE_ARN="+role, "AWS_WEB_IDENTITY_TOKEN_FILE="+token)
	}
	if client := account.Annotations[credentials.AzureClientAnnotation]; client != "" {
		token, err := credentials.AzureToken(ctx, account)
		if err != nil {
			return nil, err
		}
		env = append(env, "AZURE_CLIENT_ID="+client, "AZURE_FEDERATED_TOKEN_FILE="+token)
	}
	return env, nil
}
