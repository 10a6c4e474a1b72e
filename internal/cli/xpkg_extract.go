package cli

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/spf13/cobra"

	"github.com/monoplane/monoplane/internal/xpkg"
	"github.com/monoplane/monoplane/internal/xpkg/build"
)

type xpkgExtract struct {
	fromDaemon, fromFile bool
	output               string
}

func newXpkgExtract() *cobra.Command {
	e := &xpkgExtract{}
	command := &cobra.Command{
		Use:   "extract [PACKAGE]",
		Short: "Write a package's manifests to a gzip file",
		Example: `  monoplane xpkg extract registry.example.com/acme/platform:v1.0.0 -o platform.gz
  monoplane xpkg extract --from-xpkg platform.xpkg -o - | gunzip`,
		Args: arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return inScratchFolder(func(scratch string) error {
				stream, err := e.read(command.Context(), strings.Join(args, ""), scratch)
				if err != nil {
					return err
				}
				return e.write(command.OutOrStdout(), stream)
			})
		},
	}
	flags := command.Flags()
	flags.BoolVar(&e.fromDaemon, "from-daemon", false, "PACKAGE is an image in Docker or Podman")
	flags.BoolVar(&e.fromFile, "from-xpkg", false, "PACKAGE is a .xpkg file (default: the one here)")
	flags.StringVarP(&e.output, "output", "o", "out.gz", "the `file` to write, whose extension becomes .gz, or - for standard output")
	command.MarkFlagsMutuallyExclusive("from-daemon", "from-xpkg")
	return command
}

func (e *xpkgExtract) read(ctx context.Context, from, scratch string) (stream []byte, err error) {
	if from == "" && e.fromFile {
		if from, err = onlyPackageFile(); err != nil {
			return nil, err
		}
	}
	var image v1.Image
	switch {
	case from == "":
		err = errors.New("name a package in a registry, or pass --from-xpkg")
	case e.fromFile:
		image, err = build.Load(from)
	case e.fromDaemon:
		image, err = build.FromDaemon(ctx, from, scratch)
	case strings.HasSuffix(from, ".xpkg"):
		err = fmt.Errorf("%s looks like a file: pass --from-xpkg", from)
	default:
		return xpkg.NewClient(scratch).Stream(ctx, xpkg.Source{Reference: from})
	}
	if err != nil {
		return nil, err
	}
	if stream, err = build.Stream(ctx, image); err != nil {
		return nil, fmt.Errorf("%s: %w", from, err)
	}
	return stream, nil
}

func (e *xpkgExtract) write(out io.Writer, stream []byte) error {
	compress := func(file io.Writer) error {
		compressor := gzip.NewWriter(file)
		_, err := compressor.Write(stream)
		return errors.Join(err, compressor.Close())
	}
	if e.output == "-" {
		return compress(out)
	}
	path := strings.TrimSuffix(e.output, filepath.Ext(e.output)) + ".gz"
	if err := build.WriteFile(path, compress); err != nil {
		return err
	}
	_, err := fmt.Fprintln(out, "Wrote", path)
	return err
}
