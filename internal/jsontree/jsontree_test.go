package jsontree

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"k8s.io/apimachinery/pkg/util/json"
)

func FuzzItDecodesAsKubernetesDoes(f *testing.F) {
	for _, text := range []string{
		`{}`, ``, `[]`, `null`, `{"a":1}x`, `{} {}`, `{"a":`, `{"a":[1,]}`, `{"a":[}`, `{1:2}`, `{"a":1,"a":2}`,
		`{"n":[0,-0,1.0,1e3,9223372036854775807,9223372036854775808,-1.5]}`, `{"n":1e999}`,
		`{"":"","\u00e9\n":"\ud800 \ud83d\ude00","b":[true,false,null,[],{}]}`, "{\"a\":\"\xff\"}",
		`{"fieldsV1":{"f:a":{"k:{\"uid\":\"1\"}":{"fieldsV1":{"x":[{"y":{}}]}}},"f:b":{}},"other":{"fieldsV1":[{"a":{}}]}}`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var want map[string]any
		valid := json.Unmarshal([]byte(text), &want) == nil && want != nil
		for range 2 {
			got, err := Unmarshal([]byte(text))
			if valid != (err == nil) || valid && !reflect.DeepEqual(got, want) {
				t.Fatalf("got %#v, %v; want %#v", got, err, want)
			}
		}
	})
}

func TestAStreamEndsCleanlyOnlyBetweenObjects(t *testing.T) {
	for tail, want := range map[string]error{"\n": io.EOF, `{"a":{"b`: io.ErrUnexpectedEOF, `{"a":`: io.ErrUnexpectedEOF} {
		decoder := NewDecoder(iotest.OneByteReader(strings.NewReader(`{"a":1}` + "\n" + `{"fieldsV1":{"a":{}}}` + tail)))
		for range 2 {
			if object, err := decoder.Next(); err != nil || len(object) != 1 {
				t.Fatalf("got %v, %v", object, err)
			}
		}
		if _, err := decoder.Next(); !errors.Is(err, want) {
			t.Errorf("after %q: got %v, want %v", tail, err, want)
		}
	}
}

func TestOnlyManagedFieldsAreShared(t *testing.T) {
	object, err := Unmarshal([]byte(`{"a":{"fieldsV1":{"f:x":{}},"spec":{"x":{}}},"b":{"fieldsV1":{"f:x":{}},"spec":{"x":{}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for field, want := range map[string]bool{"fieldsV1": true, "spec": false} {
		address := func(of string) uintptr { return reflect.ValueOf(object[of].(map[string]any)[field]).Pointer() }
		if shared := address("a") == address("b"); shared != want {
			t.Errorf("%s is shared: %v", field, shared)
		}
	}
}
