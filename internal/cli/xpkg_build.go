package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/spf13/cobra"

	"github.com/monoplane/monoplane/internal/xpkg"
	"github.com/monoplane/monoplane/internal/xpkg/build"
)

type xpkgBuild struct {
	root, examples, output       string
	runtimeImage, runtimeTarball string
	ignore                       []string
}

func newXpkgBuild() *cobra.Command {
	b := &xpkgBuild{}
	command := &cobra.Command{
		Use:   "build",
		Short: "Build a package from a folder of manifests",
		Long:  "Make a .xpkg file of a folder that has a crossplane.yaml. The same manifests and runtime image always give the same bytes.",
		Example: `  monoplane xpkg build -f platform --ignore 'drafts/*'
  monoplane xpkg build -f package --embed-runtime-image-tarball runtime.tar -o function.xpkg`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return inScratchFolder(func(scratch string) error { return b.run(command, scratch) })
		},
	}
	flags := command.Flags()
	flags.StringVarP(&b.root, "package-root", "f", ".", "the `folder` that has crossplane.yaml")
	flags.StringVarP(&b.output, "package-file", "o", "", "the `file` to write (default: NAME-HASH.xpkg in the package's folder)")
	flags.StringVarP(&b.examples, "examples-root", "e", "", "a `folder` of examples, which are shipped but not installed (default: examples, in the package's folder or here)")
	flags.StringSliceVar(&b.ignore, "ignore", nil, "`patterns` of files and folders to leave out, from the package's folder")
	flags.StringVar(&b.runtimeImage, "embed-runtime-image", "", "the `name` of the image to run, in Docker or Podman")
	flags.StringVar(&b.runtimeTarball, "embed-runtime-image-tarball", "", "the image to run, as a `file` like that of 'docker save'")
	command.MarkFlagsMutuallyExclusive("embed-runtime-image", "embed-runtime-image-tarball")
	return command
}

func (b *xpkgBuild) run(command *cobra.Command, scratch string) error {
	if _, err := os.Stat(b.examples); b.examples != "" && err != nil {
		command.PrintErrf("Warning: there is no %s, so the package has no examples.\n", b.examples)
	}
	content, err := build.ReadFolder(b.root, cmp.Or(b.examples, b.usualExamples()), b.ignore)
	if err != nil {
		return err
	}
	for _, problem := range content.BadExamples {
		command.PrintErrf("Warning: an example is left out: %v\n", problem)
	}
	var runtime v1.Image
	switch {
	case b.runtimeImage != "":
		runtime, err = build.FromDaemon(command.Context(), b.runtimeImage, scratch)
	case b.runtimeTarball != "":
		runtime, err = build.Load(b.runtimeTarball)
	case content.Meta.Kind != xpkg.Configuration && content.Meta.Image == "":
		command.PrintErrf("Warning: this %s has nothing to run: pass --embed-runtime-image or --embed-runtime-image-tarball.\n", content.Meta.Kind)
	}
	if err != nil {
		return err
	}
	image, err := build.Image(content, runtime)
	if err != nil {
		return err
	}
	digest, err := image.Digest()
	if err != nil {
		return err
	}
	output := cmp.Or(b.output, filepath.Join(b.root, fmt.Sprintf("%.50s-%.12s.xpkg", cmp.Or(xpkg.ObjectName(content.Meta.Name), "package"), digest.Hex)))
	if err := build.WriteFile(output, func(file io.Writer) error { return tarball.Write(nil, image, file) }); err != nil {
		return err
	}
	_, err = fmt.Fprintln(command.OutOrStdout(), "Built", output)
	return err
}

func (b *xpkgBuild) usualExamples() string {
	const here = "examples"
	own := filepath.Join(b.root, here)
	if _, err := os.Stat(own); err == nil || build.Within(here, b.root) {
		return own
	}
	return here
}
