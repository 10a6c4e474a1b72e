package faults

import (
	"bufio"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/monoplane/monoplane/internal/crashpoint"
)

// CrashPoints holds a plane's work at a crash point, for the test to kill the plane there.
type CrashPoints struct {
	// Env is the entry for the plane's environment.
	Env string

	mu     sync.Mutex
	wanted crashpoint.Point
	passed int
	held   []crashpoint.Point
}

// StartCrashPoints listens for as long as the test lasts.
func StartCrashPoints(t testing.TB) *CrashPoints {
	t.Helper()
	dir, err := os.MkdirTemp("", "crash-") // A test's own folder may be too long for a socket.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	listener, err := net.Listen("unix", filepath.Join(dir, "points"))
	if err != nil {
		t.Fatal(err)
	}
	c := &CrashPoints{Env: crashpoint.Variable + "=" + listener.Addr().String()}
	serve(t, listener, func(work net.Conn) {
		if line, err := bufio.NewReader(work).ReadString('\n'); err == nil && c.holds(crashpoint.Point(strings.TrimSpace(line))) {
			_, _ = io.Copy(io.Discard, work) // Until the plane dies.
		}
	})
	return c
}

// Arm holds the next work that reaches a point. After that, work is held at every third point that any reaches, so that
// one death catches several objects.
func (c *CrashPoints) Arm(point crashpoint.Point) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wanted, c.passed, c.held = point, 0, nil
}

// Disarm is for when the plane is dead.
func (c *CrashPoints) Disarm() { c.Arm("") }

// Held returns where work stands still.
func (c *CrashPoints) Held() []crashpoint.Point {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.held)
}

func (c *CrashPoints) holds(point crashpoint.Point) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	hold := point == c.wanted
	if len(c.held) > 0 {
		c.passed++
		hold = c.passed%3 == 0
	}
	if hold {
		c.held = append(c.held, point)
	}
	return hold
}
