// Package faults makes things go wrong on purpose, on loopback.
//
// [StartPostgreSQL] and [StartAWS] stand between the plane and a server. They tell a [Witness] of each change that is
// asked for, and do to a call what [Line.Arm] has ordered. [StartCrashPoints] holds the plane's work at a chosen step.
package faults

import (
	"slices"
	"sync"
	"time"
)

// An Effect is what happens to a call.
type Effect int

const (
	// Passes leaves the call alone.
	Passes Effect = iota
	// Throttled has the server turn it down for now.
	Throttled
	// TimesOut holds it for the delay, and then cuts the connection. The server never sees it.
	TimesOut
	// AnswerLost has the server carry it out, and cuts the connection in place of the answer.
	AnswerLost
	// Late cuts the connection at once, and has the server carry it out after the delay. Only PostgreSQL has it, and
	// only for CREATE.
	Late
)

// A Fault waits for a call.
type Fault struct {
	Effect Effect
	// OnRead is set for a call that changes nothing. Otherwise it waits for one that does.
	OnRead bool
	// Skip is how many such calls pass first.
	Skip  int
	Delay time.Duration
	// Then runs after the delay, before any connection is cut for that.
	Then func()
}

// A Witness is told of each call that would change something, as it is sent to the server. What it returns is given the answer.
type Witness func(request string) func(answer string, succeeded bool)

// A Line is the way to one server.
type Line struct {
	// Address is the host and port to use in place of the server's.
	Address string
	witness Witness

	mu             sync.Mutex
	armed          []*Fault
	busy           int
	reads, changes int
}

// Arm adds a fault. Each strikes one call.
func (l *Line) Arm(fault Fault) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.armed = append(l.armed, &fault)
}

// Armed returns how many faults have not struck yet.
func (l *Line) Armed() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.armed)
}

// Idle reports whether no fault is running, and no change is on its way to the server.
func (l *Line) Idle() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.busy == 0
}

// Calls returns how many there have been.
func (l *Line) Calls() (reads, changes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.reads, l.changes
}

// A call is one request and its answer.
type call struct {
	Fault
	// struck is set if a fault was taken for it.
	struck bool
	end    func()
}

// begin counts a call, and gives it the first fault that it is open to.
func (l *Line) begin(reading bool, open func(Effect) bool) *call {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := &call{end: func() {}}
	i := slices.IndexFunc(l.armed, func(f *Fault) bool { return f.OnRead == reading && open(f.Effect) })
	if i >= 0 {
		if l.armed[i].Skip--; l.armed[i].Skip < 0 {
			c.Fault, c.struck = *l.armed[i], true
			l.armed = slices.Delete(l.armed, i, i+1)
		}
	}
	if reading {
		l.reads++
	} else {
		l.changes++
	}
	if c.struck || !reading {
		l.busy++
		c.end = sync.OnceFunc(func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.busy--
		})
	}
	return c
}

func (c *call) linger() {
	time.Sleep(c.Delay)
	if c.Then != nil {
		c.Then()
	}
}
