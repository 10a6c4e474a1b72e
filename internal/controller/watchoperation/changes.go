package watchoperation

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	ops "github.com/monoplane/monoplane/api/ops/v1alpha1"
	"github.com/monoplane/monoplane/internal/controller/operation/series"
)

// A change is a resource that is not as it was last handled. Its digest is empty if it no longer matches.
type change struct{ namespace, name, version, digest string }

func (c change) key() string { return path.Join(c.namespace, c.name) }

// digests are by object. The client's cache never edits one, so a digest holds for as long as its object is there.
type digests map[*unstructured.Unstructured]string

// refresh returns the digests of the objects, working out only those that are not known.
func (d digests) refresh(objects []*unstructured.Unstructured) digests {
	current := make(digests, len(objects))
	for _, object := range objects {
		if current[object] = d[object]; current[object] == "" {
			current[object] = contentDigest(object)
		}
	}
	return current
}

// contentDigest leaves out who wrote what: an Operation that applies what a resource already says changes that,
// and must not call for another.
func contentDigest(object *unstructured.Unstructured) string {
	content := object.DeepCopy()
	content.SetManagedFields(nil)
	content.SetResourceVersion("")
	return digestOf(content.Object, 12)
}

func digestOf[Content map[string]any | []string](content Content, length int) string {
	encoded, _ := json.Marshal(content) // It holds nothing that JSON cannot.
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])[:length]
}

// changesSince lists what is gone and then what has waited longest, so that a restless resource starves no other.
func changesSince(handled map[string]string, current digests) []change {
	gone := maps.Clone(handled)
	var present []change
	for _, object := range slices.SortedFunc(maps.Keys(current), series.ByVersion) {
		found := change{object.GetNamespace(), object.GetName(), object.GetResourceVersion(), current[object]}
		delete(gone, found.key())
		if handled[found.key()] != found.digest {
			present = append(present, found)
		}
	}
	var changes []change
	for _, key := range slices.Sorted(maps.Keys(gone)) {
		namespace, name := path.Split(key)
		changes = append(changes, change{namespace: strings.TrimSuffix(namespace, "/"), name: name, version: ops.ResourceVersionDeleted})
	}
	return append(changes, present...)
}
