package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	planapi "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/test/clouds"
	"github.com/monoplane/monoplane/test/mysql"
)

func TestPlanWithKindsThatAreNotActivated(t *testing.T) {
	t.Parallel()
	const group = "dormant.plan.example.org"
	p := newCloudPlane(t, []string{"aws"}, "--poll-interval", "1h")
	aws := clouds.StartAWS(t, p.proxy, program(t, "moto_server"))
	p.start(t)
	p.installProvider(t, "aws")
	p.apply(t, "default", credentialsSecret("aws", clouds.AWSCredentials)+
		strings.Replace(awsConfig(aws, "default", ""), "aws.upbound.io/v1beta1, kind: ", "aws.m.upbound.io/v1beta1, kind: Cluster", 1))
	resource := "{name: %s, base: {apiVersion: %s.aws.m.upbound.io/v1beta1, kind: %s, spec: {forProvider: {region: eu-west-1, %s}}}, patches: [%s]}"
	plan := p.cleanPlan(t, plannedXRD(group, "Net")+plannedXR(group, "Net", "net", "")+plannedComposition(group, "Net", "",
		fmt.Sprintf(resource, "vpc", "ec2", "VPC", "cidrBlock: 10.0.0.0/16", ""),
		fmt.Sprintf(resource, "subnet", "ec2", "Subnet", "cidrBlock: 10.0.1.0/24, vpcIdSelector: {matchControllerRef: true}", "")))
	if calls := p.metrics(t)["function_run_function_request_total"]; calls != nil {
		t.Errorf("the plan's calls to functions were counted: %v", calls)
	}
	wantChanges(t, plan, "create CompositeResourceDefinition", "create Composition", "create Net", "create VPC/vpc external create", "create Subnet/subnet external create")
	wantField(t, plan, "Subnet", "external.vpcId", planapi.Field{Unknown: true})

	const topic = "{apiVersion: sns.aws.m.upbound.io/v1beta1, kind: Topic, metadata: {name: news}, spec: {forProvider: {region: eu-west-1}}}"
	wantChanges(t, p.cleanPlan(t, topic), "create Topic external create")
	_, output := p.planOf(t, strings.Replace(topic, "region: eu-west-1", "region: 3", 1))
	wantText(t, output, `"errors"`, "region")
	output, _ = p.as(t, "alice").command(t, topic, "apply", "--yes", "-f", "-")
	wantText(t, output, "spec.activate", "nothing was applied")
	if active := activeKinds(t, p.testClient, "aws"); len(active) > 0 {
		t.Fatalf("planning activated %v", active)
	}
	p.rollOut(t, topic)

	// What is computed from the status of an updated resource is planned too.
	all := plannedXRD(group, "Feed") + plannedComposition(group, "Feed", "",
		fmt.Sprintf(resource, "topic", "sns", "Topic", "", "{fromFieldPath: spec.a, toFieldPath: spec.forProvider.displayName}, {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.displayName, toFieldPath: status.a}"),
		plannedConfigMap("settings", "x", "{fromFieldPath: status.a, toFieldPath: data.title}"))
	p.rollOut(t, all+plannedXR(group, "Feed", "feed", "a: old"))
	wantField(t, p.cleanPlan(t, plannedXR(group, "Feed", "feed", "a: new")), "ConfigMap", "data.title", planapi.Field{From: "old", To: "new"})
}

// planLifeCycle plans the creation, an edit and the deletion of one resource. None of them may happen.
func planLifeCycle(t *testing.T, p *testPlane, ns, kind, manifest, from, to string, outside func() string) {
	t.Helper()
	unchanged := func(manifests, want string, args ...string) {
		t.Helper()
		before := outside()
		wantChanges(t, p.cleanPlan(t, manifests, append(args, "-n", ns)...), want)
		if after := outside(); after != before {
			t.Fatalf("planning to %s changed %q to %q", want, before, after)
		}
	}
	unchanged(manifest, "create "+kind+" external create")
	p.rollOut(t, manifest, "-n", ns)
	wantChanges(t, p.cleanPlan(t, manifest, "-n", ns))
	unchanged(strings.Replace(manifest, from, to, 1), "update "+kind+" external update")
	unchanged(manifest, "delete "+kind+" external delete", "--delete")
}

