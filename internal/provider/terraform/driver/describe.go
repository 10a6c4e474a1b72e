package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/host"
	"github.com/monoplane/monoplane/internal/provider/terraform/layout"
	"github.com/monoplane/monoplane/internal/provider/terraform/plugin"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

const errOnlyInState = external.UnsupportedError("it exists only in the state, and its provider cannot import it as it is: leave it to Terraform, or copy its value")

// Locate implements external.Describer.
func (h *Handler) Locate(ctx context.Context, through external.Connection, r request, saved *external.Saved) (found external.Description, err error) {
	if saved == nil {
		name, arguments := h.parseID(r.ExternalName)
		found = external.Description{ExternalName: name, Parameters: h.Layout.Spec(arguments)}
		maps.Copy(found.Parameters, r.Parameters)
		return found, nil
	}
	err = h.describing(ctx, through, r, func(s *session) error {
		object, err := s.upgrade(ctx, saved)
		if err != nil {
			return err
		}
		state := s.see(object)
		if found.ExternalName = s.externalName(object); found.ExternalName == "" {
			return external.UnsupportedError("it has no id by which it could be found: leave it to Terraform")
		}
		arguments := s.settings(s.Type.Schema.Block, state)
		for _, name := range s.marked(saved) {
			if value, _ := state[name].(string); value == found.ExternalName || len(value) >= shortestSecret && strings.Contains(found.ExternalName, value) {
				return external.UnsupportedError("its id is marked as sensitive, and a manifest would show it: import it by kind and id")
			}
			delete(arguments, name)
		}
		found.Parameters = external.Fields{}
		maps.Copy(found.Parameters, r.Parameters)
		maps.Copy(found.Parameters, s.Layout.Spec(arguments))
		return nil
	})
	return found, err
}

// Describe implements external.Describer. The provider reads only what a manifest could make it read: never the saved state itself.
func (h *Handler) Describe(ctx context.Context, through external.Connection, r request, saved *external.Saved) (found external.Description, err error) {
	err = h.describing(ctx, through, r, func(s *session) error {
		live, err := s.seek(ctx)
		switch {
		case errors.Is(err, errUnsought):
			return fmt.Errorf("its id has the form %s: give the whole id, or its other parts with --set", s.Rules.Naming.IDFormat)
		case s.Serverless && saved != nil && (err != nil || !live.Exists()):
			return errOnlyInState
		case err != nil && noImport.MatchString(err.Error()):
			return external.UnsupportedError("its provider cannot import this type: leave it to Terraform")
		case err != nil:
			return err
		case !live.Exists():
			return external.ErrNotFound
		}
		if saved != nil {
			former, err := s.upgrade(ctx, saved)
			if err == nil {
				live, err = s.complete(ctx, live, former)
			}
			if err != nil {
				return err
			}
			found.OnlySaved = s.onlyIn(s.see(former), s.see(live))
			_, found.SavedSecrets = s.Layout.Manifest(s.settings(s.Type.Schema.Block, s.see(former)))
		} else if !s.Serverless && (!s.Rules.Naming.ByUser || s.Rules.Naming.Argument != "") {
			s.ExternalName = cmp.Or(s.externalName(live), s.ExternalName)
		}
		arguments, err := s.tidy(ctx, live)
		if err != nil {
			return err
		}
		for _, name := range s.marked(saved) {
			if arguments[name] != nil {
				found.Withheld = append(found.Withheld, layout.Camel(name))
			}
			delete(arguments, name)
		}
		found.ExternalName = s.ExternalName
		found.Parameters, found.Secrets = s.Layout.Manifest(arguments)
		return nil
	})
	return found, err
}

// describing is with, but lets through the errors that callers tell apart. They quote nothing.
func (h *Handler) describing(ctx context.Context, through external.Connection, r request, work func(*session) error) error {
	var failure error
	err := h.with(ctx, through, r, func(s *session) error {
		failure = work(s)
		return failure
	})
	if errors.Is(failure, external.ErrNotFound) || errors.As(failure, new(external.UnsupportedError)) {
		return failure
	}
	return err
}

