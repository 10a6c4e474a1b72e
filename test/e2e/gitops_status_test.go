package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/registry"
)

// A shelf here is a File whose content is the colour. Its path and its mode are the claim's to get wrong.
const shelfOnDisk = `
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: $GROUP}
spec:
  compositeTypeRef: {apiVersion: $GROUP/v1, kind: XShelf}
  pipeline:
  - step: build
    functionRef: {name: function-patch-and-transform}
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources:
      - name: board
        base: {apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {name: board, namespace: $NS}, spec: {forProvider: {}}}
        patches:
        - {fromFieldPath: spec.colour, toFieldPath: spec.forProvider.content}
        - {fromFieldPath: spec.state, toFieldPath: spec.forProvider.path}
        - {fromFieldPath: spec.size, toFieldPath: spec.forProvider.mode, transforms: [{type: map, map: {small: "0644", odd: rwx}}]}
`

func TestGitOpsReadsAClaimThroughItsLife(t *testing.T) {
	t.Parallel()
	s := newShelves(t, sharedPlane(t))
	s.waitReading(t, s.put(t, shelfXRD), readsCurrent)
	file := objectRef("local.m.monoplane.dev/v1alpha1", "File", s.ns, "board")

	// A Composition may be a moment behind its claim, so that is no failure.
	claim := s.make(t, "Shelf", "oak", "colour: red")
	wantReading(t, claim, readsInProgress)
	s.waitReading(t, claim, readsInProgress, "Composition")
	s.put(t, shelfOnDisk)
	claim = s.waitReading(t, claim, readsCurrent)
	xr := s.waitReading(t, s.compositeOf(claim), readsCurrent)

	// edit returns each version of the claim up to the first that reads as wanted. All the others are in progress.
	edit := func(spec string, want reading, parts ...string) []*unstructured.Unstructured {
		t.Helper()
		before := s.get(t, claim)
		s.patch(t, claim, "spec: {"+spec+"}")
		versions := s.versionsBetween(t, before, s.waitReading(t, claim, want, parts...))
		for i, version := range versions {
			if got, _ := readingOf(t, version); got == want && version.GetGeneration() > before.GetGeneration() && i > 0 && want.flux != readsInProgress.flux {
				return versions[:i+1]
			} else if got.flux != readsInProgress.flux {
				t.Fatalf("on the way to %v, it read as %v:\n%s", want, got, asYAML(version))
			}
		}
		return versions
	}

	started := time.Now()
	versions := edit("colour: green", readsCurrent)
	quick := time.Since(started) < 4*time.Second // Only a slow edit has its progress written.
	wantReading(t, s.get(t, file), readsCurrent)
	if written := len(s.versionsBetween(t, xr, s.get(t, xr))); quick && (len(versions) != 2 || written != 2) {
		t.Errorf("an edit and its status took %d writes to the claim and %d to its XR, want 2 each", len(versions), written)
	}

	// All three stay Ready while the File does not have the edit.
	s.patch(t, file, `metadata: {annotations: {crossplane.io/paused: "true"}}`)
	s.waitReading(t, file, reading{readsCurrent.flux, "Suspended"})
	s.waitCondition(t, claim, "monoplane.dev/Blocked", "True", "Paused")
	edit("colour: blue", readsInProgress, "File "+s.ns+"/board", "Paused")
	s.patch(t, file, `metadata: {annotations: {crossplane.io/paused: null}}`)
	s.waitReading(t, claim, readsCurrent)

	for spec, cause := range map[string]string{"size: huge": "huge", "size: odd": "mode", "state: moved": "monoplane.dev/replace"} {
		edit(spec, readsFailed, cause)
		edit("size: small, state: built", readsCurrent)
	}

	s.waitReading(t, s.put(t, `{apiVersion: monoplane.dev/v1alpha1, kind: ApprovalPolicy, metadata: {name: $NS}, spec: {actions: [update], namespaces: [$NS]}}`), readsCurrent)
	edit("colour: black", readsWaiting)
	approvals := approvalRig{testPlane: s.testPlane, t: t, ns: s.ns}
	approvals.run("reject", approvals.pending(""))
	s.waitReading(t, claim, readsFailed, "reject")
	edit("colour: blue", readsCurrent)

	s.put(t, shelfOnDisk, "forProvider: {}", "forProvider: {misspelt: x}")
	s.waitReading(t, claim, readsFailed, "misspelt")
}

