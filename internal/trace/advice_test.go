package trace

import (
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
