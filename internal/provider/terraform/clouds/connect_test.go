package clouds_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/clouds"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// A stub is a plugin that makes no request. These tests are about the settings that a plugin would be given.
type stub struct{}

func (stub) ConfigSchema() *tfschema.Block {
	services := &tfschema.Block{Fields: []*tfschema.Field{{Name: "s3"}, {Name: "sts"}}}
	return &tfschema.Block{Fields: []*tfschema.Field{{Name: "endpoints", Nested: services}}}
}

func (stub) ReadData(context.Context, dialect.Settings, string, tfschema.Values) (tfschema.Values, error) {
	return tfschema.Values{"account_id": "111111111111"}, nil
}

const (
	secret     = "s3cr3t"
	keys       = "[default]\naws_access_key_id = ID\naws_secret_access_key = " + secret + "\n"
	googleKey  = `{"type": "service_account", "private_key": "` + secret + `", "credential_source": {"file": "/etc/passwd"}}`
	federation = `{"type": "external_account", "credential_source": {"executable": {"command": "` + secret + `"}}}`
	principal  = `{"subscriptionId": "SUB", "tenantId": "T", "clientId": "C", "clientSecret": "` + secret + `"}`
	fromSecret = "credentials: {source: Secret}"
	azureIDs   = "subscriptionID: sub, tenantID: T, "
)

type connectCase struct {
	name, cloud, spec, secret string
	tenant                    bool
	env                       map[string]string
	account                   *external.ServiceAccount
	// want and unwanted are parts of the server's name and the settings as JSON. Refused is a part of the error.
	want, unwanted []string
	refused        string
}

func (c connectCase) connect(ctx context.Context) (string, error) {
	d, err := clouds.Dialect("hashicorp/" + c.cloud)
	if err != nil {
		return "", err
	}
	config := external.Config{Tenant: c.tenant, Account: c.account, Values: map[string]string{}}
	if err := yaml.Unmarshal([]byte("{"+c.spec+"}"), &config.Spec); err != nil {
		return "", err
	}
	for _, input := range d.Config().Secrets {
		if c.secret != "" {
			config.Values[input.Field] = c.secret
		}
	}
	account, err := d.Connect(ctx, config, stub{})
	if err != nil {
		return "", err
	}
	server, err := account.Server(ctx)
	if err != nil {
		return "", err
	}
	settings, err := account.Settings(ctx, nil)
	if err != nil {
		return "", err
	}
	encoded, err := json.Marshal(settings)
	return fmt.Sprintf("<%s> %s", server, strings.ReplaceAll(string(encoded), `"`, "")), err
}

func check(t *testing.T, cloud string, cases []connectCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for _, name := range []string{"AWS_REGION", "AWS_ROLE_ARN", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_CREDENTIALS_FULL_URI", "AZURE_FEDERATED_TOKEN_FILE", "ARM_MSI_ENDPOINT"} {
				t.Setenv(name, "")
			}
			for name, value := range c.env {
				t.Setenv(name, value)
			}
			c.cloud = cloud
			got, err := c.connect(t.Context())
			if c.refused != "" || err != nil {
				if err == nil || c.refused == "" || !strings.Contains(err.Error(), c.refused) || strings.Contains(err.Error(), secret) {
					t.Fatalf("got %q and the error %v, want an error with %q and no secret", got, err, c.refused)
				}
				return
			}
			for _, part := range c.want {
				if !strings.Contains(got, part) {
					t.Errorf("%s is missing from %s", part, got)
				}
			}
			for _, part := range c.unwanted {
				if strings.Contains(got, part) {
					t.Errorf("%s is in %s", part, got)
				}
			}
		})
	}
}

