package builtin_test

import (
	"testing"

	"github.com/monoplane/monoplane/internal/function/builtin"
)

func TestNamed(t *testing.T) {
	for _, name := range builtin.Names() {
		for _, spelling := range []string{name, "crossplane-contrib-" + name} {
			if _, found := builtin.Named(spelling); !found {
				t.Errorf("%s is not found", spelling)
			}
		}
	}
	for _, name := range []string{"", "function-kcl", "crossplane-contrib-", "acme-function-auto-ready"} {
		if _, found := builtin.Named(name); found {
			t.Errorf("%q is found", name)
		}
	}
}
