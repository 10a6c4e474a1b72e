package approval

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
)

const (
	keySecret = "approval-key"
	// ofTheBrake is a value of the index, beside digests and the UIDs of holders.
	ofTheBrake = "brake"
)

// openApprovals files those that are not finished.
var openApprovals = &kube.Index{Values: func(object *unstructured.Unstructured) []string {
	if function.Field[string](object.Object, "status", "finishedAt") != "" {
		return nil
	}
	values := []string{function.Field[string](object.Object, "spec", "digest")}
	if function.Field[string](object.Object, "spec", "brake") != "" {
		values = append(values, ofTheBrake)
	}
	for _, item := range function.Field[[]any](object.Object, "spec", "changes") {
		change, _ := item.(function.Object)
		holder := function.Field[string](change, "composite", "uid")
		if holder == "" {
			holder = function.Field[string](change, "object", "uid")
		}
		values = append(values, holder)
	}
	slices.Sort(values)
	return slices.Compact(values)
}}

type decoded struct {
	from *unstructured.Unstructured
	*api.Approval
}

// open returns Approvals that are shared, and must not be changed.
func (g *Gate) open(ctx context.Context, client *kube.Client, value string) ([]*api.Approval, error) {
	objects, err := client.ListByIndex(ctx, api.ApprovalGroupVersionKind, openApprovals, value)
	if err != nil {
		return nil, fmt.Errorf("cannot read the Approvals: %w", err)
	}
	all := make([]*api.Approval, len(objects))
	for i, object := range objects {
		// Each holder of a long list would otherwise decode all of it.
		if known, found := g.decoded.Load(object.GetName()); found && known.(decoded).from == object {
			all[i] = known.(decoded).Approval
			continue
		}
		if all[i], err = kube.Decode[api.Approval](object); err != nil {
			return nil, err
		}
		if all[i].Spec.Brake != "" {
			g.decoded.Store(object.GetName(), decoded{object, all[i]})
		}
	}
	return all, nil
}

// digest is keyed, so that whoever reads an Approval cannot test guesses at a secret value.
func (g *Gate) digest(ctx context.Context, client *kube.Client, values ...any) (string, error) {
	key, err := g.key(ctx, client.Untracked())
	if err != nil {
		return "", fmt.Errorf("cannot get the key of approvals from Secret %s/%s: %w", g.options.Namespace, keySecret, err)
	}
	sum := hmac.New(sha256.New, key)
	if err := json.NewEncoder(sum).Encode(values); err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

func (g *Gate) key(ctx context.Context, client *kube.Client) ([]byte, error) {
	ref := kube.SecretRef(g.options.Namespace, keySecret)
	secret, err := client.GetConfirmed(ctx, ref)
	if secret == nil && err == nil {
		secret = ref.Empty()
		secret.Object["type"], secret.Object["immutable"], secret.Object["stringData"] = "monoplane.dev/approval-key", true, map[string]any{"key": rand.Text()}
		if secret, err = client.Create(ctx, secret); apierrors.IsAlreadyExists(err) {
			secret, err = client.GetLive(ctx, ref)
		}
	}
	return kube.SecretData(secret)["key"], err
}

// ask stores a new Approval. Its name follows from its digest, so two who ask at once get the same one.
func ask(ctx context.Context, client *kube.Client, prefix string, spec api.ApprovalSpec) (*api.Approval, error) {
	base := fmt.Sprintf("%s-%.8s", strings.ToLower(prefix), spec.Digest)
	for n := 1; ; n++ {
		ref := kube.Ref{Kind: api.ApprovalGroupVersionKind, Name: base}
		if n > 1 {
			ref.Name = fmt.Sprint(base, "-", n)
		}
		stored, err := client.Get(ctx, ref)
		if stored == nil && err == nil {
			if stored, err = encode(&api.Approval{ObjectMeta: metav1.ObjectMeta{Name: ref.Name}, Spec: spec, Status: api.ApprovalStatus{Phase: api.Pending}}); err != nil {
				return nil, err
			}
			if stored, err = client.Create(ctx, stored); apierrors.IsAlreadyExists(err) {
				stored, err = client.GetLive(ctx, ref)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("it needs approval, and %s cannot be stored: %w", ref, err)
		}
		if stored == nil {
			continue
		}
		if a, err := kube.Decode[api.Approval](stored); err != nil || a.Open() && a.Spec.Digest == spec.Digest {
			return a, err
		}
	}
}

func encode(a *api.Approval) (*unstructured.Unstructured, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(a)
	object := &unstructured.Unstructured{Object: content}
	if err == nil {
		object.SetGroupVersionKind(api.ApprovalGroupVersionKind)
	}
	return object, err
}

// SetStatus writes an Approval's status. It fails with a conflict if the Approval has changed since it was read.
func SetStatus(ctx context.Context, client *kube.Client, a *api.Approval, status api.ApprovalStatus) (*api.Approval, error) {
	next := *a
	next.Status = status
	object, err := encode(&next)
	if err == nil {
		object, err = client.Update(ctx, object)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot record that Approval %s is %s: %w", a.Name, status.Phase, err)
	}
	return kube.Decode[api.Approval](object)
}

// Finish turns an Approval into a record.
func Finish(ctx context.Context, client *kube.Client, a *api.Approval, phase api.Phase) error {
	status := a.Status
	status.Phase, status.FinishedAt = phase, new(metav1.Now())
	_, err := SetStatus(ctx, client, a, status)
	return err
}

func readLive(ctx context.Context, client *kube.Client, a *api.Approval) (*api.Approval, error) {
	object, err := client.GetLive(ctx, kube.Ref{Kind: api.ApprovalGroupVersionKind, Name: a.Name})
	if object == nil || object.GetUID() != a.UID {
		return nil, err
	}
	return kube.Decode[api.Approval](object)
}
