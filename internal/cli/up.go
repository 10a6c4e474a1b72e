package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/monoplane/monoplane/internal/datadir"
	"github.com/monoplane/monoplane/internal/logs"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/shellword"
	"github.com/monoplane/monoplane/internal/up"
)

const banner = `Monoplane is ready at %s

  monoplane kubectl api-resources

For kubectl, Helm and other tools:

  export KUBECONFIG=%s

Press Ctrl-C to stop.
`

type upCommand struct {
	planeFlags
	options up.Options
	dataDir string
	files   []string
	example exampleFlag
	ui      bool
}

func newUp() *cobra.Command {
	u := &upCommand{}
	command := &cobra.Command{
		Use:     "up",
		Short:   "Run a control plane on this machine",
		Long:    "Run the Kubernetes API server, its database and all of Monoplane's controllers in this process, until Ctrl-C.",
		Example: "  monoplane up --example quickstart\n  monoplane up -f platform/ --data-dir /var/lib/monoplane --bind 0.0.0.0",
		Args:    cobra.NoArgs,
	}
	u.bind(command, &u.options.Plane, func(command *cobra.Command) error {
		return u.run(command.Context(), command.InOrStdin(), command.OutOrStdout())
	})
	u.example.addTo(command)
	flags := command.Flags()
	flags.StringArrayVarP(&u.files, "filename", "f", nil, "a file or directory of manifests to apply, or - for standard input; repeatable")
	flags.StringVar(&u.dataDir, "data-dir", "", "the `directory` in which everything is kept (default: monoplane in your data folder)")
	flags.StringVar(&u.options.Bind, "bind", "127.0.0.1", "the `address` to listen on; 0.0.0.0 for all")
	flags.IntVar(&u.options.Port, "port", 7443, "the port to listen on; 0 for any free one")
	flags.StringVar(&u.options.Plane.LocalRoot, "local-root", "", "the `directory` to which provider local is confined (default: local in the data directory)")
	addStorageFlags(flags, &u.options)
	flags.BoolVar(&u.ui, "ui", false, "also serve the dashboard, as the administrator, and open it in a browser")
	addAccessFlags(flags, &u.options.Access)
	return command
}

func (u *upCommand) run(ctx context.Context, in io.Reader, out io.Writer) (err error) {
	if err := u.options.Access.Check(); err != nil {
		return err
	}
	if u.options.Dir, err = datadir.At(u.dataDir); err != nil {
		return err
	}
	if u.options.Manifests, err = manifest.Read(u.files, in); err != nil {
		return err
	}
	u.options.Manifests = u.example.before(u.options.Manifests)
	return up.Run(ctx, u.options, stopSignals(), func(url string) error {
		if err := u.announce(out, url); err != nil || !u.ui {
			return err
		}
		_, err := dashboardOf(u.options.Dir).start(ctx, out) // It lasts as long as the process.
		return err
	})
}

func stopSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// Ctrl-C also ends whatever the log is piped into. Writing to it must not kill a plane that is finishing a change.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signals
}

func (u *upCommand) announce(out io.Writer, url string) error {
	if u.format == logs.JSON {
		u.options.Plane.Logger.Info("Monoplane is ready", "url", url, "kubeconfig", u.options.Dir.Kubeconfig())
		return nil
	}
	_, err := fmt.Fprintf(out, banner, url, shellword.Quote(u.options.Dir.Kubeconfig()))
	return err
}
