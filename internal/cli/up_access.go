package cli

import (
	"github.com/spf13/pflag"

	"github.com/monoplane/monoplane/internal/server"
)

func addAccessFlags(flags *pflag.FlagSet, access *server.Access) {
	flags.StringVar(&access.OIDC.IssuerURL, "oidc-issuer-url", "", "the https `URL` of an OpenID Connect issuer whose ID tokens sign people in")
	flags.StringVar(&access.OIDC.ClientID, "oidc-client-id", "", "the `ID` of the client for which the tokens must be issued")
	flags.StringVar(&access.OIDC.UsernameClaim, "oidc-username-claim", "", "the `claim` that names the user (default: email)")
	flags.StringVar(&access.OIDC.GroupsClaim, "oidc-groups-claim", "", "the `claim` that lists their groups (default: groups)")
	flags.StringVar(&access.OIDC.CAFile, "oidc-ca-file", "", "a `file` with the authority that signed the issuer's certificate (default: the system's)")
	flags.StringVar(&access.Audit.LogPath, "audit-log-path", "", "a `file` in which to record requests, one line of JSON each")
	flags.StringVar(&access.Audit.PolicyFile, "audit-policy-file", "", "a `file` with a Kubernetes audit policy, in place of the built-in one")
}
