package trace

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/internal/cause"
)

func TestRiskyStepsSaySo(t *testing.T) {
	database := cause.Object{APIVersion: "example.org/v1", Kind: "Database", Name: "shop"}
	role := cause.Object{APIVersion: "example.org/v1", Kind: "Role", Name: "owner"}
	for reason, want := range map[cause.Reason]string{
		cause.HeldByDependent:         "can destroy what it manages, data included: kubectl delete database.example.org/shop",
		cause.ExternalResourceMissing: "only if the resource exists nowhere",
		cause.ApprovalRejected:        "Undo the change",
	} {
		if _, next := advise(Finding{Reason: reason, About: database, Path: []cause.Object{role}}); !strings.Contains(next, want) {
			t.Errorf("%s: got %q", reason, next)
		}
	}
}

// A tenant chooses what a reference names, and an administrator pastes the advice.
func TestNamesStayTextInSuggestedCommands(t *testing.T) {
	suggestion := regexp.MustCompile(`(?s): ((?:kubectl|monoplane) .*)`)
	const stubs = `kubectl() { printf '<%s>' "$@"; }; monoplane() { kubectl "$@"; }; `
	for _, text := range []string{"a; echo pwned", "$(echo pwned)", "a' pwned '", "--pwned", "--pwned=1"} {
		for _, about := range []cause.Object{{APIVersion: "v1", Kind: "Secret", Name: text}, {APIVersion: "v1", Kind: text, Name: "a"}, {APIVersion: "v1", Kind: text}} {
			for _, reason := range []cause.Reason{cause.Failed, cause.Paused, cause.SecretMissing, cause.ReferenceMissing, cause.ReferenceNotReady, cause.HeldByDependent} {
				_, next := advise(Finding{Reason: reason, About: about, Path: []cause.Object{{}}})
				if command := suggestion.FindStringSubmatch(next); command != nil {
					words, err := exec.CommandContext(t.Context(), "sh", "-c", stubs+command[1]).Output()
					if seen := string(words); err != nil || strings.Contains(seen, "<--pwned") || strings.Contains(seen, "pwned") && !strings.Contains(seen, strings.TrimLeft(text, "-")) {
						t.Errorf("%s runs as %s: %v", command[1], words, err)
					}
				}
			}
		}
	}
}