// parseID splits an id that is made of a name and arguments. Anything else is taken for an external name.
func (h *Handler) parseID(id string) (name string, arguments tfschema.Values) {
	format, arguments := h.Rules.Naming.IDFormat, tfschema.Values{}
	if !h.Rules.Naming.ByUser || format == "" {
		return id, arguments
	}
	parts, literals := placeholder.FindAllString(format, -1), placeholder.Split(format, -1)
	for _, nameForm := range []string{"([^/]+)", "(.+)"} {
		pattern := regexp.QuoteMeta(literals[0])
		for i, part := range parts {
			form := "(.+?)"
			if part == externalName {
				form = nameForm
			}
			pattern += form + regexp.QuoteMeta(literals[i+1])
		}
		match := regexp.MustCompile("(?i)^" + pattern + "$").FindStringSubmatch(id)
		if match == nil {
			continue
		}
		for i, part := range parts {
			if f := h.Type.Schema.Block.Field(sources(part)[0]); part == externalName {
				id = match[i+1]
			} else if f != nil && f.ValueType() == cty.String {
				arguments[f.Name] = match[i+1]
			}
		}
		break
	}
	return id, arguments
}

// externalName also reads a name that the user picks.
func (s *session) externalName(object plugin.Object) string {
	state := s.see(object)
	name, _ := state[s.Rules.Naming.Argument].(string)
	switch {
	case !s.Rules.Naming.ByUser || name == "":
		return s.nameOf(object)
	case name == state["id"]:
		return s.nameInID(name)
	}
	return name
}

// upgrade brings a saved state to the schema of the installed version.
func (s *session) upgrade(ctx context.Context, saved *external.Saved) (object plugin.Object, err error) {
	if saved.SchemaVersion > s.Type.Schema.Version {
		return object, fmt.Errorf("its state was written by a later version of the provider than %s: install that version", s.connection.program.Version)
	}
	if object.State, err = s.client.Upgrade(ctx, s.Type, saved.SchemaVersion, saved.Attributes); err != nil || !object.Exists() {
		// The provider may quote the state, and which parts of that are secret is not known yet.
		return object, fmt.Errorf("version %s of the provider cannot read its state: refresh the state with that version, or import it by kind and id", s.connection.program.Version)
	}
	state := s.see(object)
	for _, name := range s.marked(saved) {
		var hide func(any) any
		hide = func(value any) any {
			if text, isText := value.(string); isText {
				s.secrets = append(slices.Clip(s.secrets), text)
			}
			return tfschema.Each(value, hide)
		}
		hide(state[name])
	}
	if s.Namespace != "" {
		err = host.CheckResource(s.settings(s.Type.Schema.Block, state))
	}
	return object, err
}

// marked lists the arguments that hold something that the state marks as sensitive, although the schema does not.
func (s *session) marked(saved *external.Saved) (names []string) {
	if saved == nil {
		return nil
	}
	for _, path := range saved.Sensitive {
		block, secret := s.Type.Schema.Block, false
		for _, name := range path {
			if block == nil || block.Field(name) == nil {
				break
			}
			secret, block = secret || block.Field(name).IsSecret(), block.Field(name).Nested
		}
		if !secret && len(path) > 0 && !slices.Contains(names, path[0]) {
			names = append(names, path[0])
		}
	}
	return names
}

func (s *session) onlyIn(former, live tfschema.Values) (names []string) {
	for _, f := range s.Type.Schema.Block.Fields {
		if f.IsSecret() && !f.IsArgument() && !isEmpty(former[f.Name]) && isEmpty(live[f.Name]) {
			names = append(names, f.Name)
		}
	}
	return names
}

// complete checks that what was found is the saved resource, and adds the arguments that only the state knows,
// such as a password. As in assumeUnreported, a read puts back each that the provider does report.
func (s *session) complete(ctx context.Context, live, former plugin.Object) (plugin.Object, error) {
	have, had, state := s.see(live), s.see(former), live.State.AsValueMap()
	assumed := false
	for _, f := range s.Type.Schema.Block.Fields {
		_, isSwitch := had[f.Name].(bool)
		switch {
		case isEmpty(had[f.Name]) || reflect.DeepEqual(have[f.Name], had[f.Name]):
		case s.Serverless && !f.IsArgument():
			return live, errOnlyInState
		case (f.Name == "arn" || f.Name == "self_link") && !f.Required && !isEmpty(have[f.Name]):
			return live, fmt.Errorf("the resource of that name has another %s, so the config leads elsewhere than Terraform's did: name another with --provider-config", f.Name)
		case f.IsArgument() && (isSwitch || isEmpty(have[f.Name])):
			state[f.Name], assumed = former.State.GetAttr(f.Name), true
		}
	}
	if !assumed {
		return live, nil
	}
	live.State = cty.ObjectVal(state)
	current, err := s.read(ctx, live)
	if err == nil && !current.Exists() {
		err = external.ErrNotFound
	}
	return current, err
}
