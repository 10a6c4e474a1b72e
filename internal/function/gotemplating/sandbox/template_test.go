package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/monoplane/monoplane/internal/function"
)

var plainOptions = Options{Locate: func(line int) string { return fmt.Sprintf("line %d", line) }}

func execute(ctx context.Context, text string, data any) (string, error) {
	parsed, err := Parse(text, plainOptions)
	if err != nil {
		return "", err
	}
	parsed.timeout = time.Hour // A busy machine must not change which limit is met first.
	return parsed.Execute(ctx, data)
}

// unmetered runs a template on text/template and Sprig as they come.
func unmetered(text string, data any) (string, error) {
	parsed, err := template.New("").Funcs(sprig.TxtFuncMap()).Parse(text)
	if err != nil {
		return "", err
	}
	var output strings.Builder
	if err := parsed.Execute(&output, data); err != nil {
		return "", err
	}
	return output.String(), nil
}

type fataler interface{ Fatalf(string, ...any) }

func agrees(ctx context.Context, t fataler, text string, data function.Object) {
	want, wantErr := unmetered(text, function.CopyObject(data))
	got, err := execute(ctx, text, function.CopyObject(data))
	if got != want || (err == nil) != (wantErr == nil) {
		t.Fatalf("%s\n got %q, %v\nwant %q, %v", text, got, err, want, wantErr)
	}
}

func TestEverySprigFunctionIsPricedOrWithheld(t *testing.T) {
	listed := map[string]int{}
	for _, group := range prices {
		for name := range strings.FieldsSeq(group.names) {
			listed[name]++
			if library()[name].implementation(&instance{}) == nil {
				t.Errorf("%s has a price, but does not exist", name)
			}
		}
	}
	for _, name := range []string{"env", "expandenv"} {
		listed[name]++
	}
	for name := range sprig.TxtFuncMap() {
		if listed[name] != 1 {
			t.Errorf("%s is listed %d times", name, listed[name])
		}
	}
}

// operands are values of each type that a template can make.
var operands = []string{
	`nil`, `.absent`, `.null`, `true`, `0`, `2`, `-1`, `.two`, `2.0`, `""`, `"2"`, `"a b,c\nd"`, `"[a-c]"`, `"%3v"`, `.dict`, `.list`,
	`(dict)`, `(list)`, `(concat)`, `(splitList "," "b,a")`, `(split "," "a")`, `(semver "1.2.3")`, `(semver "1.2.3").Minor`,
}

var sample = function.Object{"null": nil, "two": int64(2), "dict": function.Object{"2": "b"}, "list": []any{"2", int64(2), nil, "2"}}

func TestComparisonsAgreeWithGo(t *testing.T) {
	for _, a := range operands {
		for _, b := range operands {
			agrees(t.Context(), t, fmt.Sprintf("{{ eq %s %s }} {{ ne %[1]s %s }} {{ eq %[1]s %s %[1]s }}", a, b), sample)
		}
	}
}

func TestFunctionsAgreeWithSprig(t *testing.T) {
	// These depend on chance, the clock or the host, or are too slow to call so often.
	skipped := []string{"rand", "gen", "shuffle", "uuid", "bcrypt", "htpasswd", "derive", "encrypt", "env", "host", "now", "ago", "date", "keys", "values"}
	for _, name := range slices.Sorted(maps.Keys(sprig.TxtFuncMap())) {
		if slices.ContainsFunc(skipped, func(part string) bool { return strings.Contains(strings.ToLower(name), part) }) {
			continue
		}
		for _, arguments := range []string{
			``, `2`, `"a b,c\nd"`, `.list`, `.dict`, `.absent`, `"[1, {}]"`, `2 "a b,c\nd"`, `2 .list`, `.list 2`, `.list .list`, `.two 3`, `1 2 7`, `9 -2 0`,
			`"," "a b,c"`, `"," .list`, `.dict "2"`, `"2" .dict`, `"k" 1 .dict`, `.dict "k" 1`, `1 3 "abcdefgh"`, `2 "|" "ab cde"`, `"," 2 "a,b,c"`,
			`"[a-c]" "a b,c" 2`, `"([a-c])" "a b,c" "<$1>"`, `"(" "a" "b"`, `">1" "1.2.3"`, `1 2 true`,
		} {
			agrees(t.Context(), t, fmt.Sprintf("{{ $x := %s %s }}{{ $x }} {{ typeOf $x }} {{ . }}", name, arguments), sample)
		}
	}
}

