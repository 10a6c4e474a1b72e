package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/trace"
	"github.com/monoplane/monoplane/internal/trace/show"
)

type traceCommand struct {
	subject
	options trace.Options
	output  string
	watch   bool
}

func newTrace() *cobra.Command {
	t := &traceCommand{}
	command := &cobra.Command{
		Use:   "trace KIND[/NAME] [NAME]",
		Short: "Show an object and all that is below it, as a tree",
		Long: "Show a claim, composite resource or package with all that is below it. With no name, show all of the kind.\n" +
			"KIND is TYPE[.VERSION][.GROUP], as for kubectl.",
		Example: "  monoplane trace database/orders -n shop\n  monoplane trace database -n shop -o wide --watch\n" +
			"  monoplane trace configuration platform -o dot > platform.dot",
		Args:              arguments(1, 2),
		ValidArgsFunction: completeObject,
		RunE:              t.run,
	}
	flags := command.Flags()
	t.addFlags(flags)
	flags.StringVarP(&t.output, "output", "o", "default", "the `format`: default, wide, json or dot")
	flags.BoolVarP(&t.watch, "watch", "w", false, "print it again at each change, until the object is deleted")
	flags.BoolVarP(&t.options.ConnectionSecrets, "show-connection-secrets", "s", false, "show the names of connection Secrets")
	flags.StringVar((*string)(&t.options.Dependencies), "show-package-dependencies", string(trace.Unique), "`which` dependencies to show: unique, all or none")
	flags.StringVar((*string)(&t.options.Revisions), "show-package-revisions", string(trace.Active), "`which` revisions to show: active, all or none")
	flags.BoolVar(&t.options.RuntimeConfigs, "show-package-runtime-configs", false, "show packages' DeploymentRuntimeConfigs")
	flags.IntVar(&t.options.Concurrency, "concurrency", trace.DefaultConcurrency, "the `number` of objects to read at once")
	offer(command, "output", "default", "wide", "json", "dot")
	refuseFlags(command, "every error is in the tree, in full with -o wide", "verbose")
	return command
}

func (t *traceCommand) check() error {
	switch {
	case !slices.Contains([]string{"default", "wide", "json", "dot"}, t.output):
		return fmt.Errorf("--output is %q: pass default, wide, json or dot", t.output)
	case !slices.Contains([]trace.Selection{trace.Unique, trace.All, trace.None}, t.options.Dependencies):
		return fmt.Errorf("--show-package-dependencies is %q: pass unique, all or none", t.options.Dependencies)
	case !slices.Contains([]trace.Selection{trace.Active, trace.All, trace.None}, t.options.Revisions):
		return fmt.Errorf("--show-package-revisions is %q: pass active, all or none", t.options.Revisions)
	case t.options.Concurrency < 1:
		return fmt.Errorf("--concurrency is %d: pass 1 or more", t.options.Concurrency)
	}
	return nil
}

func (t *traceCommand) run(command *cobra.Command, args []string) (err error) {
	t.kind, t.name, err = trace.ParseArguments(args)
	if err := errors.Join(err, t.check()); err != nil {
		return err
	}
	if err := t.connect(); err != nil {
		return err
	}
	ctx, out := command.Context(), command.OutOrStdout()
	if t.watch {
		return t.follow(ctx, out, command.ErrOrStderr())
	}
	roots, err := t.find(ctx)
	if err != nil {
		return err
	}
	return t.print(ctx, out, roots)
}

func (t *traceCommand) print(ctx context.Context, out io.Writer, roots []*unstructured.Unstructured) error {
	trees := make([]*trace.Node, len(roots))
	for i, root := range roots {
		trees[i] = trace.Tree(ctx, t.client, root, t.options)
	}
	switch {
	case t.output == "dot":
		return show.Dot(out, trees)
	case t.output != "json":
		return show.Table(out, trees, t.output == "wide")
	case t.name == "":
		return show.JSON(out, show.List{Items: trees})
	}
	return show.JSON(out, trees[0])
}

// follow outlasts a failure once it has shown something, since the plane may only be restarting.
func (t *traceCommand) follow(ctx context.Context, out, problems io.Writer) error {
	var shown, failure string
	return t.client.Watch(ctx, func() (bool, error) {
		roots, err := t.find(ctx)
		_, gone := errors.AsType[trace.NotFoundError](err)
		switch {
		case gone && t.name == "":
		case err != nil && shown == "":
			return true, err
		case gone:
			fmt.Fprintf(problems, "%s/%s has been deleted\n", t.kind, t.name)
			return true, nil
		case err != nil:
			if err.Error() != failure {
				fmt.Fprintln(problems, "Trying again:", err)
			}
			failure = err.Error()
			return false, nil
		}
		var frame strings.Builder
		if err := t.print(ctx, &frame, roots); err != nil || frame.String() == shown {
			return false, err
		}
		_, err = io.WriteString(out, t.between(out, shown == "")+frame.String())
		shown, failure = frame.String(), ""
		return false, err
	})
}

// between is what comes before a frame: a table in a terminal takes the place of the last.
func (t *traceCommand) between(out io.Writer, first bool) string {
	file, isFile := out.(*os.File)
	switch {
	case isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && (t.output == "default" || t.output == "wide"):
		return "\x1b[H\x1b[2J"
	case first:
		return ""
	}
	return "\n"
}
