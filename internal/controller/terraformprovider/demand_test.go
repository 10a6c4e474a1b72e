package terraformprovider

import (
	"slices"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/api/pkg/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform"
)

func TestPatternsNameKindsInEitherScope(t *testing.T) {
	kinds := []terraform.Kind{
		{Shape: external.Shape{Group: "s3.example.org", Kind: "Bucket", Plural: "buckets"}},
		{Shape: external.Shape{Group: "host.example.org", Kind: "File", Plural: "files", ClusterOnly: true}},
	}
	for _, test := range []struct {
		patterns   string
		size       int
		want, idle string
	}{
		{"", smallProvider, "Bucket File", ""},
		{"", smallProvider + 1, "", ""},
		{"buckets.s3.example.org", 100, "Bucket", ""},
		{"*.m.example.org", 100, "Bucket", ""},
		{"buckets f* files.host.m.example.org", 100, "File", "buckets files.host.m.example.org"},
	} {
		object := &v1alpha1.TerraformProvider{Spec: v1alpha1.TerraformProviderSpec{Activate: strings.Fields(test.patterns)}}
		matched, idle := named(kinds, patternsOf(object, test.size))
		var got []string
		for kind := range matched {
			got = append(got, kind.Kind)
		}
		if slices.Sort(got); strings.Join(got, " ") != test.want || strings.Join(idle, " ") != test.idle {
			t.Errorf("%+v: got %q, with %q idle", test, got, idle)
		}
	}
}
