package terraform_test

import (
	"crypto/rand"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/internal/kube"
)

func TestLifeCycleOverProtocol6(t *testing.T) {
	r, w := toyRig(t)
	r.apply("Secret in", "stringData: {password: first-password, code: open-sesame}")
	thing := r.ready(r.apply("Thing a", `spec: {writeConnectionSecretToRef: {name: out}, forProvider: {name: a, note: "", labels: [x, z],
		policy: '{"b":1,"a":[2]}', passwordSecretRef: {name: in, key: password}, doors: [{port: 1}, {port: 2, codeSecretRef: {name: in, key: code}}]}}`))
	r.steady(thing, r.ready(r.apply("User empty", "spec: {forProvider: {name: empty, labels: []}}")))
	equal(t, w.count("update"), 0)
	equal(t, r.externalName(thing), "t-1")
	equal(t, w.value("t-1", "doors")(), "[map[code:<nil> port:1] map[code:open-sesame port:2]]")
	equal(t, r.field(thing, "status.atProvider.doors"), `[{"port":1},{"port":2}]`)
	equal(t, r.secret("out", "attribute.key"), "key-of-t-1")
	equal(t, r.secret("out", "attribute.doors.1.code"), "open-sesame")
	for _, secret := range []string{"key-of-t-1", "first-password", "open-sesame"} {
		equal(t, strings.Contains(r.field(thing, ""), secret), false)
	}

	r.patch(thing, "spec: {forProvider: {note: edited}}")
	until(r, w.value("t-1", "note"), "edited")
	equal(t, w.last("update").Private, `"paid"`)
	w.edit(func() { w.records["t-1"]["note"] = "drifted" })
	until(r, w.value("t-1", "note"), "edited")
	r.patch(thing, "spec: {forProvider: {note: null}}")
	until(r, w.value("t-1", "note"), "<nil>")
	r.patch(r.ref("Secret in"), "stringData: {password: second-password}")
	until(r, w.value("t-1", "password"), "second-password")
	r.steady(thing)
	equal(t, w.count("update"), 4)

	r.remove(thing)
	equal(t, w.last("delete").Private, `"paid"`)
	equal(t, w.size(), 1)
}

func TestReplacementNeedsConsent(t *testing.T) {
	r, w := toyRig(t)
	thing := r.ready(r.apply("Thing a", "spec: {forProvider: {name: a, zone: north}}"))
	r.patch(thing, "spec: {forProvider: {zone: south, note: also}}")
	r.stuck(thing, "spec.forProvider.zone of toy_thing", "monoplane.dev/replace")
	equal(t, w.count("update")+w.count("delete"), 0)

	r.patch(thing, "metadata: {annotations: {monoplane.dev/replace: allow}}")
	until(r, w.value("t-2", "zone"), "south")
	equal(t, r.externalName(r.ready(thing)), "t-2")
	equal(t, w.size(), 1)
}

func TestImportKeepsWhatTheSpecLeavesOut(t *testing.T) {
	r, w := toyRig(t)
	w.edit(func() {
		w.records["t-7"] = record{"id": "t-7", "name": "old", "zone": "north", "tier": "gold", "key": "the-key"}
	})
	const named = "metadata: {annotations: {crossplane.io/external-name: t-7}}, "
	observer := r.ready(r.apply("Thing /observer", named+"spec: {managementPolicies: [Observe], forProvider: {}}"))
	equal(t, r.field(observer, "status.atProvider.tier"), "gold")
	r.stuck(r.apply("Thing tenant", named+"spec: {forProvider: {name: old}}"), "already exists")

	thing := r.ready(r.apply("Thing /a", named+"spec: {forProvider: {name: old}}"))
	r.steady(thing)
	equal(t, r.field(thing, "spec.forProvider"), `{"name":"old","tier":"gold","zone":"north"}`)
	r.stuck(r.apply("Thing /second", named+"spec: {forProvider: {name: old}}"), "already owned")
	r.stuck(r.apply("Account /missing", "metadata: {annotations: {crossplane.io/external-name: none}}, spec: {managementPolicies: [Observe], forProvider: {}}"), `"none" does not exist`)
	equal(t, w.count("create")+w.count("update"), 0)
}

