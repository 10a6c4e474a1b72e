package server

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"

	"k8s.io/apiserver/plugin/pkg/authenticator/token/oidc"
	"k8s.io/client-go/util/cert"
	kubeoptions "k8s.io/kubernetes/pkg/kubeapiserver/options"
)

// oidcPrefix keeps an issuer from naming a user or group of the plane's own, such as system:masters.
const oidcPrefix = "oidc:"

// Access is what an organisation adds to a plane that many people use. The zero value adds nothing.
type Access struct {
	OIDC  OIDC
	Audit Audit
}

// Check finds the mistakes in the flags of up, before anything is started.
func (a Access) Check() error { return errors.Join(a.OIDC.check(), a.Audit.check()) }

// OIDC names an OpenID Connect issuer whose ID tokens sign people in.
type OIDC struct {
	IssuerURL, ClientID        string
	UsernameClaim, GroupsClaim string
	CAFile                     string
}

func (o OIDC) check() error {
	if o == (OIDC{}) {
		return nil
	}
	if o.IssuerURL == "" || o.ClientID == "" {
		return errors.New("to sign in by OIDC, pass both --oidc-issuer-url and --oidc-client-id")
	}
	if issuer, err := url.Parse(o.IssuerURL); err != nil || issuer.Scheme != "https" || issuer.Host == "" || issuer.User != nil || issuer.RawQuery+issuer.Fragment != "" {
		return errors.New("--oidc-issuer-url must be an https URL with no password or query: copy the iss claim of a token")
	}
	if o.CAFile != "" {
		if _, err := cert.CertsFromFile(o.CAFile); err != nil {
			return fmt.Errorf("--oidc-ca-file: %w; name a file of PEM certificates", err)
		}
	}
	return nil
}

func (o OIDC) applyTo(options *kubeoptions.OIDCAuthenticationOptions) {
	if o == (OIDC{}) {
		return
	}
	options.IssuerURL, options.ClientID, options.CAFile = o.IssuerURL, o.ClientID, o.CAFile
	options.UsernameClaim, options.UsernamePrefix = cmp.Or(o.UsernameClaim, "email"), oidcPrefix
	options.GroupsClaim, options.GroupsPrefix = cmp.Or(o.GroupsClaim, "groups"), oidcPrefix
	options.SigningAlgs = oidc.AllValidSigningAlgorithms()
}
