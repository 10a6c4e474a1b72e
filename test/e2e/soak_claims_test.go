package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/test/postgres"
)

// soakPatience outlasts the longest backoff, on a machine that gives the test no processor for minutes.
const soakPatience = 10 * time.Minute

// The two Compositions of testdata/soak, after which claims are named: db-1, net-2.
const (
	onPostgreSQL = "db"
	onAWS        = "net"
)

var stackName = regexp.MustCompile(`\b(db|net)-\d+`)

func soakResource(group, version, plural string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: group, Version: version, Resource: plural}
}

var stacks, compositeStacks = soakResource("soak.example.org", "v1", "stacks"), soakResource("soak.example.org", "v1", "xstacks")

// A stack is one claim as its tenant has declared it.
type stack struct {
	name, namespace, composition string
	size, block                  int
	schema, foreground           bool
	rotatedAt                    string
}

func newStack(namespace, composition string, serial int) *stack {
	return &stack{name: composition + "-" + strconv.Itoa(serial), namespace: namespace, composition: composition, size: 10}
}

// installStacks returns the function that both Compositions call first. The plane reaches PostgreSQL at the port.
func installStacks(t *testing.T, p *testPlane, admin postgres.Login, port string) *reporter {
	t.Helper()
	function := plaintextReporter(t, p, "reporter")
	p.apply(t, "", fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: postgresql}, stringData: {endpoint: %q, port: %q, username: %q, password: %q}}",
		postgres.Host, port, admin.User, admin.Password))
	p.waitCondition(t, p.apply(t, "", repositoryFile(t, "test/e2e/testdata/soak/platform.yaml"))[0], "Offered", "True")
	return function
}

// declare returns once the plane has acknowledged the claim.
func (c *testClient) declare(t testing.TB, s *stack) {
	t.Helper()
	spec := map[string]any{
		"name": s.name, "namespace": s.namespace, "size": s.size, "block": s.block, "schema": s.schema, "rotatedAt": s.rotatedAt,
		"compositionRef": map[string]any{"name": s.composition},
	}
	if s.foreground {
		spec["compositeDeletePolicy"] = "Foreground"
	}
	if s.composition == onPostgreSQL {
		spec["writeConnectionSecretToRef"] = map[string]any{"name": s.name}
	}
	body, err := json.Marshal(map[string]any{"apiVersion": stacks.GroupVersion().String(), "kind": "Stack", "metadata": map[string]any{"name": s.name}, "spec": spec})
	noError(t, err)
	eventuallyWithin(t, soakPatience, func() error {
		_, err := c.dynamic.Resource(stacks).Namespace(s.namespace).Patch(t.Context(), s.name, types.ApplyPatchType, body,
			metav1.PatchOptions{FieldManager: "test", Force: new(true)})
		if apierrors.IsBadRequest(err) || apierrors.IsInvalid(err) {
			t.Fatal(err)
		}
		return err
	})
}

// withdraw returns once the plane has acknowledged the claim's deletion.
func (c *testClient) withdraw(t testing.TB, s *stack) {
	t.Helper()
	eventuallyWithin(t, soakPatience, func() error {
		if err := c.dynamic.Resource(stacks).Namespace(s.namespace).Delete(t.Context(), s.name, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
			return err
		}
		return nil
	})
}

// everyOf lists a resource in all namespaces, however long that takes.
func (c *testClient) everyOf(t testing.TB, resource schema.GroupVersionResource) (objects []unstructured.Unstructured) {
	t.Helper()
	eventuallyWithin(t, soakPatience, func() error {
		list, err := c.dynamic.Resource(resource).List(t.Context(), metav1.ListOptions{})
		if err == nil {
			objects = list.Items
		}
		return err
	})
	return objects
}

func asError(problems []string) error {
	if len(problems) == 0 {
		return nil
	}
	return fmt.Errorf("\n%s", strings.Join(problems, "\n"))
}
