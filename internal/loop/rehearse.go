package loop

import (
	"context"
	"log/slog"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/kube"
)

// Rehearse runs one pass over an object outside any loop, as a preview does with the client of a kube.Draft.
// It returns the pass's outcome, and how soon it asked for another, or zero.
func Rehearse(ctx context.Context, client *kube.Client, log *slog.Logger, spec Spec, object *unstructured.Unstructured) (again time.Duration, err error) {
	if spec.FieldManager != "" {
		client = client.As(spec.FieldManager)
	}
	l := &Loop{spec: spec, client: client, log: log.With("controller", spec.Name)}
	pass := newPass(l, &subject{}, client, object)
	err = pass.run(ctx)
	return pass.again, err
}
