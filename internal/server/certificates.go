package server

import (
	"context"
	"time"

	"k8s.io/utils/clock"

	"github.com/monoplane/monoplane/internal/kubeconfig"
	"github.com/monoplane/monoplane/internal/pki"
)

const renewalInterval = time.Hour

// renewCertificates replaces the files of those that are missing or due. The API server watches the files.
func (s *Server) renewCertificates() error {
	now := s.options.Clock.Now()
	authority, err := pki.Create(s.options.Dir.PKI(), now)
	if err != nil {
		return err
	}
	if err := authority.RenewServing(s.listener.hosts(), now); err != nil {
		return err
	}
	return kubeconfig.RenewAdmin(s.options.Dir, authority, s.listener.addresses(), now)
}

func (s *Server) keepRenewing(ctx context.Context, ticker clock.Ticker) {
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C():
			if err := s.renewCertificates(); err != nil {
				s.options.Logger.Warn("Cannot renew certificates; trying again in an hour", "err", err)
			}
		}
	}
}
