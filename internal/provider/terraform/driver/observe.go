package driver

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/compare"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/layout"
	"github.com/monoplane/monoplane/internal/provider/terraform/plugin"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// A Handler works on one resource type or data source, through a Program's connections.
type Handler struct {
	// Shape has the kind's names.
	Shape  external.Shape
	Type   *plugin.Type
	Layout *layout.Layout
	Rules  dialect.Kind
	// Serverless is set if resources exist only in their state or on the host.
	Serverless bool
	// NoLateInit are arguments that are never copied into the spec.
	NoLateInit []string
	// Keys maps further connection keys to the attributes that they copy.
	Keys map[string]string
}

// Observe implements external.Handler.
func (h *Handler) Observe(ctx context.Context, through external.Connection, r request) (found external.Observation[external.Fields, external.Fields], err error) {
	err = h.with(ctx, through, r, func(s *session) error {
		look := s.refresh
		if h.Type.Data {
			look = s.readData
		}
		current, err := look(ctx)
		if found.Exists = current.Exists(); err != nil || !found.Exists || r.Deleting {
			return err
		}
		if !h.Rules.Naming.ByUser {
			found.ExternalName = s.nameOf(current)
		}
		state := s.see(current)
		if err := s.describe(ctx, state, &found); err != nil || h.Type.Data {
			return err
		}
		if r.ReadOnly {
			found.LateInit = s.lateInit(s.requiredFrom(state))
			return nil
		}
		p, err := s.plan(ctx, current)
		if err == nil && len(p.changes) > 0 && s.vouchedFor() {
			p, err = s.assumeUnreported(ctx, p)
		}
		if err != nil {
			return err
		}
		found.Changes, found.LateInit = s.diff(p), s.lateInit(p.kept)
		found.Private, err = s.store(p.prior)
		return err
	})
	return found, err
}

func (s *session) readData(ctx context.Context) (object plugin.Object, err error) {
	config, err := s.configOf(ctx, s.Arguments)
	if err != nil {
		return object, err
	}
	if !config.IsWhollyKnown() {
		return object, errUnknown
	}
	if err = s.client.Validate(ctx, s.Type, config); err == nil {
		object.State, err = s.client.ReadData(ctx, s.Type, config)
	}
	return object, err
}

func (s *session) describe(ctx context.Context, state tfschema.Values, found *external.Observation[external.Fields, external.Fields]) error {
	found.AtProvider, found.Adoptable, found.ConnectionDetails = s.Layout.Status(state), s.Serverless, map[string][]byte{}
	for key, value := range s.Layout.Secrets(state) {
		found.ConnectionDetails[key] = []byte(value)
	}
	for key, attribute := range s.Keys {
		if value := state[attribute]; value != nil && value != "" {
			found.ConnectionDetails[key] = []byte(text(value))
		}
	}
	if s.Rules.NotReady != nil {
		found.NotReady = s.Rules.NotReady(state)
	}
	if s.Rules.Connection == nil {
		return nil
	}
	return s.Rules.Connection(ctx, s.Call, state, found.ConnectionDetails)
}

// lateInit leaves out what would change the resource's identity, and what says nothing.
func (s *session) lateInit(kept tfschema.Values) *external.Fields {
	kept = maps.Clone(kept)
	maps.DeleteFunc(kept, func(name string, value any) bool {
		field := layout.Camel(name)
		return value == "" || strings.HasSuffix(name, "_wo_version") || s.Type.Schema.Block.Field(name).HoldsSecret() ||
			s.identifying()[field] != "" || slices.Contains(s.Rules.Scope, field) ||
			slices.ContainsFunc(s.NoLateInit, func(path string) bool { return path == name || strings.HasPrefix(path, name+".") })
	})
	if len(kept) == 0 {
		return nil
	}
	return new(s.Layout.Spec(kept))
}

func (s *session) diff(p plan) external.Diff {
	var diff external.Diff
	for _, change := range p.changes {
		diff = append(diff, s.show(change))
	}
	for _, path := range s.unsent() {
		diff = append(diff, external.Sensitive(path)...)
	}
	return diff
}

func (s *session) show(change compare.Change) external.Change {
	shown := external.Change{Field: s.Layout.Name(change.Path), Replaces: change.Replaces, Sensitive: change.Field.HoldsSecret()}
	if !shown.Sensitive {
		shown.From, shown.To = s.secrets.hide(text(change.From)), s.secrets.hide(text(change.To))
	}
	return shown
}

func text(value any) string {
	var readable func(any) any
	readable = func(part any) any {
		if part == external.Unknown {
			return external.KnownLater
		}
		return tfschema.Each(part, readable)
	}
	switch value := readable(value).(type) {
	case nil:
		return ""
	case []any, map[string]any:
		encoded, _ := json.Marshal(value) // Plain values always can be.
		return string(encoded)
	default:
		return fmt.Sprint(value)
	}
}
