package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/monoplane/monoplane/internal/offline/comptest"
)

type testCommand struct {
	update               bool
	filter, junit, cache string
	timeout              time.Duration
}

func newTest() *cobra.Command {
	t := &testCommand{}
	command := &cobra.Command{
		Use:     "test [DIR | FILE]...",
		Short:   "Run the tests of Compositions",
		Long:    "Run the cases in every *.test.yaml in or below DIR, which is the current directory if none is given.",
		Example: "  monoplane test examples",
		RunE: func(command *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				paths = []string{"."}
			}
			results, err := t.run(command.Context(), paths)
			if err != nil {
				return err
			}
			return t.report(command.OutOrStdout(), results)
		},
	}
	command.Flags().BoolVar(&t.update, "update", false, "write the golden files that are missing or differ")
	command.Flags().StringVar(&t.filter, "run", "", "run only the cases whose name matches this `regexp`")
	command.Flags().StringVar(&t.junit, "junit", "", "also write the results to this `file` as JUnit XML")
	command.Flags().DurationVar(&t.timeout, "timeout", time.Minute, "how long each case may take")
	addPackageCacheFlag(command, &t.cache)
	return command
}

func (t *testCommand) run(ctx context.Context, paths []string) ([]comptest.Result, error) {
	filter, err := regexp.Compile(t.filter)
	if err != nil {
		return nil, fmt.Errorf("--run: %w: put \\ before a character that stands for itself", err)
	}
	files, err := comptest.Find(paths)
	if err != nil {
		return nil, err
	}
	var results []comptest.Result
	for _, file := range files {
		cases, err := comptest.Load(file)
		if err != nil {
			results = append(results, comptest.Result{File: file, Name: "reading the file", Failures: []string{err.Error()}})
		}
		for _, next := range cases {
			if filter.MatchString(next.Name) {
				next.Cache = t.cache
				limited, cancel := context.WithTimeout(ctx, t.timeout)
				results = append(results, next.Run(limited, t.update))
				cancel()
			}
		}
	}
	if len(results) == 0 {
		return nil, fmt.Errorf("--run %q matches the name of no case: leave it out to see them all", t.filter)
	}
	return results, nil
}

func (t *testCommand) report(out io.Writer, results []comptest.Result) error {
	var report strings.Builder
	failed := 0
	for _, result := range results {
		verdict := "ok  "
		if len(result.Failures) > 0 {
			verdict = "FAIL"
			failed++
		}
		fmt.Fprintf(&report, "%s %s: %s\n", verdict, result.File, result.Name)
		if result.Updated != "" {
			fmt.Fprintf(&report, "     wrote %s\n", result.Updated)
		}
		for _, failure := range result.Failures {
			fmt.Fprintf(&report, "     %s\n", strings.ReplaceAll(failure, "\n", "\n     "))
		}
	}
	fmt.Fprintf(&report, "%d passed, %d failed\n", len(results)-failed, failed)
	if _, err := io.WriteString(out, report.String()); err != nil {
		return err
	}
	if t.junit != "" {
		encoded, err := comptest.JUnit(results)
		if err == nil {
			err = os.WriteFile(t.junit, encoded, 0o666)
		}
		if err != nil {
			return fmt.Errorf("--junit: %w", err)
		}
	}
	if failed > 0 {
		return errReported
	}
	return nil
}
