package managed

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
)

// guessedDetails are the connection details that a resource is taken to have once it is created.
var guessedDetails = []string{"endpoint", "port", "username", "password", "kubeconfig"}

// A story is the handler of one object in a rehearsal. It lets the real handler observe, never change, and from a
// change on answers as if that had been made.
type story struct {
	Foreseen
	rehearsal *Rehearsal
	kind      external.Kind
	ref       kube.Ref
	look      *look

	begun bool
	// owned is the identity of the resource that the object really has. Formerly is its parameters or, for one that
	// is created here, the first that held no guess: a guess that arrives later must not make it another resource.
	owned    string
	formerly external.Fields

	// found is the real handler's last answer about the resource that the spec asks for.
	found   observation
	unsure  bool
	deleted bool
	created *creation
	updated external.Diff
	// sent is what Update was last given, and unsent what it was first given, when the record was still the real one.
	sent, unsent *request
}

type creation struct {
	asked               external.Fields
	planned, atProvider external.Fields
	secrets             external.Diff
}

// Identity implements external.Handler.
func (s *story) Identity(r request) (string, error) {
	known, _ := withoutGuesses(r, s.formerly)
	if external.IsGuessed(r.ExternalName) || s.formerly == nil && external.IsGuessed(map[string]any(r.Parameters)) {
		return fmt.Sprint(s.rehearsal.guess.Text(), " ", s.ref.Kind.Group, " ", s.ref), nil
	}
	return s.kind.Handler.Identity(known)
}

// Observe implements external.Handler.
func (s *story) Observe(ctx context.Context, connection external.Connection, r request) (observation, error) {
	switch {
	case s.created != nil && (r.Deleting || s.look.identity == s.look.record.Place.Identity):
		var err error
		if !r.Deleting && !reflect.DeepEqual(s.created.asked, r.Parameters) {
			_, err = s.Create(ctx, connection, s.look.initial())
		}
		return s.made(s.created.atProvider), err
	case s.deleted && (r.Deleting || s.look.identity == s.owned):
		return observation{}, nil
	case r.Deleting:
		return s.ask(ctx, connection, r)
	case s.sent != nil && reflect.DeepEqual(s.sent.Parameters, r.Parameters) && sameValues(s.sent.Secrets, r.Secrets):
		return s.afterUpdate(r), nil
	case s.unsent != nil:
		// The record says that an update was made, and the real resource knows nothing of it.
		r.Applied, r.Private, s.sent, s.updated = s.unsent.Applied, s.unsent.Private, nil, nil
		for field, secret := range r.Secrets {
			first := s.unsent.Secrets[field]
			r.Secrets[field] = external.Secret{Value: secret.Value, Applied: first.Applied && first.Value == secret.Value}
		}
	}
	var err error
	s.found, err = s.askDespiteGuesses(ctx, connection, r)
	return s.found, err
}

func sameValues(a, b map[string]external.Secret) bool {
	return maps.EqualFunc(a, b, func(x, y external.Secret) bool { return x.Value == y.Value })
}

// askDespiteGuesses is the one place that keeps a made-up value from reaching a provider.
func (s *story) askDespiteGuesses(ctx context.Context, connection external.Connection, r request) (observation, error) {
	known, unknown := withoutGuesses(r, s.formerly)
	_, exact := s.kind.Handler.(external.Foreseer)
	_, nowhere := connection.(unreached)
	nameless := nowhere || external.IsGuessed(r.ExternalName)
	s.unsure = nowhere || len(unknown) > 0 && !exact && s.owned != ""
	switch {
	case r.ReadOnly && (nameless || len(unknown) > 0):
		return s.made(s.rehearsal.guess.Status(s.kind.Status)), nil
	case nameless, s.owned == "" && external.IsGuessed(map[string]any(r.Parameters)):
		return observation{}, nil
	case exact:
		return s.ask(ctx, connection, withUnknowns(r))
	}
	found, err := s.ask(ctx, connection, known)
	if len(unknown) > 0 {
		found.Changes, found.LateInit = slices.Concat(found.Changes, unknown), nil
	}
	return found, err
}

func (s *story) ask(ctx context.Context, connection external.Connection, r request) (observation, error) {
	if _, nowhere := connection.(unreached); nowhere {
		return observation{}, nil
	}
	question, err := json.Marshal([]any{s.ref, s.look.server, r})
	if err != nil {
		return observation{}, err
	}
	answers, key := &s.rehearsal.preview.answers, sha256.Sum256(question)
	if answer, known := answers.Load(key); known {
		return answer.(observation), nil
	}
	found, err := s.kind.Handler.Observe(ctx, connection, r)
	if err == nil {
		answers.Store(key, found)
	}
	return found, err
}

