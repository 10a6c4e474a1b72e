package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/test/clouds"
)

const awsExample = "examples/aws-postgresql"

// TestAWSExample follows the README, but for one edit: the ProviderConfig is pointed at moto before it has credentials.
func TestAWSExample(t *testing.T) {
	t.Parallel()
	blocks := codeBlocks(t, awsExample+"/README.md")
	p := newCloudPlane(t, []string{"aws"}, blocks[0].argsOfUp(t)...)
	aws := clouds.StartAWS(t, p.proxy, program(t, "moto_server"))
	inventory := func() []string {
		var all string
		for _, call := range []string{"ec2 DescribeVpcs", "ec2 DescribeSubnets", "ec2 DescribeSecurityGroups", "rds DescribeDBSubnetGroups", "rds DescribeDBInstances"} {
			answer, err := aws.Call(t.Context(), call)
			noError(t, err)
			all += answer
		}
		ids := regexp.MustCompile(`<(vpcId|subnetId|groupId|DBSubnetGroupName|DBInstanceIdentifier)>[^<]+`).FindAllString(all, -1)
		return slices.Compact(slices.Sorted(slices.Values(ids)))
	}
	empty := inventory()
	p.start(t)
	p.waitProvider(t, "aws")
	config := p.waitFor(t, objectRef("aws.upbound.io/v1beta1", "ProviderConfig", "", "default"), nil)
	p.patch(t, config, "spec: {endpoint: {url: {type: Static, static: '"+aws.URL+"'}}}")
	noError(t, os.Mkdir(filepath.Join(p.home, ".aws"), 0o700))
	noError(t, os.WriteFile(filepath.Join(p.home, ".aws", "credentials"), []byte(clouds.AWSCredentials), 0o600))
	env := append(isolatedEnv(p.home), "KUBECONFIG="+p.kubeconfig)
	shell(t, env, blocks[1].script())

	claim := repositoryFile(t, awsExample, "claim.yaml")
	inDefault := parseObjects(t, claim)[0]
	inNew := p.apply(t, "", strings.NewReplacer("my-db", "private", "db-conn", "private", "vpc: default", "vpc: new").Replace(claim))[0]
	p.waitSettled(t, inDefault)
	p.waitSettled(t, inNew)
	wantText(t, shell(t, env, blocks[2].script()), "condition met", "password:")
	for _, secret := range []string{"db-conn", "private"} {
		login := p.secretData(t, "team-a", secret)
		host, password := string(login["endpoint"]), string(login["password"])
		if !strings.HasSuffix(host, ".rds.amazonaws.com") || string(login["port"]) != "5432" || string(login["username"]) != "owner" || len(password) < 20 {
			t.Errorf("the Secret %s holds %q", secret, login)
		}
		identifier, _, _ := strings.Cut(host, ".")
		wantRequest(t, aws.Writes(), "CreateDBInstance ", "DBInstanceIdentifier="+identifier, "AllocatedStorage=20", "MasterUserPassword="+password)
		if strings.Contains(p.logs()+p.kubectl(t, "get", "managed,composite,events", "-A", "-o", "json"), password) {
			t.Error("a password is in the log, an event or a status")
		}
	}
	wantRequest(t, aws.Writes(), "CreateDBInstance ", "DBSubnetGroupName=private-", "VpcSecurityGroupId.1=sg-")

	shell(t, env, strings.TrimSpace(blocks[3].script())+" --wait=false")
	p.deleteSlowly(t, inNew)
	p.waitGone(t, inDefault)
	if left := inventory(); !slices.Equal(left, empty) {
		t.Errorf("the account has %q, and had %q", left, empty)
	}
	writes := aws.Writes()
	for _, pair := range [][2]string{
		{"DeleteDBInstance DBInstanceIdentifier=private-", "DeleteDBSubnetGroup"}, {"DeleteDBInstance DBInstanceIdentifier=private-", "DeleteSecurityGroup"},
		{"DeleteDBSubnetGroup", "DeleteSubnet"}, {"RevokeSecurityGroupIngress", "DeleteSecurityGroup"}, {"DeleteSubnet", "DeleteVpc"}, {"DeleteSecurityGroup", "DeleteVpc"},
	} {
		after := writes[wantRequest(t, writes, pair[1]):]
		wantRequest(t, writes, strings.Fields(pair[0])...)
		if slices.ContainsFunc(after, func(request string) bool { return holdsAll(request, strings.Fields(pair[0])) == nil }) {
			t.Errorf("%s came after %s", pair[0], pair[1])
		}
	}
	eventually(t, func() error {
		return onlyLeft(p.kubectl(t, "get", "claim,composite,managed,secrets", "-A", "-o", "name"), "secret/aws")
	})
}

func onlyLeft(listed, want string) error {
	if strings.TrimSpace(listed) != want {
		return fmt.Errorf("left behind:\n%s", listed)
	}
	return nil
}
