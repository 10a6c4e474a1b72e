package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	planapi "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/tfstate"
	"github.com/monoplane/monoplane/test/clouds"
	"github.com/monoplane/monoplane/test/plugins"
)

// runSlowly is for programs that wait for the AWS provider.
func runSlowly(t testing.TB, env []string, stdin, path string, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), cloudPatience)
	defer cancel()
	var out, diagnostics strings.Builder
	command := exec.CommandContext(ctx, path, args...)
	command.Env, command.Stdin, command.Stdout, command.Stderr = env, strings.NewReader(stdin), &out, &diagnostics
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		noError(t, err)
	}
	return out.String(), diagnostics.String(), command.ProcessState.ExitCode()
}

// imported runs monoplane import, which must end with a status.
func (c *testClient) imported(t testing.TB, want int, stdin string, args ...string) (manifests, advice string) {
	t.Helper()
	manifests, advice, status := runSlowly(t, append(isolatedEnv(c.home), "KUBECONFIG="+c.kubeconfig), stdin, binary, append([]string{"import"}, args...)...)
	if status != want {
		t.Fatalf("import %q ended with status %d, want %d:\n%s\n%s", args, status, want, manifests, advice)
	}
	return manifests, advice
}

func wantSpec(t *testing.T, objects []*unstructured.Unstructured, kindAndName, want string) {
	t.Helper()
	at := slices.IndexFunc(objects, func(object *unstructured.Unstructured) bool {
		return object.GetKind()+"/"+object.GetName() == kindAndName
	})
	if at < 0 {
		t.Fatalf("there is no %s", kindAndName)
	}
	got, _ := json.Marshal(objects[at].Object["spec"])
	wanted, _ := json.Marshal(parseObjects(t, "{apiVersion: v1, kind: Wanted, metadata: {name: wanted}, spec: {"+want+"}}")[0].Object["spec"])
	if string(got) != string(wanted) {
		t.Errorf("%s:\n got %s\nwant %s", kindAndName, got, wanted)
	}
}

