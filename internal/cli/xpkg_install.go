package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/monoplane/monoplane/internal/kubeconfig"
	"github.com/monoplane/monoplane/internal/xpkg/install"
)

const xpkgTargetHelp = "KIND is provider, configuration or function. NAME is by default the repository's path, with dashes for slashes."

func newXpkgInstall() *cobra.Command {
	var (
		plane   kubeconfig.Choice
		options install.Options
		history int64
		wait    time.Duration
	)
	command := &cobra.Command{
		Use:               "install KIND PACKAGE [NAME]",
		Short:             "Install a package in the plane",
		Long:              "Create the object that installs a package. " + xpkgTargetHelp,
		Example:           "  monoplane xpkg install configuration registry.example.com/acme/platform:v1.0.0 --wait 2m",
		Args:              arguments(2, 3),
		ValidArgsFunction: completePackageKind,
		RunE: func(command *cobra.Command, args []string) error {
			if options.ManualActivation && wait > 0 {
				return errors.New("with --manual-activation the package does not become healthy by itself: leave out --wait")
			}
			if command.Flags().Changed("revision-history-limit") {
				options.RevisionHistoryLimit = &history
			}
			target, err := xpkgTarget(plane, args)
			if err != nil {
				return err
			}
			if err := target.Create(command.Context(), options); err != nil {
				return err
			}
			fmt.Fprintln(command.OutOrStdout(), target, "created")
			if wait <= 0 {
				return nil
			}
			if err := target.WaitHealthy(command.Context(), wait); err != nil {
				return err
			}
			_, err = fmt.Fprintln(command.OutOrStdout(), target, "is healthy")
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.RuntimeConfig, "runtime-config", "", "the `name` of a DeploymentRuntimeConfig, for a provider or function")
	flags.BoolVarP(&options.ManualActivation, "manual-activation", "m", false, "leave each revision inactive until you activate it")
	flags.StringSliceVar(&options.PullSecrets, "package-pull-secrets", nil, "the `names` of pull Secrets in the plane's namespace")
	flags.Int64VarP(&history, "revision-history-limit", "r", 1, "the `number` of inactive revisions to keep; 0 keeps all")
	flags.DurationVarP(&wait, "wait", "w", 0, "how long to wait for the package to be healthy")
	plane.AddFlags(flags)
	return command
}

func newXpkgUpdate() *cobra.Command {
	var plane kubeconfig.Choice
	command := &cobra.Command{
		Use:               "update KIND PACKAGE [NAME]",
		Short:             "Move an installed package to another version",
		Long:              "Set spec.package of an installed package. " + xpkgTargetHelp,
		Example:           "  monoplane xpkg update configuration registry.example.com/acme/platform:v1.1.0",
		Args:              arguments(2, 3),
		ValidArgsFunction: completePackageKind,
		RunE: func(command *cobra.Command, args []string) error {
			target, err := xpkgTarget(plane, args)
			if err != nil {
				return err
			}
			if err := target.Update(command.Context()); err != nil {
				return err
			}
			_, err = fmt.Fprintln(command.OutOrStdout(), target, "updated")
			return err
		},
	}
	plane.AddFlags(command.Flags())
	return command
}

func xpkgTarget(plane kubeconfig.Choice, args []string) (*install.Target, error) {
	return install.NewTarget(args[0], args[1], strings.Join(args[2:], ""), plane.Config)
}
