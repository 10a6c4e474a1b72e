package managed_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
)

func named(externalName string) string {
	return "metadata: {annotations: {crossplane.io/external-name: " + externalName + "}}, "
}

func TestDoubtIsNotAbsence(t *testing.T) {
	r := startPolling(t)
	ref := r.ready(r.apply("Thing a", plain))
	r.world.failing("observe", errors.New("timed out"))
	r.stuck(ref, "cannot observe", "timed out")
	r.delete(ref)
	r.looks("a")
	r.stuck(ref, "cannot observe")
	r.equal(r.world.history(), []string{"create a"})

	r.world.failing("observe", nil)
	r.gone(ref)
	r.equal(r.world.history(), []string{"create a", "delete a"})
}

func TestUnreadableStateStopsOnlyItsObject(t *testing.T) {
	r := startRig(t)
	ref := r.ready(r.apply("Thing a", plain))
	for _, c := range [][2]string{{"{version: '2'}", "upgrade Monoplane"}, {"{version: '1', content: '{'}", "damaged"}} {
		for _, secret := range r.stateSecrets() {
			r.patch(kube.RefOf(secret), "stringData: "+c[0])
		}
		r.delete(ref)
		r.stuck(ref, c[1])
	}
	r.ready(r.apply("Thing b", plain))
	r.equal(r.world.history(), []string{"create a", "create b"})
}

func TestConfigThatLeadsElsewhere(t *testing.T) {
	r := startRig(t)
	config := refOf("ProviderConfig default")
	kept, deleted := r.ready(r.apply("Thing kept", plain)), r.ready(r.apply("Thing deleted", plain))
	r.world.put("two/deleted", thing{Tier: "a-stranger"})

	r.patch(config, "spec: {server: two}")
	r.stuck(kept, `is on "one"`, `leads to "two"`, resource.AnnotationMovedFrom)
	r.delete(deleted)
	r.stuck(deleted, `is on "one"`)
	r.equal(r.world.keys(), []string{"one/deleted", "one/kept", "two/deleted"})

	r.patch(config, "spec: {server: one}")
	r.gone(deleted)
	r.equal(r.world.keys(), []string{"one/kept", "two/deleted"})

	copied, _ := r.world.get("one/kept")
	r.world.put("two/kept", copied)
	r.patch(config, "metadata: {annotations: {monoplane.dev/moved-from: one}}, spec: {server: two}")
	r.remove(kept)
	r.equal(r.world.keys(), []string{"one/kept", "two/deleted"})
	r.equal(len(r.stateSecrets()), 0)
}

func TestOneOwnerAmongManyAtOnce(t *testing.T) {
	r := newRig(t)
	r.annotate(refOf("ClusterProviderConfig default"), resource.AnnotationAllowAdoption, "'*'")
	r.apply("ProviderConfig other", "spec: {server: one, credentials: {source: None}}")
	var refs []kube.Ref
	for i := range 4 {
		for _, name := range []string{"Thing t", "Thing " + r.teamA + "/t", "Thing " + r.teamB + "/t"} {
			refs = append(refs, r.apply(fmt.Sprint(name, i), named("shared")+plain))
		}
		refs = append(refs, r.apply(fmt.Sprint("Thing o", i), named("shared")+"spec: {forProvider: {}, providerConfigRef: {name: other}}"))
	}
	r.start()
	var losers []kube.Ref
	until(r, func() int {
		losers = slices.DeleteFunc(slices.Clone(refs), func(ref kube.Ref) bool { return r.shows(ref, "Synced", "already owned by") != nil })
		return len(losers)
	}, len(refs)-1)
	r.ready(r.apply("Thing watcher", named("shared")+"spec: {forProvider: {size: 9}, managementPolicies: [Observe]}"))

	for _, ref := range append(losers, refOf("Thing watcher")) {
		r.remove(ref)
	}
	r.equal(r.world.history(), []string{"create shared"})
	r.equal(r.world.count("create"), 1)
	r.equal(len(r.stateSecrets()), 2)
}

