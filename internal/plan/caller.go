package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/endpoint"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/seed"
)

// DefaultFieldManager is that of `kubectl apply --server-side`, so that the two can take turns.
const DefaultFieldManager = "kubectl"

// A caller is the user who asks for a plan. A nil one is the plane itself.
type caller struct {
	user authenticationv1.UserInfo
	live *kube.Client
	// rest acts as the user, and is used for nothing but dry runs.
	rest   rest.Interface
	rights sync.Map // A right to a func() bool.

	mu  sync.Mutex
	err error
}

type right struct {
	verb string
	ref  kube.Ref
}

func newCaller(live *kube.Client, own *rest.Config, user authenticationv1.UserInfo) (*caller, error) {
	config, err := endpoint.As(own, user)
	if err != nil {
		return nil, err
	}
	client, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	return &caller{user: user, live: live.Untracked(), rest: client}, err
}

// may is false if it cannot be found out, which then fails the whole plan.
func (c *caller) may(ctx context.Context, verb string, ref kube.Ref) bool {
	known, found := c.rights.Load(right{verb, ref})
	if !found {
		known, _ = c.rights.LoadOrStore(right{verb, ref}, sync.OnceValue(func() bool {
			allowed, err := c.live.Allowed(ctx, c.user, verb, ref)
			c.mu.Lock()
			defer c.mu.Unlock()
			c.err = cmp.Or(c.err, err)
			return allowed
		}))
	}
	return known.(func() bool)()
}

func (c *caller) failure() error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// administers reports whether the user may write any Composition, and so make the plane do anything that it can.
func (c *caller) administers(ctx context.Context) bool {
	return c == nil || c.may(ctx, "patch", kube.Ref{Kind: v1.CompositionGroupVersionKind})
}

// sees reports whether the user may apply an object or, as an administrator, read it.
func (c *caller) sees(ctx context.Context, ref kube.Ref) bool {
	if c == nil {
		return true
	}
	has := func(verb string) bool {
		return c.may(ctx, verb, kube.Ref{Kind: ref.Kind}) || ref.Namespace != "" && c.may(ctx, verb, kube.Ref{Kind: ref.Kind, Namespace: ref.Namespace})
	}
	return has("patch") || c.administers(ctx) && has("get")
}

// A trial is a manifest, and what the API server said to it.
type trial struct {
	source string
	object *unstructured.Unstructured
	// live is nil if there is no such object, and result is what would be stored.
	live, result *unstructured.Unstructured
	warnings     []string
	err          error
}

// try makes a dry run of each manifest as the user, so that access control and admission are the real ones.
func (c *caller) try(ctx context.Context, request api.Request) []*trial {
	var trials []*trial
	for _, manifest := range request.Manifests {
		trials = append(trials, &trial{source: manifest.Source, object: &unstructured.Unstructured{Object: runtime.DeepCopyJSON(manifest.Object)}})
	}
	each(trials, func(t *trial) { t.err = c.tryOne(ctx, t, request) })
	slices.SortStableFunc(trials, func(a, b *trial) int { return cmp.Compare(seed.Rank(a.object), seed.Rank(b.object)) })
	if request.Delete {
		slices.Reverse(trials)
	}
	return trials
}

func (c *caller) tryOne(ctx context.Context, t *trial, request api.Request) error {
	if t.object.GetName() == "" {
		return errors.New("metadata.name is missing, or is not text")
	}
	if err := seed.Normalise(t.object); err != nil {
		return err
	}
	mapping, err := c.live.Mapping(ctx, t.object.GroupVersionKind())
	if err != nil {
		return err
	}
	seed.Place(t.object, mapping.Namespaced, request.Namespace)
	if request.Delete {
		// Options in the body override those in the address.
		options := metav1.DeleteOptions{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "DeleteOptions"}, DryRun: []string{metav1.DryRunAll}}
		err = c.dryRun(ctx, t, http.MethodDelete, runtime.ContentTypeJSON, options, nil)
	} else {
		err = c.dryRun(ctx, t, http.MethodPatch, string(types.ApplyYAMLPatchType), t.object.Object, map[string]string{
			"fieldManager": managerOf(request), "force": "true", "fieldValidation": metav1.FieldValidationStrict,
		})
	}
	if apierrors.IsForbidden(err) {
		return err
	}
	var unread error
	t.live, unread = c.live.GetLive(ctx, kube.RefOf(t.object))
	return cmp.Or(err, unread)
}

func managerOf(request api.Request) string { return cmp.Or(request.FieldManager, DefaultFieldManager) }

func (c *caller) dryRun(ctx context.Context, t *trial, method, contentType string, content any, parameters map[string]string) error {
	ref := kube.RefOf(t.object)
	mapping, err := c.live.Mapping(ctx, ref.Kind)
	if err != nil {
		return err
	}
	body, err := json.Marshal(content)
	if err != nil {
		return err
	}
	prefix := "/apis"
	if ref.Kind.Group == "" {
		prefix = "/api"
	}
	request := c.rest.Verb(method).AbsPath(prefix, ref.Kind.Group, ref.Kind.Version).NamespaceIfScoped(ref.Namespace, mapping.Namespaced).
		Resource(mapping.Resource.Resource).Name(ref.Name).Param("dryRun", metav1.DryRunAll).
		SetHeader("Accept", runtime.ContentTypeJSON).SetHeader("Content-Type", contentType).Body(body)
	for name, value := range parameters {
		request.Param(name, value)
	}
	result := request.Do(ctx)
	t.warnings = nil
	for _, warning := range result.Warnings() {
		t.warnings = append(t.warnings, warning.Text)
	}
	if err := result.Error(); err != nil {
		return err
	}
	body, _ = result.Raw()
	t.result = &unstructured.Unstructured{}
	if err := json.Unmarshal(body, &t.result.Object); err != nil {
		return fmt.Errorf("cannot decode the API server's answer: %w", err)
	}
	return nil
}
