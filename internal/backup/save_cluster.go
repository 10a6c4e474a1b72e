package backup

import (
	"context"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/custody"
)

// companions are saved from every namespace that holds an object of the plane's.
var companions = []string{secrets, configMaps, "serviceaccounts", "resourcequotas", "roles.rbac.authorization.k8s.io", "rolebindings.rbac.authorization.k8s.io"}

// A part is what has been found to be the plane's, in a cluster that holds much else.
type part struct {
	own   string
	saved sets.Set[types.UID]
	// homes are the namespaces of the plane's objects, and used those of all that is saved.
	homes, used sets.Set[string]
	// mentioned are the names, of objects and of namespaces, that the plane's objects hold.
	mentioned sets.Set[string]
	composed  sets.Set[schema.GroupKind]
}

func (s *saving) savePlanesPart(ctx context.Context) error {
	p := &part{own: s.Namespace, saved: sets.New[types.UID](), homes: sets.New(s.Namespace), used: sets.New(s.Namespace), mentioned: sets.New[string](), composed: sets.New[schema.GroupKind]()}
	custom, err := s.saveCRDs(ctx, func(crd *unstructured.Unstructured) bool {
		return custody.Ours(crd) || custody.Owner(crd) != nil || hasCategory(crd, "managed", "composite", "claim")
	})
	save := func(kind kind, selector string, wanted func(*unstructured.Unstructured) bool) {
		if err == nil {
			err = s.saveKind(ctx, kind, selector, func(object *unstructured.Unstructured) bool {
				if p.saved.Has(object.GetUID()) || !wanted(object) {
					return false
				}
				p.saved.Insert(object.GetUID())
				p.used.Insert(object.GetNamespace())
				return true
			})
		}
	}
	for _, kind := range custom {
		save(kind, "", p.study)
	}
	for _, name := range slices.Sorted(maps.Keys(s.served)) {
		if kind := s.served[name]; p.composed.Has(schema.GroupKind{Group: kind.resource.Group, Kind: kind.name}) {
			save(kind, crossplane.LabelComposite, p.isComposed)
		}
	}
	for _, name := range companions {
		save(s.served[name], "", p.isCompanion)
	}
	save(s.served[clusterRoles], "", extendsThePlanesRoles)
	save(s.served[clusterRoleBindings], "", bindsThePlanesRole)
	save(s.served[namespaces], "", func(namespace *unstructured.Unstructured) bool { return p.used.Has(namespace.GetName()) })
	return err
}

// study notes what an object of the plane's leads to, and wants every one.
func (p *part) study(object *unstructured.Unstructured) bool {
	p.homes.Insert(object.GetNamespace())
	p.noteNames(object.Object["spec"])
	for _, child := range slices.Concat(itemsOf(object.Object, "spec", "resourceRefs"), itemsOf(object.Object, "spec", "crossplane", "resourceRefs")) {
		p.composed.Insert((&unstructured.Unstructured{Object: child}).GroupVersionKind().GroupKind())
	}
	return true
}

// noteNames takes any field to be a reference if it is called like one, since every provider has its own.
func (p *part) noteNames(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			p.noteNames(item)
		}
	case map[string]any:
		for key, field := range value {
			name, isText := field.(string)
			if key = strings.ToLower(key); isText && (strings.HasSuffix(key, "name") || strings.HasSuffix(key, "namespace")) {
				p.mentioned.Insert(name)
			}
			p.noteNames(field)
		}
	}
}

// isComposed is false for what only inherits the marks, as a ReplicaSet does.
func (p *part) isComposed(object *unstructured.Unstructured) bool {
	controller := metav1.GetControllerOfNoCopy(object)
	return compose.ResourceName(object) != "" && (controller == nil || p.saved.Has(controller.UID))
}

func (p *part) isCompanion(object *unstructured.Unstructured) bool {
	namespace, name := object.GetNamespace(), object.GetName()
	switch {
	case name == "kube-root-ca.crt", text(object, "type") == "helm.sh/release.v1", namespace == p.own && (name == "monoplane-authority" || isTheCharts(object)):
		return false // These belong to the cluster, or to the installation.
	case p.homes.Has(namespace) && !strings.HasPrefix(namespace, "kube-"):
		return true
	}
	return (object.GetKind() == "Secret" || object.GetKind() == "ConfigMap") && p.mentioned.Has(name) && (p.mentioned.Has(namespace) || p.homes.Has(namespace))
}

func isTheCharts(object *unstructured.Unstructured) bool {
	labels := object.GetLabels()
	return labels["app.kubernetes.io/name"] == "monoplane" && labels["app.kubernetes.io/managed-by"] == "Helm"
}

func extendsThePlanesRoles(role *unstructured.Unstructured) bool {
	return !isTheCharts(role) && slices.ContainsFunc(slices.Collect(maps.Keys(role.GetLabels())), func(label string) bool {
		return strings.HasPrefix(label, "rbac.crossplane.io/aggregate-to-")
	})
}

func bindsThePlanesRole(binding *unstructured.Unstructured) bool {
	role := text(binding, "roleRef", "name")
	return strings.HasPrefix(role, "crossplane-") || role == "monoplane-approver"
}
