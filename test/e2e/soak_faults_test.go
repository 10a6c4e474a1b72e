package e2e

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/crashpoint"
	"github.com/monoplane/monoplane/test/faults"
)

var (
	soakFaults = flag.Int("soak.faults", 0, "how many faults TestFaults causes; by default, one of each sort")
	soakSeed   = flag.Uint64("soak.seed", 1, "the seed of TestFaults")
)

// A mishap is one sort of fault, and how many of it there are between two checks.
type mishap struct {
	name  string
	share int
	cause func(*soak, *rand.Rand)
}

var mishaps = []mishap{
	{"plane killed at a crash point", 3, (*soak).killAtCrashPoint},
	{"plane killed at work", 1, (*soak).killAtWork},
	{"plugin killed before a change arrives", 1, killsPlugin(faults.TimesOut)},
	{"plugin killed before the answer to a change", 1, killsPlugin(faults.AnswerLost)},
	{"function killed", 2, killsFunction(syscall.SIGKILL)},
	{"function hangs, and is killed", 2, killsFunction(syscall.SIGSTOP)},
	{"PostgreSQL killed during a change", 3, (*soak).killPostgreSQL},
	{"PostgreSQL: change throttled", 4, strikes(onPostgreSQL, faults.Fault{Effect: faults.Throttled})},
	{"PostgreSQL: change times out", 4, strikes(onPostgreSQL, faults.Fault{Effect: faults.TimesOut, Delay: 1500 * time.Millisecond})},
	{"PostgreSQL: answer to a change lost", 6, strikes(onPostgreSQL, faults.Fault{Effect: faults.AnswerLost, Delay: 300 * time.Millisecond})},
	{"PostgreSQL: create made late", 3, strikes(onPostgreSQL, faults.Fault{Effect: faults.Late, Delay: 3 * time.Second})},
	{"PostgreSQL: read throttled", 2, strikes(onPostgreSQL, faults.Fault{Effect: faults.Throttled, OnRead: true})},
	{"PostgreSQL: read times out", 3, strikes(onPostgreSQL, faults.Fault{Effect: faults.TimesOut, OnRead: true, Delay: 1500 * time.Millisecond})},
	{"AWS: change throttled", 3, strikes(onAWS, faults.Fault{Effect: faults.Throttled})},
	{"AWS: change times out", 3, strikes(onAWS, faults.Fault{Effect: faults.TimesOut, Delay: 1500 * time.Millisecond})},
	{"AWS: answer to a change lost", 5, strikes(onAWS, faults.Fault{Effect: faults.AnswerLost, Delay: 300 * time.Millisecond})},
	{"AWS: read throttled", 2, strikes(onAWS, faults.Fault{Effect: faults.Throttled, OnRead: true})},
	{"AWS: read times out", 2, strikes(onAWS, faults.Fault{Effect: faults.TimesOut, OnRead: true, Delay: 1500 * time.Millisecond})},
}

// TestFaults is described in docs/faults.md.
func TestFaults(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lists the children of a process in /proc")
	}
	t.Parallel()
	s, random := startSoak(t, *soakSeed), rand.New(rand.NewPCG(*soakSeed, 0))
	for _, composition := range []string{onPostgreSQL, onPostgreSQL, onAWS} {
		s.act(composition, resource.ActionCreate)
	}
	s.check()

	var round []mishap
	for _, m := range mishaps {
		round = append(round, slices.Repeat([]mishap{m}, m.share)...)
	}
	total := *soakFaults
	if total == 0 {
		round, total = slices.Clone(mishaps), len(mishaps)
	}
	for caused := 0; caused < total; {
		random.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
		for _, m := range round[:min(len(round), total-caused)] {
			s.await(func() bool { return s.armed() < 5 })
			s.note("fault: %s", m.name)
			m.cause(s, random)
			s.count("fault: "+m.name, 1)
			caused++
		}
		s.check()
		s.note("nothing is lost after %d faults", caused)
	}
	s.report()

	s.proveTheOracle()
	for len(s.claims) > 0 {
		s.remove(s.claims[0])
	}
	s.check()
}

func upTo(random *rand.Rand, longest time.Duration) time.Duration {
	return time.Duration(random.Int64N(int64(longest) + 1))
}

func anyComposition(random *rand.Rand) string { return []string{onPostgreSQL, onAWS}[random.IntN(2)] }

