package expression

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/functiontest"
)

const (
	schemaOfX = `
type: object
properties:
  name: {type: string}
  unset: {type: string}
  secret: {type: string}
  namespace: {type: string}
  max-age: {type: integer}
  count: {type: integer}
  ratio: {type: number}
  port: {x-kubernetes-int-or-string: true}
  since: {type: string, format: date-time}
  timeout: {type: string, format: duration}
  data: {type: object, additionalProperties: {type: string, format: byte}}
  tags: {type: object, additionalProperties: {type: string}}
  free: {type: object, x-kubernetes-preserve-unknown-fields: true}
  disks: {type: array, items: {type: object, properties: {size: {type: number}, kind: {type: string}}}}`
	valueOfX = `{name: shop, secret: hunter2, namespace: a, max-age: 7, count: 2, ratio: 2, port: http, since: "2030-01-02T03:04:05Z", timeout: 90s,
  data: {key: aGk=}, tags: {d: "4", b: "2", c: "3", a: "1"}, free: {deep: [1, {a: null}]}, disks: [{size: 10, kind: ssd}, {size: 1.5}]}`
)

// fill checks and evaluates the field v of a template, where the wanted schema describes it.
func fill(t *testing.T, meter *Meter, text, wanted string) (function.Object, error) {
	t.Helper()
	schema := functiontest.Object(t, schemaOfX)
	target := functiontest.Object(t, "{type: object, properties: {v: {"+wanted+"}}}")
	template, err := new(Parser).Template(function.Object{"v": text}, nil)
	if err != nil {
		return nil, err
	}
	checker, err := NewChecker()
	if err != nil {
		t.Fatal(err)
	}
	if err := checker.With(map[string]*Type{"x": checker.TypeOf("x", schema)}).Template(template, target); err != nil {
		return nil, err
	}
	return Rendering{Meter: meter, Variables: Variables{"x": Value(functiontest.Object(t, valueOfX), schema)}}.Object(template, target)
}

// untimed is a meter that a busy machine cannot exhaust.
func untimed(t *testing.T) *Meter {
	meter := NewMeter(t.Context())
	meter.deadline = time.Now().Add(time.Hour)
	return meter
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		`${x.count * 2}`:                            `v: 4`,
		`${x.name}-${string(x.count)}`:              `v: shop-2`,
		`${x.ratio * 1.25}`:                         `v: 2.5`,
		`${x.disks.map(d, d.size * 2.0)}`:           `v: [20, 3]`,
		`${x.disks}`:                                `v: [{size: 10, kind: ssd}, {size: 1.5}]`,
		`${x.disks + x.disks.slice(0, 1)}`:          `v: [{size: 10, kind: ssd}, {size: 1.5}, {size: 10, kind: ssd}]`,
		`${x.disks[0] == x.disks[0]}`:               `v: true`,
		`${x.port}`:                                 `v: http`,
		`${x.namespace}${string(x.max__dash__age)}`: `v: a7`,
		`${x.free.deep}`:                            `v: [1, {a: null}]`,
		`${x.since + x.timeout}`:                    `v: "2030-01-02T03:05:35Z"`,
		`${x.timeout}`:                              `v: 1m30s`,
		`${string(x.data.key)}`:                     `v: hi`,
		`${x.data.key}`:                             `v: aGk=`,
		`${"${HOME}"}/a`:                            `v: ${HOME}/a`,
		`${null}`:                                   `v: null`,

		`${x.?unset}`:                          `{}`,
		`${x.?name}`:                           `v: shop`,
		`${x.?unset.orValue("a" + "b")}`:       `v: ab`,
		`${x.?free.missing.below.orValue(1)}`:  `v: 1`,
		`${has(x.unset) ? x.unset : omit()}`:   `{}`,
		`${{"a": omit(), ?"b": x.?name}}`:      `v: {b: shop}`,
		`${[1, omit(), ?x.?count]}`:            `v: [1, 2]`,
		`${x.?name.optMap(n, n.upperAscii())}`: `v: SHOP`,

		`${x.tags.map(k, k)}`: `v: [a, b, c, d]`,
		`${x.tags.merge({"a": "0", "e": "5"}).transformList(k, v, v)}`: `v: ["0", "2", "3", "4", "5"]`,
		`${x.tags.transformMap(k, v, k < "c", int(v))}`:                `v: {a: 1, b: 2}`,
		`${x.disks.transformMapEntry(i, d, {string(i): d.size})}`:      `v: {"0": 10, "1": 1.5}`,
		`${cel.bind(l, [], cel.bind(m, l + [1], [size(l), size(m)]))}`: `v: [0, 1]`,
		`${[3, 1, 3].distinct().sort()}`:                               `v: [1, 3]`,
		`${x.disks.sortBy(d, d.size).map(d, d.size)}`:                  `v: [1.5, 10]`,
		`${[lists.range(4).sum(), [4, 2].min(), [4, 2].indexOf(2)]}`:   `v: [6, 2, 1]`,
		`${lists.setAtIndex([1, 2], 1, 9)}`:                            `v: [1, 9]`,
		`${lists.insertAtIndex([1, 2], 2, 9)}`:                         `v: [1, 2, 9]`,
		`${lists.removeAtIndex([1, 2], 0)}`:                            `v: [2]`,
		`${"a.b".replace(".", "-").split("-").join("+")}`:              `v: a+b`,
		`${["a", "b"].join()}`:                                         `v: ab`,
		`${"%s:%d".format([x.name, x.count])}`:                         `v: "shop:2"`,
		`${[x.name.matches("^s"), x.name.indexOf("o") == 2]}`:          `v: [true, true]`,
		`${"a1b22".findAll("[0-9]+") + ["a1".find("[a-z]")]}`:          `v: ["1", "22", a]`,
		`${url("https://example.org:8443/a").getHostname()}`:           `v: example.org`,
		`${quantity("1Ki").add(1).asInteger()}`:                        `v: 1025`,
		`${base64.encode(bytes(x.name))}`:                              `v: c2hvcA==`,
		`${json.marshal(x.disks[0])}`:                                  `v: '{"kind":"ssd","size":10}'`,
		`${json.unmarshal('{"a": [1.5]}').a[0]}`:                       `v: 1.5`,
		// Worked out apart from this code, from the SHA-256 of "seed".
		`${random.seededString(10, "seed")}`:    `v: qakd42wvqa`,
		`${random.seededInt(100, 200, "seed")}`: `v: 142`,
	} {
		got, err := fill(t, untimed(t), text, "")
		if diff := cmp.Diff(functiontest.Object(t, want), got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", text, err, diff)
		}
	}
}

