package catalog

import (
	"fmt"
	"os"
	"strings"
	"testing"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/builtin"
	"github.com/monoplane/monoplane/internal/function/functiontest"
	"github.com/monoplane/monoplane/internal/xpkg/substitute"
)

func manifest(source string, annotations ...string) *pkg.Function {
	installed := &pkg.Function{}
	installed.Spec.Package, installed.Annotations = source, map[string]string{}
	for _, annotation := range annotations {
		key, value, _ := strings.Cut(annotation, "=")
		installed.Annotations[key] = value
	}
	return installed
}

func TestChoose(t *testing.T) {
	const (
		ready    = "function-auto-ready"
		contrib  = "crossplane-contrib/" + ready
		endpoint = pkg.AnnotationEndpoint + "=localhost:1"
		vouched  = pkg.AnnotationBuiltIn + "=true"
		optedOut = pkg.AnnotationBuiltIn + "=false"
	)
	standIn, early := Choice{BuiltIn: ready}, Choice{BuiltIn: ready, Lenient: true}
	for _, c := range []struct {
		installed *pkg.Function
		want      Choice
		fault     string
		pulled    bool
		doubt     string
	}{
		{installed: nil, want: Choice{BuiltIn: "function-sequencer"}},
		{installed: manifest(contrib + ":v0.1.0"), want: early},
		{installed: manifest("example.crossplane.io/" + contrib + ":v0.7.99@sha256:00"), want: standIn},
		{installed: manifest("example.upbound.io/upbound/" + ready + ":v0.6.0"), want: early},
		{installed: manifest(contrib + ":v0.8.0"), pulled: true, doubt: "v0.8.0 is not a release from v0.1.0 to v0.7.x"},
		{installed: manifest(contrib + ":v0.7.0-rc.1"), pulled: true, doubt: "not a release"},
		{installed: manifest(contrib + ":v0"), pulled: true, doubt: "not a release"},
		{installed: manifest(contrib + ":latest"), pulled: true, doubt: "not a release"},
		{installed: manifest(contrib + "@sha256:00"), pulled: true, doubt: "no version tag"},
		{installed: manifest("localhost:5000/" + contrib + ":v0.7.0"), pulled: true, doubt: "not from the registry"},
		{installed: manifest("example.crossplane.io.example/" + contrib + ":v0.7.0"), pulled: true, doubt: "not from the registry"},
		{installed: manifest("example.upbound.io/acme/" + ready + ":v0.7.0"), pulled: true, doubt: "not from the registry"},
		{installed: manifest("acme/" + contrib + ":v0.7.0"), pulled: true, doubt: "not from the registry"},
		{installed: manifest("crossplane-contrib/function-kcl:v0.1.0"), pulled: true},
		{installed: manifest(""), fault: "no spec.package"},
		{installed: manifest(contrib+":v0.7.0", optedOut), pulled: true},
		{installed: manifest(contrib+":v0.7.0", pkg.AnnotationBuiltIn+"=no"), fault: `write "true" or "false"`},
		{installed: manifest("mirror.example/all/"+ready+"@sha256:00", vouched), want: standIn},
		{installed: manifest("acme/function-kcl:v1.0.0", vouched), fault: "nothing built in is named like"},
		{installed: manifest(contrib+":v0.7.0", endpoint), want: Choice{Endpoint: "localhost:1"}},
		{installed: manifest("", endpoint, optedOut, pkg.AnnotationInsecure+"=true"), want: Choice{Endpoint: "localhost:1", Insecure: true}},
		{installed: manifest(contrib+":v0.7.0", endpoint, vouched), want: Choice{BuiltIn: ready, Endpoint: "localhost:1"}},
		{installed: manifest(contrib+":v0.7.0", annotationRuntime+"=Development"), want: standIn},
	} {
		got, err := Choose("function-sequencer", c.installed)
		if c.pulled {
			c.want.Package = c.installed.Spec.Package
		}
		if c.doubt != "" && strings.Contains(got.Doubt, c.doubt) {
			c.want.Doubt = got.Doubt
		}
		if got != c.want || (c.doubt == "") != (got.Doubt == "") || (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%+v: got %+v and %v, want %+v and %q", c.installed, got, err, c.want, c.fault)
		}
	}
}

