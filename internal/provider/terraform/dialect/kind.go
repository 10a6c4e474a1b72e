package dialect

import (
	"context"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// A Kind is a resource type or data source on its way to being served. An "argument" or "attribute" is a
// top-level name of Terraform's, and a "field" a top-level name below spec.forProvider. The maps are not
// nil, and every function may be.
type Kind struct {
	// Type, Schema and GroupKind are for reading only.
	Type      tfschema.Type
	Schema    *tfschema.Block
	GroupKind schema.GroupKind

	Naming Naming
	// Scope lists the fields that tell resources of the same name apart, such as "region".
	// It is part of the stored identity, so it must never change for a kind.
	Scope []string
	// Required lists the fields that every object must have, even one that only observes.
	Required []string
	// Extra holds the fields that have no argument. They are not sent, and Call.Parameters has them.
	Extra map[string]extv1.JSONSchemaProps
	// Generate maps a sensitive argument to a boolean field of Extra. While that is true, a missing
	// Secret or key that the argument's …SecretRef names is filled with a random password.
	Generate map[string]string
	// Usual reports whether the cloud picks such a value for a computed argument that is not set. An import leaves it out.
	Usual func(argument, value string) bool

	// Prepare edits the arguments before each plan, say to add default tags. They are its own copy.
	Prepare func(ctx context.Context, call Call, arguments tfschema.Values) error
	// BearsMarks reports whether a state has what Prepare adds to say which object manages it. Marked lists, by external
	// name, all that has. They find what a create has made, and the provider not heard of.
	BearsMarks func(call Call, state tfschema.Values) bool
	Marked     func(ctx context.Context, call Call) ([]string, error)
	// SingleTry holds the arguments of the provider that keep it from repeating a request. If there are any, a plugin
	// that has them makes the creates: a repeat would make a second resource.
	SingleTry tfschema.Values
	// ImportID turns an id, from Naming.IDFormat or Predict, into the one to import by, say by adding "@region".
	ImportID func(call Call, id string) string
	// Predict returns the id by which a resource that the provider names could be imported once created,
	// or "" if that is not certain. An interrupted create is recovered by it, and one that is there already refused.
	Predict func(call Call) string
	// Overwrites is set if creating replaces what Predict finds. That is then not refused, but needs what an adoption needs.
	Overwrites bool
	// PartOf returns the identity of the resource that holds such a one.
	PartOf func(call Call) string
	// Is reports whether an import by the id found that resource, for a provider that may answer with another
	// when it is missing.
	Is func(id string, state tfschema.Values) bool
	// Connection adds to the connection details.
	Connection func(ctx context.Context, call Call, state tfschema.Values, details map[string][]byte) error
	// NotReady says why a resource in this state cannot be used yet, or returns "".
	NotReady func(state tfschema.Values) string
}

// Naming says how the external name relates to Terraform's id.
type Naming struct {
	// ByUser is set if the name is known before the resource exists. It defaults to the object's name.
	ByUser bool
	// Argument receives a name that the user picks, and is then not a field. It may be empty.
	Argument string
	// Attribute holds a name that the provider picks. If empty, the name is taken from the id.
	Attribute string
	// IDFormat builds the id: {external_name}, {ARGUMENT}, {provider.NAME} and {THIS|OR_ELSE_THAT}.
	// If it is empty, the external name is tried.
	IDFormat string
	// Defaults stand in for arguments of IDFormat that are not set.
	Defaults map[string]string
}

// A Call is the resource that a function of a Kind is asked about.
type Call struct {
	external.Resource[external.Fields]
	// GroupKind is that of the object, so its group has ".m." for a namespaced one.
	GroupKind schema.GroupKind
	// Arguments is Parameters in Terraform's names, with the name and the secrets. It must not be changed.
	Arguments  tfschema.Values
	Connection Connection
	// Settings are those of the plugin that serves the call.
	Settings Settings
}
