package plugin

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// Prime asks for the schema and drops it, which an older plugin needs before anything else.
func (c *Client) Prime(ctx context.Context) error {
	_, err := c.call(ctx, "GetProviderSchema", nil)
	return err
}

// Schema hands the schema of each type to add, in order of name.
func (c *Client) Schema(ctx context.Context, add func(tfschema.Type, *tfschema.Schema) error) (index tfschema.Index, err error) {
	response, err := c.call(ctx, "GetProviderSchema", nil)
	if err != nil {
		return index, err
	}
	identified, err := c.call(ctx, "GetResourceIdentitySchemas", nil)
	if err != nil && status.Code(err) != codes.Unimplemented {
		return index, err
	}
	identities, reader := identified.entries("identity_schemas"), schemaReader{types: map[string]*cty.Type{}}
	for _, data := range []bool{false, true} {
		schemas := response.entries("resource_schemas")
		if data {
			schemas = response.entries("data_source_schemas")
		}
		for _, name := range slices.Sorted(maps.Keys(schemas)) {
			schema := &tfschema.Schema{Version: schemas[name].get("version").Int(), Block: reader.block(schemas[name].child("block"))}
			if identity, has := identities[name]; has && !data {
				schema.Identity = reader.identity(identity)
			}
			if reader.err != nil {
				return index, fmt.Errorf("the schema of %s: %w", name, reader.err)
			}
			if err := add(tfschema.Type{Name: name, Data: data}, schema); err != nil {
				return index, err
			}
		}
	}
	capabilities := response.child("server_capabilities")
	index.SchemaOptional, index.PlansDestroy = capabilities.has("get_provider_schema_optional"), capabilities.has("plan_destroy")
	index.Provider = reader.block(response.child("provider").child("block"))
	return index, reader.err
}

// A schemaReader remembers its first error.
type schemaReader struct {
	types map[string]*cty.Type
	err   error
}

func (r *schemaReader) block(m message) *tfschema.Block {
	block := r.attributes(m)
	block.Description = strings.TrimSpace(m.get("description").String())
	for _, nested := range m.list("block_types") {
		field := &tfschema.Field{
			Name: nested.get("type_name").String(), Nested: r.block(nested.child("block")), Nesting: tfschema.Nesting(nested.option("nesting")),
			IsBlock: true, MaxItems: nested.get("max_items").Int(), Deprecated: nested.child("block").has("deprecated"),
			Required: nested.has("min_items"), Optional: !nested.has("min_items"),
		}
		field.Description, field.Nested.Description = field.Nested.Description, ""
		block.Fields = append(block.Fields, field)
	}
	block.Sort()
	return block
}

func (r *schemaReader) attributes(m message) *tfschema.Block {
	block := &tfschema.Block{}
	for _, a := range m.list("attributes") {
		field := &tfschema.Field{
			Name: a.get("name").String(), Description: strings.TrimSpace(a.get("description").String()),
			Required: a.has("required"), Optional: a.has("optional"), Computed: a.has("computed"),
			Sensitive: a.has("sensitive"), WriteOnly: a.has("write_only"), Deprecated: a.has("deprecated"),
		}
		if a.has("nested_type") {
			field.Nested, field.Nesting = r.attributes(a.child("nested_type")), tfschema.Nesting(a.child("nested_type").option("nesting"))
		} else {
			field.Type = r.typeOf(a)
		}
		block.Fields = append(block.Fields, field)
	}
	block.Sort()
	return block
}

func (r *schemaReader) identity(m message) *tfschema.Schema {
	block := &tfschema.Block{}
	for _, a := range m.list("identity_attributes") {
		required := a.has("required_for_import")
		block.Fields = append(block.Fields, &tfschema.Field{Name: a.get("name").String(), Type: r.typeOf(a), Required: required, Optional: !required})
	}
	block.Sort()
	return &tfschema.Schema{Version: m.get("version").Int(), Block: block}
}

func (r *schemaReader) typeOf(attribute message) *cty.Type {
	encoded := attribute.get("type").Bytes()
	if r.types[string(encoded)] == nil {
		kind, err := ctyjson.UnmarshalType(encoded)
		if err != nil && r.err == nil {
			r.err = fmt.Errorf("attribute %s: %w", attribute.get("name"), err)
		}
		r.types[string(encoded)] = &kind
	}
	return r.types[string(encoded)]
}
