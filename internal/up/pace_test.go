package up

import (
	"testing"
	"time"
)

func TestOnlyASmallBusyHeapGetsMoreRoom(t *testing.T) {
	const mebibyte = 1 << 20
	for name, c := range map[string]struct {
		live, lately, more float64
		after              time.Duration
		want               int
	}{
		"idle again":   {100, 5000, 50, 2 * time.Minute, 100},
		"a short task": {100, 0, 100, time.Second, 100},
		"getting busy": {100, 100, 100, 0, 200},
		"busy":         {100, 5000, 300, time.Second, 300},
		"larger":       {512, 5000, 500, time.Second, 200},
		"large":        {2000, 5000, 2000, time.Second, 75},
	} {
		before := heap{at: time.Now(), allocatedLately: c.lately * mebibyte}
		now := heap{at: before.at.Add(c.after), live: c.live * mebibyte, allocated: c.more * mebibyte}
		if got := now.since(before).gcPercent(); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
