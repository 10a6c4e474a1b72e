package managed_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
)

const plain = "spec: {forProvider: {size: 1}}"

func (r *rig) size(key string) func() int64 {
	return func() int64 { found, _ := r.world.get(key); return found.Size }
}

func (r *rig) password(key string) string { found, _ := r.world.get(key); return found.password }

func TestCreateUpdateDelete(t *testing.T) {
	r := startRig(t)
	for _, name := range []string{"Thing a", "Thing " + r.teamA + "/a"} {
		ref := r.ready(r.apply(name, plain))
		object := r.get(ref)
		r.equal(object.GetFinalizers(), []string{resource.FinalizerManaged})
		r.equal(object.GetAnnotations()[crossplane.AnnotationExternalName], "a")
		r.equal(object.GetAnnotations()[resource.AnnotationCreateSucceeded] != "", true)
		r.equal(r.field(ref, "status", "atProvider", "tier"), "basic")
		r.event(ref, "CreatedExternalResource")
		usage := kube.Ref{Kind: ref.Kind.GroupVersion().WithKind("ProviderConfigUsage"), Namespace: ref.Namespace, Name: string(object.GetUID())}
		r.equal(r.field(usage, "metadata", "labels", resource.LabelProviderConfig), "default")

		r.patch(ref, "spec: {forProvider: {size: 2}}")
		until(r, r.size("one/a"), 2)
		r.event(ref, "UpdatedExternalResource", "Updated spec.forProvider.size")

		r.remove(ref)
		r.gone(usage)
		r.equal(r.world.keys(), []string{})
		r.equal(len(r.stateSecrets()), 0)
	}
	r.equal(r.world.history(), []string{"create a", "update a", "delete a", "create a", "update a", "delete a"})
}

func TestDriftIsUndoneAndNamed(t *testing.T) {
	r := startRig(t)
	ref := r.ready(r.apply("Thing a", "metadata: {annotations: {crossplane.io/poll-interval: 1s}}, "+plain))
	password := r.password("one/a")

	r.world.put("one/a", thing{Size: 9, Tier: "gold"})
	until(r, r.size("one/a"), 1)
	r.event(ref, "Undid drift in spec.forProvider.size, spec.forProvider.tier")

	r.world.edit(func() { clear(r.world.things) })
	until(r, r.size("one/a"), 1)
	r.equal(r.password("one/a"), password)
	r.event(ref, "again, because it had been removed")
}

func TestNoWritesWhileIdleOrOnRestart(t *testing.T) {
	r := startPolling(t)
	r.world.put("one/seen", thing{Tier: "basic"})
	r.ready(r.apply("Thing "+r.teamA+"/a", "spec: {forProvider: {size: 1}, writeConnectionSecretToRef: {name: conn}}"))
	r.ready(r.apply("Ticket b", plain))
	r.ready(r.apply("Thing seen", "spec: {forProvider: {}, managementPolicies: [Observe]}"))
	r.stuck(r.apply("Thing a", plain), "already owned")
	until(r, func() string { return r.field(refOf("ProviderConfig default"), "status", "users") }, "3")
	r.looks("seen")

	idle := len(r.wire.written())
	r.looks("seen")
	r.equal(r.wire.written()[idle:], []string{})
	r.start()
	r.looks("seen")
	r.equal(r.wire.written(), []string{})
}

func TestInitProviderAndLateInitialization(t *testing.T) {
	r := startPolling(t)
	ref := r.ready(r.apply("Thing a", "spec: {forProvider: {}, initProvider: {size: 5}}"))
	r.equal(r.size("one/a")(), int64(5))
	r.equal(r.field(ref, "spec", "forProvider"), "map[tier:basic]")

	r.world.put("one/a", thing{Size: 7, Tier: "basic"})
	until(r, func() string { return r.field(ref, "status", "atProvider", "size") }, "7")
	r.looks("a")
	r.equal(r.world.count("update"), 0)

	without := r.ready(r.apply("Thing b", "spec: {forProvider: {}, managementPolicies: [Observe, Create]}"))
	r.equal(r.field(without, "spec", "forProvider"), "map[]")
}

