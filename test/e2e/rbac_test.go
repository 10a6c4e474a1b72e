package e2e

import (
	"fmt"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/test/registry"
)

// waitRights waits until a user has each right, written as VERB RESOURCE.GROUP, and lacks each that begins with a minus.
func (c *testClient) waitRights(t testing.TB, user, namespace string, rights ...string) {
	t.Helper()
	eventually(t, func() error {
		for _, right := range rights {
			verb, name, _ := strings.Cut(strings.TrimPrefix(right, "-"), " ")
			resource := schema.ParseGroupResource(name)
			review, err := c.typed.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User: user, ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: verb, Group: resource.Group, Resource: resource.Resource},
			}}, metav1.CreateOptions{})
			if err != nil || review.Status.Allowed == strings.HasPrefix(right, "-") {
				return fmt.Errorf("%s does not meet %q: %w", user, right, err)
			}
		}
		return nil
	})
}

func TestRolesOfAnXRD(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	group := strings.Repeat("g", 40) + "." + strings.Repeat("h", 40) + ".example.org"
	composites, claims := "xlongs."+group, "longs."+group
	if len(composites) != 100 {
		t.Fatalf("the name has %d characters", len(composites))
	}
	xrd := p.apply(t, "", `{apiVersion: apiextensions.crossplane.io/v1, kind: CompositeResourceDefinition, metadata: {name: `+composites+`}, spec: {group: `+group+`,
  names: {kind: XLong, plural: xlongs}, claimNames: {kind: Long, plural: longs},
  versions: [{name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {type: object}}}]}}`)[0]
	for _, role := range []string{"admin", "edit", "view", "browse"} {
		p.apply(t, ns, strings.NewReplacer("crossplane-edit", "crossplane-"+role, "alice", role, "team-a", ns).Replace(manifestsOn(t, "docs/rbac.md")[0]))
	}
	const builtIn = "roles.postgresql.sql.m.crossplane.io"
	p.waitRights(t, "admin", ns, "delete "+composites, "create "+claims, "create "+builtIn, "create rolebindings.rbac.authorization.k8s.io")
	p.waitRights(t, "edit", ns, "delete "+composites, "create "+claims, "create "+builtIn, "get secrets", "-create rolebindings.rbac.authorization.k8s.io")
	p.waitRights(t, "edit", "default", "-create "+claims)
	p.waitRights(t, "view", ns, "list "+composites, "list "+claims, "list "+builtIn, "-create "+claims, "-get secrets")
	p.waitRights(t, "browse", ns, "list "+composites, "list compositions.apiextensions.crossplane.io", "-list "+claims, "-list "+builtIn)

	role := objectRef("rbac.authorization.k8s.io/v1", "ClusterRole", "", "crossplane:composite:"+composites+":aggregate-to-view")
	rules := fieldOf(p.get(t, role), "rules")
	p.patch(t, role, `{rules: [{apiGroups: [""], resources: [events], verbs: [get]}]}`)
	p.waitField(t, role, rules, "rules")
	p.removeAll(t, xrd)
	p.waitGone(t, role)
}

func TestRolesOfAProvider(t *testing.T) {
	t.Parallel()
	p, r := sharedPlane(t), registry.Start(t)
	definition := func(kind string) string {
		return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %ss.rights.example.org}, spec: {group: rights.example.org,
  scope: Cluster, names: {kind: %s, plural: %[1]ss}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`, strings.ToLower(kind), kind)
	}
	install := func(publisher, kind, spec string) (user string) {
		name := "rights-" + strings.ToLower(kind)
		image := pushIdleProvider(t, r, publisher+"/"+name+":v1.0.0", "metadata: {name: "+name+", labels: {pkg.crossplane.io/provider-family: rights}}, spec: {"+spec+"}", definition(kind))
		provider := p.apply(t, "", `{apiVersion: pkg.crossplane.io/v1, kind: Provider, metadata: {name: `+name+`}, spec: {package: "`+image+`"}}`)[0]
		t.Cleanup(func() {
			_, _ = p.tryKubectl(t, "", "delete", "--wait=false", "provider.pkg.crossplane.io", provider.GetName())
		})
		return "system:serviceaccount:monoplane-system:" + p.waitActiveRevision(t, name).GetName()
	}
	apple, pear, weed := install("orchard", "Apple", "capabilities: [SafeStart]"), install("orchard", "Pear", ""), install("stranger", "Weed", "")
	const crds = "list customresourcedefinitions.apiextensions.k8s.io"
	p.waitRights(t, apple, "", "update apples.rights.example.org", "update pears.rights.example.org", "delete secrets", "create leases.coordination.k8s.io", crds,
		"-delete apples.rights.example.org", "-get weeds.rights.example.org")
	p.waitRights(t, pear, "", "update apples.rights.example.org", "-"+crds)
	p.waitRights(t, weed, "", "update weeds.rights.example.org", "-get apples.rights.example.org")

	// A revision gets nothing for merely listing a name.
	revision := p.providerRevisions(t, "rights-weed")[0]
	var refs []string
	for _, name := range []string{"weeds.rights.example.org", "apples.rights.example.org", "clusterroles.rbac.authorization.k8s.io", "deployments.apps", "providers.pkg.crossplane.io"} {
		refs = append(refs, "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, name: "+name+"}")
	}
	p.patch(t, revision, `{metadata: {annotations: {crossplane.io/paused: "true"}}}`)
	p.patch(t, revision, "{status: {objectRefs: ["+strings.Join(refs, ", ")+"]}}", "status")
	p.waitEvent(t, revision, "No role covers", "deployments.apps")
	p.waitRights(t, weed, "", "update weeds.rights.example.org", "-get apples.rights.example.org", "-update clusterroles.rbac.authorization.k8s.io",
		"-create deployments.apps", "-create providers.pkg.crossplane.io")
	p.patch(t, revision, `{metadata: {annotations: {crossplane.io/paused: null}}}`)
}
