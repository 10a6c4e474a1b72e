// Package install creates and updates the object that installs a package, for the command line.
//
// Name a Target, then call Create or Update on it.
package install

import (
	"context"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/xpkg"
)

var kinds = map[string]xpkg.Kind{"provider": xpkg.Provider, "configuration": xpkg.Configuration, "function": xpkg.Function}

// A Target is a package, and the object in a plane that installs it.
type Target struct {
	kind, reference, name string
	client                dynamic.ResourceInterface
}

// Options set the spec of a new object. What is left out gets the plane's default.
type Options struct {
	RuntimeConfig        string
	ManualActivation     bool
	PullSecrets          []string
	RevisionHistoryLimit *int64
}

// NewTarget checks its arguments, and then looks for the plane. An empty name stands for one made from the repository.
func NewTarget(kind, reference, name string, plane func() (*rest.Config, error)) (*Target, error) {
	t := &Target{kind: strings.ToLower(kind), reference: reference, name: name}
	if kinds[t.kind] == "" {
		return nil, fmt.Errorf("%q is not a kind of package: pass provider, configuration or function", kind)
	}
	parsed, err := xpkg.ParseReference(reference)
	if err != nil {
		return nil, err
	}
	if name == "" {
		t.name = xpkg.ObjectName(parsed.Context().RepositoryStr())
	}
	config, err := plane()
	if err != nil {
		return nil, err
	}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	t.client = client.Resource(pkg.GroupVersion.WithResource(t.kind + "s"))
	return t, nil
}

func (t *Target) String() string { return t.kind + "/" + t.name }

// Create makes the object.
func (t *Target) Create(ctx context.Context, options Options) error {
	spec := map[string]any{"package": t.reference}
	if options.RuntimeConfig != "" {
		if kinds[t.kind] == xpkg.Configuration {
			return fmt.Errorf("%s runs nothing, so it takes no runtime config", t)
		}
		spec["runtimeConfigRef"] = map[string]any{"name": options.RuntimeConfig}
	}
	if options.ManualActivation {
		spec["revisionActivationPolicy"] = pkg.ActivationManual
	}
	if options.RevisionHistoryLimit != nil {
		spec["revisionHistoryLimit"] = *options.RevisionHistoryLimit
	}
	var secrets []any
	for _, name := range options.PullSecrets {
		secrets = append(secrets, map[string]any{"name": name})
		spec["packagePullSecrets"] = secrets
	}
	_, err := t.client.Create(ctx, &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": xpkg.APIVersion, "kind": string(kinds[t.kind]), "metadata": map[string]any{"name": t.name}, "spec": spec,
	}}, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
	if apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("%s is already installed: change its version with 'monoplane xpkg update'", t)
	}
	return err
}

// Update points the object at the package, and changes nothing else.
func (t *Target) Update(ctx context.Context) error {
	_, err := t.client.Patch(ctx, t.name, types.MergePatchType, fmt.Appendf(nil, `{"spec":{"package":%q}}`, t.reference), metav1.PatchOptions{})
	if apierrors.IsNotFound(err) {
		return fmt.Errorf("there is no %s: pass its name as the last argument, or run 'monoplane xpkg install'", t)
	}
	return err
}

// WaitHealthy waits for a new object to be healthy, and else says what it last reported.
func (t *Target) WaitHealthy(ctx context.Context, limit time.Duration) error {
	why := "it has no status yet"
	err := wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, limit, true, func(ctx context.Context) (bool, error) {
		object, err := t.client.Get(ctx, t.name, metav1.GetOptions{})
		if err != nil {
			if !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
				return false, nil
			}
			why = err.Error()
			return false, err
		}
		var problems []string
		for _, condition := range crossplane.ConditionsOf(object.Object) {
			if !condition.IsTrue() {
				problems = append(problems, fmt.Sprintf("%s is %s (%s) %s", condition.Type, condition.Status, condition.Reason, condition.Message))
				why = strings.Join(problems, "; ")
			} else if condition.Type == pkg.TypeHealthy {
				return true, nil
			}
		}
		return false, nil
	})
	if err != nil {
		return fmt.Errorf("%s did not become healthy in %s: %s\nIt stays installed: see 'monoplane why %[1]s'", t, limit, why)
	}
	return nil
}
