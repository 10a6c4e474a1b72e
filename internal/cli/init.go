package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/offline/kinds"
	"github.com/monoplane/monoplane/internal/offline/render"
	"github.com/monoplane/monoplane/internal/shellword"
	"github.com/monoplane/monoplane/internal/xpkg/scaffold"
)

const afterInit = `
Test it, run it, and make a package of it:

  monoplane test %[1]s
  monoplane up -f %[1]s
  monoplane xpkg build -f %[1]s
`

type initCommand struct {
	platform scaffold.Platform
	from     string
}

func newInit() *cobra.Command {
	c := &initCommand{}
	command := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a platform: an XRD, its Composition, an example, a test and a package file",
		Long: "Fill an empty or missing directory, by default the current one, with a platform that works as it is.\n" +
			"With --from, the API is worked out from a manifest as you would like your users to write it.",
		Example: "  monoplane init my-platform\n  monoplane init databases --from database.yaml\n" +
			"  monoplane init websites --from claim.yaml --scope LegacyCluster",
		Args: arguments(0, 1),
		RunE: c.run,
	}
	flags := command.Flags()
	flags.StringVar(&c.from, "from", "", "a `file` with an example of the new kind, or - for standard input")
	flags.StringVar((*string)(&c.platform.Scope), "scope", string(v1.ScopeNamespaced), "the XRD's `scope`: Namespaced, Cluster, or LegacyCluster to make the example a claim")
	offer(command, "scope", string(v1.ScopeNamespaced), string(v1.ScopeCluster), string(v1.ScopeLegacyCluster))
	return command
}

func (c *initCommand) run(command *cobra.Command, args []string) error {
	if c.platform.Dir = "."; len(args) > 0 {
		c.platform.Dir = args[0]
	}
	if c.from != "" {
		files := &render.Files{Stdin: command.InOrStdin()}
		example := files.One(c.from, "an example of the new kind")
		if files.Err != nil {
			return files.Err
		}
		if _, known, _ := kinds.New().Namespaced(example.Object.GroupVersionKind()); known {
			return fmt.Errorf("%s: a plane has the kind %s already: write the example with an apiVersion and a kind of your own", example.Position, example.Object.GetKind())
		}
		c.platform.Example = &example
	}
	created, err := c.platform.Create()
	if err != nil {
		return err
	}
	tell(command, "Note", created.Notes)
	out := command.OutOrStdout()
	for _, file := range created.Files {
		fmt.Fprintln(out, "Wrote", filepath.Join(c.platform.Dir, file))
	}
	_, err = fmt.Fprintf(out, afterInit, shellword.Quote(c.platform.Dir))
	return err
}
