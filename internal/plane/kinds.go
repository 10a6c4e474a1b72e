package plane

import (
	"context"
	"fmt"
	"net/http"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	rbacclient "k8s.io/client-go/kubernetes/typed/rbac/v1"
	"k8s.io/client-go/rest"

	planapi "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/importer"
	"github.com/monoplane/monoplane/internal/kindlist"
)

// publicRoles are for everyone who is signed in. They may search the kinds, as they may read the API server's own
// list, and ask for a plan or an import, which go no further than their other rights.
var publicRoles = map[string]rbacv1.PolicyRule{
	"monoplane:kinds":  {APIGroups: []string{kindlist.Group}, Resources: []string{kindlist.Resource}, Verbs: []string{"get", "list"}},
	"monoplane:import": {APIGroups: []string{planapi.Group}, Resources: []string{importer.Call.Resource.Resource + "/" + planapi.Subresource}, Verbs: []string{"create"}},
	"monoplane:plan":   {APIGroups: []string{planapi.Group}, Resources: []string{planapi.Resource + "/" + planapi.Subresource}, Verbs: []string{"create"}},
}

// KindList returns what the API server is to answer with at kindlist.Path, and below it.
func (p *Plane) KindList() (http.Handler, error) {
	providers, err := builtInProviders(p.options, p.config)
	return kindlist.Handler(kindlist.BuiltIn(providers), p.terraform), err
}

// installPublicRoles leaves alone a role or binding that an administrator has edited.
func installPublicRoles(ctx context.Context, config *rest.Config) error {
	client, err := rbacclient.NewForConfig(config)
	if err != nil {
		return err
	}
	for role, rule := range publicRoles {
		if err := installPublicRole(ctx, client, role, rule); err != nil {
			return err
		}
	}
	return nil
}

func installPublicRole(ctx context.Context, client rbacclient.RbacV1Interface, role string, rule rbacv1.PolicyRule) (err error) {
	name := metav1.ObjectMeta{Name: role}
	if _, err = client.ClusterRoleBindings().Get(ctx, role, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		return err
	}
	_, err = client.ClusterRoles().Create(ctx, &rbacv1.ClusterRole{ObjectMeta: name, Rules: []rbacv1.PolicyRule{rule}}, metav1.CreateOptions{})
	if err == nil || apierrors.IsAlreadyExists(err) {
		_, err = client.ClusterRoleBindings().Create(ctx, &rbacv1.ClusterRoleBinding{
			ObjectMeta: name, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: "system:authenticated"}},
		}, metav1.CreateOptions{})
	}
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("cannot set up ClusterRole %s: %w", role, err)
	}
	return nil
}
