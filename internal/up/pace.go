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
	// Garbage may grow to between so many times the live heap: the more, the busier the plane is.
	minGarbage, usualGarbage, maxGarbage = 0.75, 1, 3
	// ample is the most garbage that anything but minGarbage allows.
	ample = 1 << 30
	// roomy is the largest that a heap gets by more than the usual garbage.
	roomy = 256 << 20
)

// paceCollector sets how far the heap grows between collections by its size and the plane's load, unless GOGC says.
// At Go's usual pace, collecting is a quarter of a small plane's work, and garbage half of a large one's memory.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		readHeap(memoryLimit(os.DirFS("/"))).awaitCollection()
	}
}

// heap is a reading of the heap, in bytes.
type heap struct {
	at                               time.Time
	live, allocated, allocatedLately float64
	// limit is how much memory the process may have.
	limit float64
}

func readHeap(limit float64) heap {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	return heap{at: time.Now(), limit: limit, live: float64(samples[0].Value.Uint64()), allocated: float64(samples[1].Value.Uint64())}
}

func (h heap) awaitCollection() {
	// Nothing refers to this, so the next collection calls back.
	runtime.AddCleanup(new(*int), func(before heap) {
		now := readHeap(before.limit).since(before)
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
	// No more than usual, unless the heap stays small, and within a third of the limit.
	wanted := max(usualGarbage*h.live, min(h.allocatedLately, maxGarbage*h.live, min(roomy, h.limit/3)-h.live))
	return int(100 * max(minGarbage, min(wanted, ample)/h.live))
}
