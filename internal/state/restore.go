package state

import (
	"encoding/base64"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/kube"
)

// RecordSelector is the field selector of the Secrets that hold records.
const RecordSelector = "type=" + typeRecord

// RecordIn returns the record that a Secret holds, or nil if it holds none that can be read.
func RecordIn(secret *unstructured.Unstructured) *Record {
	record := &Record{}
	if secret.Object["type"] != typeRecord || decode(kube.SecretData(secret), record) != nil {
		return nil
	}
	return record
}

// Rename edits a record or a lock for a plane in which objects, and perhaps servers, go by other names than they did.
// It leaves any other Secret alone, and one that is damaged to be reported by whoever needs it.
func Rename(secret *unstructured.Unstructured, uid, server func(string) string) error {
	var content any
	switch data := kube.SecretData(secret); secret.Object["type"] {
	case typeRecord:
		record := RecordIn(secret)
		if record == nil {
			return nil
		}
		record.UID, record.WarnedUID, record.Place.Server = uid(record.UID), uid(record.WarnedUID), server(record.Place.Server)
		content = record
	case typeLock:
		lock := &Lock{}
		if decode(data, lock) != nil || server(lock.Place.Server) == lock.Place.Server {
			return nil
		}
		lock.Place.Server = server(lock.Place.Server)
		secret.SetName(lock.Place.secretName())
		secret.SetAnnotations(map[string]string{annotationAbout: lock.about()})
		content = lock
	default:
		return nil
	}
	return put(secret, content)
}

// MarkCreating edits a record to say that a create has begun, which another plane may have done since it was copied.
func MarkCreating(secret *unstructured.Unstructured) error {
	record := RecordIn(secret)
	if record == nil {
		return nil
	}
	record.Phase = Creating
	return put(secret, record)
}

func put(secret *unstructured.Unstructured, content any) error {
	encoded, err := encode(content)
	if err != nil {
		return fmt.Errorf("cannot encode the state: %w", err)
	}
	return unstructured.SetNestedField(secret.Object, base64.StdEncoding.EncodeToString(encoded), "data", keyContent)
}
