package e2e

import (
	"net"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/trace"
)

// A breakage is a set-up that is wrong in one way.
type breakage struct {
	build func(*testing.T, clinic) *unstructured.Unstructured
	want  verdict
	// cured says that the next step ends in a command, after which the object is healthy or gone.
	cured bool
}

func appWith(steps string) func(*testing.T, clinic) *unstructured.Unstructured {
	return func(t *testing.T, c clinic) *unstructured.Unstructured { return c.app(t, steps) }
}

// lastOf applies manifests, and asks about the last.
func lastOf(manifests ...string) func(*testing.T, clinic) *unstructured.Unstructured {
	return func(t *testing.T, c clinic) (last *unstructured.Unstructured) {
		for _, manifest := range manifests {
			last = c.add(t, manifest)
		}
		return last
	}
}

const protectNotes = `{apiVersion: protection.crossplane.io/v1beta1, kind: Usage, metadata: {name: keep},
  spec: {reason: audit, replayDeletion: true, of: {apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, resourceRef: {name: notes}}}}`

var compositionBreakages = map[string]breakage{
	"no Composition": {build: appWith(""), want: verdict{cause.NoComposition, "Composition", "compositeTypeRef App", "Apply a Composition"}},
	"a Composition that does not exist": {
		build: lastOf(packagedXRD("App"), "{apiVersion: ID.example.org/v1, kind: App, metadata: {name: shop}, spec: {crossplane: {compositionRef: {name: gold}}}}"),
		want:  verdict{cause.NoComposition, "Composition gold", "does not exist", "compositionRef"},
	},
	"a function that is not installed": {
		build: appWith("{step: make, functionRef: {name: function-ID}}"),
		want:  verdict{cause.FunctionUnavailable, "Function function-ID", `step "make"`, "Install it"},
	},
	"a failing function": {
		build: appWith(`{step: make, functionRef: {name: function-go-templating},
  input: {apiVersion: gotemplating.fn.crossplane.io/v1beta1, kind: GoTemplate, source: Inline, inline: {template: '{{ fail "no such size" }}'}}}`),
		want: verdict{cause.FunctionFailed, "Function function-go-templating", "no such size", "monoplane render"},
	},
	"a function whose package cannot be pulled": {
		build: func(t *testing.T, c clinic) *unstructured.Unstructured {
			c.install(t, "Function", "naming", "HOST/ID/naming:v1.0.0")
			return c.app(t, "{step: make, functionRef: {name: ID-naming}}")
		},
		want: verdict{trace.PackageUnhealthy, "Function ID-naming", "ID/naming", "kubectl edit function.pkg.crossplane.io/ID-naming"},
	},
	"a kind that nobody serves": {
		build: appWith(stepMaking("{apiVersion: acme.example.org/v1, kind: Rocket}")),
		want:  verdict{cause.KindNotServed, "Rocket", "not served", "install the provider or XRD"},
	},
	"a child that its schema refuses": {
		build: appWith(stepMaking(localThing("File", "notes", "forProvider: {path: [a]}"))),
		want:  verdict{cause.ResourceRefused, "App ID/shop", "forProvider.path", "in the Composition"},
	},
	"missing credentials, three levels down": {
		build: func(t *testing.T, c clinic) *unstructured.Unstructured {
			c.add(t, whyConfig)
			c.add(t, packagedXRD("App"))
			c.compose(t, "App", stepMaking(whyDatabase))
			return c.site(t, stepMaking("{apiVersion: ID.example.org/v1, kind: App, metadata: {namespace: ID}, spec: {}}"))
		},
		want: verdict{cause.CredentialsMissing, "Secret ID/server", "does not exist", "kubectl create secret generic server -n ID"},
	},
	"a paused child": {
		build: func(t *testing.T, c clinic) *unstructured.Unstructured {
			app := c.waitCondition(t, c.app(t, stepMaking(localThing("File", "notes", "forProvider: {path: notes.txt}"))), "Ready", "True")
			c.patch(t, c.ref("local.m.monoplane.dev/v1alpha1", "File", "notes"), "metadata: {annotations: {crossplane.io/paused: 'true'}}")
			return app
		},
		want: verdict{cause.Paused, "File ID/notes", "Paused", "crossplane.io/paused-"}, cured: true,
	},
	"a child that a Usage keeps": {
		build: func(t *testing.T, c clinic) *unstructured.Unstructured {
			app := c.waitCondition(t, c.app(t, stepMaking(localThing("File", "notes", "forProvider: {path: notes.txt}"))), "Ready", "True")
			c.waitCondition(t, c.add(t, protectNotes), "Ready", "True")
			c.delete(t, app)
			return app
		},
		want: verdict{cause.HeldByUsage, "Usage ID/keep", "audit", "kubectl delete usage.protection.crossplane.io/keep -n ID"}, cured: true,
	},
	"a child that is no longer composed, and that a Usage keeps": {
		build: func(t *testing.T, c clinic) *unstructured.Unstructured {
			other := localThing("File", "other", "forProvider: {}")
			app := c.waitCondition(t, c.app(t, stepMaking(other, localThing("File", "notes", "forProvider: {}"))), "Ready", "True")
			c.waitCondition(t, c.add(t, protectNotes), "Ready", "True")
			c.compose(t, "App", stepMaking(other))
			return app
		},
		want: verdict{cause.HeldByUsage, "Usage ID/keep", "audit", "kubectl delete usage."},
	},
	"a dependency that cannot be pulled": {
		build: func(t *testing.T, c clinic) *unstructured.Unstructured {
			return c.install(t, "Configuration", "top", c.publish(t, "Configuration", "top:v1.0.0", "dependsOn: [{configuration: HOST/ID/base, version: '>=v1.0.0'}]"))
		},
		want: verdict{trace.PackageUnhealthy, "Configuration ID-top", "ID/base", "kubectl edit configuration.pkg.crossplane.io/ID-top"},
	},
	"a revision that waits to be activated": {
		build: func(t *testing.T, c clinic) *unstructured.Unstructured {
			return c.install(t, "Configuration", "top", c.publish(t, "Configuration", "top:v1.0.0", ""), "revisionActivationPolicy: Manual")
		},
		want: verdict{trace.PackageInactive, "ConfigurationRevision ID-top-", "Manual", `"desiredState":"Active"`}, cured: true,
	},
}

