package dormant

import (
	"context"
	"net/http"
	"sync"
	"time"

	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/utils/ptr"
)

// cachePause is the wait between tries while the real handler fills the kind's cache.
const cachePause = 2 * time.Millisecond

// hold keeps a watch of a dormant kind open, and has the real handler continue it if the kind wakes.
//
// Ending a watch is always safe. Its client resumes from the revision that it was given, and if the real handler's
// history does not reach back that far, is told to list again.
func (g *Gate) hold(w http.ResponseWriter, r *http.Request, k *kind, q question, revision string) {
	moved := sync.OnceFunc(k.held.Done)
	defer moved()
	ctx := r.Context()
	if seconds := ptr.Deref(q.TimeoutSeconds, 0); seconds != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
		defer cancel()
	}
	var shutdown <-chan struct{}
	if signal := request.ServerShutdownSignalFrom(ctx); signal != nil {
		shutdown = signal.ShuttingDown()
	}
	q.startWatch(w, revision)
	for {
		served, changed := g.stillServed(q)
		if !served {
			return
		}
		select {
		case <-changed:
		case <-k.waking:
			g.move(w, r.WithContext(ctx), k, q, moved)
			return
		case <-shutdown:
			return
		case <-ctx.Done():
			return
		}
	}
}

// move starts the watch afresh on the real handler. The kind is still empty, so any state is the one to start from.
func (g *Gate) move(w http.ResponseWriter, r *http.Request, k *kind, q question, moved func()) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	r = r.Clone(ctx)
	query := r.URL.Query()
	query.Set("resourceVersion", "0")
	query.Set("resourceVersionMatch", "NotOlderThan")
	query.Set("sendInitialEvents", "false")
	r.URL.RawQuery = query.Encode()
	r.Header.Set("Accept", q.accept())
	r.Header.Del("Accept-Encoding")

	for ctx.Err() == nil && !closed(k.awake) {
		rest := &sequel{client: w, header: http.Header{}, begin: func() (inTime bool) {
			defer moved()
			if inTime = !closed(k.awake); !inTime {
				cancel()
			}
			return inTime
		}}
		if g.options.Next.ServeHTTP(rest, r); rest.status != http.StatusTooManyRequests {
			return
		}
		time.Sleep(cachePause)
	}
}

// A sequel appends a watch to a response that has begun, and drops any other answer.
type sequel struct {
	client http.ResponseWriter
	header http.Header
	// begin is called once the real handler is watching, and reports whether no write can have come before that.
	begin func() bool

	status    int
	streaming bool
}

func (s *sequel) Header() http.Header { return s.header }

func (s *sequel) WriteHeader(status int) {
	if s.status == 0 {
		s.status, s.streaming = status, status == http.StatusOK && s.begin()
	}
}

func (s *sequel) Write(data []byte) (int, error) {
	if s.WriteHeader(http.StatusOK); !s.streaming {
		return len(data), nil
	}
	return s.client.Write(data)
}

func (s *sequel) Flush() {
	if s.WriteHeader(http.StatusOK); s.streaming {
		_ = http.NewResponseController(s.client).Flush() // The next Write reports it.
	}
}

// CloseNotify is needed because the API server's wrappers pass Flush on only from a writer that has both.
// A watch ends with its request's context.
func (*sequel) CloseNotify() <-chan bool { return nil }
