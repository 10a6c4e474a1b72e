package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"

	"github.com/zclconf/go-cty/cty"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/plugin"
)

var errUnknown = errors.New("spec.forProvider has a value that is not known yet")

// Create implements external.Handler.
func (h *Handler) Create(ctx context.Context, through external.Connection, r request) (result external.Result, err error) {
	mayExist := false
	err = h.withProvider(ctx, through, r, h.Rules.SingleTry, func(s *session) error {
		p, err := s.plan(ctx, plugin.Object{})
		if err == nil {
			err = s.checkStorable(p)
		}
		if err == nil {
			err = s.checkVacant(ctx, "")
		}
		if err != nil {
			return err
		}
		lookout, err := s.postLookout(ctx)
		if err != nil {
			return err
		}
		defer lookout.leave()
		made, err := s.apply(ctx, p.prior, p.Object, p.config)
		if !made.Exists() {
			mayExist = !h.Serverless && (!errors.As(err, new(plugin.Diagnostics)) || !certainlyRefused(err.Error()))
			if mayExist {
				err = lookout.addSightings(ctx, err)
			} else if !h.Serverless && h.Rules.SingleTry == nil {
				doubt := s.doubtRefusal(ctx, lookout, err)
				mayExist, err = doubt != nil, cmp.Or(doubt, err)
			}
			return cmp.Or(err, errors.New("the provider reported success, but returned no resource"))
		}
		mayExist = true
		if s.see(made); !h.Rules.Naming.ByUser {
			// After a failure, a state without any name may be no more than an echo of the plan.
			if result.ExternalName = s.nameOf(made); err == nil {
				result.ExternalName = s.newName(made)
			}
		}
		var unstored error
		result.Private, unstored = s.store(made)
		return errors.Join(err, unstored)
	})
	if !mayExist {
		err = external.NothingCreated(err)
	}
	return result, err
}

func (s *session) apply(ctx context.Context, prior, planned plugin.Object, config cty.Value) (plugin.Object, error) {
	s.connection.program.applying.Add(1)
	defer s.connection.program.applying.Add(-1)
	return s.client.Apply(ctx, s.Type, prior, planned, config)
}

// checkVacant refuses to create what the dialect can tell is there already. Some creates would overwrite it, or
// hand it back as if it were new. Leaving is the name of a resource that is to be deleted first.
func (s *session) checkVacant(ctx context.Context, leaving string) error {
	if s.Rules.Predict == nil || s.Rules.Overwrites {
		return nil
	}
	id := s.Rules.Predict(s.Call)
	if id == "" {
		return nil
	}
	found, err := s.adopt(ctx, id, cty.NilVal)
	if found.Exists() && (leaving == "" || s.nameOf(found) != leaving) {
		return fmt.Errorf("%q already exists: ask for another, or take it over with the annotation %s=%q", id, crossplane.AnnotationExternalName, s.nameOf(found))
	}
	if cannotSeek(err) {
		return nil
	}
	return err
}

// checkStorable refuses a change whose outcome could not be remembered.
func (s *session) checkStorable(p plan) error {
	if !p.config.IsWhollyKnown() {
		return errUnknown
	}
	_, err := s.store(plugin.Object{State: cty.UnknownAsNull(p.State), Private: p.Private})
	return err
}

// Update implements external.Handler.
func (h *Handler) Update(ctx context.Context, through external.Connection, r request, _ external.Diff) (result external.Result, err error) {
	err = h.with(ctx, through, r, func(s *session) error {
		prior, err := s.load(ctx) // Observe has just read it.
		if err != nil || !prior.Exists() {
			return cmp.Or(err, errors.New("it has no stored state"))
		}
		p, err := s.plan(ctx, prior)
		if err == nil {
			err = s.checkStorable(p)
		}
		if err != nil {
			return err
		}
		// A provider may report success for these, and leave them as they were.
		if replacing := s.diff(p).Replacements(); len(replacing) > 0 {
			return fmt.Errorf("%s cannot be changed in place", replacing)
		}
		changed, err := s.apply(ctx, p.prior, p.Object, p.config)
		if !changed.Exists() {
			return cmp.Or(err, errors.New("the provider reported success, but returned no resource"))
		}
		name := s.nameOf(changed)
		renamed := name != "" && name != s.nameOf(prior)
		if renamed && !h.Rules.Naming.ByUser {
			result.ExternalName = name
		}
		if err != nil && !renamed {
			return err // That state may claim changes that were not made, such as a password's, and no read would tell.
		}
		var unstored error
		result.Private, unstored = s.store(changed)
		return errors.Join(err, unstored)
	})
	return result, err
}

// Delete implements external.Handler.
func (h *Handler) Delete(ctx context.Context, through external.Connection, r request) error {
	return h.with(ctx, through, r, func(s *session) error {
		prior, err := s.refresh(ctx)
		if err != nil || !prior.Exists() {
			return err
		}
		prior.State = s.withDeletionSettings(prior.State)
		planned := plugin.Plan{Object: plugin.Object{Private: prior.Private, Identity: prior.Identity}}
		if s.connection.program.Schema.PlansDestroy {
			if planned, err = s.client.Plan(ctx, s.Type, prior, cty.NilVal); err != nil {
				return err
			}
		}
		left, err := s.apply(ctx, prior, planned.Object, cty.NilVal)
		if err == nil && left.Exists() {
			return errors.New("the provider reported success, but says that the resource is still there")
		}
		return err
	})
}

var (
	deletionSetting = regexp.MustCompile(`destroy|delet|final_snapshot|recovery_window`)
	// waiver matches the settings that give up a safeguard, and are off by default.
	waiver = regexp.MustCompile(`^(force_(destroy|delete)|skip_final_snapshot)$`)
)

// withDeletionSettings gives a state the spec's latest word on how to delete, such as skip_final_snapshot.
// A provider reads those from the state alone, and a deletion that they hold up could never be unstuck.
func (s *session) withDeletionSettings(state cty.Value) cty.Value {
	fields, latest, formerly := state.AsValueMap(), s.Layout.Recall(s.Latest), s.formerly()
	for name, value := range formerly {
		if value == true && latest[name] == nil && waiver.MatchString(name) {
			latest[name] = false
		}
	}
	for name, value := range latest {
		f := s.Type.Schema.Block.Field(name)
		if !deletionSetting.MatchString(name) || f.IsSecret() || f.Type == nil || !f.Type.IsPrimitiveType() || reflect.DeepEqual(value, formerly[name]) {
			continue
		}
		if typed, err := f.Value(value); err == nil && typed.IsKnown() {
			fields[name] = typed
		}
	}
	return cty.ObjectVal(fields)
}
