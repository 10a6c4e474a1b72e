package e2e

import (
	"fmt"
	"regexp"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/clouds"
	"github.com/monoplane/monoplane/test/faults"
)

// testAWSRepeatedCreates loses the answer to a create, so that the provider's SDK sends it again.
func testAWSRepeatedCreates(t *testing.T, p cloudPlane, aws *clouds.AWS) {
	line := faults.StartAWS(t, aws.URL, func(string) func(string, bool) { return func(string, bool) {} })
	p.apply(t, "", awsConfig(&clouds.AWS{URL: "http://" + line.Address}, "lossy", ""))
	create := func(service, kind, name, parameters string) *unstructured.Unstructured {
		// The label makes it a tenant's, which may not adopt what it did not create.
		return p.apply(t, "", fmt.Sprintf(`{apiVersion: %s.aws.upbound.io/v1beta1, kind: %s, metadata: {name: %s, labels: {crossplane.io/claim-namespace: team}},
  spec: {providerConfigRef: {name: lossy}, forProvider: {%s}}}`, service, kind, name, parameters))[0]
	}
	wantNamed := func(object *unstructured.Unstructured, call, idPattern string, copies int) {
		t.Helper()
		stopped := p.waitCondition(t, object, "Synced", "False", "how it ended is not known", "repeated for a lost answer")
		answer, err := aws.CallIn(t.Context(), "eu-west-2", "ec2 "+call+" Filter.1.Name=tag:crossplane-name&Filter.1.Value.1="+object.GetName())
		noError(t, err)
		ids := regexp.MustCompile(idPattern).FindAllStringSubmatch(answer, -1)
		if len(ids) != copies {
			t.Fatalf("there are %q, want %d", ids, copies)
		}
		for _, id := range ids {
			wantText(t, conditionOf(stopped, "Synced").Message, id[1])
		}
	}

	line.Arm(faults.Fault{Effect: faults.AnswerLost})
	wantNamed(create("ec2", "VPC", "repeated-vpc", "region: eu-west-2, cidrBlock: 10.7.0.0/16"), "DescribeVpcs", `<vpcId>([^<]+)`, 2)
	line.Arm(faults.Fault{Effect: faults.AnswerLost})
	wantNamed(create("ec2", "EIP", "repeated-address", "region: eu-west-2, domain: vpc"), "DescribeAddresses", `<allocationId>([^<]+)`, 2)

	const group = "region: eu-west-2, name: repeated, description: For a test"
	line.Arm(faults.Fault{Effect: faults.AnswerLost})
	wantNamed(create("ec2", "SecurityGroup", "repeated-group", group), "DescribeSecurityGroups", `<groupId>([^<]+)`, 1)
	// A name that was taken before is an ordinary refusal.
	namesake := p.waitCondition(t, create("ec2", "SecurityGroup", "group-of-a-taken-name", group), "Synced", "False", "cannot create", "InvalidGroup.Duplicate")
	p.deleteSlowly(t, namesake)

	line.Arm(faults.Fault{Effect: faults.AnswerLost})
	role := p.waitSettled(t, create("iam", "Role", "repeated-role",
		`assumeRolePolicy: '{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}]}'`))
	p.deleteSlowly(t, role)
	_, err := aws.Call(t.Context(), "iam GetRole RoleName=repeated-role")
	wantError(t, err, "NoSuchEntity")
}
