package plugin

import (
	"cmp"
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// terraformVersion is the first that has all that this client does: write-only values and identities.
const terraformVersion = "1.12.0"

// noIdentity is the plugin framework's complaint when a resource that was imported by id turns out to be missing.
const noIdentity = "Missing Resource Identity After Read"

var capabilities = fields{"write_only_attributes_allowed": true}

// A Type is a resource type or data source, with its schema.
type Type struct {
	tfschema.Type
	Schema *tfschema.Schema
	// ValueType is that of its states, and IdentityType that of its identities, if it has any.
	ValueType, IdentityType cty.Type
}

// NewType works out the types of a schema's values.
func NewType(name tfschema.Type, schema *tfschema.Schema) *Type {
	t := &Type{Type: name, Schema: schema, ValueType: schema.Block.Type()}
	if schema.Identity != nil {
		t.IdentityType = schema.Identity.Block.Type()
	}
	return t
}

// An Object is all that a provider wants remembered of one resource. The zero value is one that does not exist.
type Object struct {
	State, Identity cty.Value
	Private         []byte
}

// Exists reports whether there is a state.
func (o Object) Exists() bool { return !o.State.IsNull() }

// A Plan is what a provider means to make of an object.
type Plan struct {
	Object
	// Replace lists paths whose change needs a new resource. Not all of them need have changed.
	Replace []tfschema.Path
	// Legacy is set for a resource written with the older SDK, which cannot tell null from zero.
	Legacy bool
}

func (t *Type) dynamic(value cty.Value) dynamic {
	if value.IsNull() {
		value = cty.NullVal(t.ValueType)
	}
	return dynamic{value, t.ValueType}
}

func (t *Type) identity(value cty.Value) any {
	if value.IsNull() || t.Schema.Identity == nil {
		return nil
	}
	return fields{"identity_data": dynamic{value, t.IdentityType}}
}

func (t *Type) object(m message, state, private, identity string) (object Object, err error) {
	object.Private = m.get(private).Bytes()
	if object.State, err = m.value(state, t.ValueType); err == nil && t.Schema.Identity != nil {
		object.Identity, err = m.child(identity).value("identity_data", t.IdentityType)
	}
	return object, err
}

// settled is object for a state, which cannot be stored with unknown parts.
func (t *Type) settled(m message, state, identity string) (Object, error) {
	object, err := t.object(m, state, "private", identity)
	if object.State = cty.UnknownAsNull(object.State); !object.Identity.IsNull() {
		object.Identity = cty.UnknownAsNull(object.Identity)
	}
	return object, err
}

// Configure checks and sets the provider block. A second call would switch every resource over, so make only one.
func (c *Client) Configure(ctx context.Context, schema *tfschema.Block, config cty.Value) error {
	value := dynamic{config, schema.Type()}
	if _, err := c.call(ctx, "ValidateProviderConfig", fields{"config": value}); err != nil {
		return err
	}
	_, err := c.call(ctx, "ConfigureProvider", fields{"config": value, "terraform_version": terraformVersion, "client_capabilities": capabilities})
	return err
}

// Validate checks a configuration, which Plan does not.
func (c *Client) Validate(ctx context.Context, t *Type, config cty.Value) error {
	name, request := "ValidateDataResourceConfig", fields{"type_name": t.Name, "config": t.dynamic(config)}
	if !t.Data {
		name, request["client_capabilities"] = "ValidateResourceConfig", capabilities
	}
	_, err := c.call(ctx, name, request)
	return err
}

// Upgrade brings a state, stored as JSON under some version of the schema, to the current one.
func (c *Client) Upgrade(ctx context.Context, t *Type, version int64, state []byte) (cty.Value, error) {
	response, err := c.call(ctx, "UpgradeResourceState", fields{"type_name": t.Name, "version": version, "raw_state": fields{"json": state}})
	if err != nil {
		return cty.NilVal, err
	}
	return response.value("upgraded_state", t.ValueType)
}

// UpgradeIdentity is Upgrade for an identity.
func (c *Client) UpgradeIdentity(ctx context.Context, t *Type, version int64, identity []byte) (cty.Value, error) {
	response, err := c.call(ctx, "UpgradeResourceIdentity", fields{"type_name": t.Name, "version": version, "raw_identity": fields{"json": identity}})
	if err != nil {
		return cty.NilVal, err
	}
	return response.child("upgraded_identity").value("identity_data", t.IdentityType)
}

// Read returns the object as it is now.
func (c *Client) Read(ctx context.Context, t *Type, known Object) (Object, error) {
	response, err := c.call(ctx, "ReadResource", fields{
		"type_name": t.Name, "current_state": t.dynamic(known.State), "private": known.Private,
		"current_identity": t.identity(known.Identity), "client_capabilities": capabilities,
	})
	object, undecoded := t.settled(response, "new_state", "new_identity")
	var diagnostics Diagnostics
	if errors.As(err, &diagnostics) && len(diagnostics) == 1 && diagnostics[0].Summary == noIdentity && response.has("new_state") && !object.Exists() {
		err = nil
	}
	if err = cmp.Or(err, undecoded); err != nil {
		return Object{}, err
	}
	return object, nil
}

// Import returns enough of an object for Read, by its id or else its identity. It may not have looked yet.
func (c *Client) Import(ctx context.Context, t *Type, id string, identity cty.Value) (Object, error) {
	response, err := c.call(ctx, "ImportResourceState", fields{"type_name": t.Name, "id": id, "identity": t.identity(identity), "client_capabilities": capabilities})
	if err != nil {
		return Object{}, err
	}
	for _, imported := range response.list("imported_resources") {
		if cmp.Or(imported.get("type_name").String(), t.Name) == t.Name {
			return t.settled(imported, "state", "identity")
		}
	}
	return Object{}, nil
}

// Plan works out how to get from an object, which need not exist, to a configuration, which is null to delete it.
func (c *Client) Plan(ctx context.Context, t *Type, prior Object, config cty.Value) (plan Plan, err error) {
	response, err := c.call(ctx, "PlanResourceChange", fields{
		"type_name": t.Name, "prior_state": t.dynamic(prior.State), "config": t.dynamic(config),
		"proposed_new_state": t.dynamic(t.Schema.Block.Propose(prior.State, config)),
		"prior_private":      prior.Private, "prior_identity": t.identity(prior.Identity), "client_capabilities": capabilities,
	})
	if err != nil {
		return plan, err
	}
	for _, path := range response.list("requires_replace") {
		plan.Replace = append(plan.Replace, path.path())
	}
	plan.Legacy = response.has("legacy_type_system")
	plan.Object, err = t.object(response, "planned_state", "planned_private", "planned_identity")
	return plan, err
}

// Apply carries a plan out. Even with an error, the object may exist.
func (c *Client) Apply(ctx context.Context, t *Type, prior, planned Object, config cty.Value) (Object, error) {
	response, failure := c.call(ctx, "ApplyResourceChange", fields{
		"type_name": t.Name, "prior_state": t.dynamic(prior.State), "planned_state": t.dynamic(planned.State), "config": t.dynamic(config),
		"planned_private": planned.Private, "planned_identity": t.identity(planned.Identity),
	})
	object, err := t.settled(response, "new_state", "new_identity")
	if err != nil {
		return object, err // Not Diagnostics, since it leaves the outcome unknown.
	}
	return object, failure
}

// ReadData reads a data source.
func (c *Client) ReadData(ctx context.Context, t *Type, config cty.Value) (cty.Value, error) {
	response, err := c.call(ctx, "ReadDataSource", fields{"type_name": t.Name, "config": t.dynamic(config), "client_capabilities": capabilities})
	if err != nil {
		return cty.NilVal, err
	}
	state, err := response.value("state", t.ValueType)
	return cty.UnknownAsNull(state), err
}
