package sandbox

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

// These define values that are cheap to make and ruinous to write out.
const (
	cycle    = `{{ $x := dict }}{{ $_ := set $x "self" $x }}`
	doubled  = `{{ $x := dict }}{{ range 80 }}{{ $x = dict "a" $x "b" $x }}{{ end }}`
	megabyte = `{{ $s := repeat 500000 "a\n" }}`
)

// maxAllocated is the most that a stopped template may have asked of the allocator, garbage included.
const maxAllocated = 1 << 30

func stops(t *testing.T, text string, limit error) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := execute(t.Context(), text, nil)
	runtime.ReadMemStats(&after)
	if err == nil || !strings.Contains(err.Error(), limit.Error()) || len(err.Error()) > 400 {
		t.Errorf("got %.500v\nwant %v", err, limit)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > maxAllocated {
		t.Errorf("allocated %d MiB", allocated/mebibyte)
	}
}

func TestRunawayTemplatesStop(t *testing.T) {
	for _, c := range []struct {
		name, text string
		limit      error
	}{
		{"range over an int", `{{ range 1000000000 }}{{ end }}`, errSteps},
		{"nested ranges", `{{ $n := until 1000 }}{{ range $n }}{{ range $n }}{{ range $n }}{{ continue }}{{ end }}{{ end }}{{ end }}`, errSteps},
		{"a large branch", `{{ range 100000 }}{{ if true }}` + strings.Repeat(`{{ $_ := 1 }}`, 5000) + `{{ end }}{{ end }}`, errSteps},
		{"until", `{{ until 1000000000 }}`, errValue},
		{"until, downwards", `{{ until -1000000000 }}`, errValue},
		{"untilStep", `{{ untilStep 0 -1000000000 -1 }}`, errValue},
		{"untilStep that overflows", `{{ untilStep 9223372036854775806 9223372036854775807 2 }}`, errValue},
		{"seq", `{{ seq 1000000000 }}`, errValue},
		{"seq, downwards", `{{ seq 1000000000 1 }}`, errValue},
		{"seq with a step", `{{ seq 1 2 1000000000 }}`, errValue},

		{"template", `{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`, errNesting},
		{"include", `{{ define "a" }}{{ range 1 }}{{ include "a" . }}{{ end }}{{ end }}{{ include "a" . }}`, errNesting},
		{"template in a range", `{{ define "a" }}{{ range 1 }}{{ template "a" }}{{ end }}{{ end }}{{ template "a" }}`, errNesting},
		{"including the whole text", `{{ include "manifests" . }}`, errNesting},
		{"doubling recursion", `{{ define "a" }}{{ if . }}{{ template "a" (sub . 1) }}{{ include "a" (sub . 1) }}{{ end }}{{ end }}{{ template "a" 60 }}`, errSteps},
		{"nested blocks", strings.Repeat("{{ if 1 }}", 9000) + strings.Repeat("{{ end }}", 9000), errNesting},
		{"many actions", strings.Repeat("{{ if 1 }}", 100_000), errSource},
		{"many variables", "{{ list " + strings.Repeat("($a := 1) ", 100_000) + "}}", errSource},
		{"a long text", strings.Repeat("a", 3*mebibyte), errSource},

		{"output", megabyte + `{{ range 100 }}{{ $s }}{{ end }}`, errOutput},
		{"included output", `{{ define "a" }}{{ . }}{{ end }}` + megabyte + `{{ range 1000 }}{{ $_ := include "a" $s }}{{ end }}`, errMemory},
		{"repeat", `{{ repeat 4611686018427387904 "abcd" }}`, errValue},
		{"indent", megabyte + `{{ nindent 100000 $s }}`, errValue},
		{"replace", megabyte + `{{ replace "" $s $s }}`, errValue},
		{"join", megabyte + `{{ join $s (until 100000) }}`, errValue},
		{"wrap", megabyte + `{{ wrapWith 1 $s $s }}`, errValue},
		{"split", megabyte + `{{ split "" $s }}`, errValue},
		{"random text", `{{ randAlpha 1000000 }}`, errSteps},
		{"random bytes", `{{ randBytes 100000000000 }}`, errValue},
		{"printf widths", `{{ printf (repeat 1000 "%9999999d") 1 }}`, errValue},
		{"printf stars", `{{ printf (repeat 10000 "%[1]*[1]d") 1000000 }}`, errValue},
		{"printf pads each element", `{{ printf "%1000000d" (until 10000) }}`, errValue},
		{"printf indexes", megabyte + `{{ printf (repeat 10000 "%[1]s") $s }}`, errValue},
		{"doubling text", `{{ $s := "a" }}{{ range 99 }}{{ $s = cat $s $s }}{{ end }}`, errValue},
		{"doubling by escapes", `{{ $s := "a" }}{{ range 99 }}{{ $s = toJson $s }}{{ end }}`, errValue},
		{"doubling by a method", `{{ $s := "1" }}{{ $t := toDate "2006-01" "2031-11" }}{{ range 99 }}{{ $s = $t.Format $s }}{{ end }}`, errValue},
		{"doubling a list", `{{ $l := list 1 }}{{ range 99 }}{{ $l = concat $l $l }}{{ end }}`, errValue},
		{"growing a list", `{{ $l := list }}{{ range 1000000 }}{{ $l = append $l 1 }}{{ end }}`, errMemory},
		{"keeping many values", `{{ $l := list }}{{ range 1000 }}{{ $l = list $l (repeat 1000000 "a") }}{{ end }}`, errMemory},
		{"indenting deep lines", `{{ $x := repeat 2000000 "a\n" }}{{ range 150 }}{{ $x = dict "a" $x }}{{ end }}{{ toYaml $x }}`, errValue},

		{"printing a cycle", cycle + `{{ $x }}`, errValueDepth},
		{"printing shared parts", doubled + `{{ $x }}`, errValue},
		{"merging into a cycle", `{{ $a := dict }}{{ $s := dict "x" $a }}{{ merge (dict "p" $a "q" $a) (dict "p" $s "q" $s) }}`, errValueDepth},
		{"merging shared parts", doubled + `{{ merge $x $x }}`, errSteps},
		{"YAML aliases", `{{ $y := "a0: &a0 [x]\n" }}{{ range $i := 40 }}{{ $y = printf "%sa%d: &a%[2]d [*a%d, *a%[3]d]\n" $y (add1 $i) $i }}{{ end }}{{ fromYaml $y }}`, errors.New("limit of 500000 values")},
		{"deep YAML", `{{ print (repeat 5000 "[") (repeat 5000 "]") | fromYaml }}`, errors.New("limit of 200 levels")},
		{"deep JSON", `{{ print (repeat 5000 "[") (repeat 5000 "]") | fromJson }}`, errValueDepth},
		{"wide JSON", `{{ print "[" (repeat 2000000 "{},") "1]" | fromJson }}`, errors.New("limit of 500000 values")},
		{"wide YAML", `{{ print "{" (until 50000 | join ",") "}" | fromYaml }}`, errors.New("limit of 10000 keys")},

		{"uniq", `{{ uniq (until 200000) }}`, errSteps},
		{"trimAll", `{{ trimAll (print (repeat 500000 "é") "ü") (repeat 500000 "ü") }}`, errSteps},
		{"regexp replacement", megabyte + `{{ regexReplaceAll "a" (trunc 20000 $s) $s }}`, errValue},
		{"regexp groups", megabyte + `{{ regexReplaceAll "(?s).*" $s (repeat 1000 "$0") }}`, errValue},
		{"regexp that reads on after each match", `{{ regexFindAll "a*b|a" (repeat 1000000 "a") -1 }}`, errSteps},
		{"regexp with many states", `{{ regexMatch (repeat 10 "(?:a?){1000}") (repeat 1000000 "a") }}`, errSteps},
		{"long regexp", `{{ regexMatch (repeat 100000 "\\pL") "a" }}`, errPattern},
		{"long key", megabyte + `{{ genCAWithKey "ca" 1 $s }}`, errPattern},
		// Most of the steps are spent first, to keep the test short.
		{"hashes", spendMostSteps + `{{ range 1000 }}{{ bcrypt "a" }}{{ end }}`, errSteps},
		{"keys", spendMostSteps + `{{ range 1000 }}{{ genPrivateKey "rsa" }}{{ end }}`, errSteps},
		{"certificates", spendMostSteps + `{{ range 1000 }}{{ genCA "ca" 1 }}{{ end }}`, errSteps},
	} {
		t.Run(c.name, func(t *testing.T) { stops(t, c.text, c.limit) })
	}
}

