package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/host"
	"github.com/monoplane/monoplane/internal/provider/terraform/plugin"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

type request = external.Resource[external.Fields]

// A session is one call of the handler: a resource, and the plugin that serves it.
type session struct {
	*Handler
	dialect.Call
	connection *connection
	client     *plugin.Client
	secrets    secrets
}

// with runs work in a session. Its error names fields as the spec does, and holds no secret.
func (h *Handler) with(ctx context.Context, through external.Connection, r request, work func(*session) error) error {
	return h.withProvider(ctx, through, r, nil, work)
}

// withProvider is with, on a plugin that has further arguments.
func (h *Handler) withProvider(ctx context.Context, through external.Connection, r request, further tfschema.Values, work func(*session) error) (err error) {
	s := &session{Handler: h, connection: through.(*connection)}
	s.Call = dialect.Call{Resource: r, GroupKind: h.Shape.GroupVersionKind(r.Namespace != "").GroupKind(), Connection: s.connection}
	if s.Arguments, err = h.arguments(r); err != nil {
		return err
	}
	if r.Namespace != "" && !r.Deleting {
		if err := host.CheckResource(s.Arguments); err != nil {
			return s.explain(err)
		}
	}
	if s.Settings, err = s.connection.account.Settings(ctx, r.Parameters); err != nil {
		return s.connection.secrets.hideIn(err)
	}
	if len(further) > 0 {
		arguments := tfschema.Values{}
		maps.Copy(arguments, s.Settings.Arguments)
		maps.Copy(arguments, further)
		s.Settings.Arguments, s.Settings.Brief = arguments, true
	}
	var done func()
	if s.client, s.secrets, done, err = s.connection.use(ctx, s.Settings); err != nil {
		return err
	}
	defer done()
	s.secrets = s.secrets.with(h.Layout, s.Arguments)
	return s.explain(work(s))
}

// arguments is the spec in Terraform's terms.
func (h *Handler) arguments(r request) (arguments tfschema.Values, err error) {
	if r.Deleting {
		arguments = h.Layout.Recall(r.Parameters)
	} else {
		values := make(map[string]string, len(r.Secrets))
		for path, secret := range r.Secrets {
			values[path] = secret.Value
		}
		if arguments, err = h.Layout.Decode(r.Parameters, values); err != nil {
			return nil, fmt.Errorf("spec.forProvider.%w", err)
		}
	}
	if naming := h.Rules.Naming; naming.ByUser && naming.Argument != "" {
		arguments[naming.Argument] = r.ExternalName
	}
	return arguments, nil
}

func (s *session) explain(err error) error {
	if err == nil {
		return nil
	}
	name := func(path tfschema.Path) string { return "spec.forProvider." + s.Layout.Name(path) }
	message := err.Error()
	var diagnostics plugin.Diagnostics
	var fault *tfschema.PathError
	if errors.As(err, &diagnostics) {
		message = strings.Replace(message, diagnostics.Error(), diagnostics.Describe(name), 1)
	} else if errors.As(err, &fault) {
		message = strings.Replace(message, fault.Error(), name(fault.Path)+": "+fault.Problem, 1)
	}
	return s.secrets.hideIn(errors.New(message))
}

// see returns an object's state, and remembers to keep its secrets out of messages.
func (s *session) see(object plugin.Object) tfschema.Values {
	state := tfschema.PlainObject(object.State)
	s.secrets = s.secrets.with(s.Layout, state)
	return state
}

// errUnsought is for a resource that cannot be looked for, but that under its name cannot be made twice either.
var errUnsought = errors.New("the resource cannot be looked for")

// refresh is seek for a caller that may go on to create what cannot be looked for.
func (s *session) refresh(ctx context.Context) (plugin.Object, error) {
	found, err := s.seek(ctx)
	if errors.Is(err, errUnsought) {
		return found, nil // The create will say what is missing, or that the name is taken.
	}
	return found, err
}

// seek returns the resource as it is now, starting from its stored state, or else from an import.
func (s *session) seek(ctx context.Context) (plugin.Object, error) {
	known, err := s.load(ctx)
	switch {
	case err != nil:
		return known, err
	case known.Exists():
		return s.read(ctx, known)
	case s.Serverless && s.ExternalName == s.Name:
		return plugin.Object{}, nil // There is nowhere else that it could be.
	}
	naming := s.Rules.Naming
	id, complete := s.id()
	if !complete && naming.ByUser && !s.Deleting {
		return plugin.Object{}, errUnsought
	}
	found, err := s.adopt(ctx, id, cty.NilVal)
	if cannotSeek(err) && naming.ByUser && !s.Serverless && !s.Deleting && !s.ReadOnly && (naming.IDFormat == "" || noImport.MatchString(err.Error())) {
		return plugin.Object{}, errUnsought
	}
	return found, err
}

// adopt imports and reads a resource. A state that is made up instead would show false replacements.
func (s *session) adopt(ctx context.Context, id string, identity cty.Value) (plugin.Object, error) {
	asked := id
	if s.Rules.ImportID != nil && id != "" {
		id = s.Rules.ImportID(s.Call, id)
	}
	imported, err := s.client.Import(ctx, s.Type, id, identity)
	switch refused := errors.As(err, new(plugin.Diagnostics)); {
	case err == nil && !imported.Exists():
		return plugin.Object{}, nil
	case refused:
		return plugin.Object{}, importFailure(err, id)
	case err != nil:
		return plugin.Object{}, err
	}
	found, err := s.read(ctx, imported)
	if found.Exists() && s.Rules.Is != nil && asked != "" && !s.Rules.Is(asked, s.see(found)) {
		return plugin.Object{}, err
	}
	return found, err
}

func (s *session) read(ctx context.Context, known plugin.Object) (plugin.Object, error) {
	current, err := s.client.Read(ctx, s.Type, known)
	if s.see(current); current.Identity.IsNull() {
		current.Identity = known.Identity
	}
	return current, err
}
