package backup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/backup/archive"
	"github.com/monoplane/monoplane/internal/state"
)

// checkTarget refuses a plane that the restore would harm. It writes nothing.
func (r *restoring) checkTarget(ctx context.Context) error {
	if err := r.checkEmpty(ctx); err != nil {
		return err
	}
	return errors.Join(r.checkDeletions(ctx), r.checkNamesakes(ctx))
}

// checkEmpty keeps two planes' records from being mixed, and a package's program from running through the pause.
func (r *restoring) checkEmpty(ctx context.Context) error {
	if !r.serves(definitions) {
		return errors.New("this server does not have Monoplane's kinds: install Monoplane there first")
	}
	asked := map[kind]metav1.ListOptions{r.served[secrets]: {FieldSelector: state.RecordSelector}, r.served[definitions]: {Limit: 1}}
	for _, kind := range r.served {
		if kind.acts {
			asked[kind] = metav1.ListOptions{Limit: 1}
		}
	}
	for _, kind := range slices.SortedFunc(maps.Keys(asked), func(a, b kind) int { return strings.Compare(a.String(), b.String()) }) {
		list, err := r.objects.Resource(kind.resource).List(ctx, asked[kind])
		if err != nil {
			return fmt.Errorf("cannot tell whether the plane is empty: %w", err)
		}
		if len(list.Items) > 0 {
			return fmt.Errorf("the plane is in use, since it has %s %s: restore into a new plane", kind.name, list.Items[0].GetName())
		}
	}
	return nil
}

// checkDeletions keeps a deletion that was under way there from taking a namesake here.
func (r *restoring) checkDeletions(ctx context.Context) error {
	for _, item := range r.items {
		if kind, served := r.served[item.resource()]; item.Deleted && served {
			if _, err := r.objects.Resource(kind.resource).Namespace(item.Namespace).Get(ctx, item.Name, metav1.GetOptions{}); err == nil {
				return fmt.Errorf("%s was being deleted, and this plane has its own, which would be deleted too: pass --without %[1]s", item)
			} else if !apierrors.IsNotFound(err) {
				return err
			}
		}
	}
	return nil
}

// checkNamesakes keeps the backup from replacing what somebody has put in this plane, such as a config for the new place.
func (r *restoring) checkNamesakes(ctx context.Context) error {
	byResource := map[string]map[string]*item{}
	for _, next := range r.items {
		if _, isCustom := r.custom[next.resource()]; isCustom && r.serves(next.resource()) {
			if byResource[next.resource()] == nil {
				byResource[next.resource()] = map[string]*item{}
			}
			byResource[next.resource()][next.String()] = next
		}
	}
	var differing []*item
	for _, name := range slices.Sorted(maps.Keys(byResource)) {
		resource := r.served[name].resource
		list, err := r.objects.Resource(resource.GroupResource().WithVersion(r.custom[name].version)).List(ctx, metav1.ListOptions{})
		if apierrors.IsNotFound(err) {
			list, err = r.objects.Resource(resource).List(ctx, metav1.ListOptions{})
		}
		if err != nil {
			return fmt.Errorf("cannot read the plane's %s: %w", name, err)
		}
		for _, live := range list.Items {
			item := byResource[name][archive.Object{Resource: resource, Namespace: live.GetNamespace(), Name: live.GetName()}.String()]
			if item == nil || isThePlanesOwn(&live) {
				continue
			}
			if object, err := decode(item); err != nil || !sameContent(object, &live) {
				differing = append(differing, item)
			}
		}
	}
	if len(differing) > 0 {
		return fmt.Errorf("this plane has its own %s, unlike the backup's, so nothing was written: delete each to get the backup's, or keep it with --without", some(differing))
	}
	return nil
}

// isThePlanesOwn reports whether nobody but the plane has written to an object, as with a default that it makes.
func isThePlanesOwn(object *unstructured.Unstructured) bool {
	entries := object.GetManagedFields()
	return len(entries) > 0 && !slices.ContainsFunc(entries, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager != planesManager })
}

func sameContent(a, b *unstructured.Unstructured) bool {
	content := func(object *unstructured.Unstructured) map[string]any {
		fields := maps.Clone(object.Object)
		maps.DeleteFunc(fields, func(key string, _ any) bool { return key == "apiVersion" || key == "metadata" || key == "status" })
		return fields
	}
	return reflect.DeepEqual(content(a), content(b))
}
