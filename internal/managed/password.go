package managed

import (
	"context"
	"crypto/rand"
	"encoding/base64"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed/config"
)

// mixedEnding satisfies the servers that want a password to have three sorts of character.
const mixedEnding = "x9Z"

// supplyPassword fills the key of a Secret with the password that the resource has, or else a random one,
// unless it has a value. The password is thereby stored before it is used.
func (l *look) supplyPassword(ctx context.Context, use config.SecretUse) error {
	secret, err := l.pass.Client.GetConfirmed(ctx, use.Secret)
	if err != nil || len(kube.SecretData(secret)[use.Key]) > 0 {
		return err
	}
	password := l.record.Supplied[use.Path]
	if password == "" || l.record.Tenant != l.tenant() {
		password = rand.Text() + mixedEnding
	}
	data := map[string]any{use.Key: base64.StdEncoding.EncodeToString([]byte(password))}
	if secret != nil {
		_, err = l.pass.Client.Patch(ctx, use.Secret, map[string]any{"metadata": map[string]any{"resourceVersion": secret.GetResourceVersion()}, "data": data})
		return err
	}
	object := l.pass.Object
	secret = use.Secret.Empty()
	secret.Object["data"] = data
	secret.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Name: object.GetName(), UID: object.GetUID()}})
	_, err = l.pass.Client.Create(ctx, secret)
	return err
}
