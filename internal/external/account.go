package external

import (
	"context"
	"errors"
)

// A ServiceAccount is who a provider is to others, in place of the plane itself.
type ServiceAccount struct {
	Namespace, Name, UID string
	// Annotations tie it to an identity in a cloud.
	Annotations map[string]string
	// Unusable says why it has no tokens, if it has none. Only a config that needs one fails for it.
	Unusable string
	Tokens   Tokens `json:"-"`
}

// Tokens keeps the tokens of service accounts in files, and renews them there.
type Tokens interface {
	File(ctx context.Context, account *ServiceAccount, audience string) (path string, err error)
}

func (a *ServiceAccount) String() string { return "ServiceAccount " + a.Namespace + "/" + a.Name }

// TokenFile returns the path of a token for an audience. The empty audience is the API server.
func (a *ServiceAccount) TokenFile(ctx context.Context, audience string) (string, error) {
	if a.Unusable != "" {
		return "", errors.New(a.Unusable)
	}
	return a.Tokens.File(ctx, a, audience)
}
