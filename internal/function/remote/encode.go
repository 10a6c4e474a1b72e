package remote

import (
	"crypto/sha256"
	"encoding/hex"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/remote/wire"
)

var capabilities = []wire.Capability{
	wire.Capability_CAPABILITY_CAPABILITIES, wire.Capability_CAPABILITY_REQUIRED_RESOURCES, wire.Capability_CAPABILITY_CREDENTIALS,
	wire.Capability_CAPABILITY_CONDITIONS, wire.Capability_CAPABILITY_REQUIRED_SCHEMAS,
}

// encodeRequest returns a message whose tag is the same for the same content, so that a function may cache by it.
func encodeRequest(request *function.Request, input *structpb.Struct) (*wire.Request, error) {
	var e encoder
	message := &wire.Request{
		Meta:              &wire.Request_Meta{Capabilities: capabilities},
		Observed:          e.state(request.Observed),
		Desired:           e.state(request.Desired),
		Input:             input,
		Context:           e.object(request.Context),
		RequiredResources: mapValues(request.RequiredResources, e.items),
		ExtraResources:    mapValues(request.ExtraResources, e.items),
		RequiredSchemas: mapValues(request.RequiredSchemas, func(schema function.Object) *wire.Schema {
			return &wire.Schema{OpenapiV3: e.object(schema)}
		}),
		Credentials: mapValues(request.Credentials, func(data map[string][]byte) *wire.Credentials {
			return &wire.Credentials{CredentialData: &wire.Credentials_Data{Data: data}}
		}),
	}
	if message.Context == nil {
		message.Context = &structpb.Struct{}
	}
	if e.err != nil {
		return nil, e.err
	}
	content, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	digest := sha256.Sum256(content)
	message.Meta.Tag = hex.EncodeToString(digest[:])
	return message, err
}

// An encoder keeps the first error, so that a message can be built in one expression.
type encoder struct{ err error }

func (e *encoder) object(object function.Object) *structpb.Struct {
	if object == nil || e.err != nil {
		return nil
	}
	encoded, err := structpb.NewStruct(object)
	if err != nil {
		// The library's error quotes the value, which may be a secret.
		e.err = errNotEncodable
	}
	return encoded
}

func (e *encoder) state(state function.State) *wire.State {
	encoded := &wire.State{Resources: mapValues(state.Resources, e.resource)}
	if composite := state.Composite; composite.Object != nil || composite.ConnectionDetails != nil || composite.Ready != function.ReadyUnspecified {
		encoded.Composite = e.resource(composite)
	}
	return encoded
}

func (e *encoder) resource(resource function.Resource) *wire.Resource {
	return &wire.Resource{Resource: e.object(resource.Object), ConnectionDetails: resource.ConnectionDetails, Ready: int32(resource.Ready)}
}

func (e *encoder) items(objects []function.Object) *wire.Resources {
	encoded := &wire.Resources{}
	for _, object := range objects {
		encoded.Items = append(encoded.Items, e.resource(function.Resource{Object: object}))
	}
	return encoded
}

func mapValues[From, To any](entries map[string]From, convert func(From) To) map[string]To {
	if len(entries) == 0 {
		return nil
	}
	converted := make(map[string]To, len(entries))
	for key, value := range entries {
		converted[key] = convert(value)
	}
	return converted
}
