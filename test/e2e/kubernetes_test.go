package e2e

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const kubernetesNamespaced = "kubernetes.m.crossplane.io/v1alpha1"

// tenantObject is an Object that uses the config of the provider's page.
func tenantObject(name, manifest, more string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: Object, metadata: {name: %s}, spec: {providerConfigRef: {kind: ProviderConfig, name: main}, forProvider: {manifest: %s}, %s}}",
		kubernetesNamespaced, name, manifest, more)
}

// kubernetesTenant returns a namespace that has that config, and that the remote cluster has too.
func kubernetesTenant(t *testing.T) (p, remote *testPlane, ns string) {
	t.Parallel()
	p = sharedPlane(t)
	ns = p.namespace(t)
	remote = p.remoteCluster(t, ns)
	config, _, _ := strings.Cut(providerExample(t, "kubernetes.md", "team-a", ns), "---")
	p.apply(t, ns, config)
	remote.apply(t, "", "{apiVersion: v1, kind: Namespace, metadata: {name: "+ns+"}}")
	return p, remote, ns
}

func TestKubernetesExample(t *testing.T) {
	p, remote, ns := kubernetesTenant(t)
	objects := p.apply(t, ns, providerExample(t, "kubernetes.md", "team-a", ns))
	shop, settings, collection := objects[1], objects[2], objects[3]
	p.waitCondition(t, settings, "Ready", "True")
	made := objectRef("v1", "ConfigMap", "shop", "settings")
	remote.waitField(t, made, string(remote.get(t, objectRef("v1", "Namespace", "", "shop")).GetUID()), "data", "namespaceID")

	// The next poll is a minute away, so it is the watch that finds these.
	for range 2 {
		remote.patch(t, made, "data: {colour: red, other: kept}")
		remote.waitField(t, made, "green", "data", "colour")
	}
	p.waitEvent(t, settings, "drift", "manifest.data.colour")
	p.patch(t, settings, "spec: {forProvider: {manifest: {data: {size: null}}}}")
	wantText(t, fieldOf(remote.waitField(t, made, "", "data", "size"), "data"), "other:kept")

	p.patch(t, collection, pollEachSecond)
	members := func(want int) (found []*unstructured.Unstructured) {
		eventually(t, func() error {
			if found = p.list(t, kubernetesNamespaced, "Object", ns, "kubernetes.crossplane.io/owned-by-collection=shop"); len(found) != want {
				return fmt.Errorf("got %d members, want %d", len(found), want)
			}
			return nil
		})
		return found
	}
	p.waitField(t, members(1)[0], "green", "status", "atProvider", "manifest", "data", "colour")
	p.waitCondition(t, collection, "Ready", "True")

	second := p.apply(t, ns, tenantObject("second", "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}}", ""))[0]
	p.waitCondition(t, second, "Synced", "False", "already owned")
	p.removeAll(t, second)
	p.patch(t, settings, "spec: {forProvider: {manifest: {metadata: {name: renamed}}}}")
	p.waitCondition(t, settings, "Synced", "False", "monoplane.dev/replace")

	p.delete(t, shop)
	p.waitCondition(t, shop, "Ready", "False", "needed-by")
	remote.get(t, made)
	p.removeAll(t, settings)
	p.waitGone(t, shop)
	remote.waitGone(t, made)
	members(0)
}

func TestKubernetesSecretsStayOutOfTheStatus(t *testing.T) {
	p, remote, ns := kubernetesTenant(t)
	p.apply(t, ns, "{apiVersion: v1, kind: Secret, metadata: {name: source}, stringData: {token: swordfish}}")
	encoded := base64.StdEncoding.EncodeToString
	secret := p.apply(t, ns, tenantObject("login", "{apiVersion: v1, kind: Secret, stringData: {password: hunter22, old: x}}", `writeConnectionSecretToRef: {name: out},
  connectionDetails: [{apiVersion: v1, kind: Secret, name: login, fieldPath: data.password, toConnectionSecretKey: word}]`))[0]
	patched := p.apply(t, ns, tenantObject("patched", "{apiVersion: v1, kind: ConfigMap}",
		"references: [{patchesFrom: {apiVersion: v1, kind: Secret, name: source, fieldPath: data.token}}]"))[0]
	wantText(t, p.waitSecretKey(t, ns, "out", "word"), "hunter22")
	remote.waitField(t, objectRef("v1", "ConfigMap", ns, "patched"), encoded([]byte("swordfish")), "data", "token")
	p.patch(t, secret, "spec: {forProvider: {manifest: {stringData: {old: null}}}}")
	remote.waitField(t, objectRef("v1", "Secret", ns, "login"), "", "data", "old")
	for _, object := range []*unstructured.Unstructured{secret, patched} {
		p.waitCondition(t, object, "Ready", "True")
		p.wantHidden(t, object, "hunter22", encoded([]byte("hunter22")), encoded([]byte("swordfish")))
	}

	for name, target := range map[string]string{"beside": "kind: Secret, namespace: default", "above": "kind: Namespace"} {
		outside := p.apply(t, ns, tenantObject(name, "{apiVersion: v1, kind: ConfigMap}", "references: [{dependsOn: {apiVersion: v1, name: default, "+target+"}}]"))[0]
		p.waitCondition(t, outside, "Synced", "False", "spec.references[0]", "cannot leave")
	}
	p.removeAll(t, objectRef("v1", "Namespace", "", ns))
}

