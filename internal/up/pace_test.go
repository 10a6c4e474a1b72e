package up

import (
	"testing"
	"testing/fstest"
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
		"getting busy": {50, 50, 50, 0, 200},
		"busy":         {50, 5000, 300, time.Second, 300},
		"larger":       {128, 5000, 500, time.Second, 100},
		"large":        {2000, 5000, 2000, time.Second, 75},
	} {
		before := heap{at: time.Now(), allocatedLately: c.lately * mebibyte}
		now := heap{at: before.at.Add(c.after), limit: 12000 * mebibyte, live: c.live * mebibyte, allocated: c.more * mebibyte}
		if got := now.since(before).gcPercent(); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
		if now.limit = 5 * now.live; now.since(before).gcPercent() > 100 {
			t.Errorf("%s: it gets more room in little memory", name)
		}
	}
}

func TestMemoryLimit(t *testing.T) {
	for want, files := range map[float64]map[string]string{
		0:    {},
		2048: {"proc/meminfo": "MemTotal:   2 kB\n", "proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n"},
		500:  {"proc/meminfo": "MemTotal: 2 kB\n", "proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "900\n", "sys/fs/cgroup/a/memory.max": "500\n"},
		600:  {"proc/meminfo": "MemTotal: 2 kB\n", "proc/self/cgroup": "4:memory:/docker/1\n0::/\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "600\n"},
	} {
		root := fstest.MapFS{}
		for name, text := range files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := memoryLimit(root); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
