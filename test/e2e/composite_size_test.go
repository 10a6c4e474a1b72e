package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/internal/compose"
)

func TestWhatIsTooLargeToComposeIsRefused(t *testing.T) {
	r := newRunaway(t)
	xr := r.start(fmt.Sprintf("{{ range $i := until %d }}%s{{ end }}", compose.MaxChildren+1, settingsChild("r{{ $i }}", "x")))
	r.waitCondition(t, xr, "Synced", "False", "2001 resources, and the limit is 2000")
	if made := r.list(t, "v1", "ConfigMap", r.ns, "crossplane.io/composite"); len(made) > 0 {
		t.Errorf("%d children were made", len(made))
	}

	// etcd, its client and the API server each have a limit, and words of their own.
	r.waitCondition(t, r.put(plannedXRD(r.ns+".example.org", "Big"))[0], "Established", "True")
	for _, kibibytes := range []int{1800, 2500, 4000} {
		name := fmt.Sprint("big", kibibytes)
		r.composeWith("App", settingsChild("small", name)+approvalChild(name, "NS.example.org/v1", "Big", fmt.Sprintf(`spec: {a: {{ repeat %d "x" }} }`, kibibytes<<10)))
		r.waitCondition(t, xr, "Synced", "False", `resource "`+name+`"`, "too large to store")
		r.waitField(t, objectRef("v1", "ConfigMap", r.ns, "small"), name, "data", "value")
	}
	r.removeAll(t, xr)

	r.composeWith("Big", strings.Join([]string{"apiVersion: NS.example.org/v1", "kind: Big", `status: {a: {{ repeat 1800000 "x" }} }`}, "\n"))
	wordy := r.put(plannedXR("NS.example.org", "Big", "wordy", ""))[0]
	r.waitCondition(t, wordy, "Synced", "False", "the status of Big", "too large to store")
	r.removeAll(t, wordy)
}
