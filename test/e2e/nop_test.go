package e2e

import "testing"

func TestNop(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	example := p.apply(t, ns, providerExample(t, "nop.md"))[0]
	p.waitCondition(t, example, "Ready", "True", "Started")
	wantText(t, p.waitSecretKey(t, ns, "database", "endpoint"), "db.example.org")

	cluster := p.apply(t, "", `{apiVersion: nop.crossplane.io/v1alpha1, kind: NopResource, metadata: {name: `+ns+`},
  spec: {providerConfigRef: {name: any}, forProvider: {conditionAfter: [{time: 0s, conditionType: Green, conditionStatus: "True"}]}}}`)[0]
	p.waitCondition(t, cluster, "Green", "True")
	p.waitCondition(t, cluster, "Ready", "False", "Creating")
	p.patch(t, cluster, "status: {atProvider: {fields: {id: seven}}}", "status")
	p.patch(t, cluster, `spec: {forProvider: {conditionAfter: [{time: 0s, conditionType: Ready, conditionStatus: "True"}]}}`)
	wantText(t, fieldOf(p.waitCondition(t, cluster, "Ready", "True"), "status", "atProvider", "fields", "id"), "seven")
	p.removeAll(t, example, cluster)
}
