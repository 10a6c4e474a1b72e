package headroom

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestTheUsualPaceReturnsAfterOneCollection(t *testing.T) {
	runtime.GC()
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); runtime.Gosched() {
		if metrics.Read(sample); sample[0].Value.Uint64() != firstPercent {
			return
		}
	}
	t.Error("collections stay rare, so a plane would hold far more memory than it needs")
}
