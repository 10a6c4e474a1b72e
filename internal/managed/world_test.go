package managed_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/monoplane/monoplane/internal/external"
)

// A world is the external system of a provider with three kinds: Thing, which is named by its object,
// Ticket, which the world names, and Strict, which has a required field.
type world struct {
	mu     sync.Mutex
	things map[string]thing // By "server/name".
	calls  map[string]int   // By verb, and by "verb name".
	order  []string         // The creates, updates and deletes that succeeded.
	// before and after run around a call, and can block it or make it fail.
	before, after func(ctx context.Context, verb, name string) error
	connections   []external.Config
	closed        int
}

type thing struct {
	Size     int64    `json:"size,omitempty"`
	Zone     string   `json:"zone,omitempty"`
	Tier     string   `json:"tier,omitempty"`
	Parent   string   `json:"parent,omitempty"`
	Peers    []string `json:"peers,omitempty"`
	password string
}

type server struct {
	world *world
	name  string
}

func (s server) Server(context.Context) (string, error) { return s.name, nil }

func (s server) Close() { s.world.edit(func() { s.world.closed++ }) }

func (w *world) provider() *external.Provider {
	text := extv1.JSONSchemaProps{Type: "string"}
	object := func(name string, field extv1.JSONSchemaProps) extv1.JSONSchemaProps {
		return extv1.JSONSchemaProps{Type: "object", Properties: map[string]extv1.JSONSchemaProps{name: field}}
	}
	fields := extv1.JSONSchemaProps{Type: "object", Properties: map[string]extv1.JSONSchemaProps{
		"size": {Type: "integer"}, "zone": text, "tier": text, "parent": text,
		"peers": {Type: "array", Items: &extv1.JSONSchemaPropsOrArray{Schema: &text}},
	}}
	shape := func(kind string) external.Shape {
		return external.Shape{
			Group: "test.example.org", Version: "v1", Kind: kind, Plural: strings.ToLower(kind) + "s",
			Spec: object("forProvider", fields), Status: object("atProvider", fields),
		}
	}
	config := shape("ProviderConfig")
	config.Spec = object("server", text)
	strict := shape("Strict")
	strict.Spec = object("forProvider", extv1.JSONSchemaProps{Type: "object", Required: []string{"namespace"}, Properties: map[string]extv1.JSONSchemaProps{"namespace": text}})
	password := []external.SecretInput{{Field: "passwordSecretRef", Generate: true}}
	things := shape("Thing").GroupKind()
	return &external.Provider{
		Name:   "test",
		Config: external.ConfigKind{Shape: config, StandardCredentials: true},
		Connect: func(_ context.Context, config external.Config) (external.Connection, error) {
			w.edit(func() { w.connections = append(w.connections, config) })
			return server{w, fmt.Sprint(config.Spec["server"])}, nil
		},
		Kinds: []external.Kind{{
			Shape: shape("Thing"), Secrets: password, Handler: external.Typed(handler{}),
			References: []external.Reference{{Field: "parent", To: things}, {Field: "peers", To: things, List: true}},
		}, {
			Shape: shape("Ticket"), Secrets: password, NamedByProvider: true, Handler: external.Typed(handler{names: true}),
		}, {
			Shape: strict, Handler: external.Typed(handler{}),
		}},
	}
}

func (w *world) edit(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *world) get(key string) (found thing, exists bool) {
	w.edit(func() { found, exists = w.things[key] })
	return found, exists
}

func (w *world) put(key string, t thing) { w.edit(func() { w.things[key] = t }) }

func (w *world) keys() (keys []string) {
	w.edit(func() { keys = slices.Sorted(maps.Keys(w.things)) })
	return keys
}

func (w *world) count(call string) (n int) {
	w.edit(func() { n = w.calls[call] })
	return n
}

func (w *world) history() (order []string) {
	w.edit(func() { order = slices.Clone(w.order) })
	return order
}

// failing makes a verb fail before it has any effect, until it is called with nil.
func (w *world) failing(verb string, err error) {
	w.edit(func() {
		w.before = func(_ context.Context, called, _ string) error {
			if called == verb {
				return err
			}
			return nil
		}
	})
}

func (w *world) call(ctx context.Context, verb, name string, effect func() error) (err error) {
	var before, after func(context.Context, string, string) error
	w.edit(func() {
		w.calls[verb]++
		w.calls[verb+" "+name]++
		before, after = w.before, w.after
	})
	if before != nil {
		if err := before(ctx, verb, name); err != nil {
			return err
		}
	}
	w.edit(func() {
		if err = effect(); err == nil && verb != "observe" {
			w.order = append(w.order, verb+" "+name)
		}
	})
	if err == nil && after != nil {
		return after(ctx, verb, name)
	}
	return err
}

