package backup

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/dynamic"

	"github.com/monoplane/monoplane/internal/backup/archive"
	"github.com/monoplane/monoplane/internal/custody"
)

// Field managers. An object that has the first was created by a restore, and is not finished.
const (
	managerUnfinished = "monoplane-restoring"
	manager           = "monoplane-restore"
	planesManager     = "monoplane"
)

// annotationUnfinished gives managerUnfinished a field to own in an object that may have no other.
const annotationUnfinished = "monoplane.dev/restoring"

func hasManager(object *unstructured.Unstructured, name string) bool {
	return slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == name })
}

// retryFor is how long a new kind may take to be served, or a webhook to answer again.
const retryFor = 30 * time.Second

// retry also tries a refused write again until a time. Admission may not know a new kind yet, or have the right to read it.
func retry(ctx context.Context, refusedUntil time.Time, try func() error) error {
	deadline := time.Now().Add(retryFor)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := try()
		passing := apierrors.IsNotFound(err) || apierrors.IsConflict(err) || apierrors.IsInternalError(err) || apierrors.IsServiceUnavailable(err) ||
			apierrors.IsTooManyRequests(err) || apierrors.IsTimeout(err) || apierrors.IsServerTimeout(err) || apierrors.IsForbidden(err) && time.Now().Before(refusedUntil)
		if !passing || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}

func (r *restoring) client(item *item, object *unstructured.Unstructured) dynamic.ResourceInterface {
	return r.objects.Resource(item.Resource).Namespace(object.GetNamespace())
}

// create makes an object exist, and learns its UID. It has no owners yet, nor finalizers, so that it can be taken back without effect.
func (r *restoring) create(ctx context.Context, item *item) error {
	object, err := r.adapt(item)
	if err != nil {
		return err
	}
	theirs := item.resource() == crds && !custody.Ours(object)
	object.SetOwnerReferences(nil)
	object.SetFinalizers(nil)
	object.SetManagedFields(nil)
	if item.resource() == crds {
		loosen(object, r.custom[item.Name].version)
	}
	client := r.client(item, object)
	options := metav1.CreateOptions{FieldManager: managerUnfinished}
	if _, isCustom := r.custom[item.resource()]; isCustom {
		options.FieldValidation = metav1.FieldValidationStrict // An older plane would drop what it does not know.
	} else if len(object.GetLabels())+len(object.GetAnnotations()) == 0 {
		object.SetAnnotations(map[string]string{annotationUnfinished: "true"})
	}
	live, err := client.Create(ctx, object, options)
	replaced := true
	// The schema, quotas and policies are asked before the name is.
	if apierrors.IsAlreadyExists(err) || apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
		if existing, missing := client.Get(ctx, object.GetName(), metav1.GetOptions{}); missing == nil {
			live, replaced, err = r.meet(ctx, item, object, existing, theirs)
		}
	}
	if err != nil {
		return err
	}
	if replaced {
		item.version, item.hasStatus = live.GetResourceVersion(), reflect.DeepEqual(live.Object["status"], object.Object["status"])
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.uids[item.UID] = live.GetUID()
	return nil
}

// meet decides between an object that exists and the backup's. The plane keeps Kubernetes' own objects, which it may have
// been given for the new place, and the kinds that it defines itself, which may be newer.
func (r *restoring) meet(ctx context.Context, item *item, object, live *unstructured.Unstructured, theirs bool) (_ *unstructured.Unstructured, replaced bool, err error) {
	_, isCustom := r.custom[item.resource()]
	isOurs := hasManager(live, managerUnfinished) || item.resource() == crds && hasManager(live, manager) || r.belongsToLeftover(live)
	switch {
	case item.resource() == crds && (isOurs || theirs && custody.Ours(live)):
		keepVersions(live, object)
		object.SetResourceVersion(live.GetResourceVersion())
		live, err = r.client(item, object).Update(ctx, object, metav1.UpdateOptions{FieldManager: managerUnfinished})
		return live, true, err
	case isOurs || isCustom:
		if !isOurs && !isThePlanesOwn(live) && !sameContent(live, object) {
			r.note("%s was there already, and is replaced by the backup's", item)
		}
		return live, true, nil
	case item.resource() == namespaces:
		if merged := labels.Merge(object.GetLabels(), live.GetLabels()); len(merged) > len(live.GetLabels()) {
			live.SetLabels(merged)
			live, err = r.client(item, object).Update(ctx, live, metav1.UpdateOptions{FieldManager: manager})
		}
	case !reflect.DeepEqual(live.Object["data"], object.Object["data"]) && !isAccountToken(object):
		r.note("%s was there already, with other data, and is kept as it was", item)
	}
	return live, false, err
}