func TestPlanWithAWorkspace(t *testing.T) {
	p := planeWithTofu(t, "--poll-interval", "1h")
	manifest := strings.Replace(providerExample(t, "workspace.md"), "  writeConnectionSecretToRef: {namespace: default, name: greeting}\n", "", 1)
	planLifeCycle(t, p, "default", "Workspace", manifest, "name: world", "name: again", func() string {
		folders, err := filepath.Glob(filepath.Join(p.dataDir, "workspaces", "*", "module"))
		noError(t, err)
		return fmt.Sprint(folders, p.kubectl(t, "get", "secrets", "-n", "monoplane-system", "-o", "jsonpath={.items[*].data}"))
	})
	plan := p.cleanPlan(t, strings.Replace(manifest, "generation: 1", "generation: 2", 1))
	wantField(t, plan, "Workspace", "external.module", planapi.Field{To: "replace terraform_data.greeting", Destroys: "terraform_data.greeting"})
}

func TestPlanWithAKubernetesObject(t *testing.T) {
	p, remote, ns := kubernetesTenant(t)
	manifest := tenantObject("planned", "{apiVersion: v1, kind: ConfigMap, metadata: {name: planned, namespace: "+ns+"}, data: {colour: green}}", "")
	planLifeCycle(t, p, ns, "Object", manifest, "green", "blue", func() string { return remote.kubectl(t, "get", "configmaps", "-n", ns, "-o", "yaml") })
}

func TestPlanWithAHelmRelease(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	remote := p.remoteCluster(t, ns)
	charts, _ := serveCharts(t)
	config, _, _ := strings.Cut(providerExample(t, "helm.md", "team-a", ns), "---")
	p.apply(t, ns, config)
	manifest := fmt.Sprintf(`{apiVersion: helm.m.crossplane.io/v1beta1, kind: Release, metadata: {name: planned}, spec: {providerConfigRef: {kind: ProviderConfig, name: main},
  forProvider: {namespace: %s, chart: {repository: %q, name: store, version: 1.1.0}, values: {colour: green, password: unused}}}}`, ns, charts)
	planLifeCycle(t, p, ns, "Release", manifest, "green", "blue", func() string { return remote.kubectl(t, "get", "configmaps,secrets", "-n", ns, "-o", "yaml") })
}

func TestPlanWithMySQL(t *testing.T) {
	t.Parallel()
	p, server := sharedPlane(t), mysql.MariaDB.Get(t)
	ns := p.namespace(t)
	server.SQL(t, "CREATE USER planner IDENTIFIED BY 'secret'; GRANT ALL ON planned.* TO planner")
	config, _, _ := strings.Cut(providerExample(t, "mysql.md"), "---")
	name := p.apply(t, ns, mysqlSecret(server, "planner", "secret")+"\n---\n"+config)[1].GetName()
	manifest := "{apiVersion: mysql.sql.m.crossplane.io/v1alpha1, kind: Database, metadata: {name: planned}, spec: {providerConfigRef: {kind: ProviderConfig, name: " + name + "}, forProvider: {defaultCharacterSet: latin1}}}"
	planLifeCycle(t, p, ns, "Database", manifest, "latin1", "ascii", func() string {
		return server.SQL(t, "SELECT default_character_set_name FROM information_schema.schemata WHERE schema_name = 'planned'")
	})
	wantChanges(t, p.cleanPlan(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+ns+"}}", "--delete"), "delete Namespace", "delete Database external delete")
}

func TestPlanDeletesWhatGoesWithADefinitionOrANamespace(t *testing.T) {
	t.Parallel()
	const group = "gone.plan.example.org"
	p := sharedPlane(t)
	ns, other := p.namespace(t), p.namespace(t)
	crd := `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: disks.` + group + `}, spec: {group: ` + group + `, scope: Namespaced,
  names: {kind: Disk, plural: disks, categories: [managed]}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`
	p.rollOut(t, plannedXRD(group, "App")+plannedComposition(group, "App", "", plannedConfigMap("settings", "x")))
	for _, namespace := range []string{ns, other} {
		p.rollOut(t, plannedXR(group, "App", "app", ""), "-n", namespace)
		p.rollOut(t, crd+"\n---\n{apiVersion: "+group+"/v1, kind: Disk, metadata: {name: data}}", "-n", namespace, "--timeout", "0")
	}
	wantChanges(t, p.cleanPlan(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+ns+"}}", "--delete"),
		"delete Namespace", "delete App", "delete ConfigMap/settings", "delete Disk")
	_, output := p.planOf(t, plannedXRD(group, "App"), "--delete")
	wantText(t, output, `"errors"`, "this would also delete App")
	p.kubectl(t, "annotate", "xrd", "apps."+group, "monoplane.dev/delete-instances=allow")
	wantChanges(t, p.cleanPlan(t, plannedXRD(group, "App"), "--delete"),
		"delete CompositeResourceDefinition", "delete App", "delete App", "delete ConfigMap/settings", "delete ConfigMap/settings")
	if left := p.list(t, group+"/v1", "App", ns, ""); len(left) != 1 || left[0].GetDeletionTimestamp() != nil {
		t.Errorf("after the plans: %v", left)
	}
}
