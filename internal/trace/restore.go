package trace

import (
	"context"

	"github.com/monoplane/monoplane/internal/backup/pause"
	"github.com/monoplane/monoplane/internal/cause"
)

// PlanePaused is the reason while a restore keeps all controllers from running.
const PlanePaused cause.Reason = "PlanePaused"

// planePaused finds nothing for a caller who may not read the pause, which anyone may while it lasts.
func (s *search) planePaused(ctx context.Context) []Finding {
	name := cause.Object{APIVersion: "v1", Kind: "ConfigMap", Namespace: pause.Namespace, Name: pause.Name}
	paused, err := s.source.Get(ctx, name)
	if err != nil || paused == nil {
		return nil
	}
	found := Finding{
		Reason: PlanePaused, About: name, Path: []cause.Object{s.diagnosis.Object},
		Summary: "The plane was restored from a backup, and is paused",
		Message: "Nothing is reconciled, and every status is as it was when the backup was taken",
		Next:    "Have an administrator stop the plane that the backup came from, for good, and then run: monoplane resume",
	}
	if pause.Phase(text(paused, "data", pause.KeyPhase)) != pause.Restored {
		found.Summary = "The plane is being restored from a backup, and is paused"
		found.Next = "Wait for 'monoplane restore' to end or, if it was interrupted, have an administrator run it again"
	}
	return []Finding{found}
}
