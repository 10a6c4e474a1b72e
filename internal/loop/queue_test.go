package loop

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/monoplane/monoplane/internal/kube"
)

func TestTheOrderOfTurns(t *testing.T) {
	// A turn is written as its lane, its tenant and a number, and with a + if it resumes.
	for name, c := range map[string]struct{ added, want string }{
		"the higher lane first":    {"0a1 1a2 2a3 3a4", "3a4 2a3 1a2 0a1"},
		"tenants in rotation":      {"3a1 3a2 3a3 3b4 3c5 3b6", "3a1 3b4 3c5 3a2 3b6 3a3"},
		"what has begun goes on":   {"3a1 3b2 3a3+ 3a4+", "3a3+ 3b2 3a4+ 3a1"},
		"but not before an edit":   {"0a1+ 3a2", "3a2 0a1+"},
		"a low lane has its turns": {"0a0 3a1 3a2 3a3 3a4 3a5 3a6 3a7 3a8 3a9", "3a1 3a2 3a3 3a4 3a5 3a6 3a7 3a8 0a0 3a9"},
	} {
		var order fairOrder
		var got []string
		for word := range strings.FieldsSeq(c.added) {
			order.add(&turn{lane: lane(word[0] - '0'), tenant: word[1:2], resumes: len(word) > 3, start: func() { got = append(got, word) }})
		}
		for next := order.next(laneBulk); next != nil; next = order.next(laneBulk) {
			next.start()
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

// However others add work, a tenant that waits in a lane is served within a bounded number of turns.
func TestNobodyStarves(t *testing.T) {
	const tenants, bound = 3, 3 * (patience + int(laneCount))
	rapid.Check(t, func(t *rapid.T) {
		var order fairOrder
		waiting, unserved := map[[2]int][]*turn{}, map[[2]int]int{}
		for range 300 {
			for range rapid.IntRange(0, 3).Draw(t, "added") {
				who := [2]int{rapid.IntRange(0, int(laneEdit)).Draw(t, "lane"), rapid.IntRange(0, tenants-1).Draw(t, "tenant")}
				waiting[who] = append(waiting[who], &turn{lane: lane(who[0]), tenant: fmt.Sprint(who[1])})
				order.add(waiting[who][len(waiting[who])-1])
			}
			next, due := order.next(laneBulk), false
			for who, turns := range waiting {
				if turns[0] != next {
					if unserved[who]++; unserved[who] > bound || next == nil {
						t.Fatalf("lane and tenant %v have waited for %d turns", who, unserved[who])
					}
					continue
				}
				if due, waiting[who], unserved[who] = true, turns[1:], 0; len(turns) == 1 {
					delete(waiting, who)
				}
			}
			if next != nil && !due {
				t.Fatalf("%+v is not its tenant's oldest", next)
			}
		}
	})
}

// heldQueue is a queue whose passes end only when a test lets them.
type heldQueue struct {
	*queue
	began   []string
	release chan struct{}
}

func withHeldQueue(t *testing.T, workers int, test func(h *heldQueue, want func(began string))) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		h := &heldQueue{release: make(chan struct{})}
		h.queue = newQueue(t.Name(), workers, func(j *job) {
			mu.Lock()
			h.began = append(h.began, fmt.Sprint(j.key.Name, int(j.lane)))
			mu.Unlock()
			if strings.HasPrefix(j.key.Name, "slow") {
				j.slowly(func() { j.slowly(func() { time.Sleep(time.Hour) }) })
				return
			}
			<-h.release
			j.gone = true
		})
		defer h.close()
		defer close(h.release)
		test(h, func(began string) {
			t.Helper()
			synctest.Wait()
			mu.Lock()
			defer mu.Unlock()
			if slices.Sort(h.began); strings.Join(h.began, " ") != began {
				t.Errorf("began %v, want %q", h.began, began)
			}
			h.began = nil
		})
	})
}

func named(name string) types.NamespacedName { return types.NamespacedName{Name: name} }

