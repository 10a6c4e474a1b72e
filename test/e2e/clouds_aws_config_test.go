package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/monoplane/monoplane/test/clouds"
)

// awsConfigTests share TestAWS's plane.
func awsConfigTests(p cloudPlane, aws *clouds.AWS) map[string]func(*testing.T) {
	tests := map[string]func(*testing.T){}
	for name, test := range map[string]func(*testing.T, cloudPlane, *clouds.AWS){
		"a role chain leads to an account, and another account stops": testAWSRoleChain,
		"workload identity":              testAWSWorkloadIdentity,
		"regions":                        testAWSRegions,
		"a tenant's own config":          testAWSTenant,
		"a key's alias":                  testAWSAlias,
		"what exists is not overwritten": testAWSNoOverwrite,
		"a missing database is not taken for another": testAWSMissingInstance,
		"a create that the SDK repeats":               testAWSRepeatedCreates,
		"ClusterAuth":                                 testAWSClusterAuth,
		"the page":                                    func(t *testing.T, p cloudPlane, _ *clouds.AWS) { followCloudsPage(t, p, "aws") },
	} {
		tests[name] = func(t *testing.T) { test(t, p, aws) }
	}
	return tests
}

func awsTopic(name, config, region string) string {
	return fmt.Sprintf(`{apiVersion: sns.aws.upbound.io/v1beta1, kind: Topic, metadata: {name: %s},
  spec: {providerConfigRef: {name: %s}, forProvider: {region: %s}}}`, name, config, region)
}

// wantRequest returns the place of the first request that holds all the parts.
func wantRequest(t *testing.T, requests []string, parts ...string) int {
	t.Helper()
	at := slices.IndexFunc(requests, func(request string) bool { return holdsAll(request, parts) == nil })
	if at < 0 {
		t.Fatalf("no request has %q", parts)
	}
	return at
}

func (c *testClient) secretData(t testing.TB, namespace, name string) map[string][]byte {
	t.Helper()
	secret, err := c.typed.CoreV1().Secrets(namespace).Get(t.Context(), name, metav1.GetOptions{})
	noError(t, err)
	return secret.Data
}

func testAWSRoleChain(t *testing.T, p cloudPlane, aws *clouds.AWS) {
	chain := awsConfig(aws, "chain", `assumeRoleChain: [{roleARN: "arn:aws:iam::111111111111:role/hub", externalID: agreed},
  {roleARN: "arn:aws:iam::222222222222:role/spoke", tags: [{key: team, value: shop}], transitiveTagKeys: [team]}]`)
	p.apply(t, "", chain)
	topic := p.waitSettled(t, p.apply(t, "", awsTopic("chained", "chain", clouds.AWSRegion))[0])
	wantText(t, fieldOf(topic, "status", "atProvider", "arn"), ":222222222222:chained")
	wantText(t, fieldOf(topic, "status", "atProvider", "tags"), "crossplane-kind:topic.sns.aws.upbound.io", "crossplane-name:chained", "crossplane-providerconfig:chain")
	if requests := aws.Requests(); wantRequest(t, requests, "role/hub", "ExternalId=agreed") > wantRequest(t, requests, "role/spoke", "Value=shop", "TransitiveTagKeys") {
		t.Error("the roles were assumed out of order")
	}

	p.apply(t, "", strings.Replace(chain, "222222222222", "333333333333", 1))
	p.waitCondition(t, topic, "Synced", "False", `is on "AWS account 222222222222"`, `leads to "AWS account 333333333333"`)
	p.apply(t, "", chain)
	p.deleteSlowly(t, p.waitSettled(t, topic))
	if made := slices.DeleteFunc(aws.Writes(), func(r string) bool { return holdsAll(r, []string{"CreateTopic", "Name=chained"}) != nil }); len(made) != 1 {
		t.Errorf("the topic was made %d times", len(made))
	}
}

