package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

// BenchmarkUpStart starts a plane on an empty directory, and again on what that left. A start is timed until the plane
// says that it is ready. Memory is resident memory five seconds after a first start, when every controller runs.
//
//	go test ./test/e2e -run '^$' -bench '^BenchmarkUpStart$' -benchtime 5x
func BenchmarkUpStart(b *testing.B) {
	totals := map[string]float64{}
	for b.Loop() {
		p := newPlane(b)
		timeStart := func(name string) {
			began := time.Now()
			p.start(b)
			totals["s/"+name] += time.Since(began).Seconds()
			totals["cpu-s/"+name] += cpuSeconds(b, p.process.Process.Pid)
		}
		timeStart("start")
		time.Sleep(5 * time.Second)
		totals["MiB"] += statusMiB(b, "VmRSS", p.process.Process.Pid)
		totals["peak-MiB"] += statusMiB(b, "VmHWM", p.process.Process.Pid)
		p.stop(b)
		timeStart("restart")
		p.kill()
	}
	b.ReportMetric(0, "ns/op")
	for unit, total := range totals {
		b.ReportMetric(total/float64(b.N), unit)
	}
}

func statusMiB(b *testing.B, field string, pids ...int) (total float64) {
	for _, pid := range pids {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		noError(b, err)
		kibibytes, err := strconv.ParseFloat(string(regexp.MustCompile(field + `:\s+(\d+)`).FindSubmatch(status)[1]), 64)
		noError(b, err)
		total += kibibytes / 1024
	}
	return total
}

// cpuSeconds returns the processor time that processes have used so far, to a hundredth of a second.
func cpuSeconds(b *testing.B, pids ...int) (total float64) {
	const user, system, ticksPerSecond = 11, 12, 100
	for _, pid := range pids {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		noError(b, err)
		_, afterName, _ := strings.Cut(string(stat), ") ")
		for _, field := range []int{user, system} {
			ticks, err := strconv.ParseFloat(strings.Fields(afterName)[field], 64)
			noError(b, err)
			total += ticks / ticksPerSecond
		}
	}
	return total
}
