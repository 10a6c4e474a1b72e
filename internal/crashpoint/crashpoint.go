// Package crashpoint lets a test kill the plane at an exact step of its work.
//
// Unless the plane's own environment names a socket, a point does nothing. Otherwise the work that reaches one says so on
// that socket, and waits until the listener hangs up: or kills the process, while the work stands still.
package crashpoint

import (
	"io"
	"net"
	"os"
)

// Variable is the environment variable that holds the path of the unix socket.
const Variable = "MONOPLANE_TEST_CRASH_POINTS"

// A Point is a place between two steps.
type Point string

// The points around an external call are these, after the action: "Create called".
const (
	// Admitted is before anything is stored about the call.
	Admitted Point = "admitted"
	// Intended is just before the call.
	Intended Point = "intended"
	// Called is after the call, before its outcome is stored.
	Called Point = "called"
	// Recorded is after the outcome is in the state, and before it is on the object.
	Recorded Point = "recorded"
)

// The points between writes that belong together.
const (
	// Annotated is after the object says that a create begins, and before the state does.
	Annotated Point = "Create annotated"
	// Unlocked is after a record is stored, and before its lock is.
	Unlocked Point = "Create unlocked"
	// HalfForgotten is after a lock is removed, and before its record is.
	HalfForgotten Point = "Delete half forgotten"
)

var socket = os.Getenv(Variable)

// Reach marks a point.
func Reach(point Point) {
	if socket != "" {
		wait(point)
	}
}

// ReachIn marks a point around the call for an action.
func ReachIn[Action ~string](action Action, point Point) {
	if socket != "" {
		wait(Point(action) + " " + point)
	}
}

func wait(point Point) {
	listener, err := net.Dial("unix", socket)
	if err != nil {
		return // Nobody listens, so nobody wants a crash.
	}
	defer listener.Close()
	if _, err := io.WriteString(listener, string(point)+"\n"); err == nil {
		_, _ = io.Copy(io.Discard, listener) // However it ends, the work goes on.
	}
}
