package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"k8s.io/client-go/discovery"

	"github.com/monoplane/monoplane/internal/kindlist"
	"github.com/monoplane/monoplane/internal/kubeconfig"
)

type kindsCommand struct {
	plane   kubeconfig.Choice
	example bool
	output  string
}

func newKinds() *cobra.Command {
	k := &kindsCommand{}
	command := &cobra.Command{
		Use:               "kinds [WORD...]",
		Short:             "Search the kinds of managed resource, active or not",
		Long:              "List the kinds of the plane's providers that have every word in their kind, group or Terraform type.",
		Example:           "  monoplane kinds s3 bucket\n  monoplane kinds aws_s3_bucket --example > bucket.yaml",
		ValidArgsFunction: completeManaged,
		RunE: func(command *cobra.Command, words []string) error {
			return k.run(command.Context(), command.OutOrStdout(), words)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&k.example, "example", false, "print a manifest for the one kind that matches")
	flags.StringVarP(&k.output, "output", "o", "table", "the list's `format`: table or json")
	offer(command, "output", "table", "json")
	k.plane.AddFlags(flags)
	command.MarkFlagsMutuallyExclusive("example", "output")
	return command
}

func (k *kindsCommand) run(ctx context.Context, out io.Writer, words []string) error {
	if k.output != "table" && k.output != "json" {
		return fmt.Errorf("--output is %q: pass table or json", k.output)
	}
	if k.example && len(words) == 0 {
		return errors.New("--example needs a kind, as in: monoplane kinds File --example")
	}
	config, err := k.plane.Config()
	if err != nil {
		return err
	}
	connection, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	client := kindlist.Client{REST: connection.RESTClient()}
	all, err := client.Kinds(ctx)
	if err != nil {
		return err
	}
	if k.example {
		return printExample(ctx, out, client, all, words)
	}
	found := kindlist.Search(all, words)
	switch {
	case k.output == "json":
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(kindlist.List{Items: append([]kindlist.Kind{}, found...)})
	case len(found) == 0:
		return kindlist.NoMatch(all, words)
	}
	return printKinds(out, found)
}

func printExample(ctx context.Context, out io.Writer, client kindlist.Client, all []kindlist.Kind, words []string) error {
	kind, err := kindlist.Choose(all, words)
	if err != nil {
		return err
	}
	example, err := client.Example(ctx, kind)
	if err != nil {
		return err
	}
	if !kind.Active {
		names := kind.CRDNames()
		example = fmt.Sprintf("# Before kubectl can apply this, add %s to spec.activate of TerraformProvider %s.\n%s", names[len(names)-1], kind.Provider, example)
	}
	_, err = io.WriteString(out, example)
	return err
}

func printKinds(out io.Writer, kinds []kindlist.Kind) error {
	rows := []string{"KIND\tAPIVERSION\tNAMESPACED\tACTIVE\tPROVIDER\tTERRAFORM"}
	for _, kind := range kinds {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%t\t%t\t%s\t%s", kind.Kind, cmp.Or(kind.NamespacedAPIVersion, kind.APIVersion),
			kind.NamespacedAPIVersion != "", kind.Active, kind.Provider, cmp.Or(kind.TerraformType, "-")))
	}
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	_, err := io.WriteString(table, strings.Join(rows, "\n")+"\n")
	return errors.Join(err, table.Flush())
}
