package e2e

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/clouds"
)

// A fakeRemote is a resource of a fake API. The update puts "second" in one of its fields.
type fakeRemote struct {
	store       *clouds.Store
	path, field string
	drifted     any
}

func (fakeRemote) created(*testing.T, *unstructured.Unstructured) {}

func (r fakeRemote) updated(*testing.T) error {
	return holdsAll(r.store.JSON(r.path), []string{"second"})
}

func (r fakeRemote) drift(*testing.T) { r.store.Set(r.path, r.field, r.drifted) }

func (r fakeRemote) writes() int { return r.store.Writes(r.path) }

func (r fakeRemote) gone(*testing.T) error {
	if left := r.store.JSON(r.path); left != "" {
		return fmt.Errorf("%s is still there: %s", r.path, left)
	}
	return nil
}

func TestGoogleAzureAndGitHub(t *testing.T) {
	t.Parallel()
	p := newCloudPlane(t, []string{"google", "azurerm", "github"}, "--poll-interval", "5s")
	google, azure, github := clouds.StartGoogle(t), clouds.StartAzure(t), clouds.StartGitHub(t)
	p.env = append(append(p.env, google.Env...), azure.Env...)
	p.start(t)
	p.installProvider(t, "google", "topics.pubsub.gcp.upbound.io", "buckets.storage.gcp.upbound.io")
	p.installProvider(t, "azurerm", "resourcegroups.azure.upbound.io", "securitygroups.network.azure.upbound.io")
	p.installProvider(t, "github", "repositories.github.terraform.monoplane.dev")

	const credentials = "credentials: {source: Secret, secretRef: {namespace: default, name: %s, key: credentials}}"
	p.apply(t, "", credentialsSecret("google", google.Key)+fmt.Sprintf(
		"{apiVersion: gcp.upbound.io/v1beta1, kind: ProviderConfig, metadata: {name: default}, spec: {projectID: %s, "+credentials+"}}", clouds.GoogleProject, "google"))
	p.apply(t, "", credentialsSecret("azure", clouds.AzurePrincipal)+fmt.Sprintf(
		"{apiVersion: azure.upbound.io/v1beta1, kind: ProviderConfig, metadata: {name: default}, spec: {"+credentials+"}}", "azure"))
	p.apply(t, "", credentialsSecret("github", "dummy-token")+fmt.Sprintf(`{apiVersion: github.terraform.monoplane.dev/v1alpha1, kind: ProviderConfig, metadata: {name: default},
  spec: {owner: %s, baseUrl: %q, writeDelayMs: 1, tokenSecretRef: {namespace: default, name: github, key: credentials}}}`, clouds.GitHubOwner, github.URL))

	drifted := clouds.Document{"stage": "drifted"}
	life := func(apiVersion, kind, name, parameters, update string, there fakeRemote) func(*testing.T) {
		manifest := fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {forProvider: %s}}", apiVersion, kind, name, parameters)
		return func(t *testing.T) { liveALife(t, p, manifest, update, there) }
	}
	const groups = "/subscriptions/" + clouds.AzureSubscription + "/resourceGroups/"
	together(t, map[string]func(*testing.T){
		"Google Cloud topic": life("pubsub.gcp.upbound.io/v1beta2", "Topic", "orders", "{labels: {stage: first}}", `{"labels": {"stage": "second"}}`,
			fakeRemote{google.Store, "/v1/projects/" + clouds.GoogleProject + "/topics/orders", "labels", drifted}),
		"Google Cloud bucket": life("storage.gcp.upbound.io/v1beta2", "Bucket", "logs", "{location: EU, labels: {stage: first}}", `{"labels": {"stage": "second"}}`,
			fakeRemote{google.Store, "/storage/v1/b/logs", "labels", drifted}),
		"Azure resource group": life("azure.upbound.io/v1beta1", "ResourceGroup", "shop", "{location: West Europe}", `{"tags": {"stage": "second"}}`,
			fakeRemote{azure.Store, groups + "shop", "tags", drifted}),
		"Azure security group": life("network.azure.upbound.io/v1beta1", "SecurityGroup", "web", "{location: westeurope, resourceGroupName: network}", `{"tags": {"stage": "second"}}`,
			fakeRemote{azure.Store, groups + "network/providers/Microsoft.Network/networkSecurityGroups/web", "tags", drifted}),
		"GitHub repository": life("github.terraform.monoplane.dev/v1alpha1", "Repository", "site", "{name: site, description: first}", `{"description": "second"}`,
			fakeRemote{github.Store, "/repos/" + clouds.GitHubOwner + "/site", "description", "drifted"}),
		"Azure identities": func(t *testing.T) { testAzureIdentities(t, p, azure) },
		"the page": func(t *testing.T) {
			followCloudsPage(t, p, "gcp")
			followCloudsPage(t, p, "azure")
		},
	})
}

func testAzureIdentities(t *testing.T, p cloudPlane, azure *clouds.Azure) {
	for name, c := range map[string]struct{ spec, proof string }{
		"managed":   {"credentials: {source: UserAssignedManagedIdentity}, msiEndpoint: '" + azure.MSIEndpoint + "'", clouds.AzureClient},
		"federated": {"credentials: {source: OIDCTokenFile}, oidcTokenFilePath: " + tokenFile(t, "dummy-federated-token"), "dummy-federated-token"},
	} {
		made := p.apply(t, "", fmt.Sprintf(`{apiVersion: azure.upbound.io/v1beta1, kind: ProviderConfig, metadata: {name: %s},
  spec: {subscriptionID: %s, tenantID: %s, clientID: %s, %s}}
---
{apiVersion: network.azure.upbound.io/v1beta1, kind: SecurityGroup, metadata: {name: %[1]s},
  spec: {providerConfigRef: {name: %[1]s}, forProvider: {location: westeurope, resourceGroupName: network}}}`,
			name, clouds.AzureSubscription, clouds.AzureTenant, clouds.AzureClient, c.spec))
		p.waitSettled(t, made[1])
		if !azure.SignedInWith(c.proof) {
			t.Errorf("the %s identity was not used", name)
		}
	}
}