func TestAWSConfigs(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(keys, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	const static = fromSecret + ", endpoint: {url: {type: Static, static: 'http://127.0.0.1:1'}"
	signedIn := []string{"access_key:ID,", "secret_key:" + secret + ",", "Ambient:false"}
	pod := map[string]string{
		"AWS_ROLE_ARN": "arn:aws:iam::1:role/pod", "AWS_WEB_IDENTITY_TOKEN_FILE": "/token", "AWS_REGION": "eu-north-1",
		"AWS_CONTAINER_CREDENTIALS_FULL_URI": "http://127.0.0.1:1/agent", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE": "/agent-token",
	}
	cases := []connectCase{
		{name: "keys", spec: fromSecret, secret: keys, want: append(signedIn, "<AWS account 111111111111>", "region:us-east-1", "skip_metadata_api_check:true", "Secrets:["+secret+"]")},
		{name: "keys from PowerShell", spec: fromSecret, secret: utf16, want: signedIn},
		{name: "keys with a BOM, capitals and another profile", spec: fromSecret, secret: "\ufeff[other]\nrole_arn=x\n" + strings.Replace(keys, "aws_a", "AWS_A", 1), want: signedIn},
		{name: "a session", spec: fromSecret, secret: keys + "aws_session_token = a/b+c==", want: []string{"token:a/b+c=="}},
		{name: "a tenant gets nothing of the pod", spec: fromSecret, secret: keys, tenant: true, env: pod, want: append(signedIn, "Env:{}", "region:us-east-1"), unwanted: []string{"role"}},
		{name: "no Secret", spec: fromSecret, refused: "spec.credentials.secretRef is not set"},
		{name: "an empty Secret", spec: fromSecret, secret: "\n", refused: "is empty"},
		{name: "half a key", spec: fromSecret, secret: "[default]\naws_secret_access_key=" + secret, refused: "no access key"},
		{name: "not a credentials file", spec: fromSecret, secret: secret, refused: "AWS credentials file"},
		{name: "a program", spec: fromSecret, secret: keys + "credential_process = " + secret, refused: "credential_process is not supported"},
		{
			name: "IRSA", spec: "credentials: {source: IRSA}", env: pod, unwanted: []string{"agent"},
			want: []string{"assume_role_with_web_identity:[{duration:1h,role_arn:arn:aws:iam::1:role/pod,web_identity_token_file:/token}]", "region:eu-north-1", "Ambient:false"},
		},
		{name: "IRSA outside EKS", spec: "credentials: {source: IRSA}", refused: "eks.amazonaws.com/role-arn"},
		{name: "PodIdentity", spec: "credentials: {source: PodIdentity}", env: pod, want: []string{"FULL_URI:http://127.0.0.1:1/agent", "TOKEN_FILE:/agent-token"}, unwanted: []string{"role"}},
		{name: "PodIdentity outside EKS", spec: "credentials: {source: PodIdentity}", refused: "pod identity association"},
		{name: "WebIdentity with the pod's token", spec: "credentials: {source: WebIdentity, webIdentity: {roleARN: r, roleSessionName: s}}", env: pod, want: []string{"role_arn:r,session_name:s,web_identity_token_file:/token"}},
		{name: "WebIdentity with a Secret", spec: "credentials: {source: WebIdentity, webIdentity: {roleARN: r, tokenConfig: {source: Secret}}}", secret: secret + "\n", want: []string{"web_identity_token:" + secret + "}"}},
		{name: "WebIdentity without a token", spec: "credentials: {source: WebIdentity, webIdentity: {roleARN: r}}", refused: "tokenConfig is not set"},
		{name: "WebIdentity without a role", spec: "credentials: {source: WebIdentity}", refused: "webIdentity is not set"},
		{name: "the partition of a role", spec: fromSecret + ", assumeRoleChain: [{roleARN: 'arn:aws-us-gov:iam::1:role/r'}]", secret: keys, env: pod, want: []string{" in aws-us-gov>", "region:us-gov-west-1"}},
		{name: "the partition of the file's region", spec: fromSecret, secret: keys + "region = cn-north-1", want: []string{" in aws-cn>", "region:cn-north-1"}},
		{name: "a named partition", spec: fromSecret + ", endpoint: {url: {type: Auto}, partitionId: aws-iso-b}", secret: keys, want: []string{"region:us-isob-east-1"}, unwanted: []string{"endpoints"}},
		{name: "a signing region elsewhere", spec: static + ", partitionId: aws, signingRegion: cn-north-1}", secret: keys, refused: "signingRegion"},
		{name: "all services", spec: static + ", hostnameImmutable: true}", secret: keys, want: []string{"AWS_ENDPOINT_URL:http://127.0.0.1:1", "s3_use_path_style:true"}},
		{name: "some services", spec: static + ", services: [s3]}", secret: keys, want: []string{"endpoints:[{s3:http://127.0.0.1:1,sts:http://127.0.0.1:1}]", "Env:{}"}},
		{name: "an unknown service", spec: static + ", services: [s3, s4]}", secret: keys, refused: `services[1]: the provider knows no service "s4"`},
		{name: "an endpoint without STS", spec: static + "}, skip_requesting_account_id: true", secret: keys, want: []string{"<AWS endpoint http://127.0.0.1:1>"}},
		{name: "AWS itself is always asked", spec: fromSecret + ", skip_requesting_account_id: true", secret: keys, want: []string{"<AWS account 111111111111>"}},
	}
	check(t, "aws", append(cases, refusedToTenants("", "IRSA", "WebIdentity", "PodIdentity")...))
}

func refusedToTenants(spec string, sources ...string) (cases []connectCase) {
	for _, source := range sources {
		cases = append(cases, connectCase{
			name: source + " for a tenant", spec: spec + "credentials: {source: " + source + "}", secret: keys, tenant: true,
			refused: "source " + source + " belongs to the control plane",
		})
	}
	return cases
}

func TestGoogleConfigs(t *testing.T) {
	file := filepath.Join(t.TempDir(), "key.json")
	if err := os.WriteFile(file, []byte(googleKey), 0o600); err != nil {
		t.Fatal(err)
	}
	const project = "projectID: shop, "
	endpoint := map[string]string{"GOOGLE_STORAGE_CUSTOM_ENDPOINT": "http://127.0.0.1:1/", "KEY": googleKey}
	cases := []connectCase{
		{
			name: "a key", spec: project + fromSecret + ", billingProject: pays, userProjectOverride: true", secret: googleKey, env: endpoint,
			want: []string{"<Google Cloud project shop>", "project:shop", "billing_project:pays", "user_project_override:true", "CUSTOM_ENDPOINT:", "Ambient:false"},
		},
		{name: "a tenant's key", spec: project + fromSecret, secret: googleKey, tenant: true, env: endpoint, want: []string{secret, "Env:{}"}, unwanted: []string{"passwd"}},
		{name: "a file", spec: project + "credentials: {source: Filesystem, fs: {path: " + file + "}}", want: []string{secret}},
		{name: "a variable", spec: project + "credentials: {source: Environment, env: {name: KEY}}", env: endpoint, want: []string{secret}},
		{name: "a variable that is not set", spec: project + "credentials: {source: Environment, env: {name: NO_SUCH_KEY}}", refused: "is empty"},
		{name: "a path for a key", spec: project + fromSecret, secret: file, refused: "JSON key"},
		{name: "federation", spec: project + fromSecret, secret: federation, want: []string{"external_account", "Ambient:true"}},
		{name: "federation for a tenant", spec: project + fromSecret, secret: federation, tenant: true, refused: "only a key of the type service_account"},
		{name: "a token", spec: project + "credentials: {source: AccessToken}", secret: secret + "\n", tenant: true, want: []string{"access_token:" + secret + ","}},
		{name: "a path for a token", spec: project + "credentials: {source: AccessToken}", secret: file, tenant: true, refused: "leads to a path"},
		{name: "the pod's identity", spec: project + "credentials: {source: InjectedIdentity}", want: []string{"Arguments:{project:shop}", "Ambient:true"}},
		{
			name: "impersonation", spec: project + "credentials: {source: ImpersonateServiceAccount, impersonateServiceAccount: {name: a@example.org}}",
			want: []string{"impersonate_service_account:a@example.org", "Ambient:true"},
		},
		{name: "impersonating nobody", spec: project + "credentials: {source: ImpersonateServiceAccount}", refused: "impersonateServiceAccount.name"},
	}
	check(t, "google", append(cases, refusedToTenants(project, "InjectedIdentity", "ImpersonateServiceAccount", "Environment", "Filesystem")...))
}

func TestAzureConfigs(t *testing.T) {
	cases := []connectCase{
		{
			name: "a principal", spec: fromSecret, secret: principal, tenant: true, env: map[string]string{"ARM_METADATA_HOSTNAME": "127.0.0.1:1"},
			want: []string{"<Azure subscription sub>", "client_id:C,client_secret:" + secret, "use_cli:false,use_msi:false,use_oidc:false", "Env:{},Ambient:false"},
		},
		{name: "a list of principals", spec: fromSecret, secret: "[" + principal + ", {}]", want: []string{"client_id:C"}},
		{name: "a certificate", spec: fromSecret, secret: strings.Replace(principal, "clientSecret", "clientCertificate", 1), want: []string{"client_certificate:" + secret}},
		{name: "a principal that cannot sign in", spec: fromSecret, secret: strings.Replace(principal, "clientSecret", "password", 1), refused: "clientSecret or clientCertificate"},
		{
			name: "the spec wins", secret: principal,
			spec: fromSecret + ", subscriptionID: other, environment: china, storageUseAzureAD: true, features: {postgreSQLFlexibleServer: {restartServerOnConfigurationValueChange: false}}",
			want: []string{"<Azure subscription other>", "environment:china", "storage_use_azuread:true", "restart_server_on_configuration_value_change:false"},
		},
		{name: "a system identity", spec: azureIDs + "credentials: {source: SystemAssignedManagedIdentity}", want: []string{"use_msi:true", "ARM_MSI_ENDPOINT:}"}, unwanted: []string{"client_id"}},
		{
			name: "a user identity", spec: azureIDs + "clientID: C, msiEndpoint: 'http://127.0.0.1:1', credentials: {source: UserAssignedManagedIdentity}",
			want: []string{"client_id:C", "msi_endpoint:http://127.0.0.1:1", "use_msi:true"},
		},
		{name: "an identity without a subscription", spec: "credentials: {source: SystemAssignedManagedIdentity}", refused: "spec.subscriptionID is not set"},
		{
			name: "a token file", spec: azureIDs + "clientID: C, credentials: {source: OIDCTokenFile}", env: map[string]string{"AZURE_FEDERATED_TOKEN_FILE": "/token"},
			want: []string{"oidc_token_file_path:/token", "use_msi:false,use_oidc:true"},
		},
		{name: "a token file without a client", spec: azureIDs + "credentials: {source: OIDCTokenFile}", refused: "spec.clientID is not set"},
	}
	check(t, "azurerm", append(cases, refusedToTenants(azureIDs, "SystemAssignedManagedIdentity", "UserAssignedManagedIdentity", "OIDCTokenFile", "Filesystem")...))
}
