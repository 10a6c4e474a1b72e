package e2e

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/clouds"
)

func TestTheBridgeStandsInForAFamily(t *testing.T) {
	t.Parallel()
	const buckets, instances = "buckets.s3.aws.upbound.io", "instances.rds.aws.upbound.io"
	p := newCloudPlane(t, []string{"aws"})
	aws := clouds.StartAWS(t, p.proxy, program(t, "moto_server"))
	p.start(t)
	mirror := p.mirror(t, "xpkg.upbound.io/upbound/")
	installed := p.apply(t, "", manifestsOn(t, "docs/substitutes.md")[2])
	s3, rds := installed[0], installed[1]
	bridge := p.waitFor(t, objectRef("pkg.monoplane.dev/v1alpha1", "TerraformProvider", "", "aws"), nil)
	p.waitProvider(t, "aws")
	for _, provider := range installed[:2] {
		p.waitCondition(t, provider, "Healthy", "True")
		p.waitField(t, provider, "terraform/hashicorp/aws", "status", "builtIn")
	}
	if n := mirror.Requests(); n > 0 || fieldOf(p.get(t, bridge), "status", "activeKinds") != "0" {
		t.Fatalf("the registry got %d requests, for:\n%s", n, asYAML(p.get(t, bridge)))
	}

	p.patch(t, bridge, `{spec: {activate: [`+buckets+`, `+instances+`, queues.sqs.aws.upbound.io]}}`)
	p.apply(t, "", fmt.Sprintf(`{apiVersion: aws.upbound.io/v1beta1, kind: ProviderConfig, metadata: {name: default}, spec: {
  credentials: {source: IRSA}, endpoint: {url: {type: Static, static: %q}}, s3_use_path_style: true}}`, aws.URL))
	resources := p.apply(t, "", `{apiVersion: s3.aws.upbound.io/v1beta2, kind: Bucket, metadata: {name: moved}, spec: {forProvider: {region: us-east-1, forceDestroy: true}}}`)
	p.waitSettled(t, resources[0])
	// moto drops the tags that a bucket is created with, so they take a second look.
	p.patch(t, resources[0], `{spec: {forProvider: {tags: {stage: second}}}}`)
	p.waitSettled(t, resources[0])
	wantRequest(t, aws.Requests(), "AssumeRoleWithWebIdentity", "role/platform", "eyJ")

	const family = "metadata: {name: provider, labels: {pkg.crossplane.io/provider-family: provider-family-aws}}"
	pushIdleProvider(t, mirror, "mirror/provider-aws-s3:v2.6.0", family, p.packagedCopy(t, buckets), p.packagedCopy(t, "providerconfigs.aws.upbound.io"))
	pushIdleProvider(t, mirror, "mirror/provider-aws-rds:v2.6.0", family, p.packagedCopy(t, instances), p.packagedCopy(t, "queues.sqs.aws.upbound.io"))
	p.patch(t, s3, optOut)
	for _, provider := range installed[:2] {
		p.waitActiveRevision(t, provider.GetName())
	}
	p.waitCondition(t, bridge, "Healthy", "False", "runs for real")
	p.patch(t, bridge, `{spec: {activate: null}}`)

	// What the real provider has made: no import tells its password, or that no last snapshot is wanted.
	_, err := aws.Call(t.Context(), "rds CreateDBInstance DBInstanceIdentifier=moved&Engine=postgres&DBInstanceClass=db.t3.micro&AllocatedStorage=20&MasterUsername=admin&MasterUserPassword=kept-password")
	noError(t, err)
	answer, err := aws.Call(t.Context(), "rds DescribeDBInstances")
	noError(t, err)
	_, id, _ := strings.Cut(answer, "<DbiResourceId>")
	id, _, _ = strings.Cut(id, "<")
	_, err = aws.Call(t.Context(), "rds AddTagsToResource ResourceName=arn:aws:rds:us-east-1:"+clouds.AWSAccount+":db:moved&Tags.Tag.1.Key=crossplane-kind&"+
		"Tags.Tag.1.Value=instance.rds.aws.upbound.io&Tags.Tag.2.Key=crossplane-name&Tags.Tag.2.Value=moved&Tags.Tag.3.Key=crossplane-providerconfig&Tags.Tag.3.Value=keys")
	noError(t, err)
	version := strings.Trim(fieldOf(p.get(t, definitionRef(instances)), "status", "storedVersions"), `[]"`)
	p.apply(t, "", credentialsSecret("aws", clouds.AWSCredentials)+credentialsSecret("password", "kept-password")+awsConfig(aws, "keys", ""))
	resources = append(resources, p.apply(t, "", `{apiVersion: rds.aws.upbound.io/`+version+`, kind: Instance, metadata: {name: moved, annotations: {crossplane.io/external-name: `+id+`}},
  spec: {providerConfigRef: {name: keys}, forProvider: {region: us-east-1, identifier: moved, engine: postgres, instanceClass: db.t3.micro, username: admin,
    applyImmediately: true, skipFinalSnapshot: false, autoGeneratePassword: true, passwordSecretRef: {namespace: default, name: password, key: credentials}}}}`)[0])
	p.reportSynced(t, resources[1])

	writes := len(aws.Writes())
	p.patch(t, s3, optIn)
	p.waitCondition(t, s3, "Moved", "False", "Refused", "also annotate Provider provider-aws-rds")
	p.patch(t, rds, optIn)
	// Each of the move's two looks starts plugins.
	eventuallyWithin(t, cloudPatience, func() error {
		if now := p.get(t, s3); conditionOf(now, "Moved").Status != "True" {
			return fmt.Errorf("it has not moved:\n%s", asYAML(now))
		}
		return nil
	})
	p.waitCondition(t, rds, "Healthy", "True")
	p.waitPackaged(t, instances, false)
	p.waitPackaged(t, "queues.sqs.aws.upbound.io", false)
	for _, resource := range resources {
		p.patch(t, resource, `{metadata: {annotations: {crossplane.io/reconcile-requested-at: moved}}}`)
		p.waitField(t, resource, "moved", "status", "lastHandledReconcileAt")
		p.waitSettled(t, resource)
	}
	for _, write := range aws.Writes()[writes:] {
		if !strings.Contains(write, "AssumeRole") {
			t.Errorf("the move has made the request %s", write)
		}
	}
	p.waitFor(t, bridge, func(now *unstructured.Unstructured) error {
		if len(now.GetOwnerReferences()) != 2 {
			return fmt.Errorf("it would not go with its Providers:\n%s", asYAML(now))
		}
		return nil
	})
}
