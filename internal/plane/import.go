package plane

import (
	"net/http"

	"github.com/monoplane/monoplane/internal/importer"
	"github.com/monoplane/monoplane/internal/kindlist"
	"github.com/monoplane/monoplane/internal/managed"
)

// imports answers `monoplane import`, once the plane has started.
func (p *Plane) imports() http.Handler {
	service := &importer.Importer{
		Client: p.client, Config: p.config,
		Managed: managed.Options{Namespace: p.options.Namespace, Changes: &p.managedChanges, Activate: p.Activate},
		Kinds: func() []kindlist.Kind {
			return append(kindlist.BuiltIn(p.handover.Providers).Kinds(), p.terraform.Kinds()...)
		},
	}
	return importer.Call.Handler(service.Import)
}
