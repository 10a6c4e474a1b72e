package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/clouds"
	"github.com/monoplane/monoplane/test/faults"
)

// testAWSRepeatedCreates loses the answer to a create, which the provider's SDK would send again.
func testAWSRepeatedCreates(t *testing.T, p cloudPlane, aws *clouds.AWS) {
	line := faults.StartAWS(t, aws.URL, func(string) func(string, bool) { return func(string, bool) {} })
	p.apply(t, "", awsConfig(&clouds.AWS{URL: "http://" + line.Address}, "lossy", ""))
	create := func(service, kind, name, parameters string) *unstructured.Unstructured {
		// The label makes it a tenant's, which may not adopt what it did not create.
		return p.apply(t, "", fmt.Sprintf(`{apiVersion: %s.aws.upbound.io/v1beta1, kind: %s, metadata: {name: %s, labels: {crossplane.io/claim-namespace: team}},
  spec: {providerConfigRef: {name: lossy}, forProvider: {%s}}}`, service, kind, name, parameters))[0]
	}
	// A request that is sent again takes the first for somebody else's, or makes a second.
	wantStoppedWithOne := func(kind, parameters, call, idPattern string) (id, message string) {
		t.Helper()
		line.Arm(faults.Fault{Effect: faults.AnswerLost})
		object := create("ec2", kind, "repeated-"+strings.ToLower(kind), "region: eu-west-2, "+parameters)
		stopped := p.waitCondition(t, object, "Synced", "False", "how it ended is not known")
		answer, err := aws.CallIn(t.Context(), "eu-west-2", "ec2 "+call+" Filter.1.Name=tag:crossplane-name&Filter.1.Value.1="+object.GetName())
		noError(t, err)
		ids := regexp.MustCompile(idPattern).FindAllStringSubmatch(answer, -1)
		if len(ids) != 1 {
			t.Fatalf("there are %q, want one %s", ids, kind)
		}
		return ids[0][1], conditionOf(stopped, "Synced").Message
	}
	wantNamed := func(id, message string) {
		t.Helper()
		wantText(t, message, id+" has appeared with this object's tags")
	}

	wantNamed(wantStoppedWithOne("VPC", "cidrBlock: 10.7.0.0/16", "DescribeVpcs", `<vpcId>([^<]+)`))
	wantNamed(wantStoppedWithOne("EIP", "domain: vpc", "DescribeAddresses", `<allocationId>([^<]+)`))
	// A request that is throttled has made nothing, so the plane tries again by itself.
	line.Arm(faults.Fault{Effect: faults.Throttled})
	p.deleteSlowly(t, p.waitSettled(t, create("ec2", "VPC", "throttled-vpc", "region: eu-west-2, cidrBlock: 10.8.0.0/16")))

	const group = "name: repeated, description: For a test"
	wantNamed(wantStoppedWithOne("SecurityGroup", group, "DescribeSecurityGroups", `<groupId>([^<]+)`))
	// A name that was taken before is an ordinary refusal.
	namesake := p.waitCondition(t, create("ec2", "SecurityGroup", "group-of-a-taken-name", "region: eu-west-2, "+group), "Synced", "False", "cannot create", "InvalidGroup.Duplicate")
	p.deleteSlowly(t, namesake)

	line.Arm(faults.Fault{Effect: faults.AnswerLost})
	role := p.waitSettled(t, create("iam", "Role", "repeated-role",
		`assumeRolePolicy: '{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}]}'`))
	p.deleteSlowly(t, role)
	_, err := aws.Call(t.Context(), "iam GetRole RoleName=repeated-role")
	wantError(t, err, "NoSuchEntity")
}
