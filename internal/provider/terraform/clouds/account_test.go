package clouds_test

import (
	"context"
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"

	"github.com/monoplane/monoplane/internal/external"
)

// tokens are files that are named after their audience, and that name an issuer.
type tokens struct{ dir, issuer string }

func (k tokens) File(_ context.Context, _ *external.ServiceAccount, audience string) (string, error) {
	path := filepath.Join(k.dir, "for-"+filepath.Base(audience))
	return path, os.WriteFile(path, []byte("h."+base64.RawURLEncoding.EncodeToString([]byte(`{"iss": "`+k.issuer+`"}`))+".s"), 0o600)
}

func TestASubstituteSignsInAsItsAccount(t *testing.T) {
	const gke = "https://container.googleapis.com/v1/projects/shop/locations/eu/clusters/main"
	account := func(issuer, annotation, value string) *external.ServiceAccount {
		return &external.ServiceAccount{Namespace: "ns", Name: "own", Annotations: map[string]string{annotation: value}, Tokens: tokens{t.TempDir(), issuer}}
	}
	planes := map[string]string{
		"AWS_ROLE_ARN": "arn:aws:iam::1:role/planes", "AWS_WEB_IDENTITY_TOKEN_FILE": "/planes", "AZURE_FEDERATED_TOKEN_FILE": "/planes",
		"AWS_CONTAINER_CREDENTIALS_FULL_URI": "http://127.0.0.1:9/planes",
	}
	wider, broken := []string{"planes", "Ambient:true"}, &external.ServiceAccount{Unusable: "it is gone"}
	check(t, "aws", []connectCase{
		{name: "IRSA", spec: "credentials: {source: IRSA}", env: planes, unwanted: wider, want: []string{"role/own", "for-sts.amazonaws.com"},
			account: account("", "eks.amazonaws.com/role-arn", "arn:aws:iam::1:role/own")},
		{name: "IRSA with no role", spec: "credentials: {source: IRSA}", env: planes, account: account("", "", ""), refused: "ServiceAccount ns/own"},
		{name: "a web identity", spec: "credentials: {source: WebIdentity, webIdentity: {roleARN: r}}", env: planes, account: account("", "", ""), unwanted: wider},
		{name: "a pod's identity", spec: "credentials: {source: PodIdentity}", env: planes, account: account("", "", ""), refused: "use IRSA"},
		{name: "no account", spec: "credentials: {source: IRSA}", env: planes, account: broken, refused: "it is gone"},
		{name: "no account, and none needed", spec: fromSecret, secret: keys, account: broken, want: []string{"access_key"}},
	})
	check(t, "google", []connectCase{
		{name: "GKE", spec: "projectID: p, credentials: {source: InjectedIdentity}", account: account(gke, "iam.gke.io/gcp-service-account", "own@shop"), unwanted: wider,
			want: []string{"identitynamespace:shop.svc.id.goog:" + gke, "for-shop.svc.id.goog", "own@shop:generateAccessToken"}},
		{name: "elsewhere", spec: "projectID: p, credentials: {source: InjectedIdentity}", account: account("https://other", "", ""), refused: "outside GKE"},
	})
	check(t, "azurerm", []connectCase{
		{name: "AKS", spec: azureIDs + "credentials: {source: OIDCTokenFile}", env: planes, account: account("", "azure.workload.identity/client-id", "own"), unwanted: wider,
			want: []string{"client_id:own", "for-AzureADTokenExchange"}},
	})
}
