package external

import (
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestNamespacedTwin(t *testing.T) {
	for group, want := range map[string]string{
		"local.monoplane.dev":          "local.m.monoplane.dev",
		"postgresql.sql.crossplane.io": "postgresql.sql.m.crossplane.io",
		"s3.aws.upbound.io":            "s3.aws.m.upbound.io",
	} {
		if got := (Shape{Group: group}).GroupVersionKind(true).Group; got != want {
			t.Errorf("%s: got %s, want %s", group, got, want)
		}
	}
}

func TestDiff(t *testing.T) {
	diff := slices.Concat(InPlace("same", 1, new(1)), InPlace("unset", 1, nil), InPlace("size", 1, new(0)), Replacing("zone", "a", new("b")), Sensitive("password"))
	if got, want := diff.String(), "spec.forProvider.password, spec.forProvider.size, spec.forProvider.zone"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := diff.Replacements(), (Diff{{Field: "zone", From: "a", To: "b", Replaces: true}}); !slices.Equal(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
	if !diff.Has("size") || diff.Has("same") {
		t.Errorf("Has is wrong for %#v", diff)
	}
}

func TestNothingCreated(t *testing.T) {
	cause := errors.New("refused")
	wrapped := fmt.Errorf("role: %w", NothingCreated(cause))
	if !IsNothingCreated(wrapped) || !errors.Is(wrapped, cause) || IsNothingCreated(cause) || NothingCreated(nil) != nil {
		t.Error("the mark is lost, or found where there is none")
	}
}
