package gcp

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
)

const accountAnnotation = "iam.gke.io/gcp-service-account"

var gkeIssuer = regexp.MustCompile(`^https://container\.googleapis\.com/v1/projects/([^/]+)/locations/[^/]+/clusters/[^/]+$`)

// A federation is a JSON key of the type external_account.
type federation struct {
	Type          string `json:"type"`
	Audience      string `json:"audience"`
	TokenType     string `json:"subject_token_type"`
	TokenURL      string `json:"token_url"`
	Impersonation string `json:"service_account_impersonation_url,omitempty"`
	Source        struct {
		File string `json:"file"`
	} `json:"credential_source"`
}

// useWorkloadIdentity does for an account what GKE's metadata server does for a pod's, or else leaves the plugin to that server.
func useWorkloadIdentity(ctx context.Context, account *external.ServiceAccount, settings *dialect.Settings) error {
	if account == nil {
		settings.Ambient = true
		return nil
	}
	issuer, err := issuerOf(ctx, account)
	if err != nil {
		return err
	}
	match := gkeIssuer.FindStringSubmatch(issuer)
	if match == nil {
		return fmt.Errorf("the provider runs as %s, which has no workload identity outside GKE: use the source Secret or Filesystem", account)
	}
	pool := match[1] + ".svc.id.goog"
	key := federation{
		Type: "external_account", Audience: "identitynamespace:" + pool + ":" + issuer,
		TokenType: "urn:ietf:params:oauth:token-type:jwt", TokenURL: "https://sts.googleapis.com/v1/token",
	}
	if email := account.Annotations[accountAnnotation]; email != "" {
		key.Impersonation = "https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/" + email + ":generateAccessToken"
	}
	if key.Source.File, err = account.TokenFile(ctx, pool); err != nil {
		return err
	}
	encoded, err := json.Marshal(key)
	settings.Arguments["credentials"] = string(encoded)
	return err
}

// issuerOf reads a token's claim, which on GKE names the cluster and its project.
func issuerOf(ctx context.Context, account *external.ServiceAccount) (string, error) {
	path, err := account.TokenFile(ctx, "")
	if err != nil {
		return "", err
	}
	token, err := os.ReadFile(path)
	var claims struct {
		Issuer string `json:"iss"`
	}
	if parts := strings.Split(string(token), "."); len(parts) == 3 {
		payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
		_ = json.Unmarshal(payload, &claims) // A token that names no issuer is not GKE's.
	}
	return claims.Issuer, err
}
