package clouds

import (
	"cmp"
	"encoding/base64"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"sync"
	"testing"
)

// The IDs that the fake Azure knows.
const (
	AzureSubscription = "00000000-0000-0000-0000-000000000001"
	AzureTenant       = "00000000-0000-0000-0000-000000000002"
	AzureClient       = "00000000-0000-0000-0000-000000000003"
)

// AzurePrincipal is a service principal that works nowhere else.
const AzurePrincipal = `{"subscriptionId": "` + AzureSubscription + `", "tenantId": "` + AzureTenant + `", "clientId": "` + AzureClient + `", "clientSecret": "dummy-secret"}`

// Azure is a fake of signing in, and of Resource Manager for resources that are made at once. A resource's path is its ID.
type Azure struct {
	*Store
	// Env points the provider at the fake, and makes it trust no other server.
	Env []string
	// MSIEndpoint gives tokens to any managed identity.
	MSIEndpoint string
	proofs      sync.Map
}

// StartAzure returns a fake that lasts as long as the test.
func StartAzure(t testing.TB) *Azure {
	t.Helper()
	store, mux := newStore(), http.NewServeMux()
	mux.HandleFunc("GET /metadata/endpoints", func(w http.ResponseWriter, r *http.Request) {
		self := "https://" + r.Host
		reply(w, http.StatusOK, Document{
			"name": "Loopback", "resourceManager": self, "microsoftGraphResourceId": self,
			"authentication": Document{"loginEndpoint": self + "/login", "audiences": []string{self}, "tenant": "common", "identityProvider": "AAD"},
			"suffixes":       Document{"storage": "azure.localhost", "keyVaultDns": "vault.azure.localhost"},
		})
	})
	// The provider learns who it is from the token's claims, and checks no signature.
	claims := base64.RawURLEncoding.EncodeToString([]byte(`{"tid": "` + AzureTenant + `", "appid": "` + AzureClient + `", "oid": "` + AzureClient + `"}`))
	azure := &Azure{Store: store}
	signIn := func(w http.ResponseWriter, r *http.Request) {
		azure.proofs.Store(cmp.Or(r.FormValue("client_secret"), r.FormValue("client_assertion"), r.FormValue("client_id")), true)
		reply(w, http.StatusOK, Document{"access_token": "e30." + claims + ".e30", "token_type": "Bearer", "expires_in": 3600})
	}
	mux.HandleFunc("POST /login/", signIn)
	mux.HandleFunc("GET /identity", signIn)
	mux.HandleFunc("GET /subscriptions/{subscription}/providers", always(Document{"value": []Document{}}))
	mux.HandleFunc("GET /subscriptions/{subscription}/resourceGroups/{group}/resources", always(Document{"value": []Document{}}))
	mux.HandleFunc("/subscriptions/", func(w http.ResponseWriter, r *http.Request) {
		resource := bodyOf(r)
		resource["id"], resource["name"] = r.URL.Path, path.Base(r.URL.Path)
		resource["properties"] = Document{"provisioningState": "Succeeded"}
		store.answer(w, changeOf[r.Method], r.URL.Path, resource)
	})
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)
	trusted := filepath.Join(t.TempDir(), "azure.pem")
	if err := os.WriteFile(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	azure.MSIEndpoint = server.URL + "/identity"
	azure.Env = []string{
		"ARM_METADATA_HOSTNAME=" + server.Listener.Addr().String(), "SSL_CERT_FILE=" + trusted, "ARM_PROVIDER_ENHANCED_VALIDATION=false",
	}
	return azure
}

// SignedInWith reports whether a token was asked for with a client secret, a federated token or a managed identity's ID.
func (a *Azure) SignedInWith(proof string) bool {
	_, seen := a.proofs.Load(proof)
	return seen
}
