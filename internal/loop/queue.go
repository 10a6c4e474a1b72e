package loop

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// A queue runs passes on a number of workers, in fair order, and never two for one object at once.
// Bulk work gets only half of the workers, so that other work seldom waits for one.
type queue struct {
	name    string
	workers int
	process func(*job)
	metrics queueMetrics
	running sync.WaitGroup

	mu             sync.Mutex
	order          fairOrder
	items          map[types.NamespacedName]*item
	busy, busyBulk int
	closed         bool
}

// An item is what a queue knows of one object.
type item struct {
	key    types.NamespacedName
	tenant string
	// waiting is the next pass, if one is due. It joins the order once no pass is running.
	waiting      *turn
	waitingSince time.Time
	running      bool
	// began is when the last pass did, and zero before the first.
	began time.Time
	// timer brings a pass in timerLane at due, unless another begins before.
	timer     *time.Timer
	due       time.Time
	timerLane lane
}

// A job is one pass that a queue runs.
type job struct {
	queue  *queue
	item   *item
	key    types.NamespacedName
	tenant string
	lane   lane
	slow   bool
	// gone lets the queue forget the object.
	gone bool
}

func newQueue(name string, workers int, process func(*job)) *queue {
	q := &queue{name: name, workers: workers, process: process, metrics: newQueueMetrics(name), items: map[types.NamespacedName]*item{}}
	underWay.queues.Store(q, nil)
	return q
}

func (q *queue) item(key types.NamespacedName) *item {
	if q.items[key] == nil {
		q.items[key] = &item{key: key, tenant: key.Namespace}
	}
	return q.items[key]
}

// introduce is add for a new object, and says whose it is.
func (q *queue) introduce(key types.NamespacedName, tenant string, lane lane) {
	q.mu.Lock()
	defer q.mu.Unlock()
	it := q.item(key)
	it.tenant = tenant
	q.want(it, lane)
}

// add asks for a pass. If one is waiting already, the higher lane counts.
func (q *queue) add(key types.NamespacedName, lane lane) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.want(q.item(key), lane)
}

// hasten is add for an object that is still waiting for its first pass, and does nothing for any other.
func (q *queue) hasten(key types.NamespacedName, lane lane) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if it := q.items[key]; it != nil && it.began.IsZero() {
		q.want(it, lane)
	}
}

// addAfter asks for a pass within a time. Of several, the soonest time and the highest lane count.
func (q *queue) addAfter(key types.NamespacedName, lane lane, delay time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return
	}
	q.metrics.retries.Inc()
	it, due := q.item(key), time.Now().Add(delay)
	if it.timer != nil {
		if lane = max(lane, it.timerLane); it.due.Before(due) {
			due = it.due
		}
	}
	it.stopTimer()
	var timer *time.Timer
	timer = time.AfterFunc(time.Until(due), func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		if it.timer == timer {
			it.timer = nil
			q.want(it, lane)
		}
	})
	it.timer, it.due, it.timerLane = timer, due, lane
}

func (it *item) stopTimer() {
	if it.timer != nil {
		it.timer.Stop()
		it.timer = nil
	}
}

func (q *queue) want(it *item, lane lane) {
	switch {
	case q.closed || it.waiting != nil && it.waiting.lane >= lane:
		return
	case it.waiting == nil:
		it.waitingSince = time.Now()
		q.metrics.adds.Inc()
	default:
		q.withdraw(it)
	}
	it.waiting = &turn{lane: lane, tenant: it.tenant, start: func() { q.begin(it) }}
	q.metrics.depth[lane].Inc()
	if !it.running {
		q.order.add(it.waiting)
		q.dispatch()
	}
}

func (q *queue) withdraw(it *item) {
	if !it.running {
		q.order.remove(it.waiting)
	}
	q.metrics.depth[it.waiting.lane].Dec()
	it.waiting = nil
}

// dispatch gives each free worker a turn.
func (q *queue) dispatch() {
	for q.busy < q.workers {
		lowest := laneBulk
		if q.busyBulk >= (q.workers+1)/2 {
			lowest++
		}
		t := q.order.next(lowest)
		if t == nil {
			return
		}
		q.occupy(t.lane, 1)
		t.start()
	}
}

func (q *queue) occupy(lane lane, workers int) {
	if q.busy += workers; lane == laneBulk {
		q.busyBulk += workers
	}
}

func (q *queue) begin(it *item) {
	j := &job{queue: q, item: it, key: it.key, tenant: it.tenant, lane: it.waiting.lane}
	it.running, it.began = true, time.Now()
	it.stopTimer()
	q.withdraw(it)
	q.metrics.waited.Observe(time.Since(it.waitingSince).Seconds())
	q.running.Go(func() {
		defer q.end(j)
		q.process(j)
	})
}

func (q *queue) end(j *job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	j.item.running = false
	q.metrics.worked.Observe(time.Since(j.item.began).Seconds())
	if j.item.waiting != nil {
		q.order.add(j.item.waiting)
	} else if j.gone {
		delete(q.items, j.key)
	}
	q.occupy(j.lane, -1)
	q.dispatch()
}

// slowly lends the job's worker to others while some work runs.
func (j *job) slowly(work func()) {
	if j == nil || j.slow {
		work()
		return
	}
	q := j.queue
	q.mu.Lock()
	q.occupy(j.lane, -1)
	q.dispatch()
	q.mu.Unlock()

	j.slow = true
	defer func() {
		resumed := make(chan struct{})
		q.mu.Lock()
		q.order.add(&turn{lane: j.lane, tenant: j.tenant, resumes: true, start: func() { close(resumed) }})
		q.dispatch()
		q.mu.Unlock()
		<-resumed
		j.slow = false
	}()
	work()
}

// close begins no more passes, and waits for those that have begun.
func (q *queue) close() {
	q.mu.Lock()
	q.closed = true
	for _, it := range q.items {
		if it.stopTimer(); it.waiting != nil {
			q.withdraw(it)
		}
	}
	q.mu.Unlock()
	q.running.Wait()
	underWay.queues.Delete(q)
}

func (q *queue) timeUnderWay() (total, longest time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, it := range q.items {
		if it.running {
			took := time.Since(it.began)
			total, longest = total+took, max(longest, took)
		}
	}
	return total, longest
}
