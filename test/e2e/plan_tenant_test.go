package e2e

import (
	"fmt"
	"strings"
	"testing"

	planapi "github.com/monoplane/monoplane/api/plan/v1alpha1"
)

func wantAbsent(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(strings.ToLower(text), strings.ToLower(part)) {
			t.Errorf("%q shows in:\n%s", part, text)
		}
	}
}

func TestPlanKeepsTenantsApart(t *testing.T) {
	t.Parallel()
	const group = "tenants.plan.example.org"
	p := sharedPlane(t)
	own, other := p.namespace(t), p.namespace(t)
	environment, step := plannedEnvironment(group, "north")
	composition := plannedComposition(group, "Site", step, plannedConfigMap("settings", "x", fromEnvironment, "{fromFieldPath: spec.a, toFieldPath: data.a}"))
	p.rollOut(t, plannedXRD(group, "Site")+environment+composition+plannedXR(group, "Site", "mine", "a: x"), "-n", own)
	p.rollOut(t, plannedXR(group, "Site", "neighbour", "a: x"), "-n", other)
	p.apply(t, own, strings.NewReplacer("GROUP", group, "RBAC", "rbac.authorization.k8s.io", "ADMISSION", "admissionregistration.k8s.io/v1").Replace(`
{apiVersion: RBAC/v1, kind: Role, metadata: {name: sites}, rules: [{apiGroups: [GROUP], resources: [sites], verbs: ["*"]}]}
---
{apiVersion: RBAC/v1, kind: RoleBinding, metadata: {name: sites}, roleRef: {apiGroup: RBAC, kind: Role, name: sites}, subjects: [{kind: User, name: planner}]}
---
{apiVersion: RBAC/v1, kind: ClusterRole, metadata: {name: GROUP}, rules: [{apiGroups: [apiextensions.crossplane.io], resources: [environmentconfigs], verbs: [patch]}]}
---
{apiVersion: RBAC/v1, kind: ClusterRoleBinding, metadata: {name: GROUP}, roleRef: {apiGroup: RBAC, kind: ClusterRole, name: GROUP}, subjects: [{kind: User, name: planner}]}
---
{apiVersion: ADMISSION, kind: ValidatingAdmissionPolicy, metadata: {name: GROUP}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [GROUP], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [sites]}]},
  validations: [{expression: "request.userInfo.username != 'planner' || object.spec.c != 'huge'", message: too large for a tenant}]}}
---
{apiVersion: ADMISSION, kind: ValidatingAdmissionPolicyBinding, metadata: {name: GROUP}, spec: {policyName: GROUP, validationActions: [Deny]}}`))
	tenant := p.as(t, "planner")

	eventually(t, func() error {
		_, output := tenant.planOf(t, plannedXR(group, "Site", "mine", "c: huge"), "-n", own)
		return holdsAll(output, []string{"too large for a tenant", `"changes": []`})
	})
	wantChanges(t, tenant.cleanPlan(t, plannedXR(group, "Site", "mine", "a: z"), "-n", own), "update Site", "update ConfigMap/settings")

	moved, _ := plannedEnvironment(group, "south")
	plan, output := tenant.planOf(t, moved)
	wantChanges(t, plan, "update EnvironmentConfig", "update ConfigMap/settings")
	wantText(t, output, "only the resources that you may apply")
	wantAbsent(t, output, other, "neighbour")

	for _, flags := range [][]string{{"-n", other}, {"-n", other, "--delete"}} {
		_, existing := tenant.planOf(t, plannedXR(group, "Site", "neighbour", "a: z"), flags...)
		_, missing := tenant.planOf(t, plannedXR(group, "Site", "nobody", "a: z"), flags...)
		if wantText(t, existing, "forbidden"); strings.ReplaceAll(existing, "neighbour", "nobody") != missing {
			t.Errorf("a plan tells what exists in another namespace:\n%s\n%s", existing, missing)
		}
	}

	// Neither the Composition nor the config counts, so the tenant's own Site stays as it is.
	plan, output = tenant.planOf(t, strings.Replace(composition, `fixed: "x"`, `fixed: "y"`, 1)+plannedXR(group, "Site", "mine", "a: x")+plannedXRD(group, "Own")+plannedXR(group, "Own", "o", "")+
		"{apiVersion: "+postgresqlNamespaced+", kind: ProviderConfig, metadata: {name: own}, spec: {}}", "-n", own)
	if wantChanges(t, plan); len(plan.Errors) != 4 {
		t.Errorf("want four refusals:\n%s", output)
	}

	p.patch(t, objectRef(group+"/v1", "Site", other, "neighbour"), "spec: {crossplane: {compositionRef: {name: absent}}}")
	_, output = tenant.planOf(t, "")
	wantAbsent(t, output, other, "neighbour")
	_, output = p.planOf(t, "", "-n", other)
	wantText(t, output, "neighbour", "absent")
}

func TestPlanMasksSecretsWhereverTheyAreCopied(t *testing.T) {
	t.Parallel()
	const group, old, rotated = "masks.plan.example.org", "Correct-Horse-Battery", "Tr0ubador-and-three"
	p := sharedPlane(t)
	ns := p.namespace(t)
	secret := func(value string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: token}, stringData: {token: " + value + "}}\n---\n"
	}
	composition := func(credentials, data string) string {
		template := `{apiVersion: v1, kind: ConfigMap, metadata: {annotations: {gotemplating.fn.crossplane.io/composition-resource-name: copy, gotemplating.fn.crossplane.io/ready: "True"}}, data: {` + data + "}}"
		return fmt.Sprintf(`{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: %[1]s}, spec: {compositeTypeRef: {apiVersion: %[1]s/v1, kind: Vault}, mode: Pipeline, pipeline: [
  {step: copy, functionRef: {name: function-go-templating}, credentials: [%s], input: {apiVersion: gotemplating.fn.crossplane.io/v1beta1, kind: GoTemplate, source: Inline, inline: {template: %q}}}]}}`,
			group, credentials, template) + "\n---\n"
	}
	copying := composition("{name: c, source: Secret, secretRef: {namespace: "+ns+", name: token}}", strings.ReplaceAll(
		`plain: "TOKEN }}", url: "postgres://app:TOKEN | upper }}@db", header: "Basic TOKEN | printf "app:%s" | b64enc }}", public: visible`, "TOKEN", `{{ (getCredentialData . "c").token | toString`))
	all := secret(old) + plannedXRD(group, "Vault") + copying + plannedXR(group, "Vault", "v", "")
	wantMasked := func(manifests string) *planapi.Plan {
		t.Helper()
		plan, output := p.planOf(t, manifests, "-n", ns)
		wantAbsent(t, output, old, rotated)
		for _, key := range []string{"plain", "url", "header"} {
			wantField(t, plan, "ConfigMap", "data."+key, planapi.Field{Sensitive: true})
		}
		return plan
	}
	wantField(t, wantMasked(all), "ConfigMap", "data.public", planapi.Field{To: "visible"})
	p.rollOut(t, all, "-n", ns)
	wantField(t, wantMasked(secret(rotated)), "Secret", "data.token", planapi.Field{Sensitive: true})
	wantMasked(plannedXR(group, "Vault", "second", ""))
	wantMasked(composition("", "public: visible"))
}
