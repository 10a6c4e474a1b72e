package cli

import (
	"io"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/manifest"
)

func printManifests(out io.Writer, objects []*unstructured.Unstructured) error {
	text, err := manifest.Format(objects)
	if err == nil {
		_, err = io.WriteString(out, text)
	}
	return err
}

// tell prints on standard error, where a pipe does not carry it along.
func tell(command *cobra.Command, label string, lines []string) {
	for _, line := range lines {
		command.PrintErrln(label + ": " + line)
	}
}
