package helm

import (
	"testing"
	"time"

	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
)

func TestNewest(t *testing.T) {
	versions := []string{"1.2.0", "latest", "1.10.0", "2.0.0-rc.1", "v0.9.0"}
	for wanted, want := range map[string]int{"": 2, "1.2.0": 0, "~1.2": 0, "0.9.0": 4, ">1.0.0-0": 3, "latest": 1, "3.x": -1, "nonsense": -1} {
		if got := newest(versions, wanted); got != want {
			t.Errorf("%q: got %d, want %d", wanted, got, want)
		}
	}
}

func TestRecovery(t *testing.T) {
	p := parameters{RollbackLimit: 1}
	for name, c := range map[string]struct {
		status      common.Status
		age         time.Duration
		remembered  memory
		tries, wait bool
	}{
		"somebody is at work": {common.StatusPendingUpgrade, time.Minute, memory{}, false, true},
		"cut short":           {common.StatusPendingInstall, time.Hour, memory{}, true, false},
		"just failed":         {common.StatusFailed, 0, memory{Input: p.input(), Failures: 1}, false, true},
		"one more try":        {common.StatusFailed, time.Hour, memory{Input: p.input(), Failures: 1}, true, false},
		"tries used up":       {common.StatusFailed, time.Hour, memory{Input: p.input(), Failures: 2}, false, false},
		"the spec changed":    {common.StatusFailed, 0, memory{Input: "other", Failures: 2}, true, false},
	} {
		diff, wait := recovery(p, &release.Release{Info: &release.Info{Status: c.status, LastDeployed: time.Now().Add(-c.age)}}, c.remembered)
		if len(diff) > 0 != c.tries || wait > 0 != c.wait {
			t.Errorf("%s: got %v and a wait of %s", name, diff, wait)
		}
	}
}
