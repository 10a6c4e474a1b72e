package e2e

import (
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/kube"
)

func (c *testClient) wantAbsent(t *testing.T, object *unstructured.Unstructured) {
	t.Helper()
	if _, err := c.tryGet(t, object); !apierrors.IsNotFound(err) {
		t.Errorf("%s should not exist, but reading it gave %v", nameOf(object), err)
	}
}

// wantUntouched fails unless each is still the very object that it was, and is not being deleted.
func (c *testClient) wantUntouched(t *testing.T, objects ...*unstructured.Unstructured) {
	t.Helper()
	for _, object := range objects {
		if now := c.get(t, object); now.GetUID() != object.GetUID() || now.GetDeletionTimestamp() != nil {
			t.Errorf("%s was deleted:\n%s", nameOf(object), asYAML(now))
		}
	}
}

// removeAll deletes objects, and waits until all are gone.
func (c *testClient) removeAll(t testing.TB, objects ...*unstructured.Unstructured) {
	t.Helper()
	for _, object := range objects {
		c.delete(t, object)
	}
	for _, object := range objects {
		c.waitGone(t, object)
	}
}

// waitSecretKey waits for a Secret to have a key, and returns its value.
func (c *testClient) waitSecretKey(t testing.TB, namespace, name, key string) string {
	t.Helper()
	return string(kube.SecretData(c.waitFor(t, objectRef("v1", "Secret", namespace, name), func(secret *unstructured.Unstructured) error {
		if _, found := kube.SecretData(secret)[key]; !found {
			return fmt.Errorf("it has no key %s", key)
		}
		return nil
	}))[key])
}
