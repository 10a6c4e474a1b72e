package main

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestVerdicts(t *testing.T) {
	var r report
	r.atMost("equal", 8, 8, "")
	r.atMost("above", 8.001, 8, "")
	r.ratio("within", 3, 2, "s", 1.5)
	r.ratio("of nothing", 0, 0, "s", 1.5)
	r.note("no target", 1234.4, "MiB")
	var verdicts []string
	for _, l := range r.lines {
		verdicts = append(verdicts, l.figure+"/"+l.verdict)
	}
	if want := []string{"8/met", "8/MISSED", "1.5 times/met", "NaN times/MISSED", "1234 MiB/"}; !slices.Equal(verdicts, want) {
		t.Errorf("got %q, want %q", verdicts, want)
	}
}

func TestLongestGap(t *testing.T) {
	queries := func(pairs ...string) (log string) {
		for pair := range slices.Chunk(pairs, 2) {
			log += pair[0] + ".000 LOG:  execute: SELECT\n" + pair[0] + ".000 DETAIL:  Parameters: $1 = '" + pair[1] + "'\n"
		}
		return log
	}
	for name, c := range map[string]struct {
		log     string
		seconds float64
	}{
		"never checked":      {queries("150", "a", "150", "other"), 100},
		"between two checks": {queries("110", "a", "140", "b", "170", "b", "180", "a"), 70},
		"from the start":     {queries("70", "a", "150", "b", "160", "a"), 60},
		"checked too late":   {queries("120", "a", "150", "b", "500", "a"), 80},
	} {
		if got := longestGap(c.log, []string{"a", "b"}, time.Unix(100, 0), time.Unix(200, 0)); got.Seconds() != c.seconds {
			t.Errorf("%s: got %v, want %v s", name, got, c.seconds)
		}
	}
}

func TestTicksAreFewAndCoverTheData(t *testing.T) {
	for most := 0.013; most < 1e6; most *= 1.37 {
		if values := ticks(most); len(values) < 3 || len(values) > 6 || values[len(values)-1] < most {
			t.Errorf("ticks(%v) = %v", most, values)
		}
	}
}

func TestAPlotIsWellFormed(t *testing.T) {
	svg := plot(chart{title: "a < b", points: []point{{1, 2}, {3, math.Pi}}, joined: true}, chart{points: []point{{}}})
	var parsed struct {
		Circles []struct{} `xml:"g>circle"`
	}
	if err := xml.Unmarshal(svg, &parsed); err != nil || len(parsed.Circles) != 3 || strings.Contains(string(svg), "NaN") {
		t.Errorf("%v in\n%s", err, svg)
	}
}
