package plane

import (
	"context"
	"errors"

	"github.com/monoplane/monoplane/internal/external"
)

// withoutMissingDisk switches off a provider that has been given no folder. In a cluster there is none by default,
// since what one replica keeps on its own disk would be lost to the next leader, who would make it all again.
func (p *Plane) withoutMissingDisk(provider *external.Provider) *external.Provider {
	var why string
	switch {
	case provider.Name == "local" && p.options.LocalRoot == "":
		why = "provider local is switched off, since its files would be lost when another replica takes over"
	case (provider.Name == "opentofu" || provider.Name == "terraform") && p.options.Workspaces.Dir == "":
		why = "Workspaces are switched off, since a run's state would be lost if another replica took over in the middle"
	default:
		return provider
	}
	off := *provider
	off.Watch = nil
	off.Connect = func(context.Context, external.Config) (external.Connection, error) {
		return nil, errors.New(why + ": give all replicas one volume, with the chart's value sharedVolume.claimName or the flag --shared-dir")
	}
	return &off
}