func TestOneOwnerUnderAnyImportID(t *testing.T) {
	r, w := toyRig(t)
	w.edit(func() {
		w.records["t-7"] = record{"id": "t-7", "name": "old", "tier": "basic"}
		w.instead = func(c call, _ func() answer) *answer {
			if id, _ := c.Record["id"].(string); strings.HasPrefix(id, "alias") {
				return &answer{Record: w.records["t-7"]}
			}
			return nil
		}
	})
	const named = "metadata: {annotations: {crossplane.io/external-name: %s, monoplane.dev/replace: allow}}, spec: {forProvider: {name: old}}"
	owner := r.ready(r.apply("Thing /a", named, "alias-1"))
	r.stuck(r.apply("Thing /b", named, "t-7"), "already owned")
	r.stuck(r.apply("Thing /c", named, "alias-2"), "already owned")
	for _, name := range []string{"alias-3", "t-7"} {
		r.steady(r.apply("Thing /a", named, name))
		equal(t, r.externalName(owner), name)
	}
	equal(t, w.count("create")+w.count("update")+w.count("delete"), 0)
}

func TestInitProviderIsNotEnforced(t *testing.T) {
	r, w := toyRig(t)
	thing := r.ready(r.apply("Thing a", "spec: {initProvider: {name: a, note: first}, forProvider: {}}"))
	w.edit(func() { w.records["t-1"]["note"] = "moved on" })
	r.steady(thing)
	equal(t, r.field(thing, "spec.forProvider"), "{}")
	r.patch(thing, "spec: {forProvider: {tier: gold}}")
	until(r, w.value("t-1", "tier"), "gold")
	equal(t, w.value("t-1", "note")(), "moved on")
}

func TestWriteOnlyValueIsSentOnceForEachChange(t *testing.T) {
	r, w := toyRig(t)
	pin := r.apply("Secret pin", "stringData: {pin: pin-one}")
	thing := r.ready(r.apply("Thing a", "spec: {writeConnectionSecretToRef: {name: out}, forProvider: {name: a, pinWoSecretRef: {name: pin, key: pin}}}"))
	equal(t, w.value("t-1", "pin_wo")(), "pin-one")
	r.patch(pin, "stringData: {pin: pin-two}")
	until(r, w.value("t-1", "pin_wo"), "pin-two")
	r.steady(thing)
	equal(t, w.count("update"), 1)
	equal(t, w.value("t-1", "pin_wo_version")(), "2")
	equal(t, w.last("read").Record["pin_wo"], nil)
	equal(t, r.secret("out", "attribute.pin_wo"), "")
}

func TestUpdateThatRenamesMovesTheExternalName(t *testing.T) {
	r, w := toyRig(t)
	user := r.ready(r.apply("User a", "spec: {forProvider: {name: before}}"))
	r.patch(user, "spec: {forProvider: {name: after}}")
	until(r, func() string { return r.externalName(user) }, "after")
	r.steady(user, r.apply("User b", "spec: {forProvider: {name: before}}"))
	r.remove(user)
	equal(t, w.value("before", "name")(), "before")
	equal(t, w.size(), 1)
}

func TestValuesFromFillsFieldsAndOrdersDeletion(t *testing.T) {
	r, w := toyRig(t)
	const from = "apiVersion: toy.terraform.m.monoplane.dev/v1alpha1, kind: User, name: source"
	thing := r.apply("Thing a", "spec: {forProvider: {doors: [{port: 1}]}, valuesFrom: [{toField: name, %s}, {toField: 'doors[0].port', %[1]s, fieldPath: 'status.atProvider.doors[0].port'}]}", from)
	r.stuck(thing, "spec.valuesFrom[0]", "does not exist")
	source := r.apply("User source", "spec: {forProvider: {name: origin, doors: [{port: 8}]}}")
	r.steady(thing)
	equal(t, w.value("t-2", "name")()+w.value("t-2", "doors")(), "origin[map[code:<nil> port:8]]")

	r.apply("Secret private", "stringData: {a: b}")
	r.stuck(r.apply("Thing thief", "spec: {forProvider: {}, valuesFrom: [{toField: name, apiVersion: v1, kind: Secret, name: private, fieldPath: data.a}]}"), "not a served kind of managed resource")

	r.delete(source)
	r.condition(source, "Ready", "Waiting for", "Thing")
	r.remove(thing)
	r.gone(source)
}

