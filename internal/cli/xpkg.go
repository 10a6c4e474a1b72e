package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

func newXpkg() *cobra.Command {
	command := &cobra.Command{
		Use:   "xpkg",
		Short: "Build, publish and install packages",
		Example: `  monoplane xpkg init platform configuration-template
  monoplane xpkg build
  monoplane xpkg push registry.example.com/acme/platform:v1.0.0
  monoplane xpkg install configuration registry.example.com/acme/platform:v1.0.0`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(newXpkgInit(), newXpkgBuild(), newXpkgPush(), newXpkgInstall(), newXpkgUpdate(), newXpkgExtract())
	return command
}

// onlyPackageFile finds the file that a command means when it is given none.
func onlyPackageFile() (string, error) {
	files, _ := filepath.Glob("*.xpkg") // The pattern is valid.
	switch len(files) {
	case 0:
		return "", errors.New("there is no .xpkg file in this folder: run 'monoplane xpkg build', or name one")
	case 1:
		return files[0], nil
	}
	return "", fmt.Errorf("there are %d .xpkg files in this folder: name the one you mean", len(files))
}

// inScratchFolder runs a function with a folder that is gone afterwards.
func inScratchFolder(run func(dir string) error) error {
	dir, err := os.MkdirTemp("", "monoplane-xpkg-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return run(dir)
}
