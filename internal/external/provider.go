package external

import (
	"cmp"
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Provider is a family of kinds that share one kind of ProviderConfig.
type Provider struct {
	// Name is also the category of its kinds, as in "kubectl get sql".
	Name   string
	Config ConfigKind
	Kinds  []Kind
	// Companions are kinds that use the config and are no managed resources. They have controllers of their own.
	Companions []Shape
	// Activated, if set, holds further kinds, which may be added while the provider runs.
	Activated *KindSet
	// Connect is called once for a ProviderConfig, and again when its spec or credentials change.
	// The context only bounds the call. It may leave dialling to the first use.
	Connect func(ctx context.Context, config Config) (Connection, error)
	// Watch is optional. It runs until the context ends, and reports the identity of each resource that
	// may have changed, so that it is observed before the next poll.
	Watch func(ctx context.Context, changed func(identity string)) error
}

// A Connection is shared by all resources of one ProviderConfig, and must be safe for concurrent use.
type Connection interface {
	// Server names the server or account behind the connection, the same whichever address or
	// credentials reach it. It is asked before every look at a resource, so it should be cheap.
	// It appears in messages and is stored: its form must never change.
	Server(ctx context.Context) (string, error)
	// Close is called once the connection is out of date and its last call has returned.
	Close()
}

// A Qualifier is a Connection on whose defaults an identity may depend, such as a default project.
type Qualifier interface {
	// Qualify completes what Handler.Identity returned. It is called only after Server has succeeded.
	Qualify(identity string) string
}

// A ConfigKind describes a provider's ProviderConfig.
type ConfigKind struct {
	Shape
	// SecretRefs are the paths below spec of fields that name a whole Secret, such as
	// "credentials.connectionSecretRef". They are added to the schema, as optional fields.
	SecretRefs []string
	// Secrets are the fields below spec that name single values of Secrets.
	Secrets []SecretInput
	// StandardCredentials adds spec.credentials with the sources None, Secret, InjectedIdentity,
	// Environment and Filesystem. A tenant's config may use only the first two.
	StandardCredentials bool
	// Optional makes the cluster-wide config named "default" read as empty while it does not exist.
	Optional bool
	// None is for a provider with nothing to configure. It has no kinds of config, and any name reads as empty.
	None bool
	// Account, if set, returns what becomes Config.Account.
	Account func(ctx context.Context) (*ServiceAccount, error)
}

// A Config is a ProviderConfig with its credentials read.
type Config struct {
	Spec Fields
	// Secrets holds the data of the Secret named at each of ConfigKind.SecretRefs that is set.
	Secrets map[string]map[string][]byte
	// Values holds what the fields in ConfigKind.Secrets name, keyed like Resource.Secrets.
	Values map[string]string
	// Credentials is what the standard source gave: nothing for None and InjectedIdentity.
	Credentials []byte
	// Tenant is set for a namespaced ProviderConfig. Its connection must use nothing of the host:
	// no ambient identity, environment, files, unix sockets or commands.
	Tenant bool
	// Namespace is that of a tenant's config.
	Namespace string
	// Account, if not nil, is to be used wherever the config asks for the plane's own identity.
	Account *ServiceAccount
}

// A Kind is one kind of managed resource. It is served in both scopes, unless it is ClusterOnly.
type Kind struct {
	Shape
	References []Reference
	Secrets    []SecretInput
	// NamedByProvider is set if the external system picks the name, and Create returns it. Otherwise
	// the external name defaults to the object's name, and an interrupted create is found again by it.
	NamedByProvider bool
	// ObserveOnly is set if there is nothing to create, change or delete, whatever the policies say.
	ObserveOnly bool
	// DeleteIsFinal is set if a Delete that succeeds ends the matter, although Observe may go on finding something.
	DeleteIsFinal bool
	// ValuesFrom adds spec.valuesFrom, which fills any field from any other managed resource.
	ValuesFrom bool
	// Prepare, if set, is for a kind whose input is more than spec.forProvider. What it returns is handed to the
	// handler, and recorded, as the parameters; so it is a stored format. Such a kind has no spec.initProvider.
	Prepare func(ctx context.Context, subject *Subject) (Fields, error)
	// Leave, if set, removes what the handler keeps on the host for a resource that its object has no more to do with.
	// It is given only names, and the private state if that stays stored. It may be repeated.
	Leave func(resource Resource[Fields]) error
	// ObserveTimeout replaces the usual bound on Observe.
	ObserveTimeout time.Duration
	// AlwaysRequired lists fields of forProvider that even an object that only observes must have.
	AlwaysRequired []string
	// Usual holds what the external system picks for fields that are not set. An import leaves such values out.
	Usual   Fields
	Handler Handler[Connection, Fields, Fields]
}

// A Reference lets a string field of forProvider be taken from another managed resource of the same
// provider and scope. That resource is deleted only after those that refer to it.
type Reference struct {
	// Field is the path below forProvider. "role" adds roleRef and roleSelector. A path that leads through
	// a list stands for that field of every item, and the step "*" for every entry of a map.
	Field string
	// Ref and Selector rename those two fields, which stand beside Field.
	Ref, Selector string
	// List is set if the field is a list of strings. It then gets …Refs in place of …Ref.
	List bool
	// To is the cluster-scoped kind referred to.
	To schema.GroupKind
	// ToVersion and ToTwinVersion are versions that it serves in each scope. The default is the referring kind's.
	ToVersion, ToTwinVersion string
	// From is the path of the value in that object, such as "spec.forProvider.path".
	// The default is its external name.
	From string
	// OrFrom is a path to try if From has no value.
	OrFrom string
	// SharedValue is set if unrelated resources may have the same value, so that one written out is no reference.
	SharedValue bool
	// Transform, if set, edits the value.
	Transform func(string) string
}

// RefField is the path below forProvider of the field that names the referenced objects.
func (r Reference) RefField() string {
	if r.List {
		return r.beside(r.Ref, "Refs")
	}
	return r.beside(r.Ref, "Ref")
}

func (r Reference) beside(name, suffix string) string {
	parent := r.Field[:strings.LastIndex(r.Field, ".")+1]
	return parent + cmp.Or(name, r.Field[len(parent):]+suffix)
}

// SelectorField is the path below forProvider of the field that selects the referenced objects.
func (r Reference) SelectorField() string { return r.beside(r.Selector, "Selector") }

// A SecretInput is a field of forProvider that names one key of a Secret.
type SecretInput struct {
	// Field is the path below forProvider, such as "passwordSecretRef". It is added to the schema.
	// It may lead through lists and maps, like Reference.Field.
	Field       string
	Form        SecretForm
	Description string
	// Generate makes up a password if the field is not set. It is stored before Create sees it, and
	// stays the same from then on. An adopted resource gets none, and so keeps the one it has.
	Generate bool
	// GenerateIf names a boolean field of forProvider. While it is true, a missing Secret or key is
	// filled with a random password.
	GenerateIf string
}

// A SecretForm says how much of Secrets a field names.
type SecretForm int

const (
	// OneKey is one value.
	OneKey SecretForm = iota
	// ManyKeys is a list of values. Each is keyed by its own path, as in "tokensSecretRef[0]".
	ManyKeys
	// WholeSecret is all of a Secret's data, as a JSON object of strings.
	WholeSecret
)