const spendMostSteps = `{{ $s := repeat 1000000 "a" }}{{ range 297 }}{{ $_ := hasPrefix "b" $s }}{{ end }}`

// TestNoFunctionFallsForAnEndlessValue passes one to every parameter that takes it. Where a function looks inside
// without measuring first, the stack overflows and the test binary dies.
func TestNoFunctionFallsForAnEndlessValue(t *testing.T) {
	for name, known := range library() {
		if strings.HasPrefix(name, "gen") && !strings.HasSuffix(name, "Cert") {
			continue // Slow, and either takes no list or is priced as the others are.
		}
		signature := reflect.TypeOf(known.implementation(&instance{}))
		for _, endless := range []string{"$x", "(list $x $x)"} {
			for _, call := range callsWith(signature, endless) {
				_, err := execute(t.Context(), fmt.Sprintf("%s{{ $_ := %s %s }}", cycle, name, call), nil)
				if errors.Is(err, ErrInterrupted) {
					t.Errorf("%s %s: %v", name, call, err)
				}
			}
		}
	}
}

// callsWith returns arguments for a function: the value in each place that takes a structure, and in all of them at once.
func callsWith(signature reflect.Type, value string) (calls []string) {
	var parameters []reflect.Type
	for parameter := range signature.Ins() {
		parameters = append(parameters, parameter)
	}
	if last := len(parameters) - 1; signature.IsVariadic() {
		element := parameters[last].Elem()
		parameters = append(parameters[:last], element, element, element)
	}
	harmless := map[reflect.Kind]string{reflect.String: `"self"`, reflect.Bool: "true", reflect.Map: "(dict)", reflect.Slice: "(list)", reflect.Interface: "(list 1)"}
	for chosen := -1; chosen < len(parameters); chosen++ {
		var words []string
		used := false
		for i, parameter := range parameters {
			word, found := harmless[parameter.Kind()]
			if !found {
				word = "1"
			}
			if strings.HasPrefix(word, "(") && (chosen == i || chosen == -1) {
				word, used = value, true
			}
			words = append(words, word)
		}
		if used {
			calls = append(calls, strings.Join(words, " "))
		}
	}
	return calls
}
