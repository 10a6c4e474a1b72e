package plugin

import (
	"context"
	"fmt"
	"math"
	"strings"

	_ "github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server" // Registers the messages of protocol 5.
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server" // Registers the messages of protocol 6.
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// The generated code of both protocols is internal to its module, so messages are reached by
// reflection. That also lets one piece of code serve both, since their fields have the same names.

var namesInProtocol5 = map[string]string{
	"GetProviderSchema":          "GetSchema",
	"ValidateProviderConfig":     "PrepareProviderConfig",
	"ValidateResourceConfig":     "ValidateResourceTypeConfig",
	"ValidateDataResourceConfig": "ValidateDataSourceConfig",
	"ConfigureProvider":          "Configure",
}

// fields are those of a request, by name. A value is a scalar, further fields, a dynamic, or nil for none.
type fields map[string]any

// A dynamic is a value with the type that the schema gives it.
type dynamic struct {
	value cty.Value
	kind  cty.Type
}

// call makes one request, by its name in protocol 6. The response counts even if the error is Diagnostics.
func (c *Client) call(ctx context.Context, name string, content fields) (message, error) {
	if older, differs := namesInProtocol5[name]; differs && c.protocol == 5 {
		name = older
	}
	service := fmt.Sprintf("tfplugin%d.Provider", c.protocol)
	method := registered(protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service + "." + name))).(protoreflect.MethodDescriptor)
	request := message{registered(protoregistry.GlobalTypes.FindMessageByName(method.Input().FullName())).New()}
	response := message{registered(protoregistry.GlobalTypes.FindMessageByName(method.Output().FullName())).New()}
	if err := request.fill(content); err != nil {
		return response, Diagnostics{{Summary: err.Error()}}
	}
	err := c.conn.Invoke(ctx, "/"+service+"/"+name, request.Interface(), response.Interface(),
		grpc.MaxCallRecvMsgSize(math.MaxInt32), grpc.MaxCallSendMsgSize(math.MaxInt32))
	if status.Code(err) == codes.Unavailable {
		c.broken.Store(true)
		c.Stop() // Waits for its last words.
		return response, fmt.Errorf("the provider's plugin crashed during %s%s", name, c.lastWord)
	} else if err != nil {
		return response, fmt.Errorf("the provider's plugin did not answer %s: %w", name, err)
	}
	return response, diagnosticsOf(response)
}

func registered[T any](found T, err error) T {
	if err != nil {
		panic(err) // Both protocols are linked in.
	}
	return found
}

type message struct{ protoreflect.Message }

func (m message) field(name string) protoreflect.FieldDescriptor {
	return m.Descriptor().Fields().ByName(protoreflect.Name(name))
}

func (m message) fill(content fields) error {
	for name, value := range content {
		if typed, is := value.(dynamic); is {
			encoded, err := msgpack.Marshal(typed.value, typed.kind)
			if err != nil {
				return fmt.Errorf("cannot encode %s: %w", name, err)
			}
			value = fields{"msgpack": encoded}
		}
		if nested, is := value.(fields); is {
			if err := (message{m.Mutable(m.field(name)).Message()}).fill(nested); err != nil {
				return err
			}
		} else if value != nil {
			m.Set(m.field(name), protoreflect.ValueOf(value))
		}
	}
	return nil
}

// has is false for a field that only the other protocol has.
func (m message) has(name string) bool               { return m.field(name) != nil && m.Has(m.field(name)) }
func (m message) get(name string) protoreflect.Value { return m.Get(m.field(name)) }
func (m message) child(name string) message          { return message{m.get(name).Message()} }

// option returns the name of an enum's value, in lower case.
func (m message) option(name string) string {
	if value := m.field(name).Enum().Values().ByNumber(m.get(name).Enum()); value != nil {
		return strings.ToLower(string(value.Name()))
	}
	return ""
}

func (m message) list(name string) []message {
	list := m.get(name).List()
	items := make([]message, list.Len())
	for i := range items {
		items[i] = message{list.Get(i).Message()}
	}
	return items
}

func (m message) entries(name string) map[string]message {
	entries := map[string]message{}
	m.get(name).Map().Range(func(key protoreflect.MapKey, value protoreflect.Value) bool {
		entries[key.String()] = message{value.Message()}
		return true
	})
	return entries
}

// value decodes a DynamicValue. One that is not set is null.
func (m message) value(name string, kind cty.Type) (value cty.Value, err error) {
	switch encoded := m.child(name); {
	case encoded.has("msgpack"):
		value, err = msgpack.Unmarshal(encoded.get("msgpack").Bytes(), kind)
	case encoded.has("json"):
		value, err = ctyjson.Unmarshal(encoded.get("json").Bytes(), kind)
	default:
		value = cty.NullVal(kind)
	}
	if err != nil {
		return cty.NullVal(kind), fmt.Errorf("the provider's %s does not fit its own schema: %w", name, err)
	}
	return value, nil
}

func (m message) path() tfschema.Path {
	var path tfschema.Path
	for _, step := range m.list("steps") {
		switch {
		case step.has("attribute_name"):
			path = append(path, step.get("attribute_name").String())
		case step.has("element_key_string"):
			path = append(path, tfschema.Key(step.get("element_key_string").String()))
		case step.has("element_key_int"):
			path = append(path, int(step.get("element_key_int").Int()))
		}
	}
	return path
}

// Diagnostics are the errors that a provider itself reports, as opposed to a call that got no answer.
// They may quote anything that it was sent.
type Diagnostics []Diagnostic

// A Diagnostic is one of them.
type Diagnostic struct {
	Summary, Detail string
	Path            tfschema.Path
}

func (d Diagnostics) Error() string { return d.Describe(tfschema.Path.String) }

// Describe is Error, with the caller's names for the fields.
func (d Diagnostics) Describe(name func(tfschema.Path) string) string {
	lines := make([]string, len(d))
	for i, one := range d {
		if lines[i] = one.Summary; one.Detail != "" {
			lines[i] += ": " + one.Detail
		}
		if len(one.Path) > 0 {
			lines[i] = name(one.Path) + ": " + lines[i]
		}
	}
	return strings.Join(lines, "; ")
}

func diagnosticsOf(response message) error {
	var all Diagnostics
	for _, d := range response.list("diagnostics") {
		if d.option("severity") != "warning" {
			all = append(all, Diagnostic{d.get("summary").String(), d.get("detail").String(), d.child("attribute").path()})
		}
	}
	if len(all) == 0 {
		return nil
	}
	return all
}
