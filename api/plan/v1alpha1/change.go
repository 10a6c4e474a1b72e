package v1alpha1

import (
	"fmt"
	"slices"
	"strings"
)

// An Action is what happens to an object or to an external resource.
type Action string

// The actions. Adopt and Orphan are for external resources only, and leave them in place.
const (
	None    Action = "none"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	Adopt   Action = "adopt"
	Orphan  Action = "orphan"
)

// An Object names a Kubernetes object.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	// Name is empty if it is known only after apply.
	Name string `json:"name,omitempty"`
	// UID is empty for an object that does not exist yet.
	UID string `json:"uid,omitempty"`
	// ResourceName is a composed resource's name in its Composition.
	ResourceName string `json:"resourceName,omitempty"`
}

// String names the object as messages do: "Bucket team-a/logs".
func (o Object) String() string {
	switch {
	case o.Name != "":
		return o.Kind + " " + strings.TrimPrefix(o.Namespace+"/"+o.Name, "/")
	case o.ResourceName != "":
		return fmt.Sprintf("%s %q", o.Kind, o.ResourceName)
	}
	return o.Kind
}

// A Change is what happens to one object, and to the external resource that it stands for.
type Change struct {
	Object Object `json:"object"`
	// Owners lead to the object from the claim or composite resource that a user made.
	Owners []Object `json:"owners,omitempty"`
	// Action is None if only the external resource changes.
	Action   Action    `json:"action"`
	Fields   []Field   `json:"fields,omitempty"`
	External *External `json:"external,omitempty"`
	// Notes say what the plan cannot tell, and what the change would wait for.
	Notes []string `json:"notes,omitempty"`
}

// Root is the object that a user made.
func (c Change) Root() Object {
	if len(c.Owners) > 0 {
		return c.Owners[0]
	}
	return c.Object
}

// Destructive reports whether the change deletes or replaces an object, an external resource or a part of one.
func (c Change) Destructive() bool {
	return c.Action == Delete || c.Action == Replace || c.External != nil && c.External.Destructive()
}

// An External is the change to one external resource, as its provider computes it.
type External struct {
	Action Action `json:"action"`
	// Identity is what the provider calls the resource, if that is known. For a replacement, it is the old one.
	Identity string `json:"identity,omitempty"`
	// Fields have paths below spec.forProvider.
	Fields []Field `json:"fields,omitempty"`
	// Waits says what consent the change lacks. Until that is given, it is not made.
	Waits string `json:"waits,omitempty"`
}

// Destructive reports whether the change deletes or replaces the resource or a part of it.
func (e External) Destructive() bool {
	return e.Action == Delete || e.Action == Replace || slices.ContainsFunc(e.Fields, func(f Field) bool { return f.Destroys != "" })
}

// A Field is one value that changes.
type Field struct {
	Path string `json:"path"`
	// From and To are JSON values, and absent where the field is. A provider gives those of an update as text.
	From any `json:"from,omitempty"`
	To   any `json:"to,omitempty"`
	// Unknown takes the place of a To that is known only after apply.
	Unknown bool `json:"unknown,omitempty"`
	// Sensitive takes the place of both values.
	Sensitive bool `json:"sensitive,omitempty"`
	// Replaces is set on a field that cannot be changed in place.
	Replaces bool `json:"replaces,omitempty"`
	// Destroys names a part of the resource that an update destroys.
	Destroys string `json:"destroys,omitempty"`
}