func TestApplyingAgainKeepsWhatWasFilledIn(t *testing.T) {
	r := startRig(t)
	r.ready(r.apply("Thing p", "metadata: {labels: {is: parent}}, "+plain))
	const manifest = "spec: {forProvider: {parentSelector: {matchLabels: {is: parent}}}}"
	ref := r.ready(r.apply("Thing a", manifest))
	before := r.get(ref)
	r.apply("Thing a", manifest)
	r.equal(r.get(ref).GetResourceVersion(), before.GetResourceVersion())
	r.equal(r.field(ref, "spec", "forProvider", "parent")+" "+r.field(ref, "spec", "forProvider", "tier"), "p basic")
}

func TestPoliciesDecideWhatIsDeleted(t *testing.T) {
	r := startRig(t)
	for i, c := range []struct {
		spec    string
		deletes bool
	}{
		{"deletionPolicy: Delete", true},
		{"deletionPolicy: Orphan", false},
		{"deletionPolicy: Orphan, managementPolicies: [Observe, Create, Delete]", true},
		{"managementPolicies: [Observe, Delete]", true},
		{"managementPolicies: [Observe, Create, Update, LateInitialize]", false},
		{"managementPolicies: [Observe]", false},
	} {
		name := fmt.Sprint("t", i)
		r.world.put("one/"+name, thing{Tier: "basic"})
		r.remove(r.ready(r.apply("Thing "+name, "spec: {forProvider: {}, "+c.spec+"}")))
		if _, exists := r.world.get("one/" + name); exists == c.deletes {
			t.Errorf("%s: exists is %t", c.spec, exists)
		}
	}
}

func TestPoliciesThatStopWork(t *testing.T) {
	r := startRig(t)
	for i, c := range [][2]string{
		{"[Observe]", `thing "t0" does not exist`},
		{"[Create]", "lacks Observe"},
		{"[Observe, Update, Delete]", "Delete without Create"},
		{"['*', Observe]", `"*" beside`},
	} {
		r.stuck(r.apply(fmt.Sprint("Thing t", i), "spec: {forProvider: {}, managementPolicies: "+c[0]+"}"), c[1])
	}
	r.equal(r.world.history(), []string{})

	r.world.put("one/fixed", thing{Size: 9, Tier: "basic"})
	r.ready(r.apply("Thing fixed", "spec: {forProvider: {size: 1}, managementPolicies: [Observe, Create]}"))
	r.equal(r.size("one/fixed")(), int64(9))

	for name, pause := range map[string][2]string{
		"a": {"spec: {managementPolicies: []}", "spec: {managementPolicies: ['*']}"},
		"b": {"metadata: {annotations: {crossplane.io/paused: 'true'}}", "metadata: {annotations: {crossplane.io/paused: null}}"},
	} {
		ref := r.ready(r.apply("Thing "+name, plain))
		r.patch(ref, pause[0])
		r.delete(ref)
		r.condition(ref, "Synced", "False ReconcilePaused")
		r.equal(r.world.count("delete "+name), 0)
		r.patch(ref, pause[1])
		r.gone(ref)
		r.equal(r.world.count("delete "+name), 1)
	}
}

