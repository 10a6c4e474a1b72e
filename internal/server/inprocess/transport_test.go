package inprocess

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
)

func roundTrip(ctx context.Context, t *testing.T, method string, handler http.HandlerFunc) (*http.Response, error) {
	t.Helper()
	request, err := http.NewRequestWithContext(ctx, method, "http://plane.invalid/a?b=c", strings.NewReader("question"))
	if err != nil {
		t.Fatal(err)
	}
	transport := NewTransport()
	go transport.Serve(handler)
	return transport.RoundTrip(request)
}

func TestCarriesARequestButNotItsContextValues(t *testing.T) {
	type key struct{}
	response, err := roundTrip(context.WithValue(t.Context(), key{}, 1), t, http.MethodPost, func(w http.ResponseWriter, r *http.Request) {
		if r.Context().Value(key{}) != nil {
			t.Error("the handler sees the caller's values")
		}
		w.Header().Set("Location", r.RequestURI)
		w.WriteHeader(http.StatusCreated)
		_, _ = io.Copy(w, r.Body)
	})
	if err != nil {
		t.Fatal(err)
	}
	body, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil || response.StatusCode != http.StatusCreated ||
		response.Header.Get("Location") != "/a?b=c" || string(body) != "question" {
		t.Errorf("got %s %v %q, %v", response.Status, response.Header, body, err)
	}
}

func TestAStreamEndsWithItsReader(t *testing.T) {
	for _, how := range []string{"close", "cancel"} {
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan struct{})
		response, err := roundTrip(ctx, t, http.MethodGet, func(w http.ResponseWriter, r *http.Request) {
			defer close(ended)
			_, _ = io.WriteString(w, "x")
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := response.Body.Read(make([]byte, 1)); err != nil {
			t.Fatal(err)
		}
		if how == "cancel" {
			cancel()
			if _, err := io.ReadAll(response.Body); !errors.Is(err, context.Canceled) {
				t.Errorf("a cancelled read got %v", err)
			}
			<-ended
		}
		_ = response.Body.Close()
		<-ended
		cancel()
	}
}

func TestAPanicFailsOnlyItsRequest(t *testing.T) {
	for _, written := range []string{"", "half an answer"} {
		response, err := roundTrip(t.Context(), t, http.MethodGet, func(w http.ResponseWriter, _ *http.Request) {
			if written != "" {
				_, _ = io.WriteString(w, written)
			}
			panic("oops")
		})
		if err == nil {
			_, err = io.ReadAll(response.Body)
			_ = response.Body.Close()
		}
		if err == nil || !strings.Contains(err.Error(), "oops") {
			t.Errorf("after %q: got %v", written, err)
		}
	}
}

func TestRepeatsOnlyReadsThatFoundTheServerBusy(t *testing.T) {
	for method, want := range map[string]int{http.MethodGet: http.StatusOK, http.MethodPost: http.StatusTooManyRequests} {
		calls := 0
		response, err := roundTrip(t.Context(), t, method, func(w http.ResponseWriter, _ *http.Request) {
			if calls++; calls < 3 {
				w.WriteHeader(http.StatusTooManyRequests)
			}
		})
		if err != nil || response.StatusCode != want {
			t.Fatalf("%s: got %v, %v", method, response, err)
		}
		_ = response.Body.Close()
	}
}