// eksEnv is what EKS gives a pod, for both ways of signing in. The agent is a fake.
func eksEnv(t testing.TB) []string {
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "dummy-agent-token" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = io.WriteString(w, `{"AccessKeyId": "dummy", "SecretAccessKey": "dummy", "Token": "dummy", "Expiration": "2100-01-01T00:00:00Z"}`)
	}))
	t.Cleanup(agent.Close)
	return []string{
		"AWS_ROLE_ARN=arn:aws:iam::555555555555:role/pod", "AWS_WEB_IDENTITY_TOKEN_FILE=" + tokenFile(t, "dummy-pod-token"),
		"AWS_CONTAINER_CREDENTIALS_FULL_URI=" + agent.URL, "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE=" + tokenFile(t, "dummy-agent-token"),
	}
}

func testAWSWorkloadIdentity(t *testing.T, p cloudPlane, aws *clouds.AWS) {
	web := `{source: WebIdentity, webIdentity: {roleARN: "arn:aws:iam::444444444444:role/web",
  tokenConfig: {source: Filesystem, fs: {path: ` + tokenFile(t, "dummy-web-token") + "}}}}"
	for account, credentials := range map[string]string{"444444444444": web, "555555555555": "{source: IRSA}", clouds.AWSAccount: "{source: PodIdentity}"} {
		name := "workload-" + account
		p.apply(t, "", fmt.Sprintf(`{apiVersion: aws.upbound.io/v1beta1, kind: ProviderConfig, metadata: {name: %s}, spec: {
  endpoint: {url: {type: Static, static: %q}, services: [sns]}, credentials: %s}}`, name, aws.URL, credentials))
		topic := p.waitSettled(t, p.apply(t, "", awsTopic(name, name, clouds.AWSRegion))[0])
		wantText(t, fieldOf(topic, "status", "atProvider", "arn"), ":"+account+":"+name)
		p.deleteSlowly(t, topic)
	}
	wantRequest(t, aws.Requests(), "AssumeRoleWithWebIdentity", "role/web", "dummy-web-token")
	wantRequest(t, aws.Requests(), "AssumeRoleWithWebIdentity", "role/pod", "dummy-pod-token")
}

func testAWSRegions(t *testing.T, p cloudPlane, aws *clouds.AWS) {
	_, err := p.tryApply(t, "", "{apiVersion: sns.aws.upbound.io/v1beta1, kind: Topic, metadata: {name: nowhere}, spec: {forProvider: {}}}")
	wantError(t, err, "region")

	east := p.waitSettled(t, p.apply(t, "", awsTopic("twins", "default", clouds.AWSRegion))[0])
	twin := parseObjects(t, awsTopic("twins-west", "default", "eu-west-1"))[0]
	twin.SetAnnotations(map[string]string{externalNameAnnotation: "twins"})
	west := p.waitSettled(t, p.apply(t, "", asYAML(twin))[0])
	wantText(t, fieldOf(west, "status", "atProvider", "arn"), ":eu-west-1:")

	twin.SetName("twins-watcher")
	noError(t, unstructured.SetNestedStringSlice(twin.Object, []string{"Observe"}, "spec", "managementPolicies"))
	watcher := p.waitSettled(t, p.apply(t, "", asYAML(twin))[0])
	wantText(t, fieldOf(watcher, "status", "atProvider", "tags"), "crossplane-name:twins-west")

	p.patch(t, west, "spec: {forProvider: {region: eu-central-1}}")
	p.waitCondition(t, west, "Synced", "False", "eu-central-1", "eu-west-1", "monoplane.dev/replace")
	for _, topic := range []*unstructured.Unstructured{watcher, west, east} {
		p.deleteSlowly(t, topic)
	}
	wantRequest(t, aws.Writes(), "DeleteTopic", ":eu-west-1:"+clouds.AWSAccount+":twins")
}