func TestConnectionSecret(t *testing.T) {
	r := startRig(t)
	ref := r.ready(r.apply("Ticket "+r.teamA+"/a", "spec: {forProvider: {}, writeConnectionSecretToRef: {name: first}}"))
	want := map[string]string{"endpoint": "one", "basic": "tier", "token": "shown once", "password": r.password("one/ticket-1")}
	r.equal(len(want["password"]) >= 20, true)
	r.equal(r.secret(r.teamA, "first"), want)

	r.delete(kube.SecretRef(r.teamA, "first"))
	until(r, func() map[string]string { return r.secret(r.teamA, "first") }, want)

	r.patch(ref, "spec: {writeConnectionSecretToRef: {name: second}}")
	r.gone(kube.SecretRef(r.teamA, "first"))
	r.equal(r.secret(r.teamA, "second"), want)

	r.patch(ref, "spec: {forProvider: {tier: gold}}")
	delete(want, "basic")
	want["gold"] = "tier"
	until(r, func() map[string]string { return r.secret(r.teamA, "second") }, want)

	r.apply("Secret "+r.teamA+"/mine", "stringData: {keep: me}")
	r.patch(ref, "spec: {writeConnectionSecretToRef: {name: mine}}")
	r.stuck(ref, "not a connection Secret")
	r.equal(r.secret(r.teamA, "mine"), map[string]string{"keep": "me"})

	r.remove(ref)
	r.gone(kube.SecretRef(r.teamA, "second"))
	r.equal(r.world.count("delete with private"), 1)
}

func TestAdoptionKeepsThePasswordAndItsOnlyCopy(t *testing.T) {
	r := startRig(t)
	r.world.put("one/a", thing{Tier: "basic", password: "old"})
	r.apply("Secret "+r.teamA+"/conn", "type: "+crossplane.SecretTypeConnection+", stringData: {password: old}")
	ref := r.ready(r.apply("Thing a", "spec: {forProvider: {}, writeConnectionSecretToRef: {name: conn, namespace: "+r.teamA+"}}"))
	r.patch(ref, "spec: {writeConnectionSecretToRef: {name: renamed}}")
	r.gone(kube.SecretRef(r.teamA, "conn"))
	r.equal(r.secret(r.teamA, "renamed")["password"], "old")
	r.equal(r.password("one/a"), "old")
}

func TestPasswordFromASecret(t *testing.T) {
	r := startRig(t)
	ref := r.apply("Thing "+r.teamA+"/a", "spec: {forProvider: {passwordSecretRef: {name: pw, key: value}}}")
	r.stuck(ref, "passwordSecretRef", "does not exist")
	secret := r.apply("Secret "+r.teamA+"/pw", "stringData: {value: first-secret}")
	r.ready(ref)
	r.equal(r.password("one/a"), "first-secret")

	r.world.failing("update", errors.New("cannot set second-secret"))
	r.patch(secret, "stringData: {value: second-secret}")
	r.stuck(ref, "cannot set (secret)")
	r.condition(ref, "Ready", "True")
	r.world.failing("update", nil)
	until(r, func() string { return r.password("one/a") }, "second-secret")

	r.delete(secret)
	r.stuck(ref, "does not exist")
	r.remove(ref)
	r.equal(r.world.keys(), []string{})
}

func TestFailedCreateIsRetried(t *testing.T) {
	r := startRig(t)
	r.world.failing("create", external.NothingCreated(errors.New("quota exceeded")))
	refs := []kube.Ref{r.apply("Thing a", plain), r.apply("Ticket b", plain)}
	for _, ref := range refs {
		r.stuck(ref, "quota exceeded")
		r.event(ref, "CannotCreateExternalResource")
	}
	r.world.failing("create", nil)
	for _, ref := range refs {
		r.ready(ref)
	}
	r.equal(len(r.world.keys()), 2)
}

