// Command bench measures Monoplane against its targets, on planes and a PostgreSQL server that it starts itself.
// docs/performance.md has the method and the results.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// clients is how many write at once in bulk work.
const clients = 16

type options struct {
	binary, kubeconfig, plot       string
	xrs, many, managed, slow       int
	samples, rounds                int
	pollInterval, pause, timeLimit time.Duration
}

// A row is one kind of work, which yields several figures.
type row struct {
	name string
	run  func(context.Context, options, *report) error
}

var rows = []row{
	{"start", measureStart},
	{"compose", measureCompose},
	{"writes", measureWrites},
	{"scale", measureScale},
	{"postgresql", measurePostgreSQL},
	{"slow", measureSlowCreates},
}

func main() {
	log.SetFlags(log.Ltime)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	var o options
	names := flag.String("rows", strings.Join(rowNames(), ","), "the `rows` to measure")
	flag.StringVar(&o.binary, "binary", "bin/monoplane", "the monoplane to measure")
	flag.StringVar(&o.kubeconfig, "kubeconfig", "", "measure row compose on this throwaway control plane, which may be Crossplane")
	flag.StringVar(&o.plot, "plot", "", "the SVG `file` to draw row scale in")
	flag.IntVar(&o.xrs, "xrs", 200, "XRs in rows compose and writes")
	flag.IntVar(&o.many, "many", 10000, "XRs in row scale; a multiple of 10")
	flag.IntVar(&o.managed, "managed", 5000, "managed resources in row postgresql")
	flag.IntVar(&o.slow, "slow", 500, "creates in flight in row slow")
	flag.IntVar(&o.samples, "samples", 20, "samples of each latency")
	flag.IntVar(&o.rounds, "rounds", 3, "planes over which rows start and compose take medians")
	flag.DurationVar(&o.pollInterval, "poll-interval", time.Minute, "the planes' poll interval, which also sets how long they are watched idle")
	flag.DurationVar(&o.pause, "pause", 250*time.Millisecond, "the pause between samples")
	flag.DurationVar(&o.timeLimit, "timeout", 30*time.Minute, "the limit on each row")
	flag.Parse()
	chosen := strings.Split(*names, ",")
	if err := o.check(chosen, flag.Args()); err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var results report
	var failures []error
	for _, row := range rows {
		if !slices.Contains(chosen, row.name) || ctx.Err() != nil {
			continue
		}
		log.Print("row ", row.name)
		results.row = row.name
		limited, cancel := context.WithTimeout(ctx, o.timeLimit)
		if err := row.run(limited, o, &results); err != nil {
			failures = append(failures, fmt.Errorf("row %s: %w", row.name, err))
		}
		cancel()
	}
	return errors.Join(append(failures, results.print(os.Stdout))...)
}

func rowNames() (names []string) {
	for _, row := range rows {
		names = append(names, row.name)
	}
	return names
}

func (o options) check(chosen, arguments []string) error {
	for _, name := range chosen {
		if !slices.Contains(rowNames(), name) {
			return fmt.Errorf("--rows: there is no row %q; choose among %s", name, strings.Join(rowNames(), ", "))
		}
	}
	switch {
	case len(arguments) > 0:
		return fmt.Errorf("%q is not a flag; choose rows with --rows", arguments[0])
	case min(o.xrs, o.many, o.managed, o.slow, o.samples, o.rounds) < 1 || min(o.pollInterval, o.pause, o.timeLimit) <= 0:
		return errors.New("every count and duration must be above zero")
	case o.many%batches != 0:
		return fmt.Errorf("--many must be a multiple of %d", batches)
	case o.kubeconfig != "" && !slices.Equal(chosen, []string{"compose"}):
		return errors.New("--kubeconfig needs --rows compose: the other rows start their own planes")
	case o.plot != "" && !slices.Contains(chosen, "scale"):
		return errors.New("--plot draws row scale: add it to --rows")
	}
	return nil
}