func testAWSTenant(t *testing.T, p cloudPlane, aws *clouds.AWS) {
	ns := p.namespace(t)
	config := fmt.Sprintf(`{apiVersion: aws.m.upbound.io/v1beta1, kind: ProviderConfig, metadata: {name: own}, spec: {s3_use_path_style: true,
  credentials: {source: IRSA, secretRef: {name: aws, key: credentials}}, endpoint: {url: {type: Static, static: %q}}}}`, aws.URL)
	p.apply(t, ns, credentialsSecret("aws", clouds.AWSCredentials)+config)
	const own = "providerConfigRef: {kind: ProviderConfig, name: own}"
	bucket := p.apply(t, ns, `{apiVersion: s3.aws.m.upbound.io/v1beta1, kind: Bucket, metadata: {name: tenants},
  spec: {`+own+`, forProvider: {region: eu-west-1}, writeConnectionSecretToRef: {name: bucket}}}`)[0]
	p.waitCondition(t, bucket, "Synced", "False", "source IRSA belongs to the control plane")
	p.apply(t, ns, strings.Replace(config, "IRSA", "Secret", 1))
	p.waitSettled(t, bucket)
	wantText(t, string(p.secretData(t, ns, "bucket")["region"]), "eu-west-1")

	file := tokenFile(t, "the host's own")
	upload := p.apply(t, ns, fmt.Sprintf(`{apiVersion: s3.aws.m.upbound.io/v1beta1, kind: Object, metadata: {name: upload},
  spec: {`+own+`, forProvider: {region: eu-west-1, bucketRef: {name: tenants}, key: copy, source: %q}}}`, file))[0]
	p.waitCondition(t, upload, "Synced", "False", "spec.forProvider.source", "names a file of the control plane's")
	p.deleteSlowly(t, upload)
	p.deleteSlowly(t, bucket)
}

func testAWSNoOverwrite(t *testing.T, p cloudPlane, aws *clouds.AWS) {
	for _, call := range []string{"s3 PUT /by-hand", "s3 PUT /by-hand/notes precious"} {
		_, err := aws.Call(t.Context(), call)
		noError(t, err)
	}
	object := p.apply(t, "", `{apiVersion: s3.aws.upbound.io/v1beta2, kind: Object, metadata: {name: notes},
  spec: {forProvider: {region: us-east-1, bucket: by-hand, key: notes, content: other}}}`)[0]
	p.waitCondition(t, object, "Synced", "False", `"by-hand/notes" already exists`, externalNameAnnotation)
	p.deleteSlowly(t, object)
	content, err := aws.Call(t.Context(), "s3 GET /by-hand/notes")
	noError(t, err)
	wantText(t, content, "precious")
}

func testAWSMissingInstance(t *testing.T, p cloudPlane, aws *clouds.AWS) {
	const region = "eu-north-1"
	_, err := aws.CallIn(t.Context(), region, "rds CreateDBInstance DBInstanceIdentifier=the-only-one&Engine=postgres&DBInstanceClass=db.t4g.micro&AllocatedStorage=20")
	noError(t, err)
	watch := func(name string) *unstructured.Unstructured {
		return p.apply(t, "", fmt.Sprintf(`{apiVersion: rds.aws.upbound.io/v1beta3, kind: Instance, metadata: {name: %s,
  annotations: {crossplane.io/external-name: %[1]s}}, spec: {managementPolicies: [Observe], forProvider: {region: %s}}}`, name, region))[0]
	}
	p.waitSettled(t, watch("the-only-one"))
	p.waitCondition(t, watch("mistyped"), "Synced", "False", "does not exist")
}

