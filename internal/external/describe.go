package external

import (
	"context"
	"encoding/json"
	"errors"
)

// A Describer is a Handler that can write the spec of a resource that exists. Neither method changes anything.
type Describer interface {
	// Locate returns the external name and the parameters by which to look for a resource, and looks at none.
	// Saved is nil unless the resource comes from a state file. Otherwise its external name may be any id.
	Locate(ctx context.Context, connection Connection, resource Resource[Fields], saved *Saved) (Description, error)
	// Describe returns the shortest spec that asks for the located resource as it is, or ErrNotFound.
	Describe(ctx context.Context, connection Connection, resource Resource[Fields], saved *Saved) (Description, error)
}

// ErrNotFound is for a resource that cannot be described since it does not exist.
var ErrNotFound = errors.New("it was not found")

// An UnsupportedError is for a resource of a sort that cannot be imported, however often that is tried.
type UnsupportedError string

func (e UnsupportedError) Error() string { return string(e) }

// Saved is what a Terraform state file holds of one resource.
type Saved struct {
	SchemaVersion int64           `json:"schemaVersion"`
	Attributes    json.RawMessage `json:"attributes"`
	// Sensitive are the paths that Terraform hides, each with its attributes' names alone.
	Sensitive [][]string `json:"sensitive,omitempty"`
}

// A Description is a resource as a manifest would ask for it.
type Description struct {
	ExternalName string
	// Parameters has an empty object for each reference to a Secret.
	Parameters Fields
	// Secrets has the values for those, keyed like Resource.Secrets. One that is needed and cannot be read is Unknown.
	// SavedSecrets has the values that were in Saved.
	Secrets, SavedSecrets map[string]string
	// Withheld are the fields that are left out since they are sensitive, and cannot come from a Secret.
	Withheld []string
	// OnlySaved are the secret attributes that Saved has, and that can be neither read nor set.
	OnlySaved []string
}
