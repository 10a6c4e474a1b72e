package driver

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/monoplane/monoplane/internal/provider/terraform/plugin"
)

// largestState leaves room in a Secret's 1 MiB for base64 and for the parameters.
const largestState = 400 << 10

// A storedState is the private state, before gzip. Its JSON is a stored format.
type storedState struct {
	ProviderVersion string          `json:"providerVersion"`
	SchemaVersion   int64           `json:"schemaVersion"`
	State           json.RawMessage `json:"state,omitempty"`
	Private         []byte          `json:"private,omitempty"`
	IdentityVersion int64           `json:"identityVersion,omitempty"`
	Identity        json.RawMessage `json:"identity,omitempty"`
}

var errTooLarge = fmt.Errorf("its state takes more than %d KiB compressed, which is more than can be stored: keep large content out of the spec", largestState>>10)

// A compressor takes a megabyte to set up.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// store returns the same bytes for the same object, so that a look that finds nothing new writes nothing.
func (s *session) store(object plugin.Object) (private []byte, err error) {
	stored := storedState{ProviderVersion: s.connection.program.Version, SchemaVersion: s.Type.Schema.Version, Private: object.Private}
	if stored.State, err = ctyjson.Marshal(object.State, s.Type.ValueType); err != nil {
		return nil, fmt.Errorf("cannot encode its state: %w", err)
	}
	if !object.Identity.IsNull() {
		stored.IdentityVersion = s.Type.Schema.Identity.Version
		if stored.Identity, err = ctyjson.Marshal(object.Identity, s.Type.IdentityType); err != nil {
			return nil, fmt.Errorf("cannot encode its identity: %w", err)
		}
	}
	var buffer bytes.Buffer
	compressor := compressors.Get().(*gzip.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&buffer)
	if err := errors.Join(json.NewEncoder(compressor).Encode(stored), compressor.Close()); err != nil {
		return nil, err
	}
	if buffer.Len() > largestState {
		return nil, errTooLarge
	}
	return buffer.Bytes(), nil
}

// load returns the stored object, upgraded if another version of the provider wrote it.
func (s *session) load(ctx context.Context) (object plugin.Object, err error) {
	if len(s.Private) == 0 {
		return object, nil
	}
	var stored storedState
	reader, err := gzip.NewReader(bytes.NewReader(s.Private))
	if err != nil || json.NewDecoder(reader).Decode(&stored) != nil {
		return object, errors.New("its stored state is damaged: restore it from a backup")
	}
	schema, version := s.Type.Schema, s.connection.program.Version
	if stored.SchemaVersion > schema.Version || schema.Identity != nil && stored.IdentityVersion > schema.Identity.Version {
		return object, fmt.Errorf("its state was written by version %s of the provider, in a form that %s cannot read: install %[1]s or later", stored.ProviderVersion, version)
	}
	object.Private = stored.Private
	upgraded := func(encoded []byte, from, to int64, kind cty.Type, upgrade func(context.Context, *plugin.Type, int64, []byte) (cty.Value, error)) (cty.Value, error) {
		if value, err := ctyjson.Unmarshal(encoded, kind); err == nil && from == to && stored.ProviderVersion == version {
			return value, nil
		}
		return upgrade(ctx, s.Type, from, encoded)
	}
	object.State, err = upgraded(stored.State, stored.SchemaVersion, schema.Version, s.Type.ValueType, s.client.Upgrade)
	if err == nil && !object.Exists() {
		err = errors.New("the provider made nothing of it")
	}
	if err == nil && schema.Identity != nil && stored.Identity != nil {
		object.Identity, err = upgraded(stored.Identity, stored.IdentityVersion, schema.Identity.Version, s.Type.IdentityType, s.client.UpgradeIdentity)
	}
	if err != nil {
		return plugin.Object{}, fmt.Errorf("cannot upgrade its state from version %s of the provider to %s: %w", stored.ProviderVersion, version, err)
	}
	s.see(object)
	return object, nil
}
