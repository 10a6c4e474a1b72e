package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestBenchMeasuresEveryRow runs `make bench` at a tiny size. Of its verdicts, only those that count are checked.
func TestBenchMeasuresEveryRow(t *testing.T) {
	t.Parallel()
	program(t, "initdb")
	plot := filepath.Join(t.TempDir(), "scale.svg")
	bench := exec.CommandContext(t.Context(), "go", "run", "-ldflags=-s -w", "./bench", "--binary", binary, "--plot", plot, "--timeout", "5m",
		"--xrs", "4", "--many", "20", "--managed", "4", "--slow", "20", "--samples", "2", "--rounds", "1", "--poll-interval", "1s", "--pause", "10ms")
	var progress strings.Builder
	bench.Dir, bench.Stderr = repository, &progress
	table, err := bench.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &progress)
	}
	for _, line := range []string{
		`start +up to a usable API.* (met|MISSED)`,
		`compose +Delete 4 XRs.* (met|MISSED)`,
		`writes +Writes for each created XR.* met`,
		`writes +Writes in .* idle.* met`,
		`writes +Writes on restart.* met`,
		`scale +Restart, until a new XR is Ready.* (met|MISSED)`,
		`postgresql +Most connections at once +[1-8] .* met`,
		`postgresql +Writes in .* met`,
		`slow +One create beside 20 that hang.* (met|MISSED)`,
	} {
		if !regexp.MustCompile("(?m)^" + line + "$").Match(table) {
			t.Errorf("no line matches %q in\n%s", line, table)
		}
	}
	svg, err := os.ReadFile(plot)
	if noError(t, err); strings.Count(string(svg), "<polyline") != 2 {
		t.Errorf("the plot lacks its lines:\n%s", svg)
	}
}