func TestGitOpsReadsEveryKind(t *testing.T) {
	t.Parallel()
	s := newShelves(t, sharedPlane(t))
	const (
		head     = `metadata: {name: $NAME}, `
		step     = `pipeline: [{step: s, functionRef: {name: function-go-templating}, input: {apiVersion: gotemplating.fn.crossplane.io/v1beta1, kind: GoTemplate, source: Inline, inline: {template: '%s'}}}]`
		ops      = `apiVersion: ops.crossplane.io/v1alpha1, ` + head
		template = `operationTemplate: {spec: {` + step + `}}`
		file     = `apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, ` + head
		usage    = `apiVersion: protection.crossplane.io/v1beta1, ` + head
		policy   = `apiVersion: apiextensions.crossplane.io/v1alpha1, kind: ManagedResourceActivationPolicy, ` + head
		function = `apiVersion: pkg.crossplane.io/v1, kind: Function, metadata: {name: $NAME, annotations: {monoplane.dev/builtin: "true"}}, `
	)
	for i, test := range []struct {
		manifest string
		want     reading
	}{
		{file + `spec: {forProvider: {path: one}}`, readsCurrent},
		{file + `spec: {forProvider: {path: one}}`, readsFailed}, // It has an owner.
		{file + `spec: {forProvider: {path: two, contentSecretRef: {name: later, key: k}}}`, readsInProgress},
		{file + `spec: {forProvider: {path: three, directoryRef: {name: later}}}`, readsInProgress},
		{usage + `kind: Usage, spec: {reason: kept, of: {apiVersion: v1, kind: ServiceAccount, resourceRef: {name: default}}}`, readsCurrent},
		{usage + `kind: Usage, spec: {reason: kept, of: {apiVersion: v1, kind: ConfigMap, resourceRef: {name: later}}}`, readsInProgress},
		{policy + `spec: {activate: [none.$GROUP]}`, readsCurrent},
		{function + `spec: {package: "127.0.0.1:1/mirror/function-auto-ready:v0.5.0"}`, readsCurrent},
		{ops + `kind: Operation, spec: {` + fmt.Sprintf(step, " ") + `}`, readsCurrent},
		{ops + `kind: Operation, spec: {retryLimit: 1, ` + fmt.Sprintf(step, `{{ fail "no" }}`) + `}`, readsFailed},
		{ops + `kind: CronOperation, spec: {schedule: "0 0 29 2 *", ` + fmt.Sprintf(template, " ") + `}`, readsCurrent},
		{ops + `kind: WatchOperation, spec: {watch: {apiVersion: v1, kind: ConfigMap, matchLabels: {$NS: none}}, ` + fmt.Sprintf(template, " ") + `}`, readsCurrent},
	} {
		created := s.put(t, "{"+test.manifest+"}", "$NAME", fmt.Sprint(s.ns, "-", i))
		wantReading(t, created, readsInProgress)
		s.waitReading(t, created, test.want)
		defer s.delete(t, created)
	}

	// There is nothing to wait for with these.
	wantReading(t, s.put(t, shelfComposition), readsCurrent)
	wantReading(t, s.put(t, `{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: $NS}}`), readsCurrent)
	config := s.put(t, `{apiVersion: kubernetes.m.crossplane.io/v1alpha1, kind: ProviderConfig, metadata: {name: one}, spec: {credentials: {source: Secret, secretRef: {namespace: $NS, name: a, key: k}}}}`)
	wantReading(t, config, readsCurrent)
	s.waitReading(t, s.patch(t, config, "spec: {credentials: {secretRef: {name: b}}}"), readsCurrent)

	// An XRD's own rules for the status can leave no room for a default.
	s.waitReading(t, s.put(t, shelfXRD, "          status:\n", "          status:\n            x-kubernetes-validations: [{rule: 'has(self.conditions)'}]\n"), readsCurrent)
	s.waitReading(t, s.make(t, "Shelf", "oak", "colour: red"), readsCurrent)
	s.waitReading(t, s.list(t, "apiextensions.crossplane.io/v1", "CompositionRevision", "", "crossplane.io/composition-name="+s.group)[0], readsCurrent)
}

func TestAnXRDKeepsItsOwnObservedGeneration(t *testing.T) {
	t.Parallel()
	s := newShelves(t, sharedPlane(t))
	s.put(t, shelfComposition, "status.painted", "status.observedGeneration")
	s.waitCondition(t, s.put(t, shelfXRD, "painted", "observedGeneration"), "Offered", "True")
	claim, xr := s.readyClaim(t, "oak", "colour: red")
	s.patch(t, claim, "spec: {colour: green}")
	s.waitField(t, xr, "green", "status", "observedGeneration")
	s.waitField(t, claim, "green", "status", "observedGeneration")
}

