package up

import "testing"

func TestOnlyASmallBusyHeapGetsMoreRoom(t *testing.T) {
	const mebibyte = 1 << 20
	for _, c := range []struct {
		live, perSecond float64
		want            int
	}{{60, 0.1, 100}, {100, 20, 200}, {100, 1000, 300}, {256, 1000, 200}, {2000, 1000, 100}} {
		if got := gcPercent(c.live*mebibyte, c.perSecond*mebibyte); got != c.want {
			t.Errorf("%v MiB live and %v MiB/s: got %d, want %d", c.live, c.perSecond, got, c.want)
		}
	}
}
