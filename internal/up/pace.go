package up

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// collectionInterval is how seldom a busy plane would like to collect garbage.
	collectionInterval = 10 * time.Second
	// Garbage may grow to so many times the live heap, but to no more than maxHeadroom for the sake of that interval.
	maxGarbage  = 3
	maxHeadroom = 512 << 20
)

// paceCollector lets the heap grow further between collections while the plane is busy, unless GOGC says how far.
// At Go's usual pace, collecting is a quarter of a small plane's work.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		afterCollection(time.Now(), 0)
	}
}

func afterCollection(last time.Time, allocatedThen uint64) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	live, allocated, now := samples[0].Value.Uint64(), samples[1].Value.Uint64(), time.Now()
	if live > 0 {
		debug.SetGCPercent(gcPercent(float64(live), float64(allocated-allocatedThen)/max(now.Sub(last), time.Millisecond).Seconds()))
	}
	// Nothing refers to this, so the next collection calls back.
	runtime.AddCleanup(new(*int), func(struct{}) { afterCollection(now, allocated) }, struct{}{})
}

func gcPercent(live, bytesPerSecond float64) int {
	headroom := min(bytesPerSecond*collectionInterval.Seconds(), maxGarbage*live, maxHeadroom)
	return max(100, int(100*headroom/live))
}