func (s *story) made(atProvider external.Fields) observation {
	details := map[string][]byte{}
	for _, key := range guessedDetails {
		details[key] = []byte(s.rehearsal.guess.Text())
	}
	return observation{Exists: true, Adoptable: true, AtProvider: atProvider, ConnectionDetails: details}
}

// afterUpdate takes the status to follow the parameters that changed.
func (s *story) afterUpdate(r request) observation {
	found := s.found
	found.Changes, found.LateInit, found.AtProvider = nil, nil, maps.Clone(found.AtProvider)
	// A Terraform kind runs without its schema. Its status repeats every parameter.
	declared := s.kind.Status.Properties["atProvider"].Properties
	_, repeatsAll := s.kind.Handler.(external.Foreseer)
	for name, value := range s.shown(r.Parameters) {
		if _, repeated := declared[name]; !repeated && !repeatsAll {
			continue
		}
		if value != nil && found.AtProvider != nil && (s.updated.Has(name) || !reflect.DeepEqual(value, s.formerly[name])) {
			found.AtProvider[name] = value
		}
	}
	return found
}

// Create implements external.Handler.
func (s *story) Create(ctx context.Context, connection external.Connection, r request) (external.Result, error) {
	guess := s.rehearsal.guess
	made := &creation{asked: s.look.input(), planned: s.shown(r.Parameters), atProvider: guess.Status(s.kind.Status)}
	_, nowhere := connection.(unreached)
	if foreseer, exact := s.kind.Handler.(external.Foreseer); exact && !nowhere {
		planned, err := foreseer.Foresee(ctx, connection, withUnknowns(r))
		if err != nil {
			return external.Result{}, external.NothingCreated(err)
		}
		made.planned, made.atProvider = planned, guess.Complete(s.kind.Status, planned)
	}
	if s.kind.Prepare == nil {
		for _, field := range slices.Sorted(maps.Keys(r.Secrets)) {
			made.secrets = append(made.secrets, external.Sensitive(field)...)
		}
	}
	if s.created = made; s.formerly == nil && !external.IsGuessed(map[string]any(r.Parameters)) {
		s.formerly = r.Parameters
	}
	return external.Result{ExternalName: guess.Text()}, nil
}

// Update implements external.Handler.
func (s *story) Update(_ context.Context, _ external.Connection, r request, changes external.Diff) (external.Result, error) {
	s.sent, s.unsent, s.updated = &r, cmp.Or(s.unsent, &r), changes
	return external.Result{}, nil
}

// Delete implements external.Handler.
func (s *story) Delete(context.Context, external.Connection, request) error {
	s.deleted, s.created = s.deleted || s.created == nil, nil
	return nil
}

// certain reports whether a provider may be asked about resources as they are.
func (s *story) certain(connection external.Connection, requests ...request) bool {
	_, nowhere := connection.(unreached)
	return !nowhere && s.created == nil && !slices.ContainsFunc(requests, func(r request) bool {
		_, unknown := withoutGuesses(r, nil)
		return len(unknown) > 0 || external.IsGuessed(r.ExternalName)
	})
}

// Rehearse implements external.Rehearser.
func (s *story) Rehearse(ctx context.Context, connection external.Connection, former, successor request) error {
	if rehearser, can := s.kind.Handler.(external.Rehearser[external.Connection, external.Fields]); can && s.certain(connection, former, successor) {
		return rehearser.Rehearse(ctx, connection, former, successor)
	}
	return nil
}

// Compare implements external.Comparer.
func (s *story) Compare(ctx context.Context, connection external.Connection, former, wanted request) (external.Likeness, error) {
	if comparer, can := s.kind.Handler.(external.Comparer[external.Connection, external.Fields]); can && s.certain(connection, former, wanted) {
		return comparer.Compare(ctx, connection, former, wanted)
	}
	return external.Different, nil
}

// Occupant implements external.Overwriter.
func (s *story) Occupant(ctx context.Context, connection external.Connection, r request) (observation, error) {
	if overwriter, may := s.kind.Handler.(external.Overwriter); may && !s.deleted && s.certain(connection, r) {
		return overwriter.Occupant(ctx, connection, r)
	}
	return observation{}, nil
}
