package e2e

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/scripts/reference/helptree"
)

// linesNotRun has the commands in help or in prose that are complete and still are not run here, and why.
var linesNotRun = map[string]string{
	"monoplane controller --namespace monoplane-system --bind 0.0.0.0 --log-format json": "it needs a Pod, and the tests of the chart run it in one",
	"kubectl get all":                                                  "it is in Kubernetes' own description of a field, and means Pods and the like",
	"source <(monoplane completion zsh)":                               "it needs zsh",
	"monoplane completion fish | source":                               "it needs fish",
	"monoplane completion powershell | Out-String | Invoke-Expression": "it needs PowerShell",
	"monoplane up -f":                                                  "the flag is named, and has no value",
}

// beforeExamples has, by command, what the reader does first, where the usual folder does not suit its examples.
var beforeExamples = map[string]string{
	"monoplane xpkg":         "mkdir empty && cd empty",
	"monoplane xpkg init":    "rm -r platform",
	"monoplane xpkg install": "kubectl delete configuration acme-platform",
}

func TestExamplesInHelpAndCommandsInProseRun(t *testing.T) {
	t.Parallel()
	commands, err := helptree.Read(t.Context(), binary)
	noError(t, err)
	if !slices.ContainsFunc(commands, func(c helptree.Command) bool { return c.String() == "monoplane xpkg build" }) {
		t.Fatalf("help lists only %v", commands)
	}
	world := newExampleWorld(t)
	for _, command := range commands {
		t.Run(command.String(), func(t *testing.T) {
			if !strings.Contains(strings.Join(command.Examples(), "\n"), command.String()) {
				t.Error("its help has no example of it")
			}
			world.runAll(t, beforeExamples[command.String()], command.Examples())
		})
	}
	pages := manualPages(t)
	for _, page := range slices.Sorted(maps.Keys(pages)) {
		if lines := commandsInProse(t, commands, pages[page]); len(lines) > 0 {
			t.Run(page, func(t *testing.T) { world.runAll(t, "", lines) })
		}
	}
}

var (
	commandSpan = regexp.MustCompile("`((?:monoplane|kubectl) [^`]+)`")
	placeholder = regexp.MustCompile(`[ \[][A-Z]{2,}\b|<\w+>`)
	// A verb of kubectl's with flags and nothing to act on.
	kubectlVerb = regexp.MustCompile(`^(monoplane )?kubectl (apply|delete|describe|explain|get)( --\S+| -o \w+)*$`)
)

// commandsInProse returns those that are complete. One that has a PLACEHOLDER, or only names a command, must have real flags.
func commandsInProse(t *testing.T, commands []helptree.Command, page string) (complete []string) {
	t.Helper()
	for _, span := range commandSpan.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		line := strings.Join(strings.Fields(span[1]), " ")
		switch named := slices.ContainsFunc(commands, func(c helptree.Command) bool { return c.String() == line }); {
		case named || kubectlVerb.MatchString(line) || slices.Contains(complete, line):
		case !placeholder.MatchString(line):
			complete = append(complete, line)
		case strings.HasPrefix(line, "monoplane "):
			checkFlags(t, commands, line)
		}
	}
	return complete
}

func checkFlags(t *testing.T, commands []helptree.Command, line string) {
	t.Helper()
	var meant helptree.Command
	for _, command := range commands {
		if strings.HasPrefix(line+" ", command.String()+" ") {
			meant = command
		}
	}
	if len(meant.Path) == 0 {
		t.Errorf("%q is not a command", line)
	}
	for word := range strings.FieldsSeq(line) {
		flag, _, _ := strings.Cut(word, "=")
		if len(flag) > 1 && flag[0] == '-' && meant.String() != "monoplane kubectl" && !hasFlag(meant, flag) {
			t.Errorf("%q: %s has no flag %s", line, meant, flag)
		}
	}
}

func hasFlag(command helptree.Command, flag string) bool {
	return regexp.MustCompile(`(?m)^ +(-\w, )?` + regexp.QuoteMeta(flag) + `[ ,]`).MatchString(command.Help)
}
