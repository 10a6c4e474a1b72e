package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/monoplane/monoplane/internal/logs"
	"github.com/monoplane/monoplane/internal/plane"
)

// planeFlags are those that up and controller share.
type planeFlags struct {
	options *plane.Options
	format  logs.Format
	debug   bool
}

// bind adds the flags to a command, which calls run once the options are filled in and checked.
func (p *planeFlags) bind(command *cobra.Command, options *plane.Options, run func(*cobra.Command) error) {
	p.options, p.format = options, logs.Text
	flags := command.Flags()
	flags.DurationVar(&options.PollInterval, "poll-interval", time.Minute, "how often external resources are checked for drift")
	flags.StringArrayVar(&options.Plugins.Dirs, "plugin-dir", nil, "a `directory` of Terraform providers, laid out as a filesystem mirror; repeatable")
	flags.StringVar(&options.Plugins.Mirror, "plugin-mirror", "", "the `URL` of a network mirror to download Terraform providers from, in place of their registries")
	flags.BoolVar(&options.Workspaces.Namespaced, "namespaced-workspaces", false, "serve namespaced Workspaces, whose authors can run any command on this machine")
	flags.BoolVar(&options.Packages.Upgrades, "enable-dependency-version-upgrades", false, "move an installed package up to the nearest version that its dependents accept")
	flags.BoolVar(&options.Packages.Downgrades, "enable-dependency-version-downgrades", false, "move an installed package up or down to the nearest version that its dependents accept")
	flags.StringSliceVar(&options.Packages.Activations, "default-activations", []string{"*"}, "the `patterns` of the activation policy named default, which is made if it is missing; empty for no such policy")
	flags.IntVar(&options.Approvals.BrakeThreshold, "brake-threshold", 10, "the `number` of deletions and replacements from one shared input at which all of them wait for approval; 0 for no brake")
	flags.DurationVar(&options.Approvals.Retention, "approval-retention", plane.DefaultApprovalRetention, "how long a finished approval is kept as the record")
	flags.Var(&p.format, "log-format", "text or json")
	flags.BoolVar(&p.debug, "debug", false, "log in detail, Kubernetes and etcd included")

	command.RunE = func(command *cobra.Command, _ []string) error {
		options.Logger = logs.New(command.ErrOrStderr(), p.format, p.debug)
		err := p.check()
		if err == nil {
			err = run(command)
		}
		if err != nil && p.format == logs.JSON {
			options.Logger.Error(err.Error())
			return errReported
		}
		return err
	}
}

func (p *planeFlags) check() error {
	if p.options.PollInterval <= 0 {
		return errors.New("--poll-interval must be longer than zero")
	}
	if p.options.Approvals.BrakeThreshold < 0 {
		return errors.New("--brake-threshold must not be negative: pass 0 for no brake")
	}
	if p.options.Approvals.Retention <= 0 {
		return errors.New("--approval-retention must be longer than zero")
	}
	return p.options.Plugins.Check()
}
