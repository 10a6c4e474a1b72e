package stored

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const thing = `{"apiVersion":"example.org/v1","kind":"Thing","metadata":{"annotations":{"managedFields":"x"},` +
	`"managedFields":[{"fieldsV1":{"f:spec":{"f:size":{}}},"manager":"a"}],"name":"a"},"spec":{"metadata":{"managedFields":[1]},"size":1}}`

// counting is a codec that counts its decodings, and can be made to fail.
type counting struct {
	runtime.Codec
	calls int
	err   error
}

func (c *counting) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	if c.calls++; c.err != nil {
		return nil, nil, c.err
	}
	return c.Codec.Decode(data, defaults, into)
}

func TestTheResultIsTheSameAndEachCallersOwn(t *testing.T) {
	for _, text := range []string{
		thing,
		strings.Replace(thing, `"size":1`, `"size":"`+strings.Repeat("x", largest)+`"`, 1),
		`{"apiVersion":"example.org/v1","kind":"Thing", "metadata" : { "managedFields" : [ {"manager":"a"} ] } }`,
		`{"apiVersion":"example.org/v1","kind":"Thing","metadata":{"managedFields":[]}}`,
		`{"apiVersion":"example.org/v1","kind":"Thing","spec":{"managedFields":[{}]}}`,
		`{"apiVersion":"example.org/v1","kind":"Thing","metadata":7}`,
		thing[:len(thing)/2],
	} {
		wrapped := NewCodecs().Wrap(unstructured.UnstructuredJSONScheme)
		want, _, wantErr := unstructured.UnstructuredJSONScheme.Decode([]byte(text), nil, nil)
		for _, into := range []runtime.Object{nil, &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.org/v1", "kind": "Thing"}}, nil} {
			got, _, err := wrapped.Decode([]byte(text), nil, into)
			if (err == nil) != (wantErr == nil) || err == nil && (!reflect.DeepEqual(got, want) || into != nil && got != into) {
				t.Fatalf("%.200s: got %.300v, %v", text, got, err)
			}
			if object, decoded := got.(*unstructured.Unstructured); decoded && err == nil {
				if into == nil {
					object.SetManagedFields(nil)
				}
				spoil(object.Object)
			}
		}
	}
}

func spoil(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			spoil(item)
		}
	case map[string]any:
		for _, item := range value {
			spoil(item)
		}
		clear(value)
	}
}

func TestOnlyASuccessOfTheSameCodecIsRemembered(t *testing.T) {
	codecs, inner := NewCodecs(), &counting{Codec: unstructured.UnstructuredJSONScheme, err: errors.New("no webhook")}
	first, second := codecs.Wrap(inner), codecs.Wrap(inner)
	for i, c := range []struct {
		codec runtime.Codec
		calls int
	}{{first, 1}, {first, 2}, {first, 2}, {second, 3}} {
		if _, _, err := c.codec.Decode([]byte(thing), nil, nil); !errors.Is(err, inner.err) || inner.calls != c.calls {
			t.Errorf("decoding %d: %v after %d calls", i, err, inner.calls)
		}
		inner.err = nil
	}
}
