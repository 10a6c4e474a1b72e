// Package inprocess carries HTTP requests to a handler in the same process, with no socket and no TLS.
//
// Use a Transport as a client's http.RoundTripper. Requests wait until Serve has named the handler.
package inprocess

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"
)

// For the few milliseconds in which the API server fills a new kind's cache, it tells readers to come back in a second.
// Asking again sooner is what makes a new kind usable at once.
const (
	busyRetries = 100
	busyPause   = 10 * time.Millisecond
)

// A Transport is an http.RoundTripper that calls a handler directly.
type Transport struct {
	serving chan struct{}
	handler http.Handler
}

// NewTransport returns a Transport that has no handler yet.
func NewTransport() *Transport { return &Transport{serving: make(chan struct{})} }

// Serve names the handler. Call it once.
func (t *Transport) Serve(handler http.Handler) {
	t.handler = handler
	close(t.serving)
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Context().Err() != nil {
		return nil, request.Context().Err()
	}
	select {
	case <-t.serving:
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
	for attempt := 0; ; attempt++ {
		response, err := t.exchange(request)
		if err != nil || response.StatusCode != http.StatusTooManyRequests || request.Method != http.MethodGet || attempt == busyRetries {
			return response, err
		}
		_ = response.Body.Close() // It never fails.
		select {
		case <-time.After(busyPause):
		case <-request.Context().Done():
			return nil, request.Context().Err()
		}
	}
}

func (t *Transport) exchange(request *http.Request) (*http.Response, error) {
	// The handler must see none of the caller's context values: a caller may itself be serving a request.
	ctx, cancel := context.WithCancel(context.Background())
	incoming := request.Clone(ctx)
	incoming.RequestURI, incoming.RemoteAddr = request.URL.RequestURI(), "127.0.0.1:0"
	if incoming.Body == nil {
		incoming.Body = http.NoBody
	}

	reader, pipe := io.Pipe()
	writer := &responseWriter{
		header:   http.Header{},
		body:     bufio.NewWriter(pipe),
		response: &http.Response{Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, ContentLength: -1, Request: request},
		started:  make(chan struct{}),
		gone:     ctx,
	}
	unwatch := context.AfterFunc(request.Context(), func() {
		pipe.CloseWithError(request.Context().Err())
		cancel()
	})
	writer.response.Body = &body{PipeReader: reader, release: func() { unwatch(); cancel() }}

	aborted := make(chan error, 1)
	go func() {
		defer cancel()
		defer func() {
			// As in net/http, a handler's panic ends its own request and nothing else.
			if cause := recover(); cause != nil {
				err := fmt.Errorf("the server aborted the request: %v", cause)
				pipe.CloseWithError(err)
				aborted <- err
			}
		}()
		t.handler.ServeHTTP(writer, incoming)
		writer.Flush()
		pipe.CloseWithError(nil)
	}()

	select {
	case <-writer.started:
		return writer.response, nil
	case err := <-aborted:
		unwatch()
		return nil, err
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
}

type body struct {
	*io.PipeReader
	release func()
}

func (b *body) Close() error {
	b.release()
	return b.PipeReader.Close()
}

type responseWriter struct {
	header   http.Header
	body     *bufio.Writer
	response *http.Response
	started  chan struct{}
	written  bool
	gone     context.Context
}

func (w *responseWriter) Header() http.Header { return w.header }

func (w *responseWriter) WriteHeader(code int) {
	if w.written {
		return
	}
	w.written = true
	w.response.StatusCode, w.response.Status = code, fmt.Sprintf("%d %s", code, http.StatusText(code))
	w.response.Header = w.header.Clone()
	close(w.started)
}

func (w *responseWriter) Write(data []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	return w.body.Write(data)
}

func (w *responseWriter) Flush() {
	w.WriteHeader(http.StatusOK)
	_ = w.body.Flush() // The next Write reports it.
}

// CloseNotify is needed because the API server's wrappers pass Flush on only from a writer that has both.
func (w *responseWriter) CloseNotify() <-chan bool {
	closed := make(chan bool, 1)
	context.AfterFunc(w.gone, func() { closed <- true })
	return closed
}
