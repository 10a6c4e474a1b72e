// Package state keeps what must outlive a managed resource's status, UID and namespace, in Secrets
// in the plane's own namespace that have no owner.
//
// A Record belongs to one managed resource: what it made, and the secrets that went into it. A Lock
// belongs to one external resource, and names the managed resource that owns it. Tenants can write
// neither, so these, and nothing on the object itself, decide what may be changed or deleted.
package state

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/monoplane/monoplane/internal/kube"
)

const (
	formatVersion = 1

	typeRecord = "monoplane.dev/state"
	typeLock   = "monoplane.dev/owner"

	keyVersion = "version"
	keyContent = "content"

	// annotationAbout tells someone who lists the Secrets what each is for.
	annotationAbout = "monoplane.dev/about"
)

// A Store reads and writes records and locks.
type Store struct {
	Client    *kube.Client
	Namespace string
}

func secretName(prefix string, parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return prefix + "-" + hex.EncodeToString(sum[:16])
}

// read decodes a Secret into content, and returns nil only if the API server says that there is none.
func (s Store) read(ctx context.Context, name string, content any) (*unstructured.Unstructured, error) {
	ref := kube.SecretRef(s.Namespace, name)
	secret, err := s.Client.GetConfirmed(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("cannot read the state in %s: %w", ref, err)
	}
	if secret == nil {
		return nil, nil
	}
	if err := decode(kube.SecretData(secret), content); err != nil {
		return nil, fmt.Errorf("the state in %s %w", ref, err)
	}
	return secret, nil
}

func decode(data map[string][]byte, content any) error {
	version, err := strconv.Atoi(string(data[keyVersion]))
	if err == nil && version > formatVersion {
		return fmt.Errorf("has format %d, and this release reads up to %d: upgrade Monoplane", version, formatVersion)
	}
	// The decoder's own error could quote a password.
	if err != nil || json.Unmarshal(data[keyContent], content) != nil {
		return fmt.Errorf("is damaged (keys %q and %q): restore it from a backup", keyVersion, keyContent)
	}
	return nil
}

func encode(content any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false) // Escaped, a page of HTML could outgrow a Secret.
	err := encoder.Encode(content)
	return buffer.Bytes(), err
}

// write creates a Secret, or replaces the one that was read if nobody has changed it since.
// It does nothing if the content is the same.
func (s Store) write(ctx context.Context, read *unstructured.Unstructured, name, secretType, about string, content any) (*unstructured.Unstructured, error) {
	encoded, err := encode(content)
	if err != nil {
		return nil, err
	}
	if read != nil && bytes.Equal(kube.SecretData(read)[keyContent], encoded) {
		return read, nil
	}
	secret := &unstructured.Unstructured{Object: map[string]any{"type": secretType, "data": map[string]any{
		keyVersion: base64.StdEncoding.EncodeToString([]byte(strconv.Itoa(formatVersion))),
		keyContent: base64.StdEncoding.EncodeToString(encoded),
	}}}
	secret.SetGroupVersionKind(kube.SecretKind)
	secret.SetNamespace(s.Namespace)
	secret.SetName(name)
	secret.SetAnnotations(map[string]string{annotationAbout: about})
	send := s.Client.Create
	if read != nil {
		secret.SetResourceVersion(read.GetResourceVersion())
		secret.SetLabels(read.GetLabels())
		send = s.Client.Update
	}
	written, err := send(ctx, secret)
	if err != nil {
		return nil, fmt.Errorf("cannot store the state in %s: %w", kube.RefOf(secret), err)
	}
	return written, nil
}

func (s Store) remove(ctx context.Context, secret *unstructured.Unstructured) error {
	if secret == nil {
		return nil
	}
	if _, err := s.Client.Delete(ctx, secret, metav1.DeletePropagationBackground); err != nil {
		return fmt.Errorf("cannot remove the state in %s: %w", kube.RefOf(secret), err)
	}
	return nil
}
