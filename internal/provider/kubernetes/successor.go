package kubernetes

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/cluster"
)

// Rehearse implements external.Rehearser.
func (objects) Rehearse(ctx context.Context, c *connection, _, successor resource) error {
	client, manifest, err := locate(ctx, c, successor)
	if err == nil {
		_, err = client.Apply(ctx, manifest.GetName(), manifest, applying(successor, metav1.DryRunAll))
	}
	return err
}

// Compare implements external.Comparer. An object of a cluster-scoped kind is the same whichever namespace is named.
func (objects) Compare(ctx context.Context, c *connection, former, wanted resource) (external.Likeness, error) {
	var uids [2]types.UID
	for i, r := range []resource{former, wanted} {
		uid, err := uidOf(ctx, c, r)
		if apierrors.IsNotFound(err) || errors.Is(err, cluster.ErrNotServed) {
			return external.Different, nil
		} else if err != nil {
			return external.Unsure, err
		}
		uids[i] = uid
	}
	if uids[0] == uids[1] {
		return external.Same, nil
	}
	return external.Different, nil
}

func uidOf(ctx context.Context, c *connection, r resource) (types.UID, error) {
	client, manifest, err := locate(ctx, c, r)
	if err != nil {
		return "", err
	}
	live, err := client.Get(ctx, manifest.GetName(), metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	return live.GetUID(), nil
}
