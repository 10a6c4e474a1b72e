package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/apis/apiserver"
	"k8s.io/apiserver/pkg/authentication/authenticator"
	"k8s.io/apiserver/pkg/authentication/authenticatorfactory"
	"k8s.io/apiserver/pkg/authentication/request/anonymous"
	"k8s.io/apiserver/pkg/authentication/request/union"
	"k8s.io/apiserver/pkg/authentication/user"
	genericserver "k8s.io/apiserver/pkg/server"
	"k8s.io/client-go/kubernetes"
	"k8s.io/component-helpers/auth/rbac/reconciliation"
	"k8s.io/kubernetes/plugin/pkg/auth/authorizer/rbac/bootstrappolicy"
)

// User is the name under which Monoplane's own controllers make requests.
const User = "system:monoplane"

// standardRoles are those of Kubernetes' ClusterRoles, and their bindings, that mean something without nodes.
var standardRoles = []string{
	"cluster-admin", "admin", "edit", "view",
	"system:aggregate-to-admin", "system:aggregate-to-edit", "system:aggregate-to-view",
	"system:discovery", "system:basic-user", "system:public-info-viewer", "system:monitoring",
	"system:auth-delegator", "system:service-account-issuer-discovery",
}

// authenticate adds Monoplane's own token to Kubernetes' ways of signing in, and lets anyone ask about health.
func authenticate(kubernetes genericserver.AuthenticationInfo, ownToken string) authenticator.Request {
	own := authenticatorfactory.NewFromTokens(map[string]*user.DefaultInfo{
		ownToken: {Name: User, Groups: []string{user.SystemPrivilegedGroup, user.AllAuthenticated}},
	}, kubernetes.APIAudiences)
	health := anonymous.NewAuthenticator([]apiserver.AnonymousAuthCondition{{Path: "/healthz"}, {Path: "/livez"}, {Path: "/readyz"}})
	return union.NewFailOnError(union.New(own, kubernetes.Authenticator), health)
}

// ensureRoles writes only the standard roles and bindings that are missing or lack something.
func ensureRoles(ctx context.Context, client kubernetes.Interface) error {
	var writers errgroup.Group
	for _, role := range bootstrappolicy.ClusterRoles() {
		if !slices.Contains(standardRoles, role.Name) {
			continue
		}
		options := reconciliation.ReconcileRoleOptions{
			Role:    reconciliation.ClusterRoleRuleOwner{ClusterRole: &role},
			Client:  reconciliation.ClusterRoleModifier{Client: client.RbacV1().ClusterRoles()},
			Confirm: true,
		}
		writers.Go(func() error {
			if _, err := options.Run(); err != nil {
				return fmt.Errorf("cannot set up ClusterRole %s: %w", role.Name, err)
			}
			return nil
		})
	}
	for _, binding := range bootstrappolicy.ClusterRoleBindings() {
		if !slices.Contains(standardRoles, binding.RoleRef.Name) {
			continue
		}
		options := reconciliation.ReconcileRoleBindingOptions{
			RoleBinding: reconciliation.ClusterRoleBindingAdapter{ClusterRoleBinding: &binding},
			Client:      reconciliation.ClusterRoleBindingClientAdapter{Client: client.RbacV1().ClusterRoleBindings()},
			Confirm:     true,
		}
		writers.Go(func() error {
			if _, err := options.Run(); err != nil {
				return fmt.Errorf("cannot set up ClusterRoleBinding %s: %w", binding.Name, err)
			}
			return nil
		})
	}
	return cmp.Or(writers.Wait(), ctx.Err())
}

// tokenOwners finds the objects to which a service account token is bound. It reads them live, which
// spares a cache of every Secret; the API server remembers a token's verdict for some seconds.
type tokenOwners struct {
	client kubernetes.Interface
}

func (t tokenOwners) GetServiceAccount(ctx context.Context, namespace, name string) (*corev1.ServiceAccount, error) {
	return t.client.CoreV1().ServiceAccounts(namespace).Get(ctx, name, metav1.GetOptions{})
}

func (t tokenOwners) GetSecret(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	return t.client.CoreV1().Secrets(namespace).Get(ctx, name, metav1.GetOptions{})
}

func (t tokenOwners) GetValidatingWebhookConfiguration(ctx context.Context, name string) (*admissionregistrationv1.ValidatingWebhookConfiguration, error) {
	return t.client.AdmissionregistrationV1().ValidatingWebhookConfigurations().Get(ctx, name, metav1.GetOptions{})
}

func (t tokenOwners) GetMutatingWebhookConfiguration(ctx context.Context, name string) (*admissionregistrationv1.MutatingWebhookConfiguration, error) {
	return t.client.AdmissionregistrationV1().MutatingWebhookConfigurations().Get(ctx, name, metav1.GetOptions{})
}

func (tokenOwners) GetPod(_ context.Context, _, name string) (*corev1.Pod, error) {
	return nil, apierrors.NewNotFound(corev1.Resource("pods"), name)
}

func (tokenOwners) GetNode(_ context.Context, name string) (*corev1.Node, error) {
	return nil, apierrors.NewNotFound(corev1.Resource("nodes"), name)
}