func TestReferences(t *testing.T) {
	r := startRig(t)
	in := "Thing " + r.teamA + "/"
	value := func(ref kube.Ref, field string) func() string {
		return func() string { return r.field(ref, "spec", "forProvider", field) }
	}
	r.ready(r.apply("Thing "+r.teamB+"/foreign", "metadata: {labels: {is: peer}}, "+plain))

	child := r.apply(in+"child", "spec: {forProvider: {parentRef: {name: p}}}")
	r.stuck(child, "spec.forProvider.parentRef", "does not exist")
	r.apply(in+"p", "metadata: {labels: {is: peer}, annotations: {crossplane.io/external-name: outside}}, "+plain)
	r.equal(value(r.ready(child), "parent")(), "outside")

	r.ready(r.apply(in+"q", "metadata: {labels: {is: peer}}, "+plain))
	r.patch(child, "spec: {forProvider: {parentRef: {name: q}}}")
	r.equal(value(r.ready(child), "parent")(), "outside")
	r.patch(child, "spec: {forProvider: {parentRef: {policy: {resolve: Always}}}}")
	until(r, value(child, "parent"), "q")

	many := r.ready(r.apply(in+"many", "spec: {forProvider: {peersSelector: {matchLabels: {is: peer}}}}"))
	r.equal(value(many, "peers")(), "[outside q]")
	r.equal(value(many, "peersRefs")(), "[map[name:p] map[name:q]]")

	r.ready(r.apply(in+"optional", "spec: {forProvider: {parentRef: {name: nobody, policy: {resolution: Optional}}}}"))
	r.stuck(r.apply(in+"lonely", "spec: {forProvider: {parentSelector: {matchControllerRef: true}}}"), "no Thing matches")
	for i, reach := range []string{"parentRef: {name: foreign, namespace: %s}", "parentSelector: {matchLabels: {is: peer}, namespace: %s}"} {
		r.stuck(r.apply(fmt.Sprint(in, "across", i), "spec: {forProvider: {"+fmt.Sprintf(reach, r.teamB)+"}}"), "cannot leave its own namespace")
	}

	owner := r.get(r.apply("Secret "+r.teamA+"/owner", ""))
	owned := fmt.Sprintf("metadata: {ownerReferences: [{apiVersion: v1, kind: Secret, name: owner, uid: %s, controller: true}]}, ", owner.GetUID())
	r.apply(in+"sibling", owned+plain)
	r.equal(value(r.ready(r.apply(in+"picky", owned+"spec: {forProvider: {parentSelector: {matchControllerRef: true}}}")), "parent")(), "sibling")
}

func TestDeletionWaitsForWhatRefersToIt(t *testing.T) {
	r := startRig(t)
	parent := r.ready(r.apply("Thing p", plain))
	byRef := r.ready(r.apply("Thing by-ref", "spec: {forProvider: {parentRef: {name: p}}}"))
	byValue := r.ready(r.apply("Thing by-value", "spec: {forProvider: {parent: p}}"))
	r.patch(parent, "metadata: {finalizers: ["+resource.FinalizerManaged+", example.org/backup]}")

	r.delete(parent)
	r.condition(parent, "Ready", "False Deleting", "other finalizers", "example.org/backup")
	r.patch(parent, "metadata: {finalizers: ["+resource.FinalizerManaged+"]}")
	r.condition(parent, "Ready", "False Deleting", "Thing by-ref, Thing by-value")
	r.remove(byRef)
	r.remove(byValue)
	r.gone(parent)
	r.equal(strings.Join(r.world.history()[3:], ", "), "delete by-ref, delete by-value, delete p")

	a, b := r.ready(r.apply("Thing a", "spec: {forProvider: {parent: b}}")), r.ready(r.apply("Thing b", "spec: {forProvider: {parent: a}}"))
	r.delete(a)
	r.remove(b)
	r.gone(a)
}

func TestRequiredFieldIsNotNeededToObserve(t *testing.T) {
	r := newRig(t)
	r.apply("Strict given", "spec: {forProvider: {namespace: a}}")
	r.apply("Strict initial", "spec: {forProvider: {}, initProvider: {namespace: a}}")
	ref := r.apply("Strict observed", "spec: {forProvider: {}, managementPolicies: [Observe]}")
	_, err := admin.Patch(t.Context(), ref, r.parse("spec: {managementPolicies: ['*']}"))
	if err == nil || !strings.Contains(err.Error(), "spec.forProvider.namespace is required") {
		t.Errorf("got %v", err)
	}
}
