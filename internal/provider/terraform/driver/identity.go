package driver

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/layout"
	"github.com/monoplane/monoplane/internal/provider/terraform/plugin"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

const externalName = "{external_name}"

var placeholder = regexp.MustCompile(`\{[^{}]+\}`)

func fromProvider(name string) string { return "{provider." + name + "}" }

// sources lists the names that a placeholder may take its value from.
func sources(placeholder string) []string {
	return strings.Split(strings.ReplaceAll(strings.Trim(placeholder, "{}"), "provider.", ""), "|")
}

// valueOf fills a placeholder from the arguments, or else leaves it for the connection to qualify.
func (h *Handler) valueOf(placeholder string, arguments tfschema.Values) string {
	names := sources(placeholder)
	for _, name := range names {
		var value any = arguments
		for step := range strings.SplitSeq(name, ".") {
			if block, isList := value.([]any); isList && len(block) > 0 {
				value = block[0]
			}
			value = tfschema.Path{step}.In(value)
		}
		if value != nil && value != "" {
			return fmt.Sprint(value)
		}
		if fallback, has := h.Rules.Naming.Defaults[name]; has {
			return fallback
		}
	}
	return fromProvider(names[len(names)-1])
}

// namesFromArguments reports whether the id is made of arguments alone.
func (h *Handler) namesFromArguments() bool {
	return h.Rules.Naming.IDFormat != "" && !strings.Contains(h.Rules.Naming.IDFormat, externalName)
}

// identifying returns the placeholders of the arguments that say which resource this is, by field.
func (h *Handler) identifying() map[string]string {
	found := map[string]string{}
	if h.namesFromArguments() && !h.Rules.Naming.ByUser {
		return found // The external name is then the whole id.
	}
	for _, part := range placeholder.FindAllString(h.Rules.Naming.IDFormat, -1) {
		argument, _, _ := strings.Cut(sources(part)[0], ".")
		if f := h.Type.Schema.Block.Field(argument); f != nil && f.IsArgument() && !f.IsSecret() {
			found[layout.Camel(sources(part)[0])] = part
		}
	}
	return found
}

// Identity implements external.Handler.
func (h *Handler) Identity(r request) (string, error) {
	arguments, err := h.arguments(r)
	switch {
	case err != nil:
		return "", err
	case h.Serverless || h.Type.Data:
		// Its id may be anything, even the same for all, and nobody else can have it.
		return fmt.Sprintf("%s %q of %s", h.Type.Name, r.ExternalName, strings.TrimPrefix(r.Namespace+"/"+r.Name, "/")), nil
	}
	parts := map[string]string{}
	for field, part := range h.identifying() {
		parts[field] = h.valueOf(part, arguments)
	}
	for _, field := range h.Rules.Scope {
		if value := r.Parameters[field]; value != nil {
			parts[field] = fmt.Sprint(value)
		}
	}
	identity := h.Type.Name
	if !h.namesFromArguments() || !h.Rules.Naming.ByUser {
		identity += fmt.Sprintf(" %q", r.ExternalName)
	}
	for _, field := range slices.Sorted(maps.Keys(parts)) {
		identity += fmt.Sprintf(" %s=%q", field, parts[field])
	}
	return identity, nil
}

// id returns Terraform's id for the external name, and whether all of its parts are known.
func (s *session) id() (id string, complete bool) {
	if s.Rules.Naming.IDFormat == "" || s.namesFromArguments() && !s.Rules.Naming.ByUser {
		return s.ExternalName, true
	}
	return s.formatID()
}

func (s *session) formatID() (id string, complete bool) {
	complete = true
	id = placeholder.ReplaceAllStringFunc(s.Rules.Naming.IDFormat, func(part string) string {
		if part == externalName {
			return s.ExternalName
		}
		value := s.connection.Qualify(s.valueOf(part, s.Arguments))
		complete = complete && !strings.HasPrefix(value, "{provider.") && value != external.Unknown
		return value
	})
	return id, complete
}

// nameOf returns the external name that the provider picked, or "" if the resource has nothing like one.
func (s *session) nameOf(object plugin.Object) string {
	state := s.see(object)
	shown := func(attribute string) string {
		if f := s.Type.Schema.Block.Field(attribute); f == nil || f.IsSecret() || state[attribute] == nil {
			return ""
		}
		return fmt.Sprint(state[attribute])
	}
	return cmp.Or(shown(s.Rules.Naming.Attribute), s.nameInID(shown("id")), s.nameInIdentity(object.Identity), shown("arn"))
}

func (s *session) nameInID(id string) string {
	before, after, found := strings.Cut(s.Rules.Naming.IDFormat, externalName)
	pattern := func(format string) string {
		literals := placeholder.Split(format, -1)
		for i, literal := range literals {
			literals[i] = regexp.QuoteMeta(literal)
		}
		return strings.Join(literals, ".*")
	}
	if match := regexp.MustCompile("(?i)^" + pattern(before) + "(.+?)" + pattern(after) + "$").FindStringSubmatch(id); found && match != nil {
		return match[1]
	}
	return id
}

func (s *session) nameInIdentity(identity cty.Value) string {
	var parts []string
	if values := tfschema.PlainObject(identity); values != nil {
		for _, f := range s.Type.Schema.Identity.Block.Fields {
			if f.Required && values[f.Name] != nil {
				parts = append(parts, fmt.Sprint(values[f.Name]))
			}
		}
	}
	return strings.Join(parts, ",")
}

// newName is nameOf for a resource that must have some name, even if only its stored state can find it again.
func (s *session) newName(object plugin.Object) string {
	return cmp.Or(s.nameOf(object), strings.ToLower(rand.Text()))
}

// Find implements external.Finder.
func (h *Handler) Find(ctx context.Context, through external.Connection, r request) (name string, certain bool, err error) {
	err = h.with(ctx, through, r, func(s *session) error {
		id, identity := s.predict()
		if certain = id != "" || !identity.IsNull(); !certain {
			id, _ = s.Arguments["name"].(string)
		}
		if id == external.Unknown || id == "" && !certain {
			certain = false
			return nil
		}
		found, err := s.adopt(ctx, id, identity)
		switch {
		case errors.As(err, new(refusedImport)):
			certain = false
			return nil
		// A name is only a guess at the id, which counts if it turns out to be the id.
		case found.Exists() && (certain || s.see(found)["id"] == id && s.see(found)["name"] == id):
			name = s.nameOf(found)
			certain = name != ""
		}
		return err
	})
	return name, certain, err
}

// predict returns the id or the identity that a resource is bound to get, if the arguments decide it.
func (s *session) predict() (id string, identity cty.Value) {
	if s.Rules.Predict != nil {
		if id := s.Rules.Predict(s.Call); id != "" {
			return id, cty.NilVal
		}
	}
	if id, complete := s.formatID(); complete && s.namesFromArguments() {
		return id, cty.NilVal
	}
	if s.Type.Schema.Identity == nil {
		return "", cty.NilVal
	}
	values, named := tfschema.Values{}, false
	for _, f := range s.Type.Schema.Identity.Block.Fields {
		if values[f.Name], named = s.Arguments[f.Name], named || f.Required; f.Required && values[f.Name] == nil {
			return "", cty.NilVal
		}
	}
	if identity, err := s.Type.Schema.Identity.Block.Value(values); err == nil && named && identity.IsWhollyKnown() {
		return "", identity
	}
	return "", cty.NilVal
}
