package imageconfig

import (
	"fmt"
	"testing"

	"sigs.k8s.io/yaml"

	apiextensions "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/xpkg"
)

func TestTheLongestPrefixWinsForEachSetting(t *testing.T) {
	var configs []*v1beta1.ImageConfig
	if err := yaml.UnmarshalStrict([]byte(`
- {metadata: {name: a}, spec: {matchImages: [{prefix: far.example}, {prefix: `+xpkg.DefaultRegistry+`}], rewriteImage: {prefix: near.example/all}}}
- {metadata: {name: b}, spec: {matchImages: [{prefix: far.example/team/}], rewriteImage: {prefix: near.example/team-}}}
- {metadata: {name: c}, spec: {matchImages: [{prefix: near.example}], registry: {authentication: {pullSecretRef: {name: near}}}, runtime: {configRef: {name: small}}}}
- {metadata: {name: d}, spec: {matchImages: [{prefix: near.example/team}], runtime: {configRef: {name: big}}}}
- {metadata: {name: e}, spec: {matchImages: [{prefix: far.example}], verification: {provider: Cosign}}}`), &configs); err != nil {
		t.Fatal(err)
	}
	for image, want := range map[string]string{
		"far.example/team/x:v1":  "near.example/team-x:v1 [own near] big [{b RewriteImage} {c SetImagePullSecret} {d ConfigureRuntime}]",
		"far.example/other/x:v1": "near.example/all/other/x:v1 [own near] small [{a RewriteImage} {c SetImagePullSecret} {c ConfigureRuntime}]",
		"other/x:v1":             "near.example/all/other/x:v1 [own near] small [{a RewriteImage} {c SetImagePullSecret} {c ConfigureRuntime}]",
		"else.example/x:v1":      "else.example/x:v1 [own]  []",
	} {
		s := match(configs, image, []apiextensions.NameReference{{Name: "own"}})
		if got := fmt.Sprintf("%s %v %s %v", s.Image, s.PullSecrets, s.RuntimeConfig, s.Applied); got != want {
			t.Errorf("%s:\n got %s\nwant %s", image, got, want)
		}
	}
}

func TestSplit(t *testing.T) {
	for reference, want := range map[string][3]string{
		"localhost:5000/a/b":            {"localhost:5000/a/b", "", ""},
		"localhost:5000/a:v1@sha256:00": {"localhost:5000/a", "v1", "sha256:00"},
		"a/b:v1":                        {xpkg.DefaultRegistry + "/a/b", "v1", ""},
	} {
		if repository, tag, digest := Split(reference); [3]string{repository, tag, digest} != want {
			t.Errorf("%s: got %s, %s and %s", reference, repository, tag, digest)
		}
	}
}