type handler struct{ names bool }

// Identity tells tickets apart by their zone too, as a cloud does by region.
func (h handler) Identity(r external.Resource[thing]) (string, error) {
	if h.names && r.Parameters.Zone != "" {
		return fmt.Sprintf("thing %q in %s", r.ExternalName, r.Parameters.Zone), nil
	}
	return fmt.Sprintf("thing %q", r.ExternalName), nil
}

func (handler) Rehearse(_ context.Context, _ server, _, successor external.Resource[thing]) error {
	if successor.Parameters.Zone == "nowhere" {
		return errors.New("no such zone")
	}
	return nil
}

// Compare knows that "home" is the default zone, and cannot tell whether case matters.
func (handler) Compare(_ context.Context, _ server, former, wanted external.Resource[thing]) (external.Likeness, error) {
	switch {
	case !strings.EqualFold(former.ExternalName, wanted.ExternalName) || cmp.Or(former.Parameters.Zone, "home") != cmp.Or(wanted.Parameters.Zone, "home"):
		return external.Different, nil
	case former.ExternalName == wanted.ExternalName:
		return external.Same, nil
	}
	return external.Unsure, nil
}

func unlessZero[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

func (h handler) Observe(ctx context.Context, s server, r external.Resource[thing]) (found external.Observation[thing, thing], err error) {
	err = s.world.call(ctx, "observe", r.ExternalName, func() error {
		have, exists := s.world.things[s.name+"/"+r.ExternalName]
		if h.names && r.Parameters.Zone != "" && r.Parameters.Zone != have.Zone {
			return nil
		}
		found.Exists, found.AtProvider, found.LateInit = exists, have, &thing{Size: have.Size, Tier: have.Tier}
		found.Changes = slices.Concat(
			external.InPlace("size", have.Size, unlessZero(r.Parameters.Size)),
			external.InPlace("tier", have.Tier, unlessZero(r.Parameters.Tier)),
			external.Replacing("zone", have.Zone, unlessZero(r.Parameters.Zone)))
		found.ConnectionDetails = map[string][]byte{"endpoint": []byte(s.name), have.Tier: []byte("tier")}
		if password, set := r.Secrets["passwordSecretRef"]; set {
			found.ConnectionDetails["password"] = []byte(password.Value)
			if !password.Applied {
				found.Changes = append(found.Changes, external.Sensitive("passwordSecretRef")...)
			}
		}
		if have.Parent != "" {
			found.PartOf = fmt.Sprintf("thing %q", have.Parent)
		}
		return nil
	})
	return found, err
}

func (h handler) Create(ctx context.Context, s server, r external.Resource[thing]) (external.Result, error) {
	var result external.Result
	err := s.world.call(ctx, "create", r.ExternalName, func() error {
		if h.names {
			result = external.Result{
				ExternalName:      fmt.Sprint("ticket-", s.world.calls["create"]),
				ConnectionDetails: map[string][]byte{"token": []byte("shown once")}, Private: []byte("private"),
			}
		}
		key := s.name + "/" + cmp.Or(result.ExternalName, r.ExternalName)
		if _, exists := s.world.things[key]; exists {
			return external.NothingCreated(errors.New("already exists"))
		}
		made := r.Parameters
		made.Tier, made.password = cmp.Or(made.Tier, "basic"), r.Secrets["passwordSecretRef"].Value
		s.world.things[key] = made
		return nil
	})
	if errors.Is(err, errAnswerLost) {
		return external.Result{}, err
	}
	return result, err
}

var errAnswerLost = errors.New("connection reset")

func (handler) Update(ctx context.Context, s server, r external.Resource[thing], changes external.Diff) (external.Result, error) {
	return external.Result{}, s.world.call(ctx, "update", r.ExternalName, func() error {
		key := s.name + "/" + r.ExternalName
		have := s.world.things[key]
		have.Size, have.Tier = cmp.Or(r.Parameters.Size, have.Size), cmp.Or(r.Parameters.Tier, have.Tier)
		if changes.Has("passwordSecretRef") {
			have.password = r.Secrets["passwordSecretRef"].Value
		}
		s.world.things[key] = have
		return nil
	})
}

func (handler) Delete(ctx context.Context, s server, r external.Resource[thing]) error {
	return s.world.call(ctx, "delete", r.ExternalName, func() error {
		s.world.calls["delete with "+string(r.Private)]++
		delete(s.world.things, s.name+"/"+r.ExternalName)
		return nil
	})
}