func TestOwnershipIsHandedOverByObservingOrOrphaning(t *testing.T) {
	r := startRig(t)
	first := r.ready(r.apply("Thing first", named("x")+plain))
	second := r.apply("Thing second", named("x")+"spec: {forProvider: {size: 2}, deletionPolicy: Orphan}")
	r.stuck(second, "already owned by Thing first")
	r.patch(first, "spec: {managementPolicies: [Observe]}")
	r.ready(second)
	r.patch(first, "spec: {managementPolicies: ['*']}")
	r.stuck(first, "already owned by Thing second")
	r.equal(r.size("one/x")(), int64(2))
	r.remove(second)
	until(r, r.size("one/x"), 1)
}

func TestTenantAdoptsOnlyWithLeave(t *testing.T) {
	r := startRig(t)
	r.world.put("one/prod", thing{Size: 9, Tier: "basic"})
	forged := "metadata: {annotations: {crossplane.io/external-name: prod, monoplane.dev/allow-adoption: '*', monoplane.dev/replace: allow, " +
		"crossplane.io/external-create-pending: '2020-01-01T00:00:00Z', crossplane.io/external-create-succeeded: '2020-01-01T00:00:01Z'}"
	for name, labels := range map[string]string{"Thing " + r.teamA + "/grab": "{}", "Thing claimed": "{" + crossplane.LabelClaimNamespace + ": " + r.teamA + "}"} {
		ref := r.apply(name, forged+", labels: "+labels+"}, "+plain)
		r.stuck(ref, "did not create it", resource.AnnotationAllowAdoption)
		r.remove(ref)
	}
	peek := r.apply("Thing "+r.teamA+"/peek", named("prod")+"spec: {forProvider: {}, managementPolicies: [Observe], writeConnectionSecretToRef: {name: loot}}")
	r.stuck(peek, "withheld")
	r.equal(r.secret(r.teamA, "loot"), map[string]string{})
	r.equal(r.world.history(), []string{})

	a, b := r.apply("Thing "+r.teamA+"/prod", plain), r.apply("Thing "+r.teamB+"/prod", plain)
	r.stuck(a, "did not create it")
	r.stuck(b, "did not create it")
	r.annotate(refOf("ClusterProviderConfig default"), resource.AnnotationAllowAdoption, "'other, "+r.teamB+"'")
	r.event(r.ready(b), "AdoptedExternalResource")
	r.stuck(a, "already owned by a Thing outside this namespace")
}

func TestTenantAdoptsPartsOfItsOwn(t *testing.T) {
	r := startRig(t)
	r.ready(r.apply("Thing "+r.teamA+"/whole", plain))
	r.world.put("one/part", thing{Parent: "whole", Tier: "basic"})
	r.stuck(r.apply("Thing "+r.teamB+"/part", plain), "did not create it")
	r.ready(r.apply("Thing "+r.teamA+"/part", plain))
}

func TestFailedCreateOwnsNothing(t *testing.T) {
	r := startRig(t)
	r.world.failing("create", external.NothingCreated(errors.New("refused")))
	ref := r.apply("Thing "+r.teamA+"/prod", plain)
	r.stuck(ref, "refused")
	r.world.put("one/prod", thing{Size: 9, Tier: "basic"})
	r.stuck(ref, "did not create it")
	r.remove(ref)
	r.equal(r.world.history(), []string{})
	r.equal(len(r.stateSecrets()), 0)
}

func TestOwnershipDoesNotCarryFromATenantsConfigToASharedOne(t *testing.T) {
	r := startRig(t)
	r.apply("ProviderConfig "+r.teamA+"/own", "spec: {server: one, credentials: {source: None}}")
	r.world.put("one/prod", thing{Size: 1, Tier: "basic"})
	ref := r.ready(r.apply("Thing "+r.teamA+"/prod", "spec: {forProvider: {}, providerConfigRef: {kind: ProviderConfig, name: own}}"))
	r.patch(ref, "spec: {providerConfigRef: {kind: ClusterProviderConfig, name: default}}")
	r.delete(ref)
	r.stuck(ref, "managed through a namespaced ProviderConfig")
	r.equal(r.world.history(), []string{})
}