func TestKubernetesReadinessAndRefusals(t *testing.T) {
	p, remote, ns := kubernetesTenant(t)
	inner := `{apiVersion: nop.m.crossplane.io/v1alpha1, kind: NopResource, spec: {forProvider: {conditionAfter: [{time: %s, conditionType: Ready, conditionStatus: "True"}]}}}`
	for name, policy := range map[string]string{
		"own": "policy: DeriveFromObject", "all": "policy: AllTrue",
		"query": `policy: DeriveFromCelQuery, celQuery: "object.status.conditions.all(c, c.status == 'True')"`,
	} {
		object := p.apply(t, ns, tenantObject(name, fmt.Sprintf(inner, "1h"), "watch: true, readiness: {"+policy+"}"))[0]
		p.waitCondition(t, object, "Ready", "False", "Unavailable")
		p.apply(t, ns, tenantObject(name, fmt.Sprintf(inner, "0s"), "watch: true, readiness: {"+policy+"}"))
		p.waitCondition(t, object, "Ready", "True")
	}

	fixed := p.apply(t, ns, tenantObject("fixed", "{apiVersion: v1, kind: ConfigMap, immutable: true, data: {a: b}}", ""))[0]
	p.waitCondition(t, fixed, "Ready", "True")
	p.patch(t, fixed, "spec: {forProvider: {manifest: {data: {a: c}}}}")
	p.waitCondition(t, fixed, "Synced", "False", "immutable")
	p.waitCondition(t, p.apply(t, ns, tenantObject("unknown", "{apiVersion: example.org/v1, kind: Unheard}", ""))[0], "Synced", "False", "does not serve")

	p.putKubeconfig(t, ns, p)
	p.waitCondition(t, fixed, "Synced", "False", "moved-from")
	p.putKubeconfig(t, ns, remote)
	p.removeAll(t, objectRef("v1", "Namespace", "", ns))
}

func TestKubernetesReplacementDeletesOnlyForAnotherObjectThatCanBeMade(t *testing.T) {
	p, remote, ns := kubernetesTenant(t)
	object := p.apply(t, ns, tenantObject("space", "{apiVersion: v1, kind: Namespace, metadata: {name: "+ns+"-made}}", ""))[0]
	p.waitCondition(t, object, "Ready", "True")
	made := remote.get(t, objectRef("v1", "Namespace", "", ns+"-made"))

	p.patch(t, object, "{metadata: {annotations: {monoplane.dev/replace: allow}}, spec: {forProvider: {manifest: {metadata: {namespace: other, labels: {seen: again}}}}}}")
	remote.waitField(t, made, "again", "metadata", "labels", "seen")
	p.patch(t, object, "spec: {forProvider: {manifest: {metadata: {name: Not_A_Name}}}}")
	p.waitCondition(t, object, "Synced", "False", "nothing is deleted")
	if now := remote.get(t, made); now.GetUID() != made.GetUID() || now.GetDeletionTimestamp() != nil {
		t.Error("the namespace was deleted")
	}
	p.removeAll(t, object)
}

func TestKubernetesObjectIsDeletedAfterItsVersionIsRetired(t *testing.T) {
	p, remote, ns := kubernetesTenant(t)
	group := ns + ".example.org"
	serve := func(old bool) {
		remote.apply(t, "", fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: notes.%s},
  spec: {group: %[1]s, scope: Namespaced, names: {kind: Note, plural: notes}, versions: [
    {name: v1, served: %t, storage: false, schema: {openAPIV3Schema: {type: object}}}, {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`, group, old))
	}
	serve(true)
	object := p.apply(t, ns, tenantObject("note", "{apiVersion: "+group+"/v1, kind: Note}", ""))[0]
	p.waitCondition(t, object, "Ready", "True")
	serve(false)
	p.patch(t, object, pollEachSecond)
	p.waitCondition(t, object, "Synced", "False")
	p.removeAll(t, object)
	remote.waitGone(t, objectRef(group+"/v2", "Note", ns, "note"))
}

func TestKubernetesClusterKindsOnThePlaneItself(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	text := strings.ReplaceAll(`
{apiVersion: kubernetes.crossplane.io/v1alpha1, kind: ProviderConfig, metadata: {name: NS}, spec: {credentials: {source: InjectedIdentity}}}
---
{apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, metadata: {name: NS-a},
  spec: {providerConfigRef: {name: NS}, forProvider: {manifest: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: NS}}}}}
---
{apiVersion: kubernetes.crossplane.io/v1alpha1, kind: Object, metadata: {name: NS-b},
  spec: {providerConfigRef: {name: NS}, references: [{dependsOn: {name: NS-a}}], forProvider: {manifest: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: NS}}}}}
`, "NS", ns)
	objects := p.apply(t, "", text)
	p.waitFor(t, objectRef("v1", "ConfigMap", ns, ns+"-b"), nil)
	_, err := p.tryPatch(t, objects[2], "spec: {managementPolicy: Observe}")
	wantError(t, err, "write managementPolicies")
	p.removeAll(t, objects...)
	p.waitGone(t, objectRef("v1", "ConfigMap", ns, ns+"-a"))
}
