package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/monoplane/monoplane/internal/xpkg"
	"github.com/monoplane/monoplane/internal/xpkg/build"
)

type xpkgPush struct {
	files    []string
	insecure bool
}

func newXpkgPush() *cobra.Command {
	p := &xpkgPush{}
	command := &cobra.Command{
		Use:   "push REGISTRY/REPOSITORY:TAG",
		Short: "Push a package to a registry",
		Long:  "Push a .xpkg file, or one for each platform, and print the digest. The login is that of 'docker login', or the machine's cloud identity.",
		Example: `  monoplane xpkg push registry.example.com/acme/platform:v1.0.0
  monoplane xpkg push -f dist/amd64.xpkg,dist/arm64.xpkg registry.example.com/acme/function-x:v1.0.0`,
		Args: arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error { return p.run(command, args[0]) },
	}
	command.Flags().StringSliceVarP(&p.files, "package-files", "f", nil, "the `files` to push (default: the one .xpkg file here)")
	command.Flags().BoolVar(&p.insecure, "insecure-skip-tls-verify", false, "accept any certificate from the registry")
	return command
}

func (p *xpkgPush) run(command *cobra.Command, target string) error {
	// Nothing is published to a registry, or under a tag, that was not spelled out.
	if _, err := name.NewTag(target, name.StrictValidation); err != nil || strings.Contains(target, "@") {
		return fmt.Errorf("%q needs a registry, a repository and a tag, as in registry.example.com/acme/platform:v1.0.0", target)
	}
	artifact, err := p.load(command)
	if err != nil {
		return err
	}
	client := xpkg.NewClient("")
	if p.insecure {
		client.SkipTLSVerification()
	}
	err = client.Remote(command.Context(), xpkg.Source{Reference: target}, func(reference name.Reference, options ...remote.Option) error {
		if term.IsTerminal(int(os.Stderr.Fd())) {
			updates, finish := showProgress("Pushing")
			defer finish()
			options = append(options, remote.WithProgress(updates))
		}
		return remote.Push(reference, artifact, options...)
	})
	if err != nil {
		return fmt.Errorf("cannot push %s: %w", target, err)
	}
	digest, err := artifact.Digest()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(command.OutOrStdout(), "Pushed %s@%s\n", target, digest)
	return err
}

func (p *xpkgPush) load(command *cobra.Command) (build.Artifact, error) {
	if len(p.files) == 0 {
		file, err := onlyPackageFile()
		if err != nil {
			return nil, fmt.Errorf("%w with -f", err)
		}
		p.files = []string{file}
	}
	images := map[string]v1.Image{}
	for _, file := range p.files {
		image, err := build.Load(file)
		if err != nil {
			return nil, err
		}
		if _, err := build.Stream(command.Context(), image); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		images[file] = image
	}
	return build.Combine(images)
}

// showProgress draws a bar on standard error, until finish clears it.
func showProgress(title string) (updates chan<- v1.Update, finish func()) {
	bar := progressbar.DefaultBytes(1, title)
	incoming, stop := make(chan v1.Update), make(chan struct{})
	go func() {
		for from := incoming; ; {
			select {
			case update, open := <-from:
				if !open {
					from = nil
				} else if update.Total > 0 {
					// The total grows as layers are found, and a bar that was once full stays so.
					bar.ChangeMax64(update.Total + 1)
					_ = bar.Set64(update.Complete)
				}
			case <-stop:
				return
			}
		}
	}()
	return incoming, func() {
		stop <- struct{}{}
		_ = bar.Clear()
	}
}