func TestImportAStackMadeByOpenTofu(t *testing.T) {
	t.Parallel()
	p := newCloudPlane(t, []string{"aws"}, "--poll-interval", "1h")
	aws := clouds.StartAWS(t, p.proxy, program(t, "moto_server"))
	p.start(t)
	dir := t.TempDir()
	noError(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "import"))))
	tofuEnv := slices.Concat(isolatedEnv(t.TempDir()), p.proxy.Env(), []string{"AWS_ENDPOINT_URL=" + aws.URL})
	tofu := func(args ...string) string {
		t.Helper()
		output, diagnostics, status := runSlowly(t, tofuEnv, "", plugins.Tofu(t), append([]string{"-chdir=" + dir}, args...)...)
		if status != 0 {
			t.Fatalf("tofu %q:\n%s\n%s", args, output, diagnostics)
		}
		return output
	}
	tofu("init", "-plugin-dir", plugins.Dir(t, "aws"))
	tofu("apply", "-auto-approve", "-no-color")
	tofu("taint", "aws_cloudwatch_log_group.broken")
	state := tofu("state", "pull")
	p.installProvider(t, "aws")
	p.waitCondition(t, objectRef("pkg.monoplane.dev/v1alpha1", "TerraformProvider", "", "aws"), "Healthy", "True")
	p.apply(t, "default", credentialsSecret("aws", clouds.AWSCredentials))
	p.apply(t, "", awsConfig(aws, "default", ""))
	writes := len(aws.Writes())

	secretsFile := filepath.Join(t.TempDir(), "secrets.yaml")
	manifests, advice := p.imported(t, 0, state, "-", "--manage", "--secrets-file", secretsFile)
	wantText(t, advice, "28 of 31 resources", "data.aws_caller_identity.me: it is only read", "terraform_data.marker: it is part of Terraform",
		"aws_cloudwatch_log_group.broken: it is tainted", "vpcs.ec2.aws.upbound.io", "default/password-parameter, with value", "--provider-config aws.west=NAME",
		"aws_kms_key.data: left out", "aws_iam_access_key.ci: only the state has its secret", `tofu state rm 'module.store["Media"].aws_s3_bucket.this'`)
	wantAbsent(t, manifests+advice, "the-database-password", "a-sensitive-variable", "may change", "tagsAll", "inlinePolicy:", "managedPolicyArns:", "ownerId")
	objects := parseObjects(t, manifests)
	for name, spec := range map[string]string{
		"VPC/network-main":                  "forProvider: {region: us-east-1, cidrBlock: 10.0.0.0/16, tags: {Name: shop, stack: shop}}",
		"Subnet/network-private-1":          "forProvider: {region: us-east-1, cidrBlock: 10.0.1.0/24, availabilityZone: us-east-1b, vpcIdRef: {name: network-main}, tags: {stack: shop}}",
		"Bucket/store-media-this":           "forProvider: {region: us-east-1, forceDestroy: true}",
		"BucketVersioning/store-media-this": "forProvider: {region: us-east-1, bucketRef: {name: store-media-this}, versioningConfiguration: {status: Enabled}}",
		"RolePolicyAttachment/read":         "forProvider: {policyArnRef: {name: read}, roleRef: {name: app}}",
		"Secret/api":                        "forProvider: {region: us-east-1, name: shop-api, recoveryWindowInDays: 0, tags: {stack: shop}}",
		"Group/west":                        "forProvider: {region: us-west-2, retentionInDays: 14}",
		"Parameter/password":                "forProvider: {region: us-east-1, type: SecureString, valueSecretRef: {namespace: default, name: password-parameter, key: value}, tags: {stack: shop}}",
		"Topic/events": "forProvider: {region: us-east-1, tags: {stack: shop}}, " +
			"valuesFrom: [{toField: kmsMasterKeyId, apiVersion: kms.aws.upbound.io/v1beta1, kind: Key, name: data, fieldPath: status.atProvider.arn}]",
	} {
		wantSpec(t, objects, name, spec)
	}
	if literal := regexp.MustCompile(`(?m)^ {4}\w+: (vpc|subnet|rtb|igw|sg)-.*`).FindString(manifests); literal != "" {
		t.Errorf("an id is written out: %s", literal)
	}
	if info, err := os.Stat(secretsFile); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the Secrets' file: %v, %v", info, err)
	}
	p.kubectl(t, "create", "-f", secretsFile)

	plan := p.cleanPlan(t, manifests)
	for _, change := range plan.Changes {
		if change.External == nil || change.External.Action != planapi.Adopt || len(change.External.Fields) > 0 {
			t.Errorf("%s: planned %+v, want it adopted as it is", change.Object, change.External)
		}
	}
	entries, err := tfstate.Read(strings.NewReader(state))
	noError(t, err)
	var ids, importedIDs []string
	for _, entry := range entries {
		var attributes struct{ ID string }
		if json.Unmarshal(entry.Saved.Attributes, &attributes) == nil {
			ids = append(ids, attributes.ID)
		}
	}
	for _, object := range p.apply(t, "", manifests) {
		importedIDs = append(importedIDs, fieldOf(p.waitSettled(t, object), "status", "atProvider", "id"))
	}
	if slices.Sort(ids); !slices.Equal(ids, slices.Sorted(slices.Values(importedIDs))) || len(plan.Changes) != len(ids) {
		t.Errorf("%d were planned, and have the ids\n%q, want\n%q", len(plan.Changes), slices.Sorted(slices.Values(importedIDs)), ids)
	}
	wantChanges(t, p.cleanPlan(t, ""))
	wantChanges(t, p.cleanPlan(t, manifests))

	t.Run("by id, twice the same", func(t *testing.T) {
		policy, _ := p.imported(t, 0, "", "aws_iam_policy", "arn:aws:iam::"+clouds.AWSAccount+":policy/shop/shop-read")
		wantText(t, policy, "external-name: shop-read\n", "path: /shop/", "- Observe")
		_, advice := p.imported(t, 1, "", "aws_s3_bucket", "shop-logs")
		wantText(t, advice, "--set region=VALUE")
		buckets, advice := p.imported(t, 1, "", "aws_s3_bucket", "shop-logs", "shop-typo", "--set", "region=us-east-1", "--manage")
		wantText(t, advice, "shop-typo: it was not found", "1 of 2")
		again, _ := p.imported(t, 1, "", "aws_s3_bucket", "shop-logs", "shop-typo", "--set", "region=us-east-1", "--manage")
		if again != buckets {
			t.Errorf("got\n%s\nand then\n%s", buckets, again)
		}
		wrong := p.apply(t, "", strings.ReplaceAll(buckets, "shop-logs", "shop-typo"))[0]
		p.waitCondition(t, wrong, "Synced", "False", "nothing is created for an imported resource")
	})
	t.Run("a state of an earlier provider", func(t *testing.T) {
		vpc := fieldOf(p.get(t, objectRef("ec2.aws.upbound.io/v1beta1", "VPC", "", "network-main")), "status", "atProvider", "id")
		old := fmt.Sprintf(`{"version": 4, "resources": [{"mode": "managed", "type": "aws_vpc", "name": "old", "provider": "provider.aws", "instances": [
			{"schema_version": %%d, "attributes": {"id": %q, "arn": "arn:aws:ec2:us-east-1:%s:vpc/%[1]s", "cidr_block": "10.0.0.0/16", "enable_classiclink": false}}]}]}`, vpc, clouds.AWSAccount)
		manifests, _ := p.imported(t, 0, fmt.Sprintf(old, 0), "-")
		wantSpec(t, parseObjects(t, manifests), "VPC/old", "managementPolicies: [Observe], forProvider: {region: us-east-1, cidrBlock: 10.0.0.0/16, tags: {Name: shop, stack: shop}}")
		_, advice := p.imported(t, 1, fmt.Sprintf(old, 99), "-")
		wantText(t, advice, "a later version of the provider")
		_, advice = p.imported(t, 1, strings.Replace(fmt.Sprintf(old, 1), clouds.AWSAccount, "210987654321", 1), "-")
		wantText(t, advice, "has another arn")
	})
	t.Run("a tenant gets no secret through shared credentials", func(t *testing.T) {
		ns := p.namespace(t)
		p.apply(t, "", strings.Replace(awsConfig(aws, "default", ""), "aws.upbound.io/v1beta1, kind: ", "aws.m.upbound.io/v1beta1, kind: Cluster", 1))
		p.apply(t, ns, importerRole("alice", "ssm.aws.m.upbound.io", ""))
		read := func() string {
			file := filepath.Join(t.TempDir(), "secrets.yaml")
			manifests, advice := p.as(t, "alice").imported(t, 0, "", "aws_ssm_parameter", "/shop/password", "--set", "region=us-east-1", "-n", ns, "--secrets-file", file)
			secrets, err := os.ReadFile(file)
			noError(t, err)
			return manifests + advice + string(secrets)
		}
		withheld := read()
		wantAbsent(t, withheld, "the-database-password", "valueSecretRef:")
		wantText(t, withheld, "you may not read its value")
		p.patch(t, objectRef("aws.m.upbound.io/v1beta1", "ClusterProviderConfig", "", "default"), "metadata: {annotations: {monoplane.dev/allow-adoption: "+ns+"}}")
		eventually(t, func() error { return holdsAll(read(), []string{"the-database-password", "valueSecretRef:"}) })
	})

	if made := aws.Writes()[writes:]; len(made) > 0 {
		t.Errorf("since tofu ended, AWS was sent:\n%s", strings.Join(made, "\n"))
	}
	forget := strings.Join(regexp.MustCompile(`(?m)^  tofu state rm .*`).FindAllString(advice, -1), " ")
	shell(t, tofuEnv, "cd "+dir+"\n"+plugins.Tofu(t)+" state rm "+strings.ReplaceAll(forget, "tofu state rm", ""))
	if left := strings.Fields(tofu("state", "list")); len(left) != 3 {
		t.Errorf("OpenTofu still knows %q", left)
	}
}

// importerRole lets a user do anything with the kinds of some groups.
func importerRole(user string, groups ...string) string {
	listed, _ := json.Marshal(groups)
	return fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: importer}, rules: [{apiGroups: %s, resources: ["*"], verbs: ["*"]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: importer}, roleRef: {kind: Role, name: importer}, subjects: [{kind: User, name: %s}]}`, listed, user)
}
