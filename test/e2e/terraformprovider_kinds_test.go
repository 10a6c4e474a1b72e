package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/monoplane/monoplane/internal/kindlist"
	"github.com/monoplane/monoplane/test/plugins"
	"github.com/monoplane/monoplane/test/tfregistry"
)

// There is no ProviderConfig, so nothing here ever calls AWS.
const (
	seededKey = `{apiVersion: kms.aws.m.upbound.io/v1beta1, kind: Key, metadata: {name: seeded}, spec: {forProvider: {region: eu-west-1}}}`
	inboxAPI  = `
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: inboxes.lazy.example.org}
spec:
  group: lazy.example.org
  names: {kind: Inbox, plural: inboxes}
  versions: [{name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: inbox}
spec:
  compositeTypeRef: {apiVersion: lazy.example.org/v1, kind: Inbox}
  mode: Pipeline
  pipeline:
    - step: queue
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: queue
            base: {apiVersion: sqs.aws.m.upbound.io/v1beta1, kind: Queue, spec: {forProvider: {region: eu-west-1}}}
---
{apiVersion: lazy.example.org/v1, kind: Inbox, metadata: {name: early}, spec: {}}
`
	referringSubnet = `{apiVersion: ec2.aws.m.upbound.io/v1beta1, kind: Subnet, metadata: {name: a}, spec: {forProvider: {region: eu-west-1, vpcIdRef: {name: main}}}}`
)

// activeKinds returns the Terraform types that are active, as someone's own credentials show them.
func activeKinds(t *testing.T, client *testClient, words ...string) []string {
	t.Helper()
	output, err := runProgram(isolatedEnv(t.TempDir()), "", binary, append([]string{"kinds", "-o", "json", "--kubeconfig", client.kubeconfig}, words...)...)
	noError(t, err)
	var list kindlist.List
	noError(t, json.Unmarshal([]byte(output), &list))
	var active []string
	for _, kind := range list.Items {
		if kind.Active {
			active = append(active, kind.TerraformType)
		}
	}
	return active
}

func TestKindsCostNothingUntilUsed(t *testing.T) {
	t.Parallel()
	seed := filepath.Join(t.TempDir(), "key.yaml")
	noError(t, os.WriteFile(seed, []byte(seededKey), 0o600))
	p := startPlane(t, "--plugin-dir", plugins.Dir(t, "aws"), "--plugin-dir", plugins.Dir(t, "random"), "--plugin-mirror", tfregistry.Start(t).Mirror(), "-f", seed)
	early := p.apply(t, "", inboxAPI)[2]
	p.waitCondition(t, early, "Synced", "False", "kind Queue of sqs.aws.m.upbound.io/v1beta1 is not served")

	p.follow(t, filepath.Join("docs", "providers", "terraform-providers.md"))
	provider := objectRef("pkg.monoplane.dev/v1alpha1", "TerraformProvider", "", "aws")
	p.waitCondition(t, early, "Synced", "True")
	p.waitLog(t, "Applied manifests")
	want := []string{"aws_kms_key", "aws_s3_bucket", "aws_sns_topic", "aws_sns_topic_data_protection_policy", "aws_sns_topic_policy", "aws_sns_topic_subscription", "aws_sqs_queue"}
	wantActive := func(t *testing.T) {
		t.Helper()
		eventually(t, func() error {
			if diff := cmp.Diff(want, activeKinds(t, p.testClient, "aws")); diff != "" {
				return fmt.Errorf("active kinds (-want +got):\n%s", diff)
			}
			return nil
		})
		if crds := strings.Fields(p.crdsOfProvider(t, "aws")); len(crds) != 2*len(want)+5 {
			t.Errorf("want two CRDs for each of %q, and five for configs; got %q", want, crds)
		}
	}
	wantActive(t)

	t.Run("a Composition says that it waits for an activation", func(t *testing.T) {
		p.apply(t, "", strings.NewReplacer("sqs.", "dynamodb.", "kind: Queue", "kind: Table", "name: queue", "name: table").Replace(inboxAPI))
		p.waitEvent(t, early, "kind Table", "is being activated by TerraformProvider aws")
		p.waitField(t, provider, "8", "status", "activeKinds")
		want = append([]string{"aws_dynamodb_table"}, want...)
	})
	t.Run("a reference activates its target, and nothing is taken back", func(t *testing.T) {
		p.patch(t, provider, `spec: {activate: [subnets.ec2.aws.upbound.io, subnet.ec2.aws.upbound.io]}`)
		p.waitEvent(t, provider, "NothingToActivate", "no CRD is named subnet.ec2.aws.upbound.io;")
		p.apply(t, "", referringSubnet)
		want = append([]string{want[0], "aws_subnet", "aws_vpc"}, want[1:]...)
		wantActive(t)
	})
	t.Run("a teammate with no roles can search", func(t *testing.T) {
		if got := activeKinds(t, p.as(t, "alice"), "s3", "bucket"); len(got) != 1 {
			t.Errorf("alice finds %q active, want the bucket", got)
		}
		p.kubectl(t, "patch", "clusterrolebinding", "monoplane:kinds", "--type", "merge", "-p", `{"subjects": null}`)
		bob := p.as(t, "bob")
		eventually(t, func() error {
			output, err := p.monoplane("kinds", "--kubeconfig", bob.kubeconfig)
			if err != nil {
				output = err.Error()
			}
			return holdsAll(output, []string{`User "bob" cannot list`})
		})
	})
	t.Run("the list, examples and descriptions", func(t *testing.T) { checkKindsCommand(t, p) })
	t.Run("the same kinds are active after a restart", func(t *testing.T) {
		p.settledWrites(t)
		p.restart(t)
		wantActive(t)
		if writes := p.settledWrites(t); writes.total() > 0 {
			t.Errorf("the restart wrote %v", writes)
		}
	})
}

func checkKindsCommand(t *testing.T, p *testPlane) {
	kinds := func(args ...string) string {
		output, err := p.monoplane(append([]string{"kinds"}, args...)...)
		noError(t, err)
		return output
	}
	if table := kinds("iam", "role"); !regexp.MustCompile(`(?m)^Role +iam.aws.m.upbound.io/v1beta1 +true +false +aws +aws_iam_role$`).MatchString(table) {
		t.Errorf("the role is not listed as inactive:\n%s", table)
	}
	wantText(t, kinds("aws_iam_role", "--example"), "add roles.iam.aws.m.upbound.io to spec.activate of TerraformProvider aws", "assumeRolePolicy")
	_, err := p.monoplane("kinds", "role", "--example")
	wantError(t, err, "name one of them", "Role.iam.aws.upbound.io", "Role.postgresql.sql.crossplane.io")
	_, err = p.monoplane("kinds", "bukcet")
	wantError(t, err, "did you mean Bucket?")
	wantText(t, p.kubectl(t, "explain", "pet.spec.forProvider.separator"), "separate words in the pet name")

	var list kindlist.List
	noError(t, json.Unmarshal([]byte(kinds("-o", "json")), &list))
	var examples []string
	for _, kind := range list.Items {
		if kind.Active {
			example, err := kindlist.Client{REST: p.typed.Discovery().RESTClient()}.Example(t.Context(), kind)
			noError(t, err)
			examples = append(examples, example)
		}
	}
	applied, err := p.tryKubectl(t, strings.Join(examples, "---\n"), "apply", "--dry-run=server", "-f", "-")
	noError(t, err)
	wantText(t, applied, "file.local.m.monoplane.dev/example", "grant.postgresql.sql.m.crossplane.io/example", "bucket.s3.aws.m.upbound.io/example")
}
