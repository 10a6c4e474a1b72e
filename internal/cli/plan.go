package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/kubeconfig"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/plan"
	"github.com/monoplane/monoplane/internal/plan/show"
	"github.com/monoplane/monoplane/internal/seed"
)

// errChanges ends a plan that has changes with status 2.
var errChanges = errors.New("the plan has changes")

// planFlags are what plan and apply share.
type planFlags struct {
	plane                   kubeconfig.Choice
	files                   []string
	namespace, fieldManager string
}

func (f *planFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVarP(&f.files, "filename", "f", nil, "a `file` or directory of manifests, or - for standard input; repeatable")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "the `namespace` of manifests that name none (default: the kubeconfig's)")
	flags.StringVar(&f.fieldManager, "field-manager", plan.DefaultFieldManager, "the `name` under which the manifests are applied")
	f.plane.AddFlags(flags)
}

func (f *planFlags) request(stdin io.Reader) (api.Request, error) {
	request := api.Request{Namespace: f.namespace, FieldManager: f.fieldManager}
	if f.fieldManager == "" {
		return request, errors.New("--field-manager must not be empty")
	}
	found, err := manifest.Read(f.files, stdin)
	if err := errors.Join(err, found.Err()); err != nil {
		return request, err
	}
	for _, document := range found.Documents {
		if !seed.DescribesPackage(document.Object) {
			request.Manifests = append(request.Manifests, api.Manifest{Source: document.String(), Object: document.Object.Object})
		}
	}
	if len(f.files) > 0 && len(request.Manifests) == 0 {
		return request, errors.New("the files hold nothing but a package's description: pass -f with the folder of its manifests")
	}
	if request.Namespace == "" && len(request.Manifests) > 0 {
		request.Namespace, err = f.plane.Namespace()
	}
	return request, err
}

func askForPlan(ctx context.Context, config *rest.Config, request api.Request) (*api.Plan, error) {
	config = rest.CopyConfig(config)
	config.Timeout = 2 * plan.MaxTime
	connection, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	return plan.Ask(ctx, connection.RESTClient(), request)
}

// tellOfRights gives the way out if the user may not write a manifest. A plan's other errors hold their own.
func tellOfRights(command *cobra.Command, planned *api.Plan) {
	if slices.ContainsFunc(planned.Errors, func(failure api.Message) bool {
		return failure.Source != "" && stepForMessage(failure.Text) == askForRight
	}) {
		command.PrintErrln(askForRight)
	}
}

func wantsColour(out io.Writer) bool {
	file, isFile := out.(*os.File)
	forced := os.Getenv("CLICOLOR_FORCE")
	return os.Getenv("NO_COLOR") == "" && (forced != "" && forced != "0" || isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb")
}

type planCommand struct {
	planFlags
	output           string
	delete, detailed bool
}

func newPlan() *cobra.Command {
	p := &planCommand{}
	command := &cobra.Command{
		Use:   "plan [-f FILE|DIR]",
		Short: "Show what applying manifests would change, and change nothing",
		Long: "Show what applying manifests would do to claims, composite resources, managed resources and the external systems.\n" +
			"With no files, show how the external systems have drifted; --namespace then limits that to one namespace.",
		Example: "  monoplane plan -f database.yaml\n  monoplane plan -f platform/ -o markdown --detailed-exitcode\n" +
			"  monoplane plan --delete -f database.yaml\n  monoplane plan",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return p.run(command) },
	}
	p.add(command)
	flags := command.Flags()
	flags.StringVarP(&p.output, "output", "o", "text", "the plan's `format`: text, json or markdown")
	offer(command, "output", "text", "json", "markdown")
	flags.BoolVar(&p.delete, "delete", false, "show what deleting the manifests' objects would do")
	flags.BoolVar(&p.detailed, "detailed-exitcode", false, "exit with 0 for no changes, 1 for an error and 2 for changes")
	return command
}

func (p *planCommand) run(command *cobra.Command) error {
	out := command.OutOrStdout()
	write, known := map[string]func(*api.Plan) error{
		"text":     func(planned *api.Plan) error { return show.Text(out, planned, wantsColour(out)) },
		"markdown": func(planned *api.Plan) error { return show.Markdown(out, planned) },
		"json": func(planned *api.Plan) error {
			encoder := json.NewEncoder(out)
			encoder.SetIndent("", "  ")
			return encoder.Encode(planned)
		},
	}[p.output]
	if !known {
		return fmt.Errorf("--output is %q: pass text, json or markdown", p.output)
	}
	if p.delete && len(p.files) == 0 {
		return errors.New("--delete needs the manifests of what to delete: pass -f")
	}
	request, err := p.request(command.InOrStdin())
	if err != nil {
		return err
	}
	request.Delete = p.delete
	config, err := p.plane.Config()
	if err != nil {
		return err
	}
	planned, err := askForPlan(command.Context(), config, request)
	if err != nil {
		return err
	}
	switch err := write(planned); {
	case err != nil:
		return err
	case len(planned.Errors) > 0:
		if p.output == "text" {
			tellOfRights(command, planned)
		}
		return errReported
	case p.detailed && len(planned.Changes) > 0:
		return errChanges
	}
	return nil
}
