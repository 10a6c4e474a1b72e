package main

import (
	"fmt"
	"io"
	"log"
	"math"
	"slices"
	"strconv"
	"text/tabwriter"
)

// A report is the table of figures.
type report struct {
	// row is the one being measured.
	row   string
	lines []line
}

type line struct{ row, work, figure, target, verdict string }

// note adds a figure that has no target.
func (r *report) note(work string, value float64, unit string) {
	r.add(line{work: work, figure: quantity(value, unit)})
}

// atMost adds a figure with its target. One that is not a number misses it.
func (r *report) atMost(work string, value, limit float64, unit string) {
	verdict := "MISSED"
	if value <= limit {
		verdict = "met"
	}
	r.add(line{work: work, figure: quantity(value, unit), target: "at most " + quantity(limit, unit), verdict: verdict})
}

// ratio adds a figure whose target is a multiple of another.
func (r *report) ratio(work string, value, base float64, unit string, limit float64) {
	r.atMost(fmt.Sprintf("%s: %s against %s", work, quantity(value, unit), quantity(base, unit)), value/base, limit, "times")
}

func (r *report) add(l line) {
	l.row = r.row
	log.Printf("%s: %s %s", l.work, l.figure, l.verdict)
	r.lines = append(r.lines, l)
}

func (r *report) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, l := range append([]line{{"ROW", "WORK", "FIGURE", "TARGET", "VERDICT"}}, r.lines...) {
		if _, err := fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", l.row, l.work, l.figure, l.target, l.verdict); err != nil {
			return err
		}
	}
	return table.Flush()
}

// quantity keeps three significant digits, and all of a whole number's.
func quantity(value float64, unit string) string {
	text := strconv.FormatFloat(value, 'g', 3, 64)
	if math.Abs(value) >= 100 {
		text = strconv.FormatFloat(value, 'f', 0, 64)
	}
	if unit == "" {
		return text
	}
	return text + " " + unit
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
