package etcd

import (
	"strings"
	"testing"
)

const mib = 1 << 20

func TestWritesAreRefusedInOrder(t *testing.T) {
	for _, c := range []struct {
		free, used int64
		refused    int
		cause      string
	}{
		{128, 99, 0, ""},
		{127, 0, 1, "disk is full"}, {63, 0, 2, "disk is full"}, {31, 0, 3, "disk is full"},
		{500, 100, 1, "limit of 100 MiB"}, {500, 125, 2, "limit of 100 MiB"}, {500, 9000, 2, "limit of 100 MiB"},
	} {
		for i, write := range []Write{Create, Update, Delete} {
			err := room(write, c.free*mib, c.used*mib, 100*mib)
			if (err != nil) != (i < c.refused) || err != nil && !strings.Contains(err.Error(), c.cause) {
				t.Errorf("%+v, write %d: got %v", c, write, err)
			}
		}
	}
}

func TestDefragmentingNeedsAGainAndRoom(t *testing.T) {
	for _, c := range []struct {
		size, used, free int64
		want             bool
	}{{100, 40, 500, true}, {100, 60, 500, false}, {15, 1, 500, false}, {100, 40, 70, false}} {
		if got := shouldDefragment(c.size*mib, c.used*mib, c.free*mib); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
