package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/yaml"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/importer"
	"github.com/monoplane/monoplane/internal/kubeconfig"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/tfstate"
)

type importCommand struct {
	plane             kubeconfig.Choice
	request           importer.Request
	file, secretsFile string
	configs, fields   []string
}

func newImport() *cobra.Command {
	c := &importCommand{}
	command := &cobra.Command{
		Use:   "import (STATE_FILE | KIND ID...)",
		Short: "Print manifests for resources that exist already",
		Long: "Print manifests for the resources in a Terraform or OpenTofu state file (- for standard input), or for those of a kind with these ids.\n" +
			"Nothing is applied, and nothing outside is changed. The manifests only observe, unless you pass --manage.",
		Example: "  monoplane import terraform.tfstate > resources.yaml\n" +
			"  tofu state pull | monoplane import - --manage --secrets-file secrets.yaml > resources.yaml\n" +
			"  monoplane import aws_vpc vpc-0a1b2c3d --set region=eu-west-1\n" +
			"  monoplane import database.postgresql.sql.crossplane.io shop billing --namespace team-a",
		ValidArgsFunction: completeImport,
		RunE:              c.run,
	}
	flags := command.Flags()
	flags.StringVarP(&c.file, "filename", "f", "", "the state `file`, in place of the argument")
	flags.BoolVar(&c.request.Manage, "manage", false, "print manifests that take the resources over, and delete them when they are deleted")
	flags.StringVarP(&c.request.Namespace, "namespace", "n", "", "print namespaced kinds, in this `namespace` (default: cluster-scoped kinds)")
	flags.StringArrayVar(&c.configs, "provider-config", nil, "the config to use, as `[PROVIDER[.ALIAS]=][KIND/]NAME`; repeatable (default: the one named default)")
	flags.StringArrayVar(&c.fields, "set", nil, "a field of spec.forProvider that it takes to find the resources, as `FIELD=VALUE` in YAML; repeatable")
	flags.StringVar(&c.secretsFile, "secrets-file", "", "write the Secrets that the manifests need to this new `file`, which only you can read")
	flags.StringVar(&c.request.SecretNamespace, "secret-namespace", "default", "the `namespace` of the Secrets of cluster-scoped kinds")
	c.plane.AddFlags(flags)
	command.MarkFlagsMutuallyExclusive("namespace", "secret-namespace")
	return command
}

func (c *importCommand) run(command *cobra.Command, args []string) error {
	if err := c.read(args, command.InOrStdin()); err != nil {
		return err
	}
	if _, err := os.Lstat(c.secretsFile); err == nil || c.secretsFile == "-" {
		return fmt.Errorf("--secrets-file must be a file that does not exist yet, which %s is not", c.secretsFile)
	}
	config, err := c.plane.Config()
	if err != nil {
		return err
	}
	config.Timeout = 2 * importer.Call.MaxTime
	connection, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	c.request.WithSecrets = c.secretsFile != ""
	result, err := importer.Call.Ask(command.Context(), connection.RESTClient(), c.request)
	if err != nil {
		return err
	}
	manifests, err := result.Manifests()
	if err == nil && c.secretsFile != "" && manifests != "" {
		err = writeSecrets(c.secretsFile, result)
	}
	if err != nil {
		return err
	}
	if _, err := io.WriteString(command.OutOrStdout(), manifests); err != nil {
		return err
	}
	if command.PrintErr(result.Advice(c.request, c.secretsFile)); result.Failed() {
		return errReported
	}
	return nil
}

// read makes the request of the arguments and flags.
func (c *importCommand) read(args []string, stdin io.Reader) (err error) {
	switch {
	case c.file == "" && len(args) > 1:
		c.request.Kind, c.request.IDs = args[0], args[1:]
	case c.file == "" && len(args) == 1:
		err = c.readState(args[0], stdin)
	case c.file != "" && len(args) == 0:
		err = c.readState(c.file, stdin)
	default:
		err = errors.New("pass either a state file, or a kind and ids: see 'monoplane import --help'")
	}
	if err != nil {
		return err
	}
	c.request.Configs, c.request.Parameters = map[string]string{}, external.Fields{}
	for _, given := range c.configs {
		provider, config, forOne := strings.Cut(given, "=")
		if !forOne {
			provider, config = "", given
		}
		uses := func(entry tfstate.Entry) bool { return strings.HasPrefix(entry.Provider+".", provider+".") }
		if _, twice := c.request.Configs[provider]; twice || config == "" || forOne && !slices.ContainsFunc(c.request.Entries, uses) {
			return fmt.Errorf("--provider-config %q: pass one NAME, and one PROVIDER=NAME for each provider or alias in the state that needs another", given)
		}
		c.request.Configs[provider] = config
	}
	for _, given := range c.fields {
		var value any
		field, text, _ := strings.Cut(given, "=")
		if yaml.Unmarshal([]byte(text), &value) != nil || field == "" || value == nil {
			return fmt.Errorf("--set %q: write FIELD=VALUE, with the value in YAML", given)
		}
		c.request.Parameters[field] = value
	}
	return nil
}

func (c *importCommand) readState(path string, input io.Reader) (err error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return fmt.Errorf("%w: pass a state file, or a kind followed by ids", err)
		}
		defer file.Close()
		input = file
	}
	if c.request.Entries, err = tfstate.Read(input); err == nil && len(c.request.Entries) == 0 {
		err = errors.New("the state has no resources: check the workspace with 'tofu workspace show'")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", manifest.NameOf(path), err)
	}
	return nil
}

func writeSecrets(path string, result *importer.Result) error {
	text, err := result.Secrets()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("--secrets-file: %w", err)
	}
	_, err = io.WriteString(file, text)
	return errors.Join(err, file.Close())
}
