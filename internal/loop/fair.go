package loop

import "container/list"

// A lane says how urgent a pass is. A higher one goes first.
type lane int

const (
	// laneBulk is for a change that wakes a crowd, for all that follows from it, and for the first look after a start.
	laneBulk lane = iota
	// laneRoutine is for timers.
	laneRoutine
	// laneDependency is for a change to something that the object depends on, and for retries.
	laneDependency
	// laneEdit is for a change to the object itself.
	laneEdit
	laneCount
)

// patience is how often in a row a lane is passed over before it gets a turn. So none starves.
const patience = 8

// A turn is a wait for a worker.
type turn struct {
	lane   lane
	tenant string
	// resumes is set for a pass that has begun already. It goes before its tenant's new ones.
	resumes bool
	start   func()
	place   *list.Element
}

// fairOrder decides whose turn is next: the highest lane, in it each tenant in rotation, and of a tenant the oldest.
type fairOrder struct {
	lanes [laneCount]struct {
		rotation   list.List // Of *tenantLine.
		tenants    map[string]*tenantLine
		passedOver int
	}
}

type tenantLine struct {
	resuming, fresh list.List // Of *turn.
	place           *list.Element
}

func (t *tenantLine) listOf(turn *turn) *list.List {
	if turn.resumes {
		return &t.resuming
	}
	return &t.fresh
}

func (f *fairOrder) add(t *turn) {
	lane := &f.lanes[t.lane]
	line := lane.tenants[t.tenant]
	if line == nil {
		if lane.tenants == nil {
			lane.tenants = map[string]*tenantLine{}
		}
		line = &tenantLine{}
		line.place, lane.tenants[t.tenant] = lane.rotation.PushBack(line), line
	}
	t.place = line.listOf(t).PushBack(t)
}

func (f *fairOrder) remove(t *turn) {
	lane := &f.lanes[t.lane]
	line := lane.tenants[t.tenant]
	if line.listOf(t).Remove(t.place); line.resuming.Len()+line.fresh.Len() == 0 {
		lane.rotation.Remove(line.place)
		delete(lane.tenants, t.tenant)
	}
}

// next takes the next turn of a lane no lower than lowest, or returns nil.
func (f *fairOrder) next(lowest lane) *turn {
	chosen := laneCount
	for l := laneEdit; l >= lowest; l-- {
		lane := &f.lanes[l]
		if lane.rotation.Len() == 0 {
			lane.passedOver = 0
			continue
		}
		lane.passedOver++
		if chosen == laneCount || lane.passedOver > max(patience, f.lanes[chosen].passedOver) {
			chosen = l
		}
	}
	if chosen == laneCount {
		return nil
	}
	lane := &f.lanes[chosen]
	lane.passedOver = 0
	line := lane.rotation.Front().Value.(*tenantLine)
	lane.rotation.MoveToBack(line.place)
	first := line.resuming.Front()
	if first == nil {
		first = line.fresh.Front()
	}
	t := first.Value.(*turn)
	f.remove(t)
	return t
}
