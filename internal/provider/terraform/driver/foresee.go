package driver

import (
	"context"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/plugin"
)

// Foresee implements external.Foreseer with the provider's own plan.
func (h *Handler) Foresee(ctx context.Context, through external.Connection, r request) (planned external.Fields, err error) {
	err = h.with(ctx, through, r, func(s *session) error {
		p, err := s.plan(ctx, plugin.Object{})
		if err == nil {
			planned = s.Layout.Status(s.see(p.Object))
		}
		return err
	})
	return planned, err
}