var managedBreakages = map[string]breakage{
	"no ProviderConfig": {build: lastOf(whyDatabase), want: verdict{cause.ProviderConfigMissing, "ProviderConfig ID/main", "does not exist", "spec.providerConfigRef"}},
	"a server that is down": {
		build: func(t *testing.T, c clinic) *unstructured.Unstructured {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			noError(t, err)
			t.Cleanup(func() { listener.Close() })
			go func() {
				for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
					connection.Close()
				}
			}()
			_, port, _ := net.SplitHostPort(listener.Addr().String())
			return lastOf(whyConfig, "{apiVersion: v1, kind: Secret, metadata: {name: server}, stringData: {endpoint: 127.0.0.1, port: '"+port+"', username: a, password: dummy}}", whyDatabase)(t, c)
		},
		want: verdict{cause.ConnectionFailed, "ProviderConfig ID/main", "cannot connect", "server is up"},
	},
	"a Secret that lacks a key": {
		build: lastOf("{apiVersion: v1, kind: Secret, metadata: {name: token}, stringData: {other: dummy}}",
			localThing("File", "notes", "forProvider: {contentSecretRef: {name: token, key: text}}")),
		want: verdict{cause.SecretMissing, "Secret ID/token", `no key "text"`, "Add the key"},
	},
	"a reference to nothing": {
		build: lastOf(localThing("File", "notes", "forProvider: {directoryRef: {name: site}}")),
		want:  verdict{cause.ReferenceMissing, "Directory ID/site", "directoryRef", "Create Directory ID/site"},
	},
	"a selector that matches nothing": {
		build: lastOf(localThing("File", "notes", "forProvider: {directorySelector: {matchLabels: {tier: web}}}")),
		want:  verdict{cause.ReferenceMissing, "Directory", "tier=web", "correct the selector"},
	},
	"a reference whose target only observes what is not there": {
		build: lastOf(localThing("Directory", "site", "managementPolicies: [Observe], forProvider: {path: site}"), localThing("File", "notes", "forProvider: {directoryRef: {name: site}}")),
		want:  verdict{cause.ExternalResourceMissing, "Directory ID/site", "lacks Create", "add Create"},
	},
	"a provider's error": {
		build: func(t *testing.T, c clinic) *unstructured.Unstructured {
			c.readyFile(t)
			return c.add(t, localThing("File", "inner", "forProvider: {path: notes.txt/inner}"))
		},
		want: verdict{cause.ProviderError, "File ID/inner", "notes.txt", "kubectl describe file.local.m.monoplane.dev/inner -n ID"},
	},
	"a replacement without consent": {
		build: func(t *testing.T, c clinic) *unstructured.Unstructured {
			return c.patch(t, c.readyFile(t), "spec: {forProvider: {path: elsewhere.txt}}")
		},
		want: verdict{cause.ReplacementNeedsConsent, "File ID/notes", "elsewhere.txt", "monoplane.dev/replace=allow"}, cured: true,
	},
	"a pending approval": {
		build: func(t *testing.T, c clinic) *unstructured.Unstructured {
			c.waitCondition(t, c.add(t, "{apiVersion: monoplane.dev/v1alpha1, kind: ApprovalPolicy, metadata: {name: ID}, spec: {actions: [create], namespaces: [ID]}}"), "Ready", "True")
			return c.app(t, stepMaking(localThing("File", "notes", "forProvider: {path: notes.txt}")))
		},
		want: verdict{cause.ApprovalPending, "Approval ", "Approval ", "monoplane approve "}, cured: true,
	},
	"a rejected approval": {
		build: func(t *testing.T, c clinic) *unstructured.Unstructured {
			r := approvalRig{c.testPlane, t, c.id}
			r.policy("actions: [create]")
			app := c.app(t, stepMaking(localThing("File", "notes", "forProvider: {path: notes.txt}")))
			r.run("reject", r.pending("create File"), "--reason", "too costly")
			return app
		},
		want: verdict{cause.ApprovalRejected, "Approval ", `("too costly")`, "monoplane approve "}, cured: true,
	},
	"a deletion that a Usage refused": {
		build: func(t *testing.T, c clinic) *unstructured.Unstructured {
			file := c.readyFile(t)
			c.waitCondition(t, c.add(t, protectNotes), "Ready", "True")
			wantError(t, c.tryDelete(t, file, "Background"), "in-use")
			return file
		},
		want: verdict{cause.HeldByUsage, "Usage ID/keep", "audit", "kubectl delete usage."}, cured: true,
	},
	"a foreign finalizer": {
		build: func(t *testing.T, c clinic) *unstructured.Unstructured {
			file := c.patch(t, c.readyFile(t), "metadata: {finalizers: [finalizer.managedresource.crossplane.io, backup.example.org/snapshot]}")
			c.delete(t, file)
			return file
		},
		want: verdict{cause.HeldByFinalizer, "File ID/notes", "backup.example.org/snapshot", "metadata.finalizers"},
	},
	"a deletion that a referrer holds": {
		build: func(t *testing.T, c clinic) *unstructured.Unstructured {
			site := c.add(t, localThing("Directory", "site", "forProvider: {path: site}"))
			c.waitCondition(t, c.add(t, localThing("File", "notes", "forProvider: {directoryRef: {name: site}}")), "Ready", "True")
			c.delete(t, site)
			return site
		},
		want: verdict{cause.HeldByDependent, "File ID/notes", "refer to this one", "kubectl delete file."}, cured: true,
	},
	"a resource that is still starting": {
		build: appWith(stepMaking(`{apiVersion: nop.m.crossplane.io/v1alpha1, kind: NopResource, metadata: {name: slow},
  spec: {forProvider: {conditionAfter: [{time: 0s, conditionType: Ready, conditionStatus: "False", conditionReason: Starting}]}}}`)),
		want: verdict{trace.NotReady, "NopResource ID/slow", "Starting", "monoplane trace --watch"},
	},
}

