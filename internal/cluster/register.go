package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/client-go/util/retry"
	apiregistration "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	apiclient "k8s.io/kube-aggregator/pkg/client/clientset_generated/clientset/typed/apiregistration/v1"

	"github.com/monoplane/monoplane/internal/cluster/webhook"
)

const (
	// ownerRole is the chart's ClusterRole. What is registered belongs to it, and so goes when the chart is uninstalled.
	ownerRole = "monoplane"
	// Crossplane 1 checks XRDs and Compositions through this configuration and Service, which lead nowhere once it has stopped.
	crossplaneWebhooks = "crossplane"
	crossplaneService  = "crossplane-webhooks"
)

// A registrar makes the objects that lead the API server to the replicas. They are not in the chart,
// because they must not exist while Crossplane leads.
type registrar struct {
	*replica
	apis    apiclient.APIServiceInterface
	account string
	owners  []metav1.OwnerReference
}

func (r *replica) newRegistrar(ctx context.Context) (*registrar, error) {
	apis, err := apiclient.NewForConfig(r.options.Config)
	if err != nil {
		return nil, err
	}
	self, err := r.client.AuthenticationV1().SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		return nil, fmt.Errorf("cannot ask the cluster who this is: %w", err)
	}
	g := &registrar{replica: r, apis: apis.APIServices()}
	// Any other user may also be a person.
	if name := self.Status.UserInfo.Username; strings.HasPrefix(name, serviceaccount.ServiceAccountUsernamePrefix) {
		g.account = name
	}
	return g, nil
}

// register writes only what is missing or differs.
func (g *registrar) register(ctx context.Context) error {
	role, err := g.client.RbacV1().ClusterRoles().Get(ctx, ownerRole, metav1.GetOptions{})
	if err == nil {
		g.owners = []metav1.OwnerReference{{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole", Name: role.Name, UID: role.UID}}
	} else if !apierrors.IsNotFound(err) {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		return errors.Join(g.registerAPIs(ctx), g.registerWebhooks(ctx))
	})
}

func (g *registrar) registerWebhooks(ctx context.Context) error {
	client, namespace := g.client.AdmissionregistrationV1().ValidatingWebhookConfigurations(), g.options.Plane.Namespace
	for _, wanted := range webhook.Configurations(namespace, g.account) {
		if err := ensure(ctx, client, &wanted, g.owners, func(c *registration.ValidatingWebhookConfiguration) *[]registration.ValidatingWebhook {
			return &c.Webhooks
		}); err != nil {
			return fmt.Errorf("cannot write the ValidatingWebhookConfiguration %s: %w", wanted.Name, err)
		}
	}
	old, err := client.Get(ctx, crossplaneWebhooks, metav1.GetOptions{})
	if err == nil && slices.ContainsFunc(old.Webhooks, func(hook registration.ValidatingWebhook) bool {
		to := hook.ClientConfig.Service
		return to != nil && to.Namespace == namespace && to.Name == crossplaneService
	}) {
		err = client.Delete(ctx, old.Name, *metav1.NewPreconditionDeleteOptions(string(old.UID)))
	}
	return unlessNotFound(err)
}

func (g *registrar) apiServices() []*apiregistration.APIService {
	var all []*apiregistration.APIService
	for _, endpoint := range append(slices.Clone(g.endpoints), g.reviews) {
		group, version := endpoint.Resource.Group, endpoint.Resource.Version
		if slices.ContainsFunc(all, func(other *apiregistration.APIService) bool { return other.Name == version+"."+group }) {
			continue
		}
		all = append(all, &apiregistration.APIService{ObjectMeta: metav1.ObjectMeta{Name: version + "." + group}, Spec: apiregistration.APIServiceSpec{
			Group: group, Version: version, GroupPriorityMinimum: 100, VersionPriority: 10, CABundle: g.certificates.Current().Bundle(),
			Service: &apiregistration.ServiceReference{Namespace: g.options.Plane.Namespace, Name: serviceName, Port: new(int32(servicePort))},
		}})
	}
	return all
}

func (g *registrar) registerAPIs(ctx context.Context) error {
	services := g.apiServices()
	// They are written after the CRDs, so while they lack the authority, some CRD may.
	if stored, err := g.apis.Get(ctx, services[0].Name, metav1.GetOptions{}); err != nil || !bytes.Equal(stored.Spec.CABundle, services[0].Spec.CABundle) {
		if err := g.readdressCRDs(ctx); err != nil {
			return fmt.Errorf("cannot give CRDs the certificate authority: %w", err)
		}
	}
	for _, wanted := range services {
		if err := ensure(ctx, g.apis, wanted, g.owners, func(s *apiregistration.APIService) *apiregistration.APIServiceSpec { return &s.Spec }); err != nil {
			return fmt.Errorf("cannot write the APIService %s: %w", wanted.Name, err)
		}
	}
	return nil
}

// withdrawAPIs is for a leader that stops, and leaves no replica behind. Kubernetes finishes deleting no namespace
// while an APIService leads nowhere.
func (g *registrar) withdrawAPIs(ctx context.Context) error {
	stays, err := g.anotherStays(ctx)
	if stays {
		return nil
	}
	errs := []error{err}
	for _, service := range g.apiServices() {
		errs = append(errs, unlessNotFound(g.apis.Delete(ctx, service.Name, metav1.DeleteOptions{})))
	}
	return errors.Join(errs...)
}

// anotherStays reports whether a Pod of the Service other than this one is ready, and is not being stopped.
func (g *registrar) anotherStays(ctx context.Context) (bool, error) {
	core, namespace := g.client.CoreV1(), g.options.Plane.Namespace
	service, err := core.Services(namespace).Get(ctx, serviceName, metav1.GetOptions{})
	if err != nil || len(service.Spec.Selector) == 0 {
		return false, unlessNotFound(err)
	}
	pods, err := core.Pods(namespace).List(ctx, metav1.ListOptions{LabelSelector: labels.FormatLabels(service.Spec.Selector)})
	if err != nil {
		return false, err
	}
	host, err := os.Hostname()
	return err == nil && slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool {
		return pod.Name != host && pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
			return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
		})
	}), err
}

func unlessNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

type store[T any] interface {
	Get(ctx context.Context, name string, options metav1.GetOptions) (T, error)
	Create(ctx context.Context, object T, options metav1.CreateOptions) (T, error)
	Update(ctx context.Context, object T, options metav1.UpdateOptions) (T, error)
}

// ensure makes an object exist with these owners, and with the wanted content in the part that is picked.
func ensure[T metav1.Object, Part any](ctx context.Context, client store[T], wanted T, owners []metav1.OwnerReference, pick func(T) *Part) error {
	stored, err := client.Get(ctx, wanted.GetName(), metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		wanted.SetOwnerReferences(owners)
		_, err = client.Create(ctx, wanted, metav1.CreateOptions{})
	case err == nil && (!equality.Semantic.DeepEqual(pick(stored), pick(wanted)) || !equality.Semantic.DeepEqual(stored.GetOwnerReferences(), owners)):
		*pick(stored) = *pick(wanted)
		stored.SetOwnerReferences(owners)
		_, err = client.Update(ctx, stored, metav1.UpdateOptions{})
	}
	return err
}
