package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/offline/render"
	"github.com/monoplane/monoplane/internal/offline/validate"
)

type validateCommand struct {
	skipSuccess, needSchemas bool
	cacheDir                 string
}

func newValidate() *cobra.Command {
	v := &validateCommand{}
	command := &cobra.Command{
		Use:   "validate [EXTENSIONS] RESOURCES",
		Short: "Check manifests against their schemas, and Compositions for mistakes",
		Long: "Check manifests as a plane does when they are applied. EXTENSIONS holds XRDs and CRDs; Monoplane's own kinds and\n" +
			"Kubernetes' need none. Each argument is a list, with commas, of files, directories, and - for standard input.",
		Example: "  monoplane validate examples/quickstart",
		Args:    arguments(1, 2),
		RunE:    v.run,
	}
	command.Flags().BoolVar(&v.skipSuccess, "skip-success-results", false, "do not list the manifests that pass")
	command.Flags().BoolVar(&v.needSchemas, "error-on-missing-schemas", false, "fail for a kind that has no schema")
	command.Flags().StringVar(&v.cacheDir, "cache-dir", "", "a `directory` of packages that Crossplane has downloaded, read as further EXTENSIONS if it exists")
	refuseFlags(command, "no package is downloaded; give its CRDs in EXTENSIONS", "clean-cache", "update-cache")
	refuseFlags(command, "the schemas of Crossplane's kinds are part of this program", "crossplane-image=")
	return command
}

func (v *validateCommand) run(command *cobra.Command, args []string) error {
	var paths []string
	if _, err := os.Stat(v.cacheDir); !errors.Is(err, fs.ErrNotExist) {
		paths = append(paths, v.cacheDir)
	}
	if len(args) == 2 {
		paths = append(paths, strings.Split(args[0], ",")...)
	}
	targets := strings.Split(args[len(args)-1], ",")
	if slices.Contains(paths, manifest.Stdin) && slices.Contains(targets, manifest.Stdin) {
		return errors.New("only one of EXTENSIONS and RESOURCES can be -, which is standard input")
	}
	files := &render.Files{Stdin: command.InOrStdin()}
	extensions := files.Documents(paths...)
	if files.Err != nil {
		return files.Err
	}
	resources, err := manifest.Read(targets, command.InOrStdin())
	if err != nil {
		return err
	}
	verdicts, err := validate.Run(command.Context(), extensions, resources.Documents)
	if err != nil {
		return err
	}
	return v.print(command.OutOrStdout(), verdicts, resources.Problems)
}

func (v *validateCommand) print(out io.Writer, verdicts []validate.Verdict, unreadable []manifest.Problem) error {
	var report strings.Builder
	for _, problem := range unreadable {
		fmt.Fprintf(&report, "[x] %v\n", problem)
	}
	total, missing, failed := len(verdicts)+len(unreadable), 0, len(unreadable)
	for _, verdict := range verdicts {
		kind := verdict.Object.GroupVersionKind()
		subject := fmt.Sprintf("%s, %s", kind, cmp.Or(verdict.Object.GetName(), compose.ResourceName(verdict.Object)))
		for _, finding := range verdict.Findings {
			mark, what := "x", "validation error"
			if finding.Warning {
				mark, what = "!", "warning"
			}
			fmt.Fprintf(&report, "[%s] %s %s %s : %s (%s)\n", mark, finding.Source, what, subject, oneLine(finding.Message), finding.Position)
		}
		switch {
		case !verdict.Known:
			missing++
			fmt.Fprintf(&report, "[!] could not find CRD/XRD for: %s (%s)\n", kind, verdict.Position)
		case verdict.Failed():
			failed++
		case !v.skipSuccess:
			fmt.Fprintf(&report, "[✓] %s validated successfully\n", subject)
		}
	}
	if missing > 0 {
		report.WriteString("No package is downloaded: to check the missing kinds, give their CRDs or XRDs in EXTENSIONS.\n")
	}
	fmt.Fprintf(&report, "Total %d resources: %d missing schemas, %d success cases, %d failure cases\n", total, missing, total-missing-failed, failed)
	_, err := io.WriteString(out, report.String())
	if err == nil && (failed > 0 || missing > 0 && v.needSchemas) {
		return errReported
	}
	return err
}

// oneLine leaves out the lines in which CEL draws the place of an error, so that each finding can be grepped.
func oneLine(message string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(message, "\n"), func(line string) bool { return strings.HasPrefix(line, " | ") }), " ")
}
