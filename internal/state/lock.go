package state

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/kube"
)

// A Place names an external resource, whichever object, scope or config reaches it.
type Place struct {
	// Provider is the group of the provider's cluster-scoped ProviderConfig.
	Provider string `json:"provider"`
	Server   string `json:"server"`
	Identity string `json:"identity,omitempty"`
}

func (p Place) secretName() string { return secretName("owner", p.Provider, p.Server, p.Identity) }

// A Lock names the owner of an external resource. Its JSON is a stored format.
type Lock struct {
	Place  Place `json:"place"`
	Holder Key   `json:"holder"`
	// Released is set if the holder has orphaned the resource, so that another may take it.
	Released bool `json:"released,omitempty"`

	secret *unstructured.Unstructured
}

// Bars reports whether the lock, which may be nil, keeps an object from owning the resource.
func (l *Lock) Bars(key Key) bool { return l != nil && l.Holder != key && !l.Released }

// Secret names the Secret that the lock is stored in.
func (l *Lock) Secret() kube.Ref { return kube.RefOf(l.secret) }

// LockOf returns the lock on a place, or nil if there is none.
func (s Store) LockOf(ctx context.Context, place Place) (*Lock, error) {
	if place.Identity == "" {
		return nil, nil
	}
	lock := &Lock{}
	var err error
	if lock.secret, err = s.read(ctx, place.secretName(), lock); lock.secret == nil {
		return nil, err
	}
	return lock, nil
}

// Take makes an object the owner of a place, unless another is: it then returns the lock that bars it.
// Of any number of callers at once, the API server lets one win.
func (s Store) Take(ctx context.Context, place Place, key Key) (*Lock, error) {
	if place.Identity == "" {
		return nil, nil
	}
	for {
		lock, err := s.LockOf(ctx, place)
		if err != nil || lock.Bars(key) {
			return lock, err
		}
		if lock == nil {
			lock = &Lock{Place: place}
		}
		lock.Holder, lock.Released = key, false
		err = s.saveLock(ctx, lock)
		if !apierrors.IsAlreadyExists(err) && !apierrors.IsConflict(err) {
			return nil, err
		}
	}
}

// Release lets other objects take a place, if this one holds it.
func (s Store) Release(ctx context.Context, place Place, key Key) error {
	lock, err := s.LockOf(ctx, place)
	if lock == nil || lock.Holder != key {
		return err
	}
	lock.Released = true
	return s.saveLock(ctx, lock)
}

// Unlock removes the lock on a place, if this object holds it.
func (s Store) Unlock(ctx context.Context, place Place, key Key) error {
	lock, err := s.LockOf(ctx, place)
	if lock == nil || lock.Holder != key {
		return err
	}
	// A deletion has no precondition on the version, so first keep others from taking the lock.
	lock.Released = false
	if err := s.saveLock(ctx, lock); err != nil {
		return err
	}
	return s.remove(ctx, lock.secret)
}

func (l *Lock) about() string {
	return l.Place.Identity + " on " + l.Place.Server + ": " + l.Holder.String()
}

func (s Store) saveLock(ctx context.Context, lock *Lock) error {
	_, err := s.write(ctx, lock.secret, lock.Place.secretName(), typeLock, lock.about(), lock)
	return err
}
