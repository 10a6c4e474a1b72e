package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/openapi"
)

func TestUpDescribesEveryKindInOpenAPI(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	client := discovery.NewDiscoveryClientForConfigOrDie(p.config)
	paths, err := client.OpenAPIV3().Paths()
	noError(t, err)
	_, lists, err := client.ServerGroupsAndResources()
	noError(t, err)
	whole, err := client.OpenAPISchema()
	noError(t, err)
	inWhole := map[string]bool{}
	for _, path := range whole.GetPaths().GetPath() {
		inWhole[strings.Replace(path.GetName(), "/namespaces/{namespace}", "", 1)] = true
	}
	for _, list := range lists {
		path := "apis/" + list.GroupVersion
		if list.GroupVersion == "v1" {
			path = "api/v1"
		}
		if paths[path] == nil {
			t.Fatalf("the index lacks %s", path)
		}
		document, err := paths[path].Schema("application/json")
		noError(t, err)
		for _, resource := range list.APIResources {
			if !strings.Contains(resource.Name, "/") && (!inWhole["/"+path+"/"+resource.Name] || !strings.Contains(string(document), "/"+resource.Name+`"`)) {
				t.Errorf("%s of %s is not described in both versions of OpenAPI", resource.Name, list.GroupVersion)
			}
		}
	}
	_, err = paths["api/v1"].Schema(openapi.ContentTypeOpenAPIV3PB)
	noError(t, err)

	// The documents follow a CRD, although they were built before, and kubectl keeps them on disk.
	crd := p.apply(t, "", plainCRD("Chart"))[0]
	for _, text := range []string{"As it was first.", "As it was edited."} {
		p.patch(t, crd, fmt.Sprintf(`{"spec": {"versions": [{"name": "v1", "served": true, "storage": true,
			"schema": {"openAPIV3Schema": {"type": "object", "description": %q}}}]}}`, text))
		eventually(t, func() error {
			explained, err := p.tryKubectl(t, "", "explain", crd.GetName())
			return errors.Join(err, holdsAll(explained, []string{text}))
		})
	}
	if !strings.Contains(p.kubectl(t, "get", "--raw", "/openapi/v2"), "As it was edited.") {
		t.Error("/openapi/v2 lacks the edit")
	}
	p.delete(t, crd)
	p.waitGone(t, crd)
	eventually(t, func() error {
		if group := fieldOf(crd, "spec", "group"); strings.Contains(p.kubectl(t, "get", "--raw", "/openapi/v3"), group) {
			return fmt.Errorf("the index still has %s", group)
		}
		return nil
	})
}