func TestRestoreWithoutStatusOrUIDs(t *testing.T) {
	r := startRig(t)
	const manifest = "spec: {forProvider: {size: 1}, writeConnectionSecretToRef: {name: conn-%s}}"
	kinds := map[string]string{"Thing": "thing", "Ticket": "ticket"}
	published := map[string]map[string]string{}
	for kind, name := range kinds {
		r.ready(r.apply(kind+" "+r.teamA+"/"+name, fmt.Sprintf(manifest, name)))
		published[name] = r.secret(r.teamA, "conn-"+name)
	}
	r.stop()
	for _, secret := range r.stateSecrets() {
		r.equal(len(secret.GetOwnerReferences()), 0)
		r.delete(kube.RefOf(secret))
		secret.SetUID("")
		secret.SetResourceVersion("")
		_, err := admin.Create(t.Context(), secret)
		r.check(err)
	}
	for kind, name := range kinds {
		r.erase(refOf(kind + " " + r.teamA + "/" + name))
		r.delete(kube.SecretRef(r.teamA, "conn-"+name))
		r.apply(kind+" "+r.teamA+"/"+name, fmt.Sprintf(manifest, name))
	}

	r.start()
	for kind, name := range kinds {
		r.ready(refOf(kind + " " + r.teamA + "/" + name))
		r.equal(r.secret(r.teamA, "conn-"+name), published[name])
	}
	r.equal(len(r.world.history()), 2)
	for kind, name := range kinds {
		r.remove(refOf(kind + " " + r.teamA + "/" + name))
	}
	r.equal(r.world.keys(), []string{})
}

func TestStateOutlivesANamespace(t *testing.T) {
	r := startRig(t)
	const manifest = "spec: {forProvider: {}, managementPolicies: [Observe, Create, Update], writeConnectionSecretToRef: {name: conn}}"
	r.ready(r.apply("Thing "+r.teamA+"/a", manifest))
	r.remove(refOf("Namespace " + r.teamA))
	r.stuck(r.apply("Thing "+r.teamB+"/a", manifest), "did not create it")

	r.apply("Namespace "+r.teamA, "")
	r.ready(r.apply("Thing "+r.teamA+"/a", manifest))
	r.equal(r.secret(r.teamA, "conn")["password"], r.password("one/a"))
	r.equal(r.world.history(), []string{"create a"})
}

func TestReplacementNeedsConsent(t *testing.T) {
	r := startRig(t)
	ref := r.ready(r.apply("Thing a", "spec: {forProvider: {zone: east}, deletionPolicy: Orphan}"))
	r.patch(ref, "spec: {forProvider: {zone: west, size: 2}}")
	r.stuck(ref, "spec.forProvider.zone", "cannot be changed in place", "monoplane.dev/replace: allow")
	r.condition(ref, "Ready", "True")
	r.annotate(ref, resource.AnnotationReplace, "allow")
	r.stuck(ref, "Delete is not allowed")
	r.equal(r.world.history(), []string{"create a"})

	r.patch(ref, "spec: {deletionPolicy: Delete}")
	r.equal(r.field(r.ready(ref), "status", "atProvider", "zone"), "west")
	r.equal(r.world.history(), []string{"create a", "delete a", "create a"})
}

func TestEditingTheExternalName(t *testing.T) {
	r := startRig(t)
	r.ready(r.apply("Thing taken", plain))
	ref := r.ready(r.apply("Thing a", plain))
	r.annotate(ref, crossplane.AnnotationExternalName, "b")
	r.stuck(ref, `asks for thing "b", but this object owns thing "a"`, "monoplane.dev/replace: allow")

	r.patch(ref, "metadata: {annotations: {crossplane.io/external-name: taken, monoplane.dev/replace: allow}}")
	r.stuck(ref, "already owned by Thing taken")
	r.equal(r.world.keys(), []string{"one/a", "one/taken"})

	r.annotate(ref, crossplane.AnnotationExternalName, "b")
	r.ready(ref)
	r.equal(r.world.keys(), []string{"one/b", "one/taken"})

	r.world.put("one/stranger", thing{Tier: "basic"})
	r.patch(ref, "metadata: {annotations: {crossplane.io/external-name: stranger, monoplane.dev/replace: null}}")
	r.remove(ref)
	r.equal(r.world.keys(), []string{"one/stranger", "one/taken"})
}
