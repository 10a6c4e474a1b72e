package managed

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func TestFill(t *testing.T) {
	for _, c := range [][4]string{
		// into, from, except, want
		{"{a: 1, b: false}", "{a: 2, b: true, c: 3, d: null}", "{}", "{a: 1, b: false, c: 3}"},
		{"{o: {a: 1}}", "{o: {a: 2, b: 2}, p: {}}", "{}", "{o: {a: 1, b: 2}}"},
		{"{l: [{a: 1}]}", "{l: [{a: 1, b: 2}], m: [1]}", "{}", "{l: [{a: 1}], m: [1]}"},
		{"{}", "{a: 1, o: {a: 1, b: 2}, p: {a: 1}}", "{a: 0, o: {a: 0}, p: true}", "{o: {b: 2}}"},
	} {
		var parsed [4]map[string]any
		for i, text := range c {
			if err := yaml.Unmarshal([]byte(text), &parsed[i]); err != nil {
				t.Fatal(err)
			}
		}
		fill(parsed[0], parsed[1], parsed[2])
		if diff := cmp.Diff(parsed[3], parsed[0]); diff != "" {
			t.Errorf("%q: %s", c, diff)
		}
	}
}