func TestGitOpsReadsPackages(t *testing.T) {
	t.Parallel()
	p := startPlane(t, "--default-activations", "firsts.*")
	s := newShop(t, p)
	const builtIn = `{apiVersion: pkg.crossplane.io/v1, kind: Provider, metadata: {name: %s, annotations: {monoplane.dev/builtin: "true"}}, spec: {package: "HOST/mirror/provider-sql:v0.16.0"}}`
	for _, installed := range []*unstructured.Unstructured{
		s.install(t, "Configuration", "platform", s.publish(t, "Configuration", "platform:v1.0.0", "", packagedXRD("Box"))),
		s.add(t, fmt.Sprintf(builtIn, "sql")),
	} {
		wantReading(t, installed, readsInProgress)
		s.waitReading(t, installed, readsCurrent)
	}
	s.settled(t, s.install(t, "Provider", "safe", s.publish(t, "Provider", "safe:v1.0.0", "capabilities: [SafeStart]", packagedCRD("First", "managed"), packagedCRD("Second", "managed"))))
	s.waitReading(t, s.mrd("firsts"), readsCurrent)
	s.waitReading(t, s.mrd("seconds"), readsCurrent) // It is not asked to be served.
	s.waitReading(t, objectRef("pkg.crossplane.io/v1beta1", "Lock", "", "lock"), readsCurrent)
	s.waitReading(t, s.list(t, "pkg.crossplane.io/v1", "ConfigurationRevision", "", "")[0], readsCurrent)
	s.waitReading(t, s.add(t, fmt.Sprintf(builtIn, "sql-again")), readsFailed, "sql")
	s.waitReading(t, s.install(t, "Configuration", "wrong", s.publish(t, "Function", "wrong:v1.0.0", "")), readsFailed, "Function")

	for _, crd := range s.list(t, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "") {
		versions := fieldOf(crd, "spec", "versions")
		if strings.Contains(versions, "subresources:map[status:") && len(crd.GetOwnerReferences()) == 0 && strings.Count(versions, "observedGeneration:map[") < 2 {
			t.Errorf("%s has no status.observedGeneration", crd.GetName())
		}
	}
}

func TestGitOpsReadsAResourceThatGoesToAPackage(t *testing.T) {
	t.Parallel()
	const files = "files.local.m.monoplane.dev"
	p := startPlane(t)
	ns := p.namespace(t)
	current := p.waitReading(t, p.apply(t, ns, localManifest("File", "current", "path: one"))[0], readsCurrent)
	failed := p.waitReading(t, p.apply(t, ns, localManifest("File", "failed", "path: one"))[0], readsFailed)
	held := p.readyLocal(t, ns, "File", "held", "path: two, content: a")
	p.waitReading(t, p.apply(t, "", `{apiVersion: monoplane.dev/v1alpha1, kind: ApprovalPolicy, metadata: {name: all}, spec: {actions: [update]}}`)[0], readsCurrent)
	p.waitReading(t, p.patch(t, held, "spec: {forProvider: {content: b}}"), readsWaiting)

	image := pushIdleProvider(t, registry.Start(t), "acme/files:v1.0.0", "metadata: {name: files}", p.packagedCopy(t, files))
	p.apply(t, "", `{apiVersion: pkg.crossplane.io/v1, kind: Provider, metadata: {name: files, annotations: {monoplane.dev/builtin: "false"}}, spec: {package: "`+image+`"}}`)
	p.waitPackaged(t, files, true)
	if ready := conditionOf(p.get(t, current), "Ready"); ready.Status != "True" {
		t.Errorf("the handover has left Ready as %+v", ready)
	}

	// A real provider replaces its own two conditions, and leaves all else.
	for _, file := range []*unstructured.Unstructured{current, failed, held} {
		edited := p.patch(t, file, "spec: {forProvider: {content: c}}")
		conditions := []any{}
		for _, conditionType := range []string{"Ready", "Synced"} {
			conditions = append(conditions, map[string]any{
				"type": conditionType, "status": "True", "reason": "Done", "observedGeneration": edited.GetGeneration(), "lastTransitionTime": "2020-01-01T00:00:00Z",
			})
		}
		left, _, _ := unstructured.NestedSlice(edited.Object, "status", "conditions")
		for _, condition := range left {
			if conditionType := condition.(map[string]any)["type"]; conditionType != "Ready" && conditionType != "Synced" {
				conditions = append(conditions, condition)
			}
		}
		report := &unstructured.Unstructured{Object: map[string]any{"status": map[string]any{"conditions": conditions}}}
		wantReading(t, p.patch(t, file, asYAML(report), "status"), readsCurrent)
	}
}
