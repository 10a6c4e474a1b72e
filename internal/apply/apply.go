// Package apply makes only the writes that are needed to bring a live object to a desired state.
//
// Object is a server-side apply that is skipped when it would change nothing; ConnectionSecret publishes
// connection details. Both know from the live object alone whether to write, so a restart writes nothing.
package apply

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/kube"
)

// AnnotationApplied holds a digest of what was last applied. Comparing values cannot replace it: the API server
// defaults and normalises them, and a field removed from an item of an atomic list looks like one it defaulted.
const AnnotationApplied = "monoplane.dev/applied"

// Object applies desired under a field manager, unless live, which is nil for an object that does not exist,
// already is what applying would make it. It returns the object as it then stands.
//
// The write fails with a conflict if the object has changed or appeared meanwhile, since it may not be the caller's.
func Object(ctx context.Context, client *kube.Client, manager string, desired, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	stamped, err := stamp(desired)
	if err != nil {
		return nil, err
	}
	if live != nil {
		if isCurrent(stamped, live, manager) {
			return live, nil
		}
		if live, err = takeOver(ctx, client, manager, stamped, live); err != nil {
			return nil, err
		}
		stamped.SetUID(live.GetUID())
		stamped.SetResourceVersion(live.GetResourceVersion())
	} else {
		// An apply that creates ignores the version, and no object that someone else has just created has this one.
		stamped.SetResourceVersion("1")
	}
	return client.As(manager).Apply(ctx, stamped)
}

// stamp returns a shallow copy with its own metadata, which carries the digest.
func stamp(desired *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	stamped := &unstructured.Unstructured{Object: maps.Clone(desired.Object)}
	metadata, annotations := cloneField(stamped.Object, "metadata"), map[string]any{}
	if old, ok := metadata["annotations"].(map[string]any); ok {
		maps.Copy(annotations, old)
	}
	metadata["annotations"] = annotations
	delete(annotations, AnnotationApplied)
	if stamped.GroupVersionKind() == kube.SecretKind {
		if err := foldStringData(stamped.Object); err != nil {
			return nil, err
		}
	}

	encoded, err := json.Marshal(stamped.Object)
	if err != nil {
		return nil, fmt.Errorf("cannot encode %s: %w", kube.RefOf(desired), err)
	}
	digest := sha256.Sum256(encoded)
	annotations[AnnotationApplied] = hex.EncodeToString(digest[:10])
	return stamped, nil
}

// foldStringData moves a Secret's stringData into data, where it can be compared and where a dropped key goes away.
// It refuses other values than strings, which the API server would quote in its error.
func foldStringData(secret map[string]any) error {
	data := cloneField(secret, "data")
	for key, value := range data {
		if _, ok := value.(string); !ok && value != nil {
			return fmt.Errorf("data.%s must be a base64 string", key)
		}
	}
	plain, _ := secret["stringData"].(map[string]any)
	for key, value := range plain {
		text, ok := value.(string)
		if !ok && value != nil {
			return fmt.Errorf("stringData.%s must be a string; quote or convert it", key)
		}
		data[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	delete(secret, "stringData")
	return nil
}

func cloneField(object map[string]any, field string) map[string]any {
	clone := map[string]any{}
	if old, ok := object[field].(map[string]any); ok {
		maps.Copy(clone, old)
	}
	object[field] = clone
	return clone
}
