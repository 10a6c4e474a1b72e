package backup

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/internal/backup/archive"
	"github.com/monoplane/monoplane/internal/custody"
)

// choose picks the items, and refuses a backup that the plane has no kinds for.
func (r *restoring) choose(without []string) error {
	unmatched, versions := slices.Clone(without), map[string]string{}
	for _, object := range r.backup.Objects {
		names := func(pattern string) bool { return strings.HasPrefix(object.String()+"/", pattern+"/") }
		item := &item{Object: object, wave: waveOf(object)}
		if slices.ContainsFunc(without, names) {
			unmatched, r.omitted = slices.DeleteFunc(unmatched, names), append(r.omitted, item)
			continue
		}
		if wanted, err := r.wants(item); err != nil {
			return fmt.Errorf("%s: %w", item, err)
		} else if wanted {
			r.items, versions[item.resource()] = append(r.items, item), item.Resource.Version
		}
	}
	if len(unmatched) > 0 {
		return fmt.Errorf("--without %s names nothing in the backup: pass RESOURCE.GROUP, with /NAMESPACE, /NAME or both", unmatched[0])
	}
	var unserved []string
	for _, resource := range slices.Sorted(maps.Keys(versions)) {
		if kind, defined := r.custom[resource]; defined {
			kind.version = versions[resource]
			r.custom[resource] = kind
		} else if !r.serves(resource) {
			unserved = append(unserved, resource)
		}
	}
	if len(unserved) > 0 {
		return fmt.Errorf("the backup has objects of %s, which this plane does not serve: install what does, or leave each out with --without", strings.Join(unserved, ", "))
	}
	return r.holdWorkUnderWay()
}

// wants leaves out what the plane makes again for itself, and what would mean more here than it did there.
func (r *restoring) wants(item *item) (bool, error) {
	moved := item.resource() == secrets && item.Namespace == r.backup.Namespace && r.Namespace != r.backup.Namespace
	if item.resource() == namespaces && item.Name == metav1.NamespaceSystem && r.backup.Mode == archive.Up {
		r.formerSystem = item.UID
	}
	if !moved && !slices.Contains([]string{crds, validatingWebhooks, mutatingWebhooks, clusterRoleBindings}, item.resource()) {
		return true, nil
	}
	object, err := decode(item)
	if err != nil {
		return false, err
	}
	switch item.resource() {
	case crds:
		r.custom[item.Name] = customKind{claim: hasCategory(object, "claim"), composite: hasCategory(object, "composite"), managed: custody.IsManaged(object)}
	case secrets:
		// Certificates name their namespace.
		return object.GetLabels()["monoplane.dev/certificate"] == "", nil
	case clusterRoleBindings:
		role := text(object, "roleRef", "name")
		if r.backup.Mode == archive.Up && r.Mode == archive.Cluster && item.Name != role && slices.Contains([]string{"cluster-admin", "admin", "edit", "view"}, role) {
			r.note("%s is left out, since here it would grant %s over a whole cluster", item, role)
			return false, nil
		}
	default:
		// A provider's webhook would refuse every write until the provider runs.
		return custody.Owner(object) == nil, nil
	}
	return true, nil
}
