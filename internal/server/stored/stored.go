// Package stored makes it cheaper for the API server to read a custom object from etcd.
//
// Kubernetes decodes the same bytes two to five times for one write: for the answer, for its watch cache, and to
// check a deletion. Most of each time goes into normalising managed fields, which it did before it stored them.
package stored

import (
	"bytes"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/lru"

	"github.com/monoplane/monoplane/internal/jsontree"
)

// These bound what is remembered, for all kinds together.
const remembered, largest = 256, 32 << 10

// Codecs remembers what its codecs have decoded lately.
type Codecs struct {
	mu     sync.Mutex
	recent *lru.Cache
}

// NewCodecs returns one that remembers nothing yet.
func NewCodecs() *Codecs { return &Codecs{recent: lru.New(remembered)} }

// Wrap returns a codec that gives the same results as the storage codec of one version of a custom kind.
func (c *Codecs) Wrap(inner runtime.Codec) runtime.Codec { return &codec{Codec: inner, all: c} }

type codec struct {
	runtime.Codec
	all *Codecs
}

type source struct {
	codec *codec
	data  string
}

// A decoding is shared by all who ask for the same bytes.
type decoding struct {
	once sync.Once
	// object lacks its managed fields.
	object        *unstructured.Unstructured
	managedFields []any
	stored        schema.GroupVersionKind
	err           error
}

// Decode implements runtime.Decoder.
func (c *codec) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	target, isUnstructured := into.(*unstructured.Unstructured)
	if defaults != nil || into != nil && (!isUnstructured || target.GetAPIVersion() == "") {
		return c.Codec.Decode(data, defaults, into)
	}
	d := c.decoding(data)
	switch {
	case d.err != nil:
		return nil, nil, d.err
	case d.object == nil || into != nil && target.GroupVersionKind() != d.object.GroupVersionKind():
		return c.Codec.Decode(data, nil, into)
	case into == nil:
		// This is for a watch, whose objects the server shares and so never changes, but for their resourceVersion.
		// The managed fields would be over half of its watch cache.
		return d.copyWith(d.managedFields), new(d.stored), nil
	}
	target.Object = d.copyWith(runtime.DeepCopyJSONValue(d.managedFields).([]any)).Object
	return into, new(d.stored), nil
}

func (d *decoding) copyWith(managedFields []any) *unstructured.Unstructured {
	object := d.object.DeepCopy()
	if metadata, found := object.Object["metadata"].(map[string]any); found && len(managedFields) > 0 {
		metadata["managedFields"] = managedFields
	}
	return object
}

func (c *codec) decoding(data []byte) *decoding {
	d := &decoding{}
	if len(data) > largest {
		c.fill(d, data)
		return d
	}
	key := source{codec: c, data: string(data)}
	c.all.mu.Lock()
	if known, found := c.all.recent.Get(key); found {
		d = known.(*decoding)
	} else {
		c.all.recent.Add(key, d)
	}
	c.all.mu.Unlock()
	if d.once.Do(func() { c.fill(d, data) }); d.err != nil {
		c.all.recent.Remove(key) // A conversion webhook may answer next time.
	}
	return d
}

func (c *codec) fill(d *decoding, data []byte) {
	rest, managedFields := cutManagedFields(data)
	decoded, kind, err := c.Codec.Decode(rest, nil, nil)
	object, isUnstructured := decoded.(*unstructured.Unstructured)
	if d.err = err; err == nil && isUnstructured && kind != nil {
		d.object, d.managedFields, d.stored = object, managedFields, *kind
	}
}

// cutManagedFields returns an object's JSON with null in place of its managed fields, and those decoded.
// Anything unexpected stays as it is.
func cutManagedFields(data []byte) (rest []byte, managedFields []any) {
	tokens := jsontext.NewDecoder(bytes.NewBuffer(data))
	if !enter(tokens, "metadata") || !enter(tokens, "managedFields") {
		return data, nil
	}
	value, err := tokens.ReadValue()
	if err != nil {
		return data, nil
	}
	wrapped, _ := jsontree.Unmarshal(slices.Concat([]byte(`{"":`), value, []byte(`}`))) // A failure leaves no list.
	if managedFields, _ = wrapped[""].([]any); len(managedFields) == 0 {
		return data, nil
	}
	end := int(tokens.InputOffset())
	return slices.Concat(data[:end-len(value)], []byte("null"), data[end:]), managedFields
}

// enter reads into an object, up to the value of one of its fields.
func enter(tokens *jsontext.Decoder, field string) bool {
	if token, err := tokens.ReadToken(); err != nil || token.Kind() != '{' {
		return false
	}
	for {
		name, err := tokens.ReadToken()
		if err != nil || name.Kind() != '"' {
			return false
		}
		if name.String() == field {
			return true
		}
		if tokens.SkipValue() != nil {
			return false
		}
	}
}
