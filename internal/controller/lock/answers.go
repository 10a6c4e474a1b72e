package lock

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/monoplane/monoplane/internal/xpkg"
)

// answerLifetime is how long an answer is used, and so how soon a dependency that failed is tried again.
const answerLifetime = 30 * time.Second

// errAsking means that the Lock is looked at again once a registry has answered.
var errAsking = errors.New("the registry has yet to answer")

// answers asks registries in the background. There is one Lock, and every package waits to be listed in it, so
// its pass must not wait for one package's slow registry.
type answers struct {
	mu      sync.Mutex
	ctx     context.Context
	cancel  context.CancelFunc
	wake    func()
	known   map[string]*answer
	running sync.WaitGroup
}

type answer struct {
	tags []string
	meta xpkg.Meta
	err  error
	// at is zero until the answer has come.
	at time.Time
}

func newAnswers(ctx context.Context) *answers {
	ctx, cancel := context.WithCancel(ctx)
	return &answers{ctx: ctx, cancel: cancel, known: map[string]*answer{}}
}

func (a *answers) stop() {
	a.cancel()
	a.running.Wait()
}

// expire forgets old answers, unless a search that rests on them is still waiting for more.
func (a *answers) expire() {
	a.mu.Lock()
	defer a.mu.Unlock()
	var latest time.Time
	for _, known := range a.known {
		if known.at.IsZero() {
			return
		}
		if known.at.After(latest) {
			latest = known.at
		}
	}
	if time.Since(latest) > time.Second {
		maps.DeleteFunc(a.known, func(_ string, known *answer) bool { return time.Since(known.at) >= answerLifetime })
	}
}

// get returns the answer to a question, or has it asked.
func (a *answers) get(question string, ask func(context.Context) answer) answer {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.known[question] == nil {
		a.known[question] = &answer{err: errAsking}
		a.running.Go(func() {
			got := ask(a.ctx)
			got.at = time.Now()
			a.mu.Lock()
			a.known[question] = &got
			wake := a.wake
			a.mu.Unlock()
			if wake != nil {
				wake()
			}
		})
	}
	return *a.known[question]
}

// notify says whom to tell of each answer, and tells them once in case one has come already.
func (a *answers) notify(wake func()) {
	a.mu.Lock()
	a.wake = wake
	a.mu.Unlock()
	wake()
}