func testAWSAlias(t *testing.T, p cloudPlane, aws *clouds.AWS) {
	made := p.apply(t, "", `{apiVersion: kms.aws.upbound.io/v1beta1, kind: Key, metadata: {name: backups}, spec: {forProvider: {region: us-east-1}}}
---
{apiVersion: kms.aws.upbound.io/v1beta1, kind: Alias, metadata: {name: backups}, spec: {forProvider: {region: us-east-1, targetKeyIdRef: {name: backups}}}}`)
	key := p.waitSettled(t, made[0]).GetAnnotations()[externalNameAnnotation]
	p.waitSettled(t, made[1])
	wantRequest(t, aws.Writes(), "CreateAlias", `"alias/backups"`, key)
	watcher := p.waitSettled(t, p.apply(t, "", `{apiVersion: kms.aws.upbound.io/v1beta1, kind: Alias, metadata: {name: backups-watcher,
  annotations: {crossplane.io/external-name: backups}}, spec: {managementPolicies: [Observe], forProvider: {region: us-east-1}}}`)[0])
	wantText(t, fieldOf(watcher, "status", "atProvider", "targetKeyId"), key)
	for _, object := range []*unstructured.Unstructured{watcher, made[1], made[0]} {
		p.deleteSlowly(t, object)
	}
}

func testAWSClusterAuth(t *testing.T, p cloudPlane, aws *clouds.AWS) {
	ns := p.namespace(t)
	p.apply(t, "", strings.NewReplacer("aws.upbound.io", "aws.m.upbound.io", "ProviderConfig", "ClusterProviderConfig").Replace(awsConfig(aws, "default", "")))
	const auth = `{apiVersion: eks.aws.m.upbound.io/v1beta1, kind: ClusterAuth, metadata: {name: apps},
  spec: {forProvider: {region: eu-west-1, clusterNameRef: {name: apps}, refreshPeriod: 5s}, writeConnectionSecretToRef: {name: apps}}}`
	made := p.apply(t, ns, auth+`
---
{apiVersion: eks.aws.m.upbound.io/v1beta1, kind: Cluster, metadata: {name: apps}, spec: {forProvider: {region: eu-west-1,
  roleArn: "arn:aws:iam::123456789012:role/eks", vpcConfig: {subnetIds: [subnet-1, subnet-2]}}}}`)
	p.waitSettled(t, made[0])
	first := p.secretData(t, ns, "apps")
	kubeconfig, err := clientcmd.Load(first["kubeconfig"])
	noError(t, err)
	if cluster := kubeconfig.Clusters[kubeconfig.CurrentContext]; cluster.Server != string(first["endpoint"]) || len(cluster.CertificateAuthorityData) == 0 {
		t.Errorf("the kubeconfig leads to %+v, and the endpoint is %s", cluster, first["endpoint"])
	}
	signed, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(kubeconfig.AuthInfos["apps"].Token, "k8s-aws-v1."))
	noError(t, err)
	wantText(t, string(signed), "Action=GetCallerIdentity", "x-k8s-aws-id", "X-Amz-Signature=")
	eventually(t, func() error {
		if slices.Equal(p.secretData(t, ns, "apps")["kubeconfig"], first["kubeconfig"]) {
			return errors.New("the token has not been renewed")
		}
		return nil
	})

	stranger := p.apply(t, p.namespace(t), strings.Replace(auth, "clusterNameRef: {name: apps}", "clusterName: apps", 1))[0]
	p.waitCondition(t, stranger, "Synced", "False", "are withheld")
	for _, object := range append([]*unstructured.Unstructured{stranger}, made...) {
		p.deleteSlowly(t, object)
	}
}

// followCloudsPage has the plane check each example of one cloud, and store none: they lead to the real cloud.
func followCloudsPage(t *testing.T, p cloudPlane, cloud string) {
	checked := 0
	for _, block := range codeBlocks(t, "docs/providers/clouds.md") {
		if block.language != "yaml" {
			continue
		}
		for _, object := range parseObjects(t, block.text) {
			if !strings.Contains(object.GetAPIVersion(), cloud+".") {
				continue
			}
			object.SetName("from-the-page")
			_, err := p.resource(t, object).Create(t.Context(), object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict})
			noError(t, err)
			checked++
		}
	}
	if checked == 0 {
		t.Errorf("the page has no example for %s", cloud)
	}
}