func TestBulkWorkLeavesWorkersFree(t *testing.T) {
	withHeldQueue(t, 4, func(h *heldQueue, want func(string)) {
		for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
			h.add(named(name), laneBulk)
		}
		want("a0 b0")
		h.add(named("f"), laneEdit)
		h.hasten(named("e"), laneEdit)
		h.hasten(named("a"), laneEdit)
		want("e3 f3")
		for range 6 {
			h.release <- struct{}{}
		}
		if want("c0 d0"); len(h.items) > 0 {
			t.Errorf("%d objects are remembered that are gone", len(h.items))
		}
	})
}

func TestAnObjectHasOnePassAtATimeAndMissesNoWaking(t *testing.T) {
	withHeldQueue(t, 4, func(h *heldQueue, want func(string)) {
		for _, lane := range []lane{laneRoutine, laneBulk, laneEdit, laneDependency} {
			h.add(named("a"), lane)
		}
		want("a1")
		h.release <- struct{}{}
		want("a3")
		h.release <- struct{}{}
		want("")
	})
}

func TestTimers(t *testing.T) {
	withHeldQueue(t, 4, func(h *heldQueue, want func(string)) {
		h.addAfter(named("a"), laneDependency, time.Minute)
		h.addAfter(named("a"), laneRoutine, time.Second)
		h.addAfter(named("a"), laneRoutine, time.Hour)
		h.addAfter(named("b"), laneRoutine, time.Minute)
		want("")
		time.Sleep(time.Second)
		h.add(named("b"), laneEdit)
		want("a2 b3")
		h.release <- struct{}{}
		h.release <- struct{}{}
		time.Sleep(2 * time.Hour)
		want("")
	})
}

func TestClosingWaitsForSlowPassesAndBeginsNoOthers(t *testing.T) {
	withHeldQueue(t, 1, func(h *heldQueue, want func(string)) {
		began := time.Now()
		for _, name := range []string{"slow-a", "slow-b", "c", "d"} {
			h.add(named(name), laneBulk)
		}
		want("c0 slow-a0 slow-b0")
		go func() {
			time.Sleep(2 * time.Hour)
			h.release <- struct{}{}
		}()
		if h.close(); time.Since(began) != 2*time.Hour || h.busy != 0 {
			t.Errorf("closed after %v, with %d workers busy", time.Since(began), h.busy)
		}
		want("")
	})
}

func TestAStuckPassShowsInTheMetrics(t *testing.T) {
	withHeldQueue(t, 4, func(h *heldQueue, _ func(string)) {
		for _, name := range []string{"a", "b"} {
			h.add(named(name), laneEdit)
			time.Sleep(time.Minute)
		}
		families, err := metrics.Registry.Gather()
		seconds := map[string]float64{}
		for _, family := range families {
			for _, metric := range family.GetMetric() {
				if labels := metric.GetLabel(); len(labels) > 0 && labels[0].GetValue() == h.name {
					seconds[family.GetName()] = metric.GetGauge().GetValue()
				}
			}
		}
		if err != nil || seconds["workqueue_unfinished_work_seconds"] != 180 || seconds["workqueue_longest_running_processor_seconds"] != 120 {
			t.Errorf("got %v, %v", seconds, err)
		}
	})
}

func TestLanesOfWakings(t *testing.T) {
	self, other := kube.Ref{Name: "self"}, kube.Ref{Name: "other"}
	for waking, want := range map[kube.Waking]lane{
		{Cause: self}:                laneEdit,
		{Cause: self, Crowd: true}:   laneEdit,
		{Cause: self, InBulk: true}:  laneBulk,
		{Cause: other}:               laneDependency,
		{Cause: other, Crowd: true}:  laneBulk,
		{Cause: other, InBulk: true}: laneBulk,
	} {
		if got := laneOf(waking, self); got != want {
			t.Errorf("%+v: got lane %d, want %d", waking, got, want)
		}
	}
}
