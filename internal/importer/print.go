package importer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/shellword"
)

// line keeps text from a state file or a provider from ending a comment, or steering a terminal.
func line(format string, args ...any) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, fmt.Sprintf(format, args...)) + "\n"
}

// Imported counts the manifests.
func (r *Result) Imported() (count int) {
	for _, outcome := range r.Outcomes {
		if outcome.Manifest != nil {
			count++
		}
	}
	return count
}

// Failed reports whether something that could have been imported was not, or nothing was.
func (r *Result) Failed() bool {
	return r.Imported() == 0 || slices.ContainsFunc(r.Outcomes, func(outcome Outcome) bool { return outcome.Failed })
}

// Manifests returns a YAML stream. Its comments say where each manifest is from, and what is missing.
func (r *Result) Manifests() (string, error) {
	var missing, text strings.Builder
	for _, outcome := range r.Outcomes {
		if outcome.Manifest == nil {
			missing.WriteString(line("# Not imported: %s: %s", outcome.Source, outcome.Reason))
			continue
		}
		encoded, err := manifest.Format([]*unstructured.Unstructured{{Object: outcome.Manifest}})
		if err != nil {
			return "", err
		}
		text.WriteString("---\n" + line("# From %s", outcome.Source))
		for _, note := range outcome.Notes {
			text.WriteString(line("# Note: %s", note))
		}
		text.WriteString(strings.TrimPrefix(encoded, "---\n"))
	}
	if text.Len() == 0 {
		return "", nil
	}
	return missing.String() + text.String(), nil
}

// Secrets returns a YAML stream of the Secrets, with the values that are known.
func (r *Result) Secrets() (string, error) {
	var objects []*unstructured.Unstructured
	for _, outcome := range r.Outcomes {
		for _, secret := range outcome.Secrets {
			objects = append(objects, &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"namespace": secret.Namespace, "name": secret.Name}, "stringData": secret.Values,
			}})
		}
	}
	return manifest.Format(objects)
}

// Advice says what happened, and what is left to do. SecretsFile is where the Secrets were written, if anywhere.
func (r *Result) Advice(request Request, secretsFile string) string {
	var missing, notes, secrets, forget []string
	for _, outcome := range r.Outcomes {
		if outcome.Manifest == nil {
			missing = append(missing, line("  %s: %s", outcome.Source, outcome.Reason))
		}
		for _, note := range outcome.Notes {
			notes = append(notes, line("  %s: %s", outcome.Source, note))
		}
		for _, secret := range outcome.Secrets {
			var keys []string
			for _, key := range secret.Keys {
				if _, known := secret.Values[key]; secretsFile != "" && !known {
					key += " (cannot be read: add it)"
				}
				keys = append(keys, key)
			}
			secrets = append(secrets, line("  %s/%s, with %s", secret.Namespace, secret.Name, strings.Join(keys, ", ")))
		}
		if outcome.Managed && len(request.Entries) > 0 {
			forget = append(forget, line("  tofu state rm '%s'", strings.ReplaceAll(outcome.Source, "'", `'\''`)))
		}
	}
	text := fmt.Sprintf("Wrote manifests for %d of %d resources.", r.Imported(), len(r.Outcomes))
	if !request.Manage && r.Imported() > 0 {
		text += " They only observe; --manage takes the resources over."
	}
	text += "\n"
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			text += "\n" + title + "\n" + strings.Join(lines, "")
		}
	}
	section("Not imported:", missing)
	section("Notes:", notes)
	var activated []string
	for _, name := range r.Activated {
		activated = append(activated, line("  %s", name))
	}
	section("Activated:", activated)
	if secretsFile == "" {
		section("Create these Secrets, with the values that the resources have. --secrets-file writes them:", secrets)
	} else {
		section("Create these Secrets with 'kubectl create -f "+shellword.Quote(secretsFile)+"', and then delete that file:", secrets)
	}
	section("Once the manifests are applied and ready, take the resources out of Terraform's configuration, and before\n"+
		"it next applies, make it forget them. Otherwise it destroys them. 'terraform' takes the same commands:", forget)
	return text
}