func TestChooseOfflineHeedsTheDevelopmentRuntime(t *testing.T) {
	const source, development = "crossplane-contrib/function-sequencer:v0.6.0", annotationRuntime + "=Development"
	for installed, want := range map[*pkg.Function]Choice{
		manifest(source, annotationRuntime+"=Docker"):                             {BuiltIn: "function-sequencer"},
		manifest(source, development):                                             {Endpoint: "localhost:9443", Insecure: true},
		manifest(source, development, annotationDevelopmentTarget+"=localhost:1"): {Endpoint: "localhost:1", Insecure: true},
	} {
		if got, err := ChooseOffline("a", installed); got != want || err != nil {
			t.Errorf("%v: got %+v and %v, want %+v", installed.Annotations, got, err, want)
		}
	}
}

func TestInputsThatNeedTheImageGoToTheEndpoint(t *testing.T) {
	inline, files := function.Object{"source": "Inline"}, function.Object{"source": "FileSystem"}
	choice := Choice{BuiltIn: "function-go-templating"}
	if _, err := choice.For(files); err == nil || !strings.Contains(err.Error(), pkg.AnnotationEndpoint) {
		t.Errorf("without an endpoint, got %v", err)
	}
	choice.Endpoint = "localhost:1"
	if found, err := choice.For(files); found != nil || err != nil {
		t.Errorf("for files, got %v and %v", found, err)
	}
	if found, err := choice.For(inline); found == nil || err != nil {
		t.Errorf("for an inline template, got %v and %v", found, err)
	}
}

func TestEveryBuiltInHasItsRangeInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../../docs/functions/README.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range builtin.Names() {
		s := substitute.Named(substitute.KindFunction, name)
		row := fmt.Sprintf("| [%s](%s.md) | %s to %s.x |", name, strings.TrimPrefix(name, "function-"), s.Oldest, s.Newest[:strings.LastIndex(s.Newest, ".")])
		if !strings.Contains(string(page), row) {
			t.Errorf("the page lacks %s", row)
		}
	}
}

func TestAnEarlyReleasePassesOverUnknownFields(t *testing.T) {
	release := func(tag string) functiontest.Compiler {
		choice, err := Choose("patches", manifest("crossplane-contrib/function-patch-and-transform:"+tag))
		if err != nil {
			t.Fatal(err)
		}
		found, err := choice.For(nil)
		if err != nil {
			t.Fatal(err)
		}
		return found.Compile
	}
	const input = `{extra: 1, resources: [{name: a, base: {kind: Part, extra: 1}, patches: [{type: CombineFromComposite, toFieldPath: out,
  combine: {strategy: string, string: {type: Format, fmt: "x-%s"}, variables: [{fromFieldPath: spec.v, note: 1.0}]}}]}]}`
	functiontest.Refuses(t, release("v0.4.0"), map[string]string{input: `unknown field "extra"`})
	functiontest.Refuses(t, release("v0.3.0"), map[string]string{
		`{extra: 1, resources: [{name: a, patches: [{type: Copy}]}]}`: `type "Copy" is not one of`,
		`{a.b: 1, resources: [{name: a}]}`:                            `unknown field "a.b"`,
	})

	response := functiontest.Run(t, release("v0.3.0"), input, `{observed: {composite: {resource: {spec: {v: one}}}}}`)
	functiontest.Equal(t, response.Desired.Resources["a"].Object, `{kind: Part, extra: 1, out: x-one}`)
	functiontest.Says(t, response, function.SeverityWarning, `resource "a": patch 0: unknown field "combine.string.type" has no effect`)

	runner, _ := release("v0.3.0")(functiontest.Object(t, input))
	warnings, err := runner.(function.Linter).Lint(function.SchemaSelector{}, func(function.SchemaSelector) function.Object { return nil })
	if len(warnings) != 3 || err != nil {
		t.Errorf("got %q, %v", warnings, err)
	}
}