func (r *restoring) finish(ctx context.Context, item *item) error {
	if item.version == "" {
		return nil
	}
	object, err := r.adapt(item)
	if err != nil {
		return err
	}
	client := r.client(item, object)
	if item.resource() == crds {
		live, err := client.Get(ctx, object.GetName(), metav1.GetOptions{})
		if err != nil {
			return err
		}
		keepVersions(live, object)
		item.version = live.GetResourceVersion()
	}
	lost := r.dropLostOwners(item, object)
	if len(object.GetManagedFields()) == 0 {
		object.SetManagedFields([]metav1.ManagedFieldsEntry{{}}) // This clears them, where none would keep them.
	}
	if err = r.finishStatus(ctx, item, object); err == nil {
		object.SetResourceVersion(item.version)
		_, err = client.Update(ctx, object, metav1.UpdateOptions{FieldManager: manager})
	}
	if apierrors.IsConflict(err) {
		if live, err := client.Get(ctx, object.GetName(), metav1.GetOptions{}); err == nil {
			item.version = live.GetResourceVersion()
		}
	}
	if err == nil && len(lost) > 0 {
		r.note("%s no longer belongs to %s %s, which is not in the backup", item, lost[0].Kind, lost[0].Name)
	}
	return err
}

// finishStatus leaves the status of Kubernetes' own kinds to its controllers.
func (r *restoring) finishStatus(ctx context.Context, item *item, object *unstructured.Unstructured) error {
	if _, isCustom := r.custom[item.resource()]; !isCustom || item.hasStatus || object.Object["status"] == nil {
		return nil
	}
	object.SetResourceVersion(item.version)
	live, err := r.client(item, object).UpdateStatus(ctx, object, metav1.UpdateOptions{FieldManager: manager})
	switch {
	case err == nil:
		item.version = live.GetResourceVersion()
	case !apierrors.IsNotFound(err): // Without the subresource, the status goes with the rest.
		return err
	}
	return nil
}

// deleteAgain asks for the deletions that were under way, since no object can be created as deleted.
// Their finalizers hold them until the plane is resumed.
func (r *restoring) deleteAgain(ctx context.Context) error {
	return each(ctx, r.items, func(item *item) bool { return item.Deleted }, func(ctx context.Context, item *item) error {
		err := r.objects.Resource(item.Resource).Namespace(item.Namespace).Delete(ctx, item.Name, metav1.DeleteOptions{})
		if apierrors.IsForbidden(err) || apierrors.IsConflict(err) {
			r.note("%s was being deleted. Delete it again before you resume, or what it managed may be made anew: %v", item, err)
		} else if !apierrors.IsNotFound(err) {
			return err
		}
		return nil
	})
}

// ownAuthority returns what a cluster trusts the plane's webhooks by. The embedded server needs none.
func (r *restoring) ownAuthority(ctx context.Context) (string, error) {
	if r.Mode == archive.Up {
		return "", nil
	}
	configuration, err := r.typed.AdmissionregistrationV1().ValidatingWebhookConfigurations().Get(ctx, "monoplane", metav1.GetOptions{})
	if err == nil && len(configuration.Webhooks) == 0 {
		err = errors.New("there are none")
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the plane's webhooks: %w", err)
	}
	return base64.StdEncoding.EncodeToString(configuration.Webhooks[0].ClientConfig.CABundle), nil
}
