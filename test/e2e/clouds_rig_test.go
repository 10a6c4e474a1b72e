package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/clouds"
	"github.com/monoplane/monoplane/test/plugins"
)

// cloudPatience allows for the providers' fixed waits, such as two minutes for a queue to be gone.
const cloudPatience = 2 * patience

const externalNameAnnotation = "crossplane.io/external-name"

// A cloudPlane is a plane that can reach nothing but loopback.
type cloudPlane struct {
	*testPlane
	proxy *clouds.Proxy
}

// newCloudPlane returns one that is not yet started, and that finds the named providers on disk.
func newCloudPlane(t testing.TB, providers []string, args ...string) cloudPlane {
	t.Helper()
	proxy := clouds.StartProxy(t)
	p := newPlane(t, append(args, "--plugin-dir", plugins.Dir(t, providers...))...)
	p.env = proxy.Env()
	return cloudPlane{p, proxy}
}

func (p cloudPlane) installProvider(t testing.TB, name string, activate ...string) {
	t.Helper()
	provider := plugins.Find(t, name)
	p.apply(t, "", fmt.Sprintf(`{apiVersion: pkg.monoplane.dev/v1alpha1, kind: TerraformProvider, metadata: {name: %s},
  spec: {source: %s, version: %s, activate: [%s]}}`, name, provider.Source, provider.Version, strings.Join(activate, ", ")))
	p.waitProvider(t, name)
}

// waitProvider waits until a provider's schema has been read, which takes long on a busy machine.
func (p cloudPlane) waitProvider(t testing.TB, name string) {
	t.Helper()
	eventuallyWithin(t, cloudPatience, func() error {
		provider, err := p.tryGet(t, objectRef("pkg.monoplane.dev/v1alpha1", "TerraformProvider", "", name))
		if err == nil && fieldOf(provider, "status", "kinds") == "" {
			err = fmt.Errorf("the provider has no kinds:\n%s", asYAML(provider))
		}
		return err
	})
}

// credentialsSecret has the one key "credentials".
func credentialsSecret(name, text string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {credentials: %q}}\n---\n", name, text)
}

func tokenFile(t testing.TB, token string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "token")
	noError(t, os.WriteFile(path, []byte(token), 0o600))
	return path
}

// awsConfig is a ProviderConfig that leads to moto with the keys in the Secret default/aws. More is further fields of spec.
func awsConfig(aws *clouds.AWS, name, more string) string {
	return fmt.Sprintf(`{apiVersion: aws.upbound.io/v1beta1, kind: ProviderConfig, metadata: {name: %s}, spec: {
  credentials: {source: Secret, secretRef: {namespace: default, name: aws, key: credentials}},
  endpoint: {url: {type: Static, static: %q}}, s3_use_path_style: true, %s}}`, name, aws.URL, more)
}

// waitSettled returns a resource once it is ready, and its latest spec has been seen.
func (c *testClient) waitSettled(t testing.TB, object *unstructured.Unstructured) (current *unstructured.Unstructured) {
	t.Helper()
	eventuallyWithin(t, cloudPatience, func() (err error) {
		if current, err = c.tryGet(t, object); err != nil {
			return err
		}
		conditions, _, _ := unstructured.NestedSlice(current.Object, "status", "conditions")
		seen := slices.ContainsFunc(conditions, func(item any) bool {
			condition, _ := item.(map[string]any)
			return condition["type"] == "Synced" && condition["status"] == "True" && condition["observedGeneration"] == current.GetGeneration()
		})
		if !seen || conditionOf(current, "Ready").Status != "True" {
			return fmt.Errorf("%s has not settled:\n%s", nameOf(object), asYAML(current))
		}
		return nil
	})
	return current
}

// deleteSlowly deletes an object, and waits for it to be gone.
func (c *testClient) deleteSlowly(t testing.TB, object *unstructured.Unstructured) {
	t.Helper()
	c.delete(t, object)
	eventuallyWithin(t, cloudPatience, func() error {
		current, err := c.tryGet(t, object)
		if apierrors.IsNotFound(err) {
			return nil
		} else if err != nil {
			return err
		}
		return fmt.Errorf("%s still exists:\n%s", nameOf(object), asYAML(current))
	})
}

// together runs subtests all at once. They mostly wait, and t.Parallel would run no more of them than there are cores.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	var running sync.WaitGroup
	for _, name := range slices.Sorted(maps.Keys(tests)) {
		running.Go(func() { t.Run(name, tests[name]) })
	}
	running.Wait()
}
