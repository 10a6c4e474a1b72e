package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/endpoint"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kindlist"
)

const (
	activationPoll    = 100 * time.Millisecond
	activationTimeout = 5 * time.Minute
)

// A caller acts as the user who asks, for reads and dry runs alone.
type caller struct {
	name    string
	objects dynamic.Interface
	reviews authorizationclient.SelfSubjectAccessReviewInterface
}

func newCaller(own *rest.Config, user authenticationv1.UserInfo) (*caller, error) {
	config, err := endpoint.As(own, user)
	if err != nil {
		return nil, err
	}
	objects, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	authorization, err := authorizationclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &caller{name: user.Username, objects: objects, reviews: authorization.SelfSubjectAccessReviews()}, nil
}

// may also works for a kind that is not served yet.
func (c *caller) may(ctx context.Context, verb string, resource schema.GroupResource, namespace string) (bool, error) {
	review, err := c.reviews.Create(ctx, &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Group: resource.Group, Resource: resource.Resource, Namespace: namespace},
	}}, metav1.CreateOptions{})
	if err != nil {
		return false, fmt.Errorf("cannot check the rights of %s: %w", c.name, err)
	}
	return review.Status.Allowed, nil
}

func (r *run) objects(it *item) dynamic.ResourceInterface {
	return r.caller.objects.Resource(r.served(it.listed)).Namespace(r.Namespace)
}

// admit returns an object as it would be stored if the user created it.
func (r *run) admit(ctx context.Context, it *item, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	options := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict}
	admitted, err := r.objects(it).Create(ctx, object, options)
	if apierrors.IsAlreadyExists(err) {
		object = object.DeepCopy()
		object.SetGenerateName(object.GetName() + "-")
		object.SetName("")
		admitted, err = r.objects(it).Create(ctx, object, options)
	}
	if err != nil {
		return nil, fmt.Errorf("its manifest would be refused: %w", err)
	}
	return admitted, nil
}

// activate gives each item its running kind, and returns the CRDs that had to be installed for that.
func (r *run) activate(ctx context.Context) (activated []string) {
	failures := map[string]error{}
	for _, it := range r.pending() {
		if _, asked := failures[it.listed.Name]; !asked {
			if failures[it.listed.Name] = r.checkKind(ctx, it.listed); failures[it.listed.Name] == nil && !it.listed.Active {
				r.Managed.Activate(it.listed.GroupKinds()[0])
				activated = append(activated, r.served(it.listed).GroupResource().String())
			}
		}
		it.err = failures[it.listed.Name]
	}
	ctx, cancel := context.WithTimeout(ctx, activationTimeout)
	defer cancel()
	for _, it := range r.pending() {
		running := func(context.Context) (bool, error) {
			it.provider, it.kind = r.Managed.Changes.Served(it.listed.GroupKinds()[0])
			return it.provider != nil, nil
		}
		switch {
		case wait.PollUntilContextCancel(ctx, activationPoll, true, running) != nil:
			it.err = fmt.Errorf("%s did not become active: see the conditions of provider %s", it.listed.Name, it.listed.Provider)
		case it.kind.Prepare != nil:
			it.err = external.UnsupportedError("an id does not tell what a " + it.kind.Kind + " is made from: write its manifest, with the id as its external name")
		case it.kind.ObserveOnly:
			it.err = external.UnsupportedError("it is only read, so there is nothing to take over")
		}
	}
	slices.Sort(activated)
	return activated
}

// checkKind asks for the rights that it takes to observe a resource by applying a manifest.
func (r *run) checkKind(ctx context.Context, listed kindlist.Kind) error {
	resource := r.served(listed).GroupResource()
	for _, verb := range []string{"create", "get"} {
		switch allowed, err := r.caller.may(ctx, verb, resource, r.Namespace); {
		case err != nil:
			return err
		case !allowed && r.Namespace == "":
			return fmt.Errorf("user %q may not %s %s: ask for that right, or pass --namespace", r.caller.name, verb, resource)
		case !allowed:
			return fmt.Errorf("user %q may not %s %s in namespace %q: ask for that right", r.caller.name, verb, resource, r.Namespace)
		}
	}
	definitions, err := r.Client.Untracked().CRDsOf(ctx, schema.GroupKind{Group: resource.Group, Kind: listed.Kind})
	if slices.ContainsFunc(definitions, custody.Taken) {
		return errors.Join(err, external.UnsupportedError("a packaged provider serves "+resource.String()+", and cannot be asked: write its manifest"))
	}
	return err
}
