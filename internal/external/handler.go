package external

import (
	"context"
	"errors"
	"time"

	"github.com/monoplane/monoplane/api/crossplane"
)

// A Handler works on one kind of external resource. C is the provider's connection, P the type of
// spec.forProvider and O that of status.atProvider. Errors are shown to users, and must hold no secret.
type Handler[C Connection, P, O any] interface {
	// Identity says which thing on the server the resource is, such as `database "shop"`. Two resources
	// that would fight over one thing must have the same identity, even if their kinds differ.
	// It makes no external call, and is the place to refuse bad parameters. It appears in messages
	// and is stored: its form must never change. It is not asked while the external name is empty.
	Identity(resource Resource[P]) (string, error)
	// Observe changes nothing. If it cannot tell whether the resource exists, it returns an error.
	Observe(ctx context.Context, connection C, resource Resource[P]) (Observation[P, O], error)
	// Create makes a resource that Observe found missing; it must fail if one has appeared since.
	// Its Result is stored even with an error. See NothingCreated.
	Create(ctx context.Context, connection C, resource Resource[P]) (Result, error)
	// Update makes the changes that Observe found. None of them is replacing.
	Update(ctx context.Context, connection C, resource Resource[P], changes Diff) (Result, error)
	// Delete is repeated until Observe finds the resource missing.
	Delete(ctx context.Context, connection C, resource Resource[P]) error
}

// A Finder is a Handler of a kind that is NamedByProvider, and that can look for what an interrupted create made.
type Finder interface {
	// Find returns the external name of what Create made of the resource. If that is empty, certain
	// says whether Create may safely be tried again.
	Find(ctx context.Context, connection Connection, resource Resource[Fields]) (externalName string, certain bool, err error)
}

// Unknown stands in Parameters for a value of any type that is not known yet. Only Observe may be given
// one, and only by a preview.
const Unknown = "\x00unknown"

// A Resource is what a managed resource asks for. Its object need not be stored anywhere.
type Resource[P any] struct {
	// Namespace is empty for a cluster-scoped object.
	Namespace string
	// Name is the object's, and ConfigName its ProviderConfig's.
	Name, ConfigName string
	ExternalName     string
	// Parameters is spec.forProvider with its references resolved. For Create, spec.initProvider
	// fills the fields that it leaves out; it is refused if that would change the identity.
	Parameters P
	// Applied is the parameters as they were when the resource last matched them, or nil. It tells
	// what was once asked for and no longer is.
	Applied *P
	// Secrets is keyed by SecretInput.Field, and lacks an input that has no value. Within a list or
	// map, the key says where: "user[0].passwordSecretRef".
	Secrets map[string]Secret
	// Private is the last private state that the handler returned.
	Private []byte
	// Deleting is set when all that matters is whether the resource exists. Secrets is then empty.
	Deleting bool
	// Latest is, while Deleting, spec.forProvider as it is by now. It may say how to delete, never what.
	Latest Fields
	// ReadOnly is set if the policies allow no change, so that Parameters may lack required fields.
	ReadOnly bool
	// Imported is set if the resource was made elsewhere, with these parameters. Taking it over should change nothing.
	Imported bool
}

// A Secret is the value of a secret input.
type Secret struct {
	Value string
	// Applied is set if this value went into the last successful Create or Update. A handler that
	// cannot read the value back reports a sensitive change when it is not.
	Applied bool
}

// An Observation is what Observe found. Nothing else in it counts unless Exists is set.
type Observation[P, O any] struct {
	Exists bool
	// Changes is empty when the resource is as asked. A parameter that is not set asks for nothing.
	Changes Diff
	// ExternalName, if set, is the name that Create would have returned. The resource is owned under that
	// one, although it may have been asked for by another, such as a path or an ARN.
	ExternalName string
	// NotReady says why the resource cannot be used yet. It is empty if it can.
	NotReady string
	// Conditions are set as they are. One of type Ready takes the place of the usual one.
	Conditions []crossplane.Condition
	// AtProvider goes into the status. A value that changes by itself costs a write at each poll.
	AtProvider O
	// LateInit holds the values that the external system chose. Those that the spec leaves out are
	// copied into it, if the policies allow. Its fields should be omitempty.
	LateInit *P
	// ConnectionDetails is the whole content of the connection Secret, apart from Result's.
	ConnectionDetails map[string][]byte
	// DetailsUnknown leaves the connection Secret as it is, while its content cannot be read.
	DetailsUnknown bool
	// Private replaces the private state, unless it is nil.
	Private []byte
	// RenewIn, if set, brings the next look forward, for what is known to change then, such as a token that expires.
	RenewIn time.Duration

	// A tenant needs an administrator's leave to adopt through shared credentials, with two exceptions.

	// PartOf is the identity of the resource that holds this one, such as a grant's database.
	// A tenant that owns that one may adopt this one.
	PartOf string
	// Adoptable is set if owning the resource gives no way to read or destroy anybody's data.
	Adoptable bool
}

// A Result is what must be remembered of a Create or Update. Most handlers leave it empty.
type Result struct {
	// ExternalName is the name that the external system picked, for a kind that is NamedByProvider.
	// An Update returns it if the change has renamed the resource.
	ExternalName string
	// ConnectionDetails are those that Observe can never read again. They are kept with the state.
	ConnectionDetails map[string][]byte
	// Private replaces the private state, unless it is nil.
	Private []byte
	// Rotated holds, by SecretInput.Field, passwords that take the place of the generated ones from now on.
	Rotated map[string]string
}

// NothingCreated marks an error of Create after which it is certain that this call made nothing: the
// server refused, or was never asked. After any other error the resource may exist, and what is then
// found under its identity is taken to be the caller's own. So "already exists" must be marked.
func NothingCreated(err error) error {
	if err == nil {
		return nil
	}
	return nothingCreatedError{err}
}

// IsNothingCreated reports whether NothingCreated marked the error.
func IsNothingCreated(err error) bool {
	var marked nothingCreatedError
	return errors.As(err, &marked)
}

type nothingCreatedError struct{ error }

func (e nothingCreatedError) Unwrap() error { return e.error }
