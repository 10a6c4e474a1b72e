package backup

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"

	approval "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/state"
)

// adapt returns an item as it is to be in this plane, with the new UIDs that are known so far.
//
// A UID that has become a name, a label or a parameter stays as it is: external resources may be known by it.
func (r *restoring) adapt(item *item) (*unstructured.Unstructured, error) {
	object, err := decode(item)
	if err != nil {
		return nil, err
	}
	if r.custom[item.resource()].composite {
		compose.KeepFirstUID(object)
	}
	if item.hold != nil {
		if err := item.hold(object); err != nil {
			return nil, err
		}
	}
	restartGenerations(object)
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	r.renameOwnersFields(object)
	switch item.resource() {
	case crds:
		r.readdress(object)
	case secrets:
		err = r.adaptSecret(object)
	case approvals:
		r.closeApproval(object)
	case "services":
		if text(object, "spec", "clusterIP") != corev1.ClusterIPNone {
			unstructured.RemoveNestedField(object.Object, "spec", "clusterIP")
			unstructured.RemoveNestedField(object.Object, "spec", "clusterIPs")
		}
	}
	if item.Resource.Resource == "providerconfigusages" {
		object.SetName(r.renamed(item.Name)) // It is named after its managed resource's UID.
	}
	compose.RenameReferences(object.Object, r.renamed)
	return object, err
}

func (r *restoring) successor(uid types.UID) (types.UID, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	successor, found := r.uids[uid]
	return successor, found && uid != ""
}

// renamed returns a UID's successor, or the UID if it has none.
func (r *restoring) renamed(uid string) string {
	if successor, found := r.successor(types.UID(uid)); found {
		return string(successor)
	}
	return uid
}

// dropLostOwners returns the owners that the plane does not have. Left in place, they would have the object deleted.
func (r *restoring) dropLostOwners(item *item, object *unstructured.Unstructured) (lost []metav1.OwnerReference) {
	var former metav1.PartialObjectMetadata
	_ = json.Unmarshal(item.JSON, &former) // The archive's reader has done the same.
	var kept []metav1.OwnerReference
	for _, owner := range former.OwnerReferences {
		if uid, found := r.successor(owner.UID); found {
			owner.UID = uid
			kept = append(kept, owner)
		} else {
			lost = append(lost, owner)
		}
	}
	object.SetOwnerReferences(kept)
	return lost
}

// renameOwnersFields follows the owners in the managed fields, where each is keyed by its UID.
func (r *restoring) renameOwnersFields(object *unstructured.Unstructured) {
	key := func(uid string) string { return `k:{"uid":"` + uid + `"}` }
	for _, entry := range itemsOf(object.Object, "metadata", "managedFields") {
		field, _, _ := unstructured.NestedFieldNoCopy(entry, "fieldsV1", "f:metadata", "f:ownerReferences")
		owners, _ := field.(map[string]any)
		for _, owner := range object.GetOwnerReferences() {
			if held, found := owners[key(string(owner.UID))]; found {
				delete(owners, key(string(owner.UID)))
				owners[key(r.renamed(string(owner.UID)))] = held
			}
		}
	}
}

// restartGenerations has a status be as current, or as stale, for the first generation as it was for the last.
func restartGenerations(object *unstructured.Unstructured) {
	status, _ := object.Object["status"].(map[string]any)
	for _, holder := range append(itemsOf(status, "conditions"), status) {
		if observed, set := holder["observedGeneration"].(int64); set && observed == object.GetGeneration() {
			holder["observedGeneration"] = int64(1)
		} else if set {
			holder["observedGeneration"] = int64(0)
		}
	}
}

func isAccountToken(secret *unstructured.Unstructured) bool {
	return text(secret, "type") == string(corev1.SecretTypeServiceAccountToken)
}

func (r *restoring) adaptSecret(secret *unstructured.Unstructured) error {
	if isAccountToken(secret) {
		// The token names the account's former UID. Kubernetes issues another.
		unstructured.RemoveNestedField(secret.Object, "metadata", "annotations", corev1.ServiceAccountUIDKey)
		delete(secret.Object, "data")
	}
	if secret.GetNamespace() != r.backup.Namespace || !strings.HasPrefix(text(secret, "type"), "monoplane.dev/") {
		return nil
	}
	secret.SetNamespace(r.Namespace)
	// A cluster is named after its kube-system. What Objects and Releases made in the plane itself has come along.
	return state.Rename(secret, r.renamed, func(server string) string {
		if r.formerSystem == "" {
			return server
		}
		return strings.Replace(server, string(r.formerSystem), r.renamed(string(r.formerSystem)), 1)
	})
}

// closeApproval makes a record of an open Approval. Its digest covers the former UIDs, so the change is asked about again.
// One with which the brake holds changes stays open: it goes by the UIDs that it lists, and too few may be left to trip it again.
func (r *restoring) closeApproval(object *unstructured.Unstructured) {
	for _, change := range itemsOf(object.Object, "spec", "changes") {
		if uid, set := change["partOf"].(string); set {
			change["partOf"] = r.renamed(uid)
		}
	}
	decisions := itemsOf(object.Object, "spec", "decisions")
	approved := len(decisions) > 0 && decisions[len(decisions)-1]["verdict"] == string(approval.Approved)
	if text(object, "status", "finishedAt") != "" || text(object, "spec", "brake") != "" && !approved {
		return
	}
	phase := approval.Withdrawn
	switch approval.Phase(text(object, "status", "phase")) {
	case approval.Rejected:
		phase = approval.Rejected
	case approval.Applying:
		phase = approval.Interrupted
	}
	// The status is an object, or absent.
	_ = unstructured.SetNestedField(object.Object, string(phase), "status", "phase")
	_ = unstructured.SetNestedField(object.Object, r.backup.TakenAt.UTC().Format(time.RFC3339), "status", "finishedAt")
}
