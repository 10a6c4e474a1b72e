package xpkg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// ErrNotCached is the error for an offline source of which the cache lacks something.
var ErrNotCached = errors.New("it is not in the cache, and the pull policy is Never")

type unplugged struct{}

func (unplugged) RoundTrip(*http.Request) (*http.Response, error) { return nil, ErrNotCached }

// A guard keeps requests, redirects and token exchanges off plain HTTP, and gives up on a server that falls silent.
type guard struct {
	next     http.RoundTripper
	patience time.Duration
}

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !isLoopback(request.URL.Host) {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, fmt.Errorf("%s must be reached over HTTPS: plain HTTP is for loopback only", request.URL.Host)
	}
	// An upload is silent for as long as it takes.
	if request.Method != http.MethodGet && request.Method != http.MethodHead {
		return g.next.RoundTrip(request)
	}
	ctx, cancel := context.WithCancelCause(request.Context())
	body := &watchedBody{patience: g.patience, cancel: cancel}
	body.timer = time.AfterFunc(g.patience, func() { cancel(fmt.Errorf("%s sent nothing for %s", request.URL.Host, g.patience)) })
	response, err := g.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		body.release()
		return nil, err
	}
	body.ReadCloser, response.Body = response.Body, body
	return response, nil
}

type watchedBody struct {
	io.ReadCloser
	timer    *time.Timer
	patience time.Duration
	cancel   context.CancelCauseFunc
}

func (b *watchedBody) Read(buffer []byte) (int, error) {
	b.timer.Reset(b.patience)
	return b.ReadCloser.Read(buffer)
}

func (b *watchedBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

func (b *watchedBody) release() {
	b.timer.Stop()
	b.cancel(nil)
}