func TestTypesAgainstTheTarget(t *testing.T) {
	for _, c := range []struct{ text, target, want string }{
		{`${x.count}`, `type: number`, ``},
		{`${x.?count}`, `type: integer`, ``},
		{`${x.free.deep}`, `type: array`, ``},
		{`${x.count}`, `x-kubernetes-int-or-string: true`, ``},
		{`${x.since}`, `type: string`, ``},
		{`${x.disks[0]}`, `type: object, properties: {size: {type: number}}`, ``},
		{`${x.count}`, `type: string`, `v: ${x.count} gives int, but string is needed`},
		{`${x.ratio}`, `type: integer`, `gives double, but integer is needed`},
		{`${x.data.key}`, `type: string`, `gives bytes, but string is needed`},
		{`${[1]}`, `type: array, items: {type: string}`, `gives list(int), but array of string is needed`},
		{`${{"a": 1}}`, `type: object, additionalProperties: {type: string}`, `but map of string is needed`},
		{`${x.disks[0]}`, `type: object, properties: {size: {type: string}}`, `but object is needed`},
		{`a${x.name}`, `type: integer`, `v: it is a string, but integer is needed`},
		{`3`, `type: integer`, `v: it is a string, but integer is needed`},
		{`a${x.count}`, ``, `gives int, but a string is needed; convert it with string()`},
		{`${x.nmae}`, ``, `v: ${x.nmae}: undefined field 'nmae'; did you mean name?`},
		{`${x.disks[0].sise}`, ``, `did you mean size?`},
		{`${x.name + 1}`, ``, `no matching overload`},
		{`${x.name.lowerAsci()}`, ``, `did you mean lowerAscii?`},
		{`${x.name +}`, ``, `v: ${x.name +}: Syntax error`},
		{`${}`, ``, `Syntax error`},
	} {
		_, err := fill(t, untimed(t), c.text, c.target)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s as {%s}:\n got %v\nwant %s", c.text, c.target, err, c.want)
		}
	}
}

