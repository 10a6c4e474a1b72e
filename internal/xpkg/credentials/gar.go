package credentials

import (
	"context"
	"errors"

	"github.com/google/go-containerregistry/pkg/authn"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

// gar uses Google's default credentials: a key or federation file, else the metadata service, where GKE serves the pod's identity.
func (c *Cloud) gar(ctx context.Context, _ string) (authn.AuthConfig, error) {
	source, err := google.DefaultTokenSource(context.WithValue(ctx, oauth2.HTTPClient, c.client), "https://www.googleapis.com/auth/cloud-platform")
	if err != nil {
		return authn.AuthConfig{}, err
	}
	token, err := source.Token()
	if err != nil {
		// The library's error holds the whole answer, which may repeat a token.
		return authn.AuthConfig{}, errors.New("no Google token was issued for the default credentials")
	}
	return authn.AuthConfig{Username: "oauth2accesstoken", Password: token.AccessToken}, nil
}
