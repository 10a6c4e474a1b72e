package driver

import (
	"context"
	"errors"
	"strings"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/plugin"
)

// Rehearse implements external.Rehearser.
func (h *Handler) Rehearse(ctx context.Context, through external.Connection, former, successor request) error {
	return h.with(ctx, through, successor, func(s *session) error {
		p, err := s.plan(ctx, plugin.Object{})
		if err == nil {
			err = s.checkStorable(p)
		}
		if err != nil {
			return err
		}
		return s.checkVacant(ctx, former.ExternalName)
	})
}

// Compare implements external.Comparer.
func (h *Handler) Compare(ctx context.Context, through external.Connection, former, wanted request) (external.Likeness, error) {
	if h.Serverless {
		return external.Different, nil
	}
	before, err := h.sight(ctx, through, former)
	if err != nil {
		return external.Unsure, err
	}
	after, err := h.sight(ctx, through, wanted)
	if err != nil {
		return external.Unsure, err
	}
	return likeness(before, after), nil
}

// A sighting is what looking for a resource has shown.
type sighting struct {
	identity string
	// sought is set if the provider was able to look, and found if the resource was there.
	sought, found bool
	// marks are the values of markAttributes, each empty if the resource has none.
	marks [len(markAttributes)]string
}

// markAttributes together tell a resource from all others. The id alone may be that of one in another region too.
var markAttributes = [...]string{"id", "arn", "self_link", "region", "project"}

func (h *Handler) sight(ctx context.Context, through external.Connection, r request) (seen sighting, err error) {
	if seen.identity, err = h.Identity(r); err != nil {
		return seen, err
	}
	err = h.with(ctx, through, r, func(s *session) error {
		seen.identity = s.connection.Qualify(seen.identity)
		current, err := s.seek(ctx)
		if errors.Is(err, errUnsought) {
			return nil
		}
		seen.sought, seen.found = true, current.Exists()
		state := s.see(current)
		for i, attribute := range markAttributes {
			seen.marks[i] = text(state[attribute])
		}
		return err
	})
	return seen, err
}

func likeness(former, wanted sighting) external.Likeness {
	switch {
	case strings.EqualFold(former.identity, wanted.identity) && (!wanted.sought || wanted.found && former.marks != wanted.marks):
		return external.Unsure // A provider may echo the case that it was asked in.
	case !wanted.sought && strings.Contains(former.identity+wanted.identity, "{provider."):
		return external.Unsure // It may be the default, written out.
	case !wanted.found:
		return external.Different
	case former.marks == wanted.marks && former.marks[0] != "":
		return external.Same
	}
	// An import may echo the id that it was given, so the marks that the cloud gave count first.
	for i := 1; i <= 2; i++ {
		if former.marks[i] != "" && strings.EqualFold(former.marks[i], wanted.marks[i]) {
			return external.Unsure
		}
	}
	for i, mark := range former.marks {
		if mark != "" && wanted.marks[i] != "" && !strings.EqualFold(mark, wanted.marks[i]) {
			return external.Different
		}
	}
	return external.Unsure
}

// Occupant implements external.Overwriter. Any create is taken to overwrite what its arguments lead to, unless
// checkVacant refuses it.
func (h *Handler) Occupant(ctx context.Context, through external.Connection, r request) (found external.Observation[external.Fields, external.Fields], err error) {
	if h.Rules.Predict != nil && !h.Rules.Overwrites {
		return found, nil
	}
	err = h.with(ctx, through, r, func(s *session) error {
		id, identity := s.predict()
		if id == "" && identity.IsNull() {
			return nil
		}
		there, err := s.adopt(ctx, id, identity)
		if cannotSeek(err) && !h.Rules.Overwrites {
			return nil
		}
		if found.Exists = there.Exists(); found.Exists {
			found.ExternalName, found.PartOf = s.newName(there), s.partOf()
		}
		return err
	})
	return found, err
}

func (s *session) partOf() string {
	if s.Rules.PartOf == nil {
		return ""
	}
	return s.Rules.PartOf(s.Call)
}
