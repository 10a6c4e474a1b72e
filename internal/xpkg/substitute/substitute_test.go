package substitute

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"
	modsemver "golang.org/x/mod/semver"
	"pgregory.net/rapid"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
)

const (
	atContrib = "xpkg.crossplane.io/crossplane-contrib/"
	atUpbound = "xpkg.upbound.io/upbound/"
)

func TestDecide(t *testing.T) {
	for _, test := range []struct{ reference, wish, pulled, want string }{
		{reference: atContrib + "provider-sql:v0.16.3", want: "provider-sql"},
		{reference: "crossplane-contrib/provider-helm:v0.19.0", want: "provider-helm"},
		{reference: atUpbound + "provider-aws-s3:v1.23.0@sha256:abc", want: "terraform/hashicorp/aws"},
		{reference: atContrib + "provider-family-gcp:v2.0.0", want: "terraform/hashicorp/google"},
		{reference: atContrib + "provider-upjet-azure:v1.0.0", want: "terraform/hashicorp/azurerm"},
		{reference: atUpbound + "provider-aws:v0.47.0", want: "terraform/hashicorp/aws"},
		{reference: atContrib + "provider-aws:v0.47.0"},
		{reference: atUpbound + "provider-gcp-beta-container:v0.5.0"},
		{reference: atUpbound + "provider-azuread:v1.0.0"},
		{reference: atContrib + "provider-terraform:v0.5.0"},
		{reference: atContrib + "provider-sql:v0.17.0"},
		{reference: atContrib + "provider-sql:v0.16.0-rc.1"},
		{reference: atContrib + "provider-sql@sha256:abc"},
		{reference: "evil-crossplane.io/crossplane-contrib/provider-sql:v0.16.0"},
		{reference: "mirror.example.org/provider-sql:latest", wish: "true", want: "provider-sql"},
		{reference: atContrib + "provider-sql:v0.16.0", wish: "false"},
		{reference: atContrib + "provider-sql:v0.16.0", pulled: atContrib + "provider-sql:v0.9.0"},
		{reference: atContrib + "provider-sql:v0.16.0", pulled: atContrib + "provider-helm:v1.0.0", want: "provider-sql"},
		{reference: atUpbound + "provider-aws-rds:v2.0.0", pulled: "mirror.example.org/provider-family-aws:v2.0.0"},
		{reference: atUpbound + "provider-aws-rds:v2.0.0", pulled: atUpbound + "provider-aws-s3:v2.0.0", wish: "true", want: "moving"},
		{reference: atContrib + "provider-sql:v0.16.0", wish: "yes", want: "error"},
		{reference: atContrib + "provider-other:v1.0.0", wish: "true", want: "error"},
	} {
		p := Package{Kind: KindProvider, Reference: test.reference, Pulled: strings.Fields(test.pulled)}
		if test.wish != "" {
			p.Annotations = map[string]string{pkg.AnnotationBuiltIn: test.wish}
		}
		var got string
		switch decision, err := Decide(p); {
		case err != nil:
			got = "error"
		case decision.Moving:
			got = "moving"
		case decision.Substitute != nil:
			got = decision.Substitute.String()
		}
		if got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestVersion(t *testing.T) {
	for constraints, want := range map[string]string{
		">=v0.1.0": "v2.6.0", "v1.21.1": "v1.21.1", "v1": "v1.0.0", "^1.7.0;>=v1.9.2": "v1.9.2", "<v2.0.0": "v1.0.0", ">v2.6.0": "v2.6.1",
		">=v2.7.0": "", "v1;v2": "", "sha256:abc": "",
	} {
		if got := Version(KindProvider, atUpbound+"provider-aws-ec2", strings.Split(constraints, ";"), nil); got != want {
			t.Errorf("%s: got %q, want %q", constraints, got, want)
		}
	}
}

func TestAVersionIsFoundWheneverOneFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		version := func() string {
			return fmt.Sprintf("v%d.%d.%d", rapid.IntRange(0, 3).Draw(t, "major"), rapid.IntRange(0, 8).Draw(t, "minor"), rapid.IntRange(0, 2).Draw(t, "patch"))
		}
		text := rapid.SampledFrom([]string{">=", ">", "^", "~", ""}).Draw(t, "from") + version() + ", " + rapid.SampledFrom([]string{"<", "<=", ">="}).Draw(t, "to") + version()
		constraint, _ := semver.NewConstraint(text)
		got, other := Version(KindProvider, atUpbound+"provider-aws-ec2", []string{text}, nil), version()
		known, _ := Decide(Package{Kind: KindProvider, Reference: atUpbound + "provider-aws-ec2:" + other})
		if got != "" && !constraint.Check(semver.MustParse(got)) || got == "" && known.Substitute != nil && constraint.Check(semver.MustParse(other)) {
			t.Fatalf("%s: got %q, and tried %s", text, got, other)
		}
	})
}

func TestTheDocsListEveryProvider(t *testing.T) {
	page, err := os.ReadFile("../../../docs/substitutes.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range table {
		_, row, _ := strings.Cut(string(page), "\n| `"+s.Name+"`")
		row, _, _ = strings.Cut(row, "\n")
		if s.Kind == KindProvider && (!strings.Contains(row, modsemver.MajorMinor(s.Newest)+".x") || s.Bridge != nil && !strings.Contains(row, s.Bridge.Version)) {
			t.Errorf("the row of %s is %q", s.Name, row)
		}
	}
}
