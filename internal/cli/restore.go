package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/monoplane/monoplane/internal/backup"
	"github.com/monoplane/monoplane/internal/backup/archive"
	"github.com/monoplane/monoplane/internal/datadir"
	"github.com/monoplane/monoplane/internal/kubeconfig"
	"github.com/monoplane/monoplane/internal/logs"
	"github.com/monoplane/monoplane/internal/shellword"
	"github.com/monoplane/monoplane/internal/up"
)

type restoreCommand struct {
	plane                   kubeconfig.Choice
	dataDir, passphraseFile string
	identities, without     []string
	check                   bool
}

func newRestore() *cobra.Command {
	r := &restoreCommand{}
	command := &cobra.Command{
		Use:   "restore FILE",
		Short: "Put a backup into a new plane, which stays paused",
		Long: "Make a data directory from a backup, or put the backup into a running plane that is empty, as in a cluster.\n" +
			"Nothing is reconciled there until 'monoplane resume'. FILE may be - for standard input.",
		Example: "  monoplane restore plane.backup --data-dir /srv/monoplane\n  monoplane restore plane.backup --context production\n  monoplane restore plane.backup --check",
		Args:    arguments(1, 1),
		RunE:    r.run,
	}
	flags := command.Flags()
	flags.StringVar(&r.dataDir, "data-dir", "", "make this `directory` a plane's, keys included, in place of restoring into a running plane")
	flags.StringArrayVarP(&r.identities, "identity", "i", nil, "a `file` of age private keys to decrypt with; repeatable")
	flags.StringVar(&r.passphraseFile, "passphrase-file", "", "decrypt with the passphrase in this `file`")
	flags.StringArrayVar(&r.without, "without", nil, "leave out a `RESOURCE[/NAMESPACE][/NAME]`, such as deployments.apps/shop; repeatable")
	flags.BoolVar(&r.check, "check", false, "only read the backup, and say whether it is whole")
	r.plane.AddFlags(flags)
	command.MarkFlagsMutuallyExclusive("check", "data-dir")
	command.MarkFlagsMutuallyExclusive("check", "without")
	return command
}

func (r *restoreCommand) run(command *cobra.Command, args []string) error {
	if r.dataDir != "" && r.plane != (kubeconfig.Choice{}) {
		return errDirectoryOrPlane
	}
	if r.check && r.plane != (kubeconfig.Choice{}) {
		return errors.New("--check asks no plane: leave out --kubeconfig, --context, --cluster and --server")
	}
	from, err := r.read(args[0], command.InOrStdin())
	if err != nil {
		return err
	}
	if r.check {
		_, err := fmt.Fprintf(command.OutOrStdout(), "The backup is whole: %d objects, taken at %s by Monoplane %s (mode %s, format %d).\n",
			len(from.Objects), from.TakenAt.Format(time.RFC3339), from.Release, from.Mode, from.Format)
		return err
	}
	restore, next := r.intoPlane, "The plane is paused."
	if r.dataDir != "" {
		restore, next = r.intoDirectory, fmt.Sprintf("Start it with 'monoplane up --data-dir %s'. It will be paused.", shellword.Quote(r.dataDir))
	}
	summary, err := restore(command, from)
	if err != nil {
		return err
	}
	printSummary(command, "Restored", summary)
	command.PrintErrln(next, "Once the original has stopped for good, run 'monoplane resume'.")
	return nil
}

func (r *restoreCommand) read(path string, in io.Reader) (*archive.Backup, error) {
	identities, err := readIdentities(r.identities, r.passphraseFile)
	if err != nil {
		return nil, err
	}
	if path == "-" {
		path = "standard input"
	} else {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	}
	from, err := archive.Read(in, identities...)
	switch {
	case errors.Is(err, archive.ErrEncrypted):
		return nil, fmt.Errorf("%s %w: pass --identity or --passphrase-file", path, err)
	case errors.Is(err, archive.ErrDamaged):
		return nil, fmt.Errorf("%s %w: nothing was written, so use another copy or an earlier backup", path, err)
	case err != nil:
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return from, nil
}

func (r *restoreCommand) intoDirectory(command *cobra.Command, from *archive.Backup) (backup.Summary, error) {
	dir, err := datadir.At(r.dataDir)
	if err != nil {
		return backup.Summary{}, err
	}
	return up.Restore(command.Context(), dir, from, r.without, logs.New(command.ErrOrStderr(), logs.Text, false))
}

func (r *restoreCommand) intoPlane(command *cobra.Command, from *archive.Backup) (backup.Summary, error) {
	plane, err := connectForBackup(command, r.plane)
	if err != nil {
		return backup.Summary{}, fmt.Errorf("%w\nTo make a new plane on this machine, pass --data-dir", err)
	}
	summary, err := plane.Restore(command.Context(), from, r.without)
	if len(from.Files) > 0 {
		summary.Notes = append(summary.Notes, "this plane keeps its own certificate authority, so teammates need new credentials, and provider local writes its files afresh")
	}
	return summary, err
}

func connectForBackup(command *cobra.Command, choice kubeconfig.Choice) (*backup.Plane, error) {
	config, err := choice.Config()
	if err != nil {
		return nil, err
	}
	return backup.Connect(command.Context(), config)
}