func TestRewritingKeepsMeaning(t *testing.T) {
	for _, text := range []string{
		`{{ .absent }} {{ .null }} {{ .absent.deeper }} {{ .list }} {{ index .dict "x" }} {{ $x := 1 }}{{ $x = 2 }}{{ $x }}`,
		`{{ range $i, $v := .list }}{{ if eq $i 1 }}{{ continue }}{{ else if eq $i 3 }}{{ break }}{{ end }}{{ $v }}{{ else }}none{{ end }}`,
		`{{ range list }}{{ else }}none{{ end }}{{ with .absent }}{{ else with .two }}{{ . }}{{ end }}{{ range 3 }}{{ . }}{{ end }}`,
		`{{ define "empty" }}{{ end }}{{ template "empty" }}{{ block "b" .two }}<{{ . }}>{{ end }}`,
		`{{ define "down" }}{{ if . }}{{ template "down" (sub . 1) }}{{ . }}{{ end }}{{ end }}{{ template "down" 500 }}`,
		`{{ define "a" }}{{ end }}{{ range 5000 }}{{ template "a" }}{{ end }}`,
		`{{ (toDate "2006" "2031").Format "06" | upper }} {{ "06" | (toDate "2006" "2031").Format }} {{ (semver "1.2.3").IncMinor }}`,
		`{{ or .absent .two (fail "unreached") }} {{ printf "100%% [ok] %*d %[1]d %08.3f" 4 5 }} {{ html "<" }} {{ js "'" }} {{ urlquery "a b" }}`,
		`{{ $_ := set . "root" . }}{{ .root.root.two }} {{ hasKey .root "two" }} {{ (merge (dict) .).two }} {{ dig "root" "two" 0 . }}`,
		`{{ regexReplaceAll "\\s+" (repeat 20000 "word  ") " " | len }} {{ regexFindAll "^a|é*" (repeat 200 "aé") -1 | len }}`,
		`{{ $all := list }}{{ range until 2000 }}{{ $all = append $all (dict "n" .) }}{{ end }}{{ toJson $all | len }}`,
		`{{ range $a := until 200 }}{{ range until 200 }}{{ if eq $a . }}{{ printf "%d-%d" $a . | quote }}{{ end }}{{ end }}{{ end }}`,
		`{{ template "undefined" }}`, `{{ range "text" }}{{ end }}`, `{{ 1 2 }}`, `{{ 1 | 2 }}`,
	} {
		agrees(t.Context(), t, text, sample)
	}
}

func TestMergeAgreesWithSprig(t *testing.T) {
	leaves := []any{nil, "", "a", int64(0), int64(1), false, true, []any{}, []any{"x"}}
	var dict func(*rapid.T, int) function.Object
	dict = func(t *rapid.T, depth int) function.Object {
		object := function.Object{}
		for _, key := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b"}), 0, 3).Draw(t, "keys") {
			if depth < 2 && rapid.Bool().Draw(t, "nests") {
				object[key] = dict(t, depth+1)
			} else {
				object[key] = rapid.SampledFrom(leaves).Draw(t, "leaf")
			}
		}
		return object
	}
	rapid.Check(t, func(t *rapid.T) {
		data := function.Object{"a": dict(t, 0), "b": dict(t, 0), "c": dict(t, 0)}
		for _, name := range []string{"merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite"} {
			agrees(t.Context(), t, fmt.Sprintf("{{ toJson . }} {{ %s .a .b .absent .c | toJson }} {{ %[1]s .absent .b | toJson }} {{ toJson . }}", name), data)
		}
	})
}

