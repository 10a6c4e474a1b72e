package cli

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/monoplane/monoplane/examples"
	"github.com/monoplane/monoplane/internal/manifest"
)

// An exampleFlag is the name of a built-in example, or empty.
type exampleFlag string

func exampleNames() []string {
	names, _ := fs.Glob(examples.Files, "*") // The pattern is valid.
	return names
}

func (e *exampleFlag) addTo(command *cobra.Command) {
	command.Flags().Var(e, "example", "a built-in example to apply before the files: "+strings.Join(exampleNames(), ", "))
	offer(command, "example", exampleNames()...)
}

func (e *exampleFlag) Set(name string) error {
	if !slices.Contains(exampleNames(), name) {
		return fmt.Errorf("pass %s, or -f with a directory", strings.Join(exampleNames(), " or "))
	}
	*e = exampleFlag(name)
	return nil
}

func (e *exampleFlag) String() string { return string(*e) }
func (*exampleFlag) Type() string     { return "name" }

// before puts the example's manifests first, so that a file can replace one.
func (e *exampleFlag) before(files manifest.Set) manifest.Set {
	var documents []manifest.Document
	paths, _ := fs.Glob(examples.Files, e.String()+"/*")
	for _, path := range paths {
		text, _ := examples.Files.ReadFile(path) // It is embedded.
		documents = append(documents, manifest.Parse("examples/"+path, text).Documents...)
	}
	files.Documents = append(documents, files.Documents...)
	return files
}