func TestLatestDeletionSettingsCount(t *testing.T) {
	r, w := toyRig(t)
	thing := r.ready(r.apply("Thing a", "spec: {forProvider: {name: a}}"))
	w.edit(func() {
		w.instead = func(c call, _ func() answer) *answer {
			if c.Verb == "delete" && c.Record["force_destroy"] != true {
				return &answer{Error: "it is not empty"}
			}
			return nil
		}
	})
	r.delete(thing)
	r.stuck(thing, "it is not empty")
	r.patch(thing, "spec: {forProvider: {forceDestroy: true, name: other}}")
	r.gone(thing)
	equal(t, w.last("delete").Record["name"], "a")
}

func TestStateIsUpgradedAndRetiredFieldsAreRefused(t *testing.T) {
	r, w := toyRig(t)
	thing := r.ready(r.apply("Thing a", "spec: {forProvider: {name: a, size: '12'}}"))
	r.runToy("2.0.0")
	r.stuck(thing, "spec.forProvider.size", "no such field")
	until(r, func() error { return r.try(thing, "spec: {forProvider: {name: a, bytes: 12}}") }, nil)
	r.steady(thing)
	equal(t, w.last("read").Record["bytes"], 12.0) // Only the state remembers it.
	equal(t, w.count("update"), 0)

	r.patch(thing, "spec: {forProvider: {bytes: null}}")
	r.ready(thing)
	r.runToy("1.0.0")
	r.stuck(thing, "written by version 2.0.0")
	equal(t, w.count("create"), 1)
}

func TestOversizedStateIsRefusedBeforeCreating(t *testing.T) {
	r, w := toyRig(t)
	noise := make([]byte, 450<<10)
	_, _ = rand.Read(noise) // It never fails.
	r.apply("Secret large", "stringData: {a: '%s'}", base64.StdEncoding.EncodeToString(noise))
	r.stuck(r.apply("Thing a", "spec: {forProvider: {name: a, passwordSecretRef: {name: large, key: a}}}"), "more than can be stored")
	equal(t, w.count("create"), 0)
}

func TestWaiverTakenOutOfTheSpecNoLongerCounts(t *testing.T) {
	r, w := toyRig(t)
	thing := r.ready(r.apply("Thing a", "spec: {forProvider: {name: a, zone: north, forceDestroy: true}}"))
	r.patch(thing, "spec: {forProvider: {zone: south, forceDestroy: null}}")
	r.stuck(thing, "cannot be changed in place")
	r.remove(thing)
	equal(t, w.last("delete").Record["force_destroy"], false)
}

func TestObjectAppliedAfreshKeepsWhatWasLateInitialized(t *testing.T) {
	r, w := toyRig(t)
	w.edit(func() { w.records["t-7"] = record{"id": "t-7", "name": "old", "tier": "gold"} })
	const manifest = "metadata: {annotations: {crossplane.io/external-name: t-7}}, spec: {deletionPolicy: Orphan, forProvider: {name: old}}"
	for _, lose := range []func(kube.Ref){
		r.remove,
		func(thing kube.Ref) {
			r.stop()
			r.patch(thing, "metadata: {finalizers: null}")
			r.remove(thing)
			r.runToy("1.0.0")
		},
	} {
		thing := r.apply("Thing /a", manifest)
		r.steady(thing)
		lose(thing)
		r.steady(r.apply("Thing /a", manifest))
		equal(t, w.value("t-7", "tier")(), "gold")
	}
}