func TestOwnFunctions(t *testing.T) {
	for text, want := range map[string]string{
		`{{ $d := dict "c" 1 "a" 2 "b" 3 }}{{ keys $d }} {{ values $d }}`:                     "[a b c] [2 3 1]",
		`{{ date "15:04 MST" 0 }} {{ htmlDate 0 }} {{ dateInZone "15:04" 0 "Asia/Tokyo" }}`:   "00:00 UTC 1970-01-01 09:00",
		`{{ toDate "2006" "1970" | unixEpoch }} {{ now.Location }}`:                           "0 UTC",
		`{{ fromYaml "" }} {{ fromYaml "a: &x [1]\nb: *x" }} {{ randomChoice "only" }}`:       "<no value> map[a:[1] b:[1]] only",
		`{{ define "d" }}<{{ . }}>{{ end }}{{ include "d" (include "d" 1) | upper }}`:         "<<1>>",
		`{{ (genCA "ca" 1).Cert | trunc 16 }} {{ randAlpha 9 | len }} {{ bcrypt "a" | len }}`: "-----BEGIN CERTI 9 60",
	} {
		got, err := execute(t.Context(), text, nil)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", text, err, diff)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"\n{{ if }}":                       "line 2: missing value for if",
		`{{ env "HOME" }}`:                 `line 1: function "env" not defined`,
		`{{ expandenv "$HOME" }}`:          `line 1: function "expandenv" not defined`,
		`{{ _leave 9 }}`:                   `line 1: function "_leave" not defined`,
		`{{ getHostByName "localhost" }}`:  `line 1, at <getHostByName "localhost">: getHostByName: a built-in function cannot use the network`,
		`{{ include "nope" . }}`:           `line 1, at <include "nope" .>: template "nope" is not defined`,
		`{{ range .word }}{{ end }}`:       "line 1, at <.word>: range needs a list, a dict or a whole number",
		`{{ eq . . }}`:                     "line 1, at <eq . .>: eq: values of type map[string]interface {} cannot be compared; use deepEqual",
		`{{ mustToDate "2006" .word }}`:    `line 1, at <mustToDate "2006" .word>: mustToDate: parsing time ...`,
		`{{ print "*" .word | fromYaml }}`: "line 1, at <fromYaml>: fromYaml: a value that starts with * names no anchor; quote it",
		"{{ define \"d\" }}\n\n{{ fail `no \"size\"` }}{{ end }}\n{{ include \"d\" . }}": "line 3, at <fail `no \"size\"`>: no \"size\"",
	} {
		if _, err := execute(t.Context(), text, function.Object{"word": "hunter2"}); err == nil || err.Error() != want {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestAContextStopsARun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	options := plainOptions
	options.Lookups = template.FuncMap{"cancel": func() bool { cancel(); return true }}
	parsed, err := Parse(`{{ range 3 }}{{ cancel }}{{ end }}`, options)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := parsed.Execute(ctx, nil); !errors.Is(err, ErrInterrupted) || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if text, err := parsed.Execute(t.Context(), nil); text != "truetruetrue" {
		t.Errorf("the next run gave %q, %v", text, err)
	}
}

func TestTimeStopsWorkThatStepsMiss(t *testing.T) {
	parsed, err := Parse(`{{ $s := repeat 16000000 "a" }}{{ $r := repeat 16000000 "a" }}{{ range 100000 }}{{ if lt $s $r }}{{ end }}{{ end }}`, plainOptions)
	if err != nil {
		t.Fatal(err)
	}
	parsed.timeout = 100 * time.Millisecond
	if _, err := parsed.Execute(t.Context(), nil); !errors.Is(err, ErrInterrupted) || !errors.Is(err, errTime) {
		t.Errorf("got %v", err)
	}
}
