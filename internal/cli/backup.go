package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/monoplane/monoplane/internal/backup"
	"github.com/monoplane/monoplane/internal/backup/archive"
	"github.com/monoplane/monoplane/internal/datadir"
	"github.com/monoplane/monoplane/internal/kubeconfig"
	"github.com/monoplane/monoplane/internal/logs"
	"github.com/monoplane/monoplane/internal/pki"
	"github.com/monoplane/monoplane/internal/up"
)

type backupCommand struct {
	plane                   kubeconfig.Choice
	options                 backup.SaveOptions
	dataDir, passphraseFile string
}

func newBackup() *cobra.Command {
	b := &backupCommand{}
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Save a plane to a file",
		Long: "Save all of a plane as it is at one moment: its objects, Secrets, providers' state and keys. The plane goes on working.\n" +
			"FILE may be - for standard output.",
		Example: "  monoplane backup plane.backup\n  monoplane backup plane.backup --recipient age1...",
		Args:    arguments(1, 1),
		RunE:    b.run,
	}
	flags := command.Flags()
	flags.VarP((*recipients)(&b.options.Recipients), "recipient", "r", "an age public `key`, or a file of them, to encrypt for; repeatable")
	flags.StringVar(&b.passphraseFile, "passphrase-file", "", "encrypt with the passphrase in this `file`")
	flags.StringVar(&b.dataDir, "data-dir", "", "the data `directory` of the plane, running or stopped (default: the running plane's)")
	b.plane.AddFlags(flags)
	command.MarkFlagsMutuallyExclusive("recipient", "passphrase-file")
	return command
}

func (b *backupCommand) run(command *cobra.Command, args []string) (err error) {
	if b.passphraseFile != "" {
		if b.options.Recipients, err = passphraseRecipient(b.passphraseFile); err != nil {
			return err
		}
	}
	// So that an unfinished file, which holds Secrets, is removed.
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	save := func(plane *backup.Plane) error { return b.save(ctx, command, plane, args[0]) }
	if b.dataDir != "" {
		if b.plane != (kubeconfig.Choice{}) {
			return errDirectoryOrPlane
		}
		if b.options.Dir, err = datadir.At(b.dataDir); err != nil {
			return err
		}
		if err := b.options.Dir.Check(); err != nil {
			return err
		}
		if !b.options.Dir.Locked() {
			return up.Visit(ctx, b.options.Dir, logs.New(command.ErrOrStderr(), logs.Text, false), save)
		}
		b.plane.Kubeconfig = b.options.Dir.Kubeconfig()
	}
	config, err := b.plane.Config()
	if err != nil {
		return err
	}
	plane, err := backup.Connect(ctx, config)
	if err != nil {
		return err
	}
	if b.options.Dir = b.directoryOf(config); b.options.Dir == "" && plane.Mode == archive.Up {
		command.PrintErrln("Note: the plane's certificate authority and local files are left out. For those, run this on its machine, with --data-dir.")
	}
	return save(plane)
}

func (b *backupCommand) save(ctx context.Context, command *cobra.Command, plane *backup.Plane, path string) (err error) {
	var summary backup.Summary
	switch info, missing := os.Stat(path); {
	case path == "-":
		summary, err = plane.Save(ctx, command.OutOrStdout(), b.options)
	case missing == nil && !info.Mode().IsRegular():
		err = fmt.Errorf("%s is not a file: name one, or - for standard output", path)
	default:
		summary, err = plane.SaveFile(ctx, path, b.options)
	}
	if err != nil {
		return err
	}
	printSummary(command, "Saved", summary)
	if len(b.options.Recipients) == 0 {
		command.PrintErrln("The backup holds every Secret, and is not encrypted: guard it, or pass --recipient or --passphrase-file.")
	}
	return nil
}

var errDirectoryOrPlane = errors.New("--data-dir chooses the plane: leave out --kubeconfig, --context, --cluster and --server")

// directoryOf looks on this machine for the data directory whose authority a config trusts.
func (b *backupCommand) directoryOf(config *rest.Config) datadir.Dir {
	running, _ := datadir.Running() // Of several, a flag or KUBECONFIG has chosen one.
	for _, path := range []string{filepath.Dir(b.plane.Kubeconfig), filepath.Dir(os.Getenv(clientcmd.RecommendedConfigPathEnvVar)), string(running)} {
		if dir, err := datadir.At(path); path != "" && err == nil && dir.Locked() {
			if authority, err := os.ReadFile(pki.CertificateFile(dir.PKI())); err == nil && bytes.Equal(authority, config.CAData) {
				return dir
			}
		}
	}
	return ""
}

func printSummary(command *cobra.Command, verb string, summary backup.Summary) {
	for _, note := range summary.Notes {
		command.PrintErrf("Note: %s.\n", note)
	}
	command.PrintErrf("%s %d objects and %d files.\n", verb, summary.Objects, summary.Files)
}
