package external

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Provider is a family of kinds that share one kind of ProviderConfig.
type Provider struct {
	// Name is also the category of its kinds, as in "kubectl get sql".
	Name   string
	Config ConfigKind
	Kinds  []Kind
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

// A ConfigKind describes a provider's ProviderConfig.
type ConfigKind struct {
	Shape
	// SecretRefs are the paths below spec of fields that name a whole Secret, such as
	// "credentials.connectionSecretRef". They are added to the schema, as optional fields.
	SecretRefs []string
	// StandardCredentials adds spec.credentials with the sources None, Secret, InjectedIdentity,
	// Environment and Filesystem. A tenant's config may use only the first two.
	StandardCredentials bool
	// Optional makes the cluster-wide config named "default" read as empty while it does not exist.
	Optional bool
}

// A Config is a ProviderConfig with its credentials read.
type Config struct {
	Spec Fields
	// Secrets holds the data of the Secret named at each of ConfigKind.SecretRefs that is set.
	Secrets map[string]map[string][]byte
	// Credentials is what the standard source gave: nothing for None and InjectedIdentity.
	Credentials []byte
	// Tenant is set for a namespaced ProviderConfig. Its connection must use nothing of the host:
	// no ambient identity, environment, files, unix sockets or commands.
	Tenant bool
}

// A Kind is one kind of managed resource. It is served in both scopes.
type Kind struct {
	Shape
	References []Reference
	Secrets    []SecretInput
	// NamedByProvider is set if the external system picks the name, and Create returns it. Otherwise
	// the external name defaults to the object's name, and an interrupted create is found again by it.
	NamedByProvider bool
	Handler         Handler[Connection, Fields, Fields]
}

// A Reference lets a string field of forProvider be taken from another managed resource of the same
// provider and scope. That resource is deleted only after those that refer to it.
type Reference struct {
	// Field is the path below forProvider. "role" adds roleRef and roleSelector.
	Field string
	// List is set if the field is a list of strings. It then gets …Refs in place of …Ref.
	List bool
	// To is the cluster-scoped kind referred to.
	To schema.GroupKind
	// From is the path of the value in that object, such as "spec.forProvider.path".
	// The default is its external name.
	From string
}

// RefField is the path below forProvider of the field that names the referenced objects.
func (r Reference) RefField() string {
	if r.List {
		return r.Field + "Refs"
	}
	return r.Field + "Ref"
}

// SelectorField is the path below forProvider of the field that selects the referenced objects.
func (r Reference) SelectorField() string { return r.Field + "Selector" }

// A SecretInput is a field of forProvider that names one key of a Secret.
type SecretInput struct {
	// Field is the path below forProvider, such as "passwordSecretRef". It is added to the schema.
	Field       string
	Description string
	// Generate makes up a password if the field is not set. It is stored before Create sees it, and
	// stays the same from then on. An adopted resource gets none, and so keeps the one it has.
	Generate bool
}
