package e2e

import (
	"fmt"
	"path"
	"strings"
	"syscall"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/postgres"
)

const webhooksVersion = "admissionregistration.k8s.io/v1"

// An installation is the chart in Crossplane's namespace, and the PostgreSQL example on it.
type installation struct {
	*testPlane
	server *postgres.Server
	claims []*unstructured.Unstructured
}

const installationNamespace = "crossplane-system"

// TestAClusterFromInstallToReinstall is one story, because a cluster is slow to start. It runs alone, with the default lease.
func TestAClusterFromInstallToReinstall(t *testing.T) {
	c := startCluster(t)
	in := &installation{testPlane: &testPlane{testClient: c.testClient, cluster: c}, server: postgres.Start(t)}
	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"it waits for Crossplane's lease", in.waitsForCrossplane},
		{"it converts", in.converts},
		{"it keeps nothing on a replica's disk", in.keepsNothingOnDisk},
		{"it survives a killed leader", in.survivesAKilledLeader},
		{"a leader that loses the lease exits", in.exitsOnLosingTheLease},
		{"admission outlasts a leader that stops", in.replacesTheLeader},
		{"an outage blocks only what it must", in.outage},
		{"uninstalling destroys nothing", in.uninstall},
		{"reinstalling carries on", in.reinstall},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

// awaitAdmission returns the APIService through which reviews go, once the API server has reached a replica by it.
func (c *testCluster) awaitAdmission(t testing.TB) *unstructured.Unstructured {
	t.Helper()
	return c.waitCondition(t, objectRef("apiregistration.k8s.io/v1", "APIService", "", "v1alpha1.admission.monoplane.dev"), "Available", "True")
}

