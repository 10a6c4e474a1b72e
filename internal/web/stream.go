package web

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/monoplane/monoplane/internal/web/view"
)

// A frame is one line of a stream: the status, or else the page's whole content or why there is none.
type frame[T any] struct {
	Status *view.Status `json:"status,omitempty"`
	Page   *T           `json:"page,omitempty"`
	Error  string       `json:"error,omitempty"`
}

// stream answers with a line of JSON whenever the status or the page has changed, until the browser leaves.
func stream[T any](status view.Page[view.Status], page view.Page[T]) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		w.Header().Set("Content-Type", "application/x-ndjson")
		var writing sync.Mutex
		send := func(last *[]byte, content frame[T]) {
			line, err := json.Marshal(content)
			if err != nil {
				line, _ = json.Marshal(frame[T]{Error: err.Error()}) // It is only text.
			}
			if ctx.Err() != nil || bytes.Equal(line, *last) {
				return
			}
			*last = line
			writing.Lock()
			defer writing.Unlock()
			if _, err := w.Write(append(line, '\n')); err != nil || http.NewResponseController(w).Flush() != nil {
				cancel()
			}
		}
		var lastStatus, lastPage []byte
		var following sync.WaitGroup
		following.Go(func() {
			status(ctx, nil, func(now view.Status, _ error) { send(&lastStatus, frame[T]{Status: &now}) })
		})
		following.Go(func() {
			page(ctx, r.URL.Query(), func(content T, err error) {
				if err != nil {
					send(&lastPage, frame[T]{Error: err.Error()})
				} else {
					send(&lastPage, frame[T]{Page: &content})
				}
			})
		})
		following.Wait()
	}
}
