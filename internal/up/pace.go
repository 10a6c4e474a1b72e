package up

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// recently is the time over which allocations count, less and less, towards a plane being busy.
	recently = 20 * time.Second
	// A busy plane's garbage may grow to so many times the live heap, or to maxHeadroom if that is less.
	maxGarbage  = 3
	maxHeadroom = 512 << 20
)

// paceCollector lets the heap grow further between collections while the plane is busy, unless GOGC says how far.
// At Go's usual pace, collecting is a quarter of a small plane's work.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		readHeap().awaitCollection()
	}
}

// heap is a reading of the heap, in bytes.
type heap struct {
	at                               time.Time
	live, allocated, allocatedLately float64
}

func readHeap() heap {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	return heap{at: time.Now(), live: float64(samples[0].Value.Uint64()), allocated: float64(samples[1].Value.Uint64())}
}

func (h heap) awaitCollection() {
	// Nothing refers to this, so the next collection calls back.
	runtime.AddCleanup(new(*int), func(before heap) {
		now := readHeap().since(before)
		debug.SetGCPercent(now.gcPercent())
		now.awaitCollection()
	}, h)
}

func (h heap) since(before heap) heap {
	fading := math.Exp(-h.at.Sub(before.at).Seconds() / recently.Seconds())
	h.allocatedLately = fading * (before.allocatedLately + h.allocated - before.allocated)
	return h
}

func (h heap) gcPercent() int {
	return max(100, int(100*min(h.allocatedLately, maxGarbage*h.live, maxHeadroom)/h.live))
}
