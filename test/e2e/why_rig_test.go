package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/trace"
)

// A clinic is a shop in which things are broken on purpose.
type clinic struct{ shop }

func newClinic(t *testing.T, p *testPlane) clinic { return clinic{newShop(t, p)} }

// app applies the XRD and the Composition of App, and one named shop.
func (c clinic) app(t *testing.T, steps string) *unstructured.Unstructured {
	t.Helper()
	c.add(t, packagedXRD("App"))
	c.compose(t, "App", steps)
	return c.add(t, "{apiVersion: ID.example.org/v1, kind: App, metadata: {name: shop}, spec: {}}")
}

// site applies the XRD and the Composition of XSite, and a claim named shop.
func (c clinic) site(t *testing.T, steps string) *unstructured.Unstructured {
	t.Helper()
	c.add(t, `{apiVersion: apiextensions.crossplane.io/v1, kind: CompositeResourceDefinition, metadata: {name: xsites.ID.example.org},
  spec: {group: ID.example.org, names: {kind: XSite, plural: xsites}, claimNames: {kind: Site, plural: sites},
    versions: [{name: v1, served: true, referenceable: true, `+packagedSchema+`}]}}`)
	c.compose(t, "XSite", steps)
	return c.add(t, "{apiVersion: ID.example.org/v1, kind: Site, metadata: {name: shop}, spec: {}}")
}

func (c clinic) compose(t *testing.T, kind, steps string) {
	t.Helper()
	if steps != "" {
		c.add(t, fmt.Sprintf(`{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: ID-%s},
  spec: {compositeTypeRef: {apiVersion: ID.example.org/v1, kind: %s}, mode: Pipeline, pipeline: [%s]}}`, strings.ToLower(kind), kind, steps))
	}
}

// stepMaking composes these objects as r0, r1 and so on.
func stepMaking(bases ...string) string {
	for i, base := range bases {
		bases[i] = fmt.Sprintf("{name: r%d, base: %s}", i, base)
	}
	return `{step: make, functionRef: {name: function-patch-and-transform},
    input: {apiVersion: pt.fn.crossplane.io/v1beta1, kind: Resources, resources: [` + strings.Join(bases, ", ") + "]}}"
}

func localThing(kind, name, spec string) string {
	return fmt.Sprintf("{apiVersion: local.m.monoplane.dev/v1alpha1, kind: %s, metadata: {name: %s, namespace: ID}, spec: {%s}}", kind, name, spec)
}

const (
	whyDatabase = `{apiVersion: postgresql.sql.m.crossplane.io/v1alpha1, kind: Database, metadata: {name: orders, namespace: ID},
  spec: {providerConfigRef: {kind: ProviderConfig, name: main}, forProvider: {}}}`
	whyConfig = `{apiVersion: postgresql.sql.m.crossplane.io/v1alpha1, kind: ProviderConfig, metadata: {name: main},
  spec: {sslMode: disable, credentials: {source: PostgreSQLConnectionSecret, connectionSecretRef: {name: server}}}}`
)

func (c clinic) readyFile(t *testing.T) *unstructured.Unstructured {
	t.Helper()
	return c.waitCondition(t, c.add(t, localThing("File", "notes", "forProvider: {path: notes.txt}")), "Ready", "True")
}

func argumentFor(object *unstructured.Unstructured) string {
	return strings.ToLower(object.GroupVersionKind().GroupKind().String()) + "/" + object.GetName()
}

// run runs a command about an object with a user's credentials.
func (c clinic) run(t *testing.T, as *testClient, command string, object *unstructured.Unstructured, flags ...string) string {
	t.Helper()
	args := append(strings.Fields(command), argumentFor(object), "-n", c.id, "--kubeconfig", as.kubeconfig)
	output, err := c.monoplane(append(args, flags...)...)
	noError(t, err)
	return output
}

// A verdict is what why is to say. In all but the reason, ID stands for the clinic's.
// An about that ends in a dash or a space is the start of a generated name.
type verdict struct {
	reason               cause.Reason
	about, message, next string
}

func (c clinic) compare(diagnosis trace.Diagnosis, want verdict) error {
	if len(diagnosis.Causes) == 0 && want.reason == "" {
		return nil
	}
	if len(diagnosis.Causes) != 1 {
		return fmt.Errorf("want the one cause %q, have %+v", want.reason, diagnosis)
	}
	have := diagnosis.Causes[0]
	about, generated := have.About.String(), strings.TrimRight(want.about, "- ") != want.about
	if have.Reason != want.reason || about != c.fill(want.about) && (!generated || !strings.HasPrefix(about, c.fill(want.about))) ||
		!strings.Contains(have.Message, c.fill(want.message)) || !strings.Contains(have.Next, c.fill(want.next)) {
		return fmt.Errorf("want %+v, have %+v", want, have)
	}
	return nil
}

// wantWhy waits for the verdict in this process, which is cheap, and then has the command give it.
func (c clinic) wantWhy(t *testing.T, as *testClient, object *unstructured.Unstructured, want verdict) (diagnosis trace.Diagnosis) {
	t.Helper()
	client, err := trace.Connect(as.config)
	noError(t, err)
	eventually(t, func() error {
		current, err := client.Get(t.Context(), cause.NameOf(object))
		if err != nil {
			client, _ = trace.Connect(as.config) // The kind may be too recent for it.
			return err
		}
		if err := c.compare(trace.Why(t.Context(), client, current), want); err != nil {
			return err
		}
		diagnosis = trace.Diagnosis{}
		noError(t, json.Unmarshal([]byte(c.run(t, as, "why", object, "-o", "json")), &diagnosis))
		return c.compare(diagnosis, want)
	})
	return diagnosis
}

// takeAdvice runs the command that ends the next step.
func (c clinic) takeAdvice(t *testing.T, diagnosis trace.Diagnosis) {
	t.Helper()
	next := diagnosis.Causes[0].Next
	start := max(strings.LastIndex(next, ": kubectl "), strings.LastIndex(next, ": monoplane "))
	shell(t, append(isolatedEnv(c.home), "KUBECONFIG="+c.kubeconfig), next[start+2:])
}

// tenant has these rights in the clinic's namespace, and nothing else.
func (c clinic) tenant(t *testing.T, verbs string, resources ...string) *testClient {
	t.Helper()
	c.add(t, fmt.Sprintf("{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: tenant}, rules: [{apiGroups: ['*'], resources: [%s], verbs: [%s]}]}",
		strings.Join(resources, ", "), verbs))
	c.add(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: tenant},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tenant}, subjects: [{kind: User, name: ID}]}`)
	c.waitRights(t, c.id, c.id, strings.Split(verbs, ",")[0]+" "+resources[0])
	return c.as(t, c.id)
}