// strikes takes the fault's delay for the longest.
func strikes(composition string, fault faults.Fault) func(*soak, *rand.Rand) {
	return func(s *soak, random *rand.Rand) {
		drawn := fault
		if drawn.Delay, drawn.Skip = upTo(random, fault.Delay), random.IntN(3); fault.OnRead {
			drawn.Skip = random.IntN(20)
		}
		s.lines[composition].Arm(drawn)
	}
}

func (s *soak) killPostgreSQL(random *rand.Rand) {
	strikes(onPostgreSQL, faults.Fault{Delay: 30 * time.Millisecond, Then: func() {
		s.crashing.Lock()
		defer s.crashing.Unlock()
		ctx, cancel := context.WithTimeout(context.Background(), soakPatience)
		defer cancel()
		if err := s.postgresql.Crash(ctx); err != nil {
			s.Error(err)
		}
	}})(s, random)
}

func killsPlugin(effect faults.Effect) func(*soak, *rand.Rand) {
	return func(s *soak, random *rand.Rand) {
		strikes(onAWS, faults.Fault{Effect: effect, Then: func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			for _, child := range faults.Children(s.plane.process.Process.Pid) {
				if command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", child)); strings.Contains(string(command), "terraform-provider-aws") &&
					syscall.Kill(child, syscall.SIGKILL) == nil {
					s.counts["plugin processes killed"]++
				}
			}
		}})(s, random)
	}
}

// killsFunction changes a claim while the function is dead or stands still.
func killsFunction(first syscall.Signal) func(*soak, *rand.Rand) {
	return func(s *soak, random *rand.Rand) {
		noError(s, s.function.process.Process.Signal(first))
		s.act(anyComposition(random), "")
		time.Sleep(upTo(random, 600*time.Millisecond))
		s.function.start(s.T, "", "--insecure")
	}
}

func (s *soak) killAtWork(random *rand.Rand) {
	s.act(anyComposition(random), "")
	time.Sleep(upTo(random, 400*time.Millisecond))
	s.startPlane()
}

func crashPointsOf(action resource.Action, more ...crashpoint.Point) []crashpoint.Point {
	for _, point := range []crashpoint.Point{crashpoint.Intended, crashpoint.Called, crashpoint.Recorded} {
		more = append(more, crashpoint.Point(action)+" "+point)
	}
	return more
}

var allCrashPoints = slices.Concat(
	crashPointsOf(resource.ActionCreate, "Create "+crashpoint.Admitted, crashpoint.Annotated, crashpoint.Unlocked),
	crashPointsOf(resource.ActionUpdate),
	crashPointsOf(resource.ActionDelete, "Delete "+crashpoint.Admitted, crashpoint.HalfForgotten))

func (s *soak) killAtCrashPoint(random *rand.Rand) {
	if len(s.pointsLeft) == 0 {
		s.pointsLeft = slices.Clone(allCrashPoints)
	}
	i, composition := random.IntN(len(s.pointsLeft)), anyComposition(random)
	point := s.pointsLeft[i]
	s.pointsLeft = slices.Delete(s.pointsLeft, i, i+1)
	action, _, _ := strings.Cut(string(point), " ")

	s.crashPoints.Arm(point)
	s.await(func() bool {
		s.provoke(composition, resource.Action(action))
		return len(s.crashPoints.Held()) > 0
	})
	time.Sleep(upTo(random, 500*time.Millisecond))
	s.plane.kill()
	s.note("killed at %q", s.crashPoints.Held())
	for _, held := range s.crashPoints.Held() {
		s.count("caught at "+string(held), 1)
	}
	s.crashPoints.Disarm()
	s.startPlane()
}

func (s *soak) report() {
	for composition, line := range s.lines {
		reads, changes := line.Calls()
		s.count("calls for "+composition+": reads", reads)
		s.count("calls for "+composition+": changes", changes)
	}
	s.ledger.locked(func() {
		s.count("external creates", s.ledger.creates)
		s.count("external deletes", s.ledger.deletes)
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	var text strings.Builder
	for _, what := range slices.Sorted(maps.Keys(s.counts)) {
		fmt.Fprintf(&text, "\n%7d %s", s.counts[what], what)
	}
	s.note("seed %d:%s", *soakSeed, &text)
}
