package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/monoplane/monoplane/internal/datadir"
	"github.com/monoplane/monoplane/internal/kubeconfig"
)

func newKubeconfig() *cobra.Command {
	var (
		teammate kubeconfig.Teammate
		path     string
	)
	command := &cobra.Command{
		Use:     "kubeconfig --user NAME",
		Short:   "Print expiring credentials for a teammate",
		Long:    "Print a kubeconfig that signs someone in until it expires. What they may do is set by the roles bound to their user and groups.",
		Example: "  monoplane kubeconfig --user alice --group team-a > alice.kubeconfig",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if teammate.User == "" {
				return errors.New("pass --user with the teammate's name")
			}
			if teammate.ValidFor <= 0 {
				return errors.New("--valid-for must be longer than zero")
			}
			dir, err := givenOrRunning(path)
			if err != nil {
				return err
			}
			text, err := kubeconfig.Issue(dir, teammate, time.Now())
			if path == "" && errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("%w: start a plane with 'monoplane up', or pass --data-dir", err)
			} else if err != nil {
				return err
			}
			if slices.Contains(teammate.Groups, kubeconfig.UnrestrictedGroup) {
				command.PrintErrf("Warning: members of %s may do anything until their credentials expire. A binding to cluster-admin can be taken back.\n",
					kubeconfig.UnrestrictedGroup)
			}
			_, err = command.OutOrStdout().Write(text)
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&teammate.User, "user", "", "the teammate's user `name`")
	flags.StringArrayVar(&teammate.Groups, "group", nil, "the `name` of a group they belong to; repeatable")
	flags.DurationVar(&teammate.ValidFor, "valid-for", 30*24*time.Hour, "how long the credentials last")
	flags.StringVar(&teammate.Server, "server", "", "the `URL` at which they reach the plane (default: where it listens)")
	flags.StringVar(&path, "data-dir", "", "the plane's data `directory` (default: the running plane's)")
	return command
}

func givenOrRunning(path string) (datadir.Dir, error) {
	if path == "" {
		running, err := datadir.Running()
		if err != nil {
			return "", fmt.Errorf("%w: pass --data-dir to choose one", err)
		}
		path = string(running)
	}
	return datadir.At(path)
}