// gadgets is a kind whose versions differ as those of a bridged kind do. Its CRD has no certificate authority yet.
const gadgets = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.org}
spec:
  group: example.org
  scope: Cluster
  names: {kind: Gadget, plural: gadgets}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig: {service: {namespace: monoplane-system, name: monoplane, path: /convert/gadgets.example.org}}
  versions:
    - {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {
        part: {type: object, properties: {size: {type: string}}}}}}}
    - {name: v1, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: {
        part: {type: array, items: {type: object, properties: {size: {type: string}}}}}}}}`

func (in *installation) waitsForCrossplane(t *testing.T) {
	theirs := func(name, hook string) string {
		return fmt.Sprintf(`{apiVersion: %s, kind: ValidatingWebhookConfiguration, metadata: {name: %s}, webhooks: [{name: %s,
  sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {namespace: %s, name: crossplane-webhooks}}}]}`, webhooksVersion, name, hook, installationNamespace)
	}
	made := in.apply(t, installationNamespace, strings.Join([]string{
		"{apiVersion: v1, kind: Namespace, metadata: {name: " + installationNamespace + ", labels: {pod-security.kubernetes.io/enforce: restricted}}}",
		"{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: " + leaseName + "}, spec: {holderIdentity: crossplane-7d9_abc, leaseDurationSeconds: 3600}}",
		theirs("crossplane-no-usages", "nousages.apiextensions.crossplane.io"), theirs("crossplane", "compositions.apiextensions.crossplane.io"), gadgets,
	}, "\n---\n"))
	lease, usages, compositions := made[1], made[2], made[3]

	in.testPlane = in.cluster.install(t, installationNamespace, "--set=args={--poll-interval=10m}")
	wantText(t, in.logs(), "Waiting, because Crossplane holds the lease", "crossplane-7d9_abc")
	if crds := in.list(t, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", ""); len(crds) != 1 || in.get(t, usages).GetResourceVersion() != usages.GetResourceVersion() {
		t.Fatalf("while Crossplane led, its webhook was changed, or CRDs were installed (there are %d)", len(crds))
	}
	_, err := in.monoplane("controller", "--kubeconfig", in.kubeconfig, "--port=0", "--health-port=0", "--namespace=default")
	wantError(t, err, "Service default/monoplane", "Helm chart")

	in.patch(t, lease, "spec: {holderIdentity: ''}")
	in.waitLog(t, "this replica leads")
	in.cluster.awaitAdmission(t)
	in.waitGone(t, compositions)
	if text := asYAML(in.get(t, usages)); strings.Contains(text, "crossplane-webhooks") || !strings.Contains(text, "admission.monoplane.dev") {
		t.Errorf("the Usage webhook was not taken over:\n%s", text)
	}
}

func (in *installation) converts(t *testing.T) {
	eventually(t, func() error {
		_, err := in.tryApply(t, "", "{apiVersion: example.org/v1, kind: Gadget, metadata: {name: one}, part: [{size: large}]}")
		return err
	})
	in.waitField(t, objectRef("example.org/v2", "Gadget", "", "one"), "large", "part", "size")
}

func (in *installation) keepsNothingOnDisk(t *testing.T) {
	for _, object := range in.apply(t, "", `
{apiVersion: local.monoplane.dev/v1alpha1, kind: File, metadata: {name: note}, spec: {forProvider: {path: note, content: hello}}}
---
{apiVersion: opentofu.upbound.io/v1beta1, kind: Workspace, metadata: {name: module}, spec: {forProvider: {source: Inline, module: "# empty"}}}`) {
		in.waitCondition(t, object, "Synced", "False", "switched off", "sharedVolume.claimName")
	}
}

// exitsOnLosingTheLease freezes the leader, as a stalled node would, until the other has taken over.
func (in *installation) exitsOnLosingTheLease(t *testing.T) {
	frozen := in.cluster.leader(t, installationNamespace)
	noError(t, in.cluster.Signal(frozen, syscall.SIGSTOP))
	eventually(t, func() error {
		if in.cluster.leader(t, installationNamespace) == frozen {
			return fmt.Errorf("%s still holds the lease", frozen)
		}
		return nil
	})
	earlier := len(in.cluster.Logs(frozen, 0))
	noError(t, in.cluster.Signal(frozen, syscall.SIGCONT))
	eventually(t, func() error {
		_, since, _ := strings.Cut(in.cluster.Logs(frozen, 0)[earlier:], "Error: lost the lease")
		return holdsAll(since, []string{"Standing by"})
	})
}

const usedConfigMap = `
{apiVersion: v1, kind: ConfigMap, metadata: {name: used}}
---
apiVersion: protection.crossplane.io/v1beta1
kind: Usage
metadata: {name: keep}
spec: {reason: wanted, of: {apiVersion: v1, kind: ConfigMap, resourceRef: {name: used}}}`

// replacesTheLeader expects the way to admission to stay while another replica is there to answer.
func (in *installation) replacesTheLeader(t *testing.T) {
	in.kubectl(t, "rollout", "status", "deployment", "monoplane", "-n", installationNamespace)
	before := in.cluster.awaitAdmission(t)
	leader := in.cluster.leader(t, installationNamespace)
	in.kubectl(t, "delete", "pod", "-n", installationNamespace, path.Base(leader))
	if in.cluster.awaitAdmission(t).GetUID() != before.GetUID() {
		t.Error("the APIService was removed, and made again")
	}
}

func (in *installation) outage(t *testing.T) {
	ns := in.namespace(t)
	made := in.apply(t, ns, usedConfigMap)
	in.waitCondition(t, made[1], "Ready", "True")
	_, err := in.monoplane("controller", "drain", "--kubeconfig", in.kubeconfig, "--namespace", installationNamespace)
	noError(t, err)
	if holder := in.cluster.leaseHolder(t, installationNamespace); holder != "" {
		t.Errorf("after a clean stop, %s holds the lease", holder)
	}

	for _, refused := range []string{
		"configmap used -n " + ns, "xrd --all", "crd databases.postgresql.sql.crossplane.io", "namespace " + installationNamespace,
		"postgresqlinstance -n team-a --cascade=orphan " + in.claims[0].GetName(),
	} {
		_, err := in.tryKubectl(t, "", append([]string{"delete", "--wait=false"}, strings.Fields(refused)...)...)
		wantError(t, err, "failed calling webhook")
	}

	// Even Pods that have inherited a composite resource's label come and go.
	other := in.namespace(t)
	ordinary := in.apply(t, other, `
{apiVersion: v1, kind: ConfigMap, metadata: {name: plain}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  selector: {matchLabels: {crossplane.io/composite: shop}}
  template: {metadata: {labels: {crossplane.io/composite: shop}}, spec: {containers: [{name: shop, image: absent.invalid/shop}]}}`)
	in.waitField(t, ordinary[1], "1", "status", "replicas")
	noError(t, in.tryDelete(t, ordinary[0], metav1.DeletePropagationOrphan))
	in.kubectl(t, "delete", "crd", "gadgets.example.org", "--dry-run=server")
	in.kubectl(t, "delete", "namespace", other)

	in.kubectl(t, "scale", "deployment", "monoplane", "-n", installationNamespace, "--replicas=2")
	in.kubectl(t, "rollout", "status", "deployment", "monoplane", "-n", installationNamespace)
	in.cluster.awaitAdmission(t)
}

// uninstall happens while a create is stuck behind another session's, which never commits.
func (in *installation) uninstall(t *testing.T) {
	const sleeping = "FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
	go func() { _, _ = in.server.Psql(in.server.Admin, "BEGIN; CREATE ROLE late; SELECT pg_sleep(600)") }()
	waitSQL(t, in.server, "postgres", "SELECT count(*) "+sleeping, "1")
	role := in.apply(t, "", "{apiVersion: "+postgresqlCluster+", kind: Role, metadata: {name: late}, spec: {forProvider: {}}}")[0]
	waitSQL(t, in.server, "postgres", "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'", "1")

	helm, uninstalled := program(t, "helm"), make(chan error, 1)
	go func() {
		_, err := runProgram(in.cluster.env(), "", helm, "uninstall", "monoplane", "--namespace", installationNamespace, "--wait")
		uninstalled <- err
	}()
	in.waitLog(t, `change="creating Role late`)
	lease, since := objectRef("coordination.k8s.io/v1", "Lease", installationNamespace, leaseName), time.Now()
	in.waitFor(t, lease, func(lease *unstructured.Unstructured) error {
		if renewed, _ := time.Parse(time.RFC3339, fieldOf(lease, "spec", "renewTime")); !renewed.After(since) || fieldOf(lease, "spec", "holderIdentity") == "" {
			return fmt.Errorf("the stopping leader has not renewed it since %s", since)
		}
		return nil
	})
	in.server.SQL(t, "SELECT pg_terminate_backend(pid) "+sleeping)
	noError(t, <-uninstalled)

	if role = in.get(t, role); role.GetAnnotations()["crossplane.io/external-create-succeeded"] == "" {
		t.Errorf("the create was not recorded:\n%s", asYAML(role))
	}
	in.server.SQL(t, "DROP ROLE late")
	in.patch(t, role, "metadata: {annotations: {crossplane.io/paused: 'true'}}")
	eventually(t, func() error {
		left := in.kubectl(t, "get", "validatingwebhookconfigurations,pods,jobs,serviceaccounts", "-n", installationNamespace, "-o", "name") +
			in.kubectl(t, "get", "apiservices", "-o", "jsonpath={.items[?(@.spec.service)].metadata.name}")
		if left != "serviceaccount/default\n" {
			return fmt.Errorf("left behind:\n%s", left)
		}
		return nil
	})
	in.wantOneOfEach(t)
}

func (in *installation) reinstall(t *testing.T) {
	in.apply(t, "monoplane-system", "{apiVersion: v1, kind: Service, metadata: {name: monoplane}, spec: {ports: [{port: 443}]}}")
	_, err := in.monoplane("controller", "--kubeconfig", in.kubeconfig, "--port=0", "--health-port=0")
	wantError(t, err, "has had Crossplane or Monoplane in the namespace "+installationNamespace)

	last := len(in.claims) - 1
	user := postgresqlUserIn(t, in.testClient, in.server, "team-a", in.claims[0].GetName())
	in.delete(t, in.claims[last])
	in.cluster.install(t, installationNamespace)
	in.waitGone(t, in.claims[last])
	in.claims[last] = in.apply(t, "", postgresqlClaim(t, "after"))[0]
	in.wantOneOfEach(t)
	noError(t, user.run("SELECT * FROM mine.kept"))
}
