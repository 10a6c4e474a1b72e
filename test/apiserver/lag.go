package apiserver

import (
	"net/http"
	"testing"

	"github.com/monoplane/monoplane/internal/kube"
)

// heldWatches keeps watches from beginning until it is released.
type heldWatches struct {
	http.RoundTripper
	released chan struct{}
}

func (h heldWatches) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Query().Has("watch") {
		select {
		case <-h.released:
		case <-r.Context().Done():
		}
	}
	return h.RoundTripper.RoundTrip(r)
}

// LaggingClient returns a client whose cache hears of no other writer, after a kind's first list, until it is released.
func LaggingClient(t testing.TB) (client *kube.Client, release func()) {
	t.Helper()
	lagging, released := Config(), make(chan struct{})
	lagging.Wrap(func(next http.RoundTripper) http.RoundTripper { return heldWatches{next, released} })
	client = Must(kube.New(lagging))(t)
	t.Cleanup(client.Close)
	return client, func() { close(released) }
}