func TestErrorsHoldNoValues(t *testing.T) {
	for _, c := range []struct {
		text, want string
		pending    bool
	}{
		{`${x.unset}`, `v: ${x.unset}: unset is not set`, true},
		{`a${x.?unset}`, `it has no value`, true},
		{`${x.disks[5]}`, `too short`, true},
		{`${x.disks.map(d, d.kind)}`, `kind is not set`, true},
		{`${x.unset.replace("a", "b")}`, `unset is not set`, true},
		{`${x.tags[x.secret]}`, `a field that it reads is not set`, true},
		{`${timestamp(x.secret)}`, `timestamp() was given a value that it cannot use`, false},
		{`${url(x.secret)}`, `url() was given`, false},
		{`${int(x.secret)}`, `int() was given`, false},
		{`${"a".matches(x.secret + "(")}`, `matches() was given`, false},
		{`${json.unmarshal(x.secret)}`, `not JSON`, false},
		{`${x.free.deep + 1}`, `the operator + was given a value of the wrong type`, false},
		{`a${x.free.deep}`, `gives list, but a string is needed`, false},
		{`${1 / (x.count - 2)}`, `division by zero`, false},
		{`${1.0 / 0.0}`, `cannot be written as JSON`, false},
		{`${{1: 2}}`, `JSON needs strings`, false},
		{`${lists.removeAtIndex([1], 1)}`, `outside a list`, false},
		{`${random.seededInt(1, 1, x.secret)}`, `needs a minimum`, false},
	} {
		_, err := fill(t, untimed(t), c.text, "")
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") || IsPending(err) != c.pending {
			t.Errorf("%s:\n got %v (pending: %t)\nwant %s", c.text, err, IsPending(err), c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	grown := func(start, step string) string {
		return "[" + start + "]" + strings.Repeat(".map(a, "+step+")", 40)
	}
	long := func(count int, body string) string {
		return fmt.Sprintf(`cel.bind(s, random.seededString(%d, ""), %s)`, count, body)
	}
	for text, want := range map[string]string{
		`cel.bind(l, lists.range(1000), l.all(a, l.all(b, l.all(c, true)))) || true`: "steps",
		grown(`"ab"`, `a + a`):                                           "larger than the limit",
		grown(`[1]`, `a + a`):                                            "larger than the limit",
		grown(`1`, `[a, a]`):                                             "larger than the limit",
		grown(`1`, `{"l": a, "r": a}`):                                   "larger than the limit",
		"false ? size(" + grown(`1`, `{a: a}`) + ") : 1/0":               "division by zero",
		long(1e6, `lists.range(1000).map(i, s + s)`):                     "add up to more",
		long(1e6, `lists.range(1000).transformMap(i, v, s)`):             "larger than the limit",
		long(1e6, `s.replace("", s)`):                                    "replace() is given more",
		long(1e6, `lists.range(1000).map(i, "").join(s)`):                "join() is given more",
		long(2e6, `s.split("")`):                                         "split() is given more",
		long(1e6, `s.indexOf(s + "!")`):                                  "indexOf() is given more",
		long(1e6, `s.matches("[a-z]{1000}!")`):                           "matches() is given more",
		long(1e6, `s.findAll(".*!|.")`):                                  "findAll() is given more",
		`lists.range(100000).distinct()`:                                 "distinct() is given more",
		strings.Repeat(`random.seededString(12000000, "")}${`, 3) + `""`: "output is larger",
		`lists.range(1000000000)`:                                        "range()",
		`random.seededString(1000000000, "")`:                            "needs a length",
		`quantity("1e999999999").add(1)`:                                 "quantity() is given more",
		`"%.999999999f".format([1.0])`:                                   "precision",
	} {
		t.Run(want, func(t *testing.T) {
			if _, err := fill(t, untimed(t), "${"+text+"}", ""); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.100s: got %v", text, err)
			}
		})
	}
}

func TestTimeAndCancellation(t *testing.T) {
	late := NewMeter(t.Context())
	late.deadline = time.Now().Add(-time.Second)
	if _, err := fill(t, late, "${1}", ""); err == nil || !strings.Contains(err.Error(), "takes longer") {
		t.Errorf("got %v past the deadline", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := fill(t, NewMeter(ctx), "${1}", ""); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v once cancelled", err)
	}
}

func TestReferences(t *testing.T) {
	for text, want := range map[string]string{
		`${b.x + a.y + b.z}`:              "a b",
		`${a.map(b, b + c)}`:              "a c",
		`${a.map(a, a)}`:                  "a",
		`${cel.bind(a, b, a)}`:            "b",
		`${json.marshal(a) + lists.b}`:    "a lists",
		`${a.transformList(k, v, k + v)}`: "a",
		`${has(a.b) ? {c: [d]} : "e.f"}`:  "a c d",
	} {
		e, err := new(Parser).Expression(text)
		if err != nil || strings.Join(e.References(), " ") != want {
			t.Errorf("%s: got %v, %v; want %s", text, e.References(), err, want)
		}
	}
}
