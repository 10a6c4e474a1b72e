package credentials

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

const (
	ecrRepository = "123456789012.dkr.ecr.eu-west-1.amazonaws.com/xx"
	garRepository = "europe-docker.pkg.dev/acme/xx"
	acrRepository = "acme.azurecr.io/xx"
)

// tokenServices stands in for those of all three clouds. Each answers only a request that has all that the real one needs.
type tokenServices struct {
	*httptest.Server
	requests atomic.Int32
}

func startTokenServices(t *testing.T) *tokenServices {
	const keys = `{"AccessKeyId":"id","SecretAccessKey":"key","Token":"session"}`
	rules := map[string][]string{
		`<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials><AccessKeyId>id</AccessKeyId><SecretAccessKey>key</SecretAccessKey>` +
			`<SessionToken>session</SessionToken></Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`: {
			"POST sts.eu-west-1.amazonaws.com/ ", "Action=AssumeRoleWithWebIdentity", "RoleArn=puller", "WebIdentityToken=pod-token",
		},
		keys:       {"GET ", "/pod-identity ", "Authorization:[pod-token]"},
		"imds":     {"PUT ", "/latest/api/token ", "Ttl-Seconds"},
		"node":     {"GET ", "/security-credentials/ ", "Token:[imds]"},
		keys + " ": {"GET ", "/security-credentials/node ", "Token:[imds]"},
		`{"authorizationData":[{"authorizationToken":"QVdTOmVjcg=="}]}`: {
			"POST api.ecr.eu-west-1.amazonaws.com/ ", ".GetAuthorizationToken", "AWS4-HMAC-SHA256 Credential=id/", "/eu-west-1/ecr/aws4_request", "Security-Token:[session]",
		},
		`{"access_token":"gke","expires_in":3600,"token_type":"Bearer"}`:       {"/service-accounts/default/token ", "Metadata-Flavor:[Google]"},
		`{"access_token":"federated","expires_in":3600,"token_type":"Bearer"}`: {"POST sts.googleapis.com/v1/token ", "subject_token=pod-token"},
		`{"access_token":"entra"}`: {
			"POST login.microsoftonline.com/tenant/oauth2/v2.0/token ", "client_assertion=pod-token", "client_id=client", "containerregistry.azure.net",
		},
		`{"refresh_token":"acr"}`: {"POST acme.azurecr.io/oauth2/exchange ", "access_token=entra", "service=acme.azurecr.io"},
	}
	s := &tokenServices{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		body, _ := io.ReadAll(r.Body)
		request := fmt.Sprintf("%s %s%s %v %s", r.Method, r.Host, r.URL.Path, r.Header, body)
		for answer, needs := range rules {
			fits := true
			for _, need := range needs {
				fits = fits && strings.Contains(request, need)
			}
			if fits {
				_, _ = io.WriteString(w, answer)
				return
			}
		}
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprintf(w, `{"error":"invalid_client","error_description":%q}`, body)
	}))
	t.Cleanup(s.Close)
	t.Setenv("GCE_METADATA_HOST", s.Listener.Addr().String())
	return s
}

// RoundTrip sends every request to the stand-in, whatever its address.
func (s *tokenServices) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.Scheme, request.URL.Host = "http", s.Listener.Addr().String()
	return s.Client().Transport.RoundTrip(request)
}

func TestWorkloadIdentity(t *testing.T) {
	const azure = "AZURE_FEDERATED_TOKEN_FILE=$TOKEN AZURE_TENANT_ID=tenant "
	for _, test := range []struct{ name, env, repository, want, explanation string }{
		{"a role for the service account", "AWS_WEB_IDENTITY_TOKEN_FILE=$TOKEN AWS_ROLE_ARN=puller", ecrRepository, "AWS:ecr", "cloud identity"},
		{"EKS Pod Identity", "AWS_CONTAINER_CREDENTIALS_FULL_URI=$URL/pod-identity AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE=$TOKEN", ecrRepository, "AWS:ecr", ""},
		{"the instance's role", "AWS_EC2_METADATA_DISABLED= AWS_EC2_METADATA_SERVICE_ENDPOINT=$URL", ecrRepository, "AWS:ecr", ""},
		{"AWS keys", "AWS_ACCESS_KEY_ID=id AWS_SECRET_ACCESS_KEY=key AWS_SESSION_TOKEN=session", ecrRepository, "AWS:ecr", ""},
		{"GKE", "", garRepository, "oauth2accesstoken:gke", ""},
		{"Google federation", "GOOGLE_APPLICATION_CREDENTIALS=$FEDERATION", "eu.gcr.io/acme/xx", "oauth2accesstoken:federated", ""},
		{"AKS", azure + "AZURE_CLIENT_ID=client", acrRepository, "00000000-0000-0000-0000-000000000000:acr", ""},
		{"no AWS identity", "", ecrRepository, ":", "no AWS identity"},
		{"no Azure identity", "", acrRepository, ":", "no Azure workload identity"},
		{"a wrong role", "AWS_WEB_IDENTITY_TOKEN_FILE=$TOKEN AWS_ROLE_ARN=other", ecrRepository, ":", "sts.eu-west-1.amazonaws.com answered 403"},
		{"a wrong client", azure + "AZURE_CLIENT_ID=other", acrRepository, ":", "invalid_client"},
	} {
		t.Run(test.name, func(t *testing.T) {
			home, services := isolate(t), startTokenServices(t)
			token := write(t, home, "token", "pod-token")
			federation := write(t, home, "federation.json", fmt.Sprintf(`{"type":"external_account","audience":"pool","subject_token_type":"jwt",
				"token_url":"https://sts.googleapis.com/v1/token","credential_source":{"file":%q}}`, token))
			for setting := range strings.FieldsSeq(test.env) {
				variable, value, _ := strings.Cut(setting, "=")
				t.Setenv(variable, strings.NewReplacer("$TOKEN", token, "$URL", services.URL, "$FEDERATION", federation).Replace(value))
			}
			keychain := must(NewKeychain(nil, NewCloud(services)))
			got, why := loginFor(keychain, test.repository), keychain.Explain()
			if got != test.want || !strings.Contains(why, test.explanation) || strings.Contains(why, "pod-token") {
				t.Errorf("got %s: %s", got, why)
			}

			asked := services.requests.Load()
			loginFor(keychain, test.repository)
			host, _, _ := strings.Cut(test.repository, "/")
			for _, lookalike := range []string{host + ".example", host + ":444", strings.ReplaceAll(host, ".", "-") + ".example", "evilgcr.io"} {
				if got := loginFor(keychain, lookalike+"/xx"); got != ":" {
					t.Errorf("%s gets %s", lookalike, got)
				}
			}
			if services.requests.Load() != asked {
				t.Error("the token services were asked again")
			}
		})
	}
}
