// Package pause keeps a plane's controllers from running between the start of a restore and `monoplane resume`.
//
// The pause is a ConfigMap, so it outlasts restarts and changes of leader. A restore calls Begin, and writes nothing
// else until AwaitStop returns. The plane runs its controllers through Supervise.
package pause

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"

	"github.com/monoplane/monoplane/internal/kube"
)

// The ConfigMap, in a namespace that clients know without being told the plane's.
const (
	Namespace = metav1.NamespacePublic
	Name      = "monoplane-restore"
)

// Ref names the ConfigMap.
var Ref = kube.Ref{Kind: corev1.SchemeGroupVersion.WithKind("ConfigMap"), Namespace: Namespace, Name: Name}

// Keys of the ConfigMap.
const (
	// KeyPhase holds a Phase.
	KeyPhase  = "phase"
	keyBackup = "backup"
	// keyStopped is set by the plane once no controller runs.
	keyStopped = "stopped"
)

const stopTimeout = 2 * time.Minute

// A Phase is how far a restore has come.
type Phase string

// The phases, in order.
const (
	Writing Phase = "Writing"
	// Deleting is asking again for the deletions that were under way.
	Deleting Phase = "Deleting"
	Restored Phase = "Restored"
)

// A Pause is the ConfigMap as it was read.
type Pause struct {
	client kubernetes.Interface
	stored *corev1.ConfigMap
}

// Get returns nil if the plane is not paused.
func Get(ctx context.Context, client kubernetes.Interface) (*Pause, error) {
	stored, err := client.CoreV1().ConfigMaps(Namespace).Get(ctx, Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot tell whether the plane is paused: %w", err)
	}
	return &Pause{client, stored}, nil
}

// Begin pauses a plane for the restore of the backup with a checksum. It fails if the plane is paused already.
func Begin(ctx context.Context, client kubernetes.Interface, backup string) (*Pause, error) {
	stored, err := client.CoreV1().ConfigMaps(Namespace).Create(ctx, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: Name}, Data: map[string]string{keyBackup: backup, KeyPhase: string(Writing)},
	}, metav1.CreateOptions{})
	if err != nil {
		return nil, fmt.Errorf("cannot pause the plane: %w", err)
	}
	return &Pause{client, stored}, nil
}

// Backup is the checksum of the backup that is restored.
func (p *Pause) Backup() string { return p.stored.Data[keyBackup] }

// Phase is how far that has come.
func (p *Pause) Phase() Phase { return Phase(p.stored.Data[KeyPhase]) }

// Advance records the next phase.
func (p *Pause) Advance(ctx context.Context, phase Phase) error {
	return p.set(ctx, KeyPhase, string(phase))
}

func (p *Pause) set(ctx context.Context, key, value string) error {
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q},"data":{%q:%q}}`, p.stored.UID, key, value)
	stored, err := p.client.CoreV1().ConfigMaps(Namespace).Patch(ctx, Name, types.MergePatchType, patch, metav1.PatchOptions{})
	if err != nil {
		return fmt.Errorf("cannot write the ConfigMap %s/%s: %w", Namespace, Name, err)
	}
	p.stored = stored
	return nil
}

// AwaitStop returns once the plane has said that no controller runs.
func (p *Pause) AwaitStop(ctx context.Context) error {
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, stopTimeout, true, func(ctx context.Context) (bool, error) {
		now, err := Get(ctx, p.client)
		if err == nil && now == nil {
			err = errors.New("the pause was lifted meanwhile")
		}
		return err == nil && now.stored.Data[keyStopped] != "", err
	})
	if wait.Interrupted(err) {
		return errors.New("the plane has not stopped its controllers: see that Monoplane runs there, leads, and is no older than this program")
	}
	return err
}

// Publish lets every user read the pause, for as long as it lasts, so that `monoplane why` can tell them of it.
func (p *Pause) Publish(ctx context.Context) error {
	meta := metav1.ObjectMeta{Name: Name, OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: Name, UID: p.stored.UID}}}
	_, err := p.client.RbacV1().Roles(Namespace).Create(ctx, &rbacv1.Role{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"configmaps"}, ResourceNames: []string{Name}, Verbs: []string{"get"}},
	}}, metav1.CreateOptions{})
	if err == nil || apierrors.IsAlreadyExists(err) {
		_, err = p.client.RbacV1().RoleBindings(Namespace).Create(ctx, &rbacv1.RoleBinding{
			ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: Name}, Subjects: []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: "system:authenticated"}},
		}, metav1.CreateOptions{})
	}
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// End lets the controllers run, unless the restore is unfinished.
func (p *Pause) End(ctx context.Context) error {
	if p.Phase() != Restored {
		return errors.New("the restore has not finished, and what it lacks would be made a second time: run 'monoplane restore' again, with the same backup")
	}
	return p.client.CoreV1().ConfigMaps(Namespace).Delete(ctx, Name, *metav1.NewPreconditionDeleteOptions(string(p.stored.UID)))
}
