package credentials

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
)

// acr trades the pod's token for one of Entra ID, and that for one of the registry.
func (c *Cloud) acr(ctx context.Context, host string) (authn.AuthConfig, error) {
	if os.Getenv("AZURE_FEDERATED_TOKEN_FILE") == "" {
		return authn.AuthConfig{}, errors.New("no Azure workload identity is set up: label the pod azure.workload.identity/use")
	}
	assertion, err := tokenIn("AZURE_FEDERATED_TOKEN_FILE")
	if err != nil {
		return authn.AuthConfig{}, err
	}
	authority := strings.TrimSuffix(cmp.Or(os.Getenv("AZURE_AUTHORITY_HOST"), "https://login.microsoftonline.com"), "/")
	tenant := os.Getenv("AZURE_TENANT_ID")
	var entra, registry struct {
		Access  string `json:"access_token"`
		Refresh string `json:"refresh_token"`
	}
	// Anyone can own a registry, so it gets a token that is good for registries alone.
	err = c.postForm(ctx, authority+"/"+tenant+"/oauth2/v2.0/token", url.Values{
		"grant_type": {"client_credentials"}, "client_id": {os.Getenv("AZURE_CLIENT_ID")}, "scope": {"https://containerregistry.azure.net/.default"},
		"client_assertion_type": {"urn:ietf:params:oauth:client-assertion-type:jwt-bearer"}, "client_assertion": {assertion},
	}, &entra)
	if err != nil {
		return authn.AuthConfig{}, err
	}
	err = c.postForm(ctx, "https://"+host+"/oauth2/exchange", url.Values{
		"grant_type": {"access_token"}, "service": {host}, "tenant": {tenant}, "access_token": {entra.Access},
	}, &registry)
	return authn.AuthConfig{Username: "00000000-0000-0000-0000-000000000000", Password: registry.Refresh}, err
}
