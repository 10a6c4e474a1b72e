package driver

import (
	"context"

	"github.com/zclconf/go-cty/cty"
)

// vouchedFor reports whether the resource is known to have matched its spec although nothing is stored of it,
// as when it is taken over from another provider, or imported.
func (s *session) vouchedFor() bool { return (s.Applied != nil || s.Imported) && len(s.Private) == 0 }

// assumeUnreported plans again, taking the spec's word for what no import can tell, such as a password or force_destroy.
// The spec's values go into the state, and a read puts back each that the provider does report.
func (s *session) assumeUnreported(ctx context.Context, p plan) (plan, error) {
	state := p.prior.State.AsValueMap()
	for _, change := range p.changes {
		name, _ := change.Path[0].(string)
		// A value that replaces another may be one that the resource is found by.
		if value := p.State.GetAttr(name); value.IsWhollyKnown() && (!change.Replaces || change.From == nil) {
			state[name] = value
		}
	}
	assumed := p.prior
	assumed.State = cty.ObjectVal(state)
	current, err := s.read(ctx, assumed)
	if err != nil || !current.Exists() {
		return p, err
	}
	return s.plan(ctx, current)
}
