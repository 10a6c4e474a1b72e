package standin

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/monoplane/monoplane/internal/identity"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

// annotationCopied lists the annotations that came from the runtime config, so that one taken out of it goes away.
const annotationCopied = "monoplane.dev/runtime-annotations"

// keepAccount makes the service account that the runtime config describes. One that the plane made goes with the last Provider.
func (w *work) keepAccount(ctx context.Context) error {
	wanted, err := identity.Wanted(ctx, w.Client, w.Namespace, w.substitute)
	if err != nil || wanted == nil {
		return err
	}
	ref := kube.Ref{Kind: identity.AccountKind, Namespace: w.Namespace, Name: wanted.Name}
	live, err := w.Client.Get(ctx, ref)
	switch {
	case err != nil || wanted.Given && live != nil:
		return err
	case wanted.Given:
		return loop.Waiting(fmt.Errorf("%s, which the runtime config names, does not exist: create it", ref))
	}
	account, write := ref.Empty(), w.Client.Create
	if live != nil {
		account, write = live.DeepCopy(), w.Client.Update
	}
	annotations := account.GetAnnotations()
	for key := range strings.SplitSeq(annotations[annotationCopied], ",") {
		delete(annotations, key)
	}
	delete(annotations, annotationCopied)
	if annotations = labels.Merge(annotations, wanted.Annotations); len(wanted.Annotations) > 0 {
		annotations[annotationCopied] = strings.Join(slices.Sorted(maps.Keys(wanted.Annotations)), ",")
	}
	if len(annotations) == 0 {
		annotations = nil
	}
	account.SetAnnotations(annotations)
	if len(wanted.Labels) > 0 {
		account.SetLabels(labels.Merge(account.GetLabels(), wanted.Labels))
	}
	// An account with no owner is somebody's own, and one that has owners must not go with them while it is used here.
	if live == nil || len(live.GetOwnerReferences()) > 0 {
		w.own(account)
	}
	if reflect.DeepEqual(account, live) {
		return nil
	}
	if _, err := write(ctx, account); err != nil {
		return fmt.Errorf("cannot write %s: %w", ref, lostIfExists(err))
	}
	return nil
}
