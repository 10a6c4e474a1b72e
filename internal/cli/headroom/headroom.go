// Package headroom puts off the first garbage collection until the heap is 64 MiB. Import it for that effect.
//
// Kubernetes' packages build their tables as the process starts, and collecting among those is a third of the work
// of a short command. This package imports none of them, so Go initialises it first.
package headroom

import (
	"os"
	"runtime"
	"runtime/debug"
)

// firstPercent scales the heap at which Go first collects, which is 4 MiB at 100.
const firstPercent = 1600

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(firstPercent)
	// Nothing refers to this, so the first collection brings back the usual pace.
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
