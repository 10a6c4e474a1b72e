package fieldpath

import (
	"encoding/json"
	"reflect"
	"testing"
)

func FuzzAccess(f *testing.F) {
	for _, path := range []string{"a.b", "a[0].b", "a[*].b", "a[1025]", "x[3][y.z]", "a.*"} {
		f.Add(path, `{"a": [{"b": 1}, null, "c"]}`)
		f.Add(path, `{"a": {"b": {"c": []}}}`)
	}
	f.Fuzz(func(t *testing.T, text, document string) {
		read := func() (object map[string]any) {
			if json.Unmarshal([]byte(document), &object) != nil {
				return nil
			}
			return object
		}
		path, err := Parse(text)
		object := read()
		if err != nil || object == nil {
			return
		}
		matches, _ := path.Expand(object)
		for _, match := range matches {
			if _, err := match.Get(object); err != nil {
				t.Fatalf("%s matches %s, which cannot be read: %v", path, match, err)
			}
		}
		if err := path.Set(object, "set"); err != nil {
			if !reflect.DeepEqual(object, read()) {
				t.Fatalf("setting %s failed with %q, and left %v", path, err, object)
			}
			return
		}
		if got, err := path.Get(object); err != nil || got != "set" {
			t.Fatalf("%s was set, and reads as %v: %v", path, got, err)
		}
		if err := path.Delete(object); err != nil {
			t.Fatalf("%s was set, and cannot be deleted: %v", path, err)
		}
	})
}