func TestWhyNamesTheTrueCause(t *testing.T) {
	t.Parallel()
	for _, breakages := range []map[string]breakage{compositionBreakages, managedBreakages} {
		for name, broken := range breakages {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				c := newClinic(t, sharedPlane(t))
				object := broken.build(t, c)
				diagnosis := c.wantWhy(t, c.testClient, object, broken.want)
				if !broken.cured {
					return
				}
				c.takeAdvice(t, diagnosis)
				if broken.want.reason == cause.HeldByUsage || broken.want.reason == cause.HeldByDependent {
					c.waitGone(t, object)
				} else {
					c.wantWhy(t, c.testClient, object, verdict{})
				}
			})
		}
	}
}

func TestWhyTellsATenantTheCauseThatTravelledUp(t *testing.T) {
	t.Parallel()
	for mode, plane := range map[string]func(testing.TB) *testPlane{"up": sharedPlane, "cluster": clusterPlane} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			c := newClinic(t, plane(t))
			c.add(t, whyConfig)
			claim := c.site(t, stepMaking(whyDatabase))
			want := verdict{cause.CredentialsMissing, "Secret ID/server", "Secret ID/server does not exist", "kubectl create secret"}
			if seen := c.wantWhy(t, c.testClient, claim, want); len(seen.Causes[0].Path) != 3 || seen.State != trace.Stuck {
				t.Errorf("an administrator is to see the way through the claim, the XR and the Database: %+v", seen)
			}

			tenant := c.tenant(t, "get", "sites")
			c.wantWhy(t, tenant, claim, want)
			wantText(t, c.run(t, tenant, "why", claim), c.fill("Site ID/shop is stuck.\n  Cause:   The credentials in Secret ID/server are missing (CredentialsMissing)\n"),
				"\n  Next:    ", "\n  Unseen:  XSite shop-", "which you may not read")
			wantText(t, c.run(t, tenant, "trace", claim), "└─ XSite/shop-", "Error: you may not read it")

			c.compose(t, "XSite", stepMaking("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: ID}}, readinessChecks: [{type: None}]"))
			c.takeAdvice(t, c.wantWhy(t, tenant, claim, verdict{cause.ReplacementNeedsConsent, "Database ID/orders", "its kind changed", "replace=allow"}))
			c.wantWhy(t, tenant, claim, verdict{})
			wantText(t, c.run(t, c.testClient, "why", claim), c.fill("Site ID/shop is healthy.\n"))
		})
	}
}

func TestTroubleshootingCanBeFollowed(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	var printed string
	for _, block := range codeBlocks(t, "docs/troubleshooting.md") {
		switch block.language {
		case "yaml":
			p.apply(t, "", block.text)
		case "sh":
			printed = shell(t, append(isolatedEnv(p.home), "KUBECONFIG="+p.kubeconfig), block.script())
		case "text":
			wantText(t, printed, block.text)
		}
	}
}
