// Package web serves the dashboard on loopback. It reads a plane with one user's credentials, and writes nothing.
//
// The files in assets are plain ES modules and CSS. Each page opens one stream, on which package view says what to draw.
package web

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"path"
	"strconv"
	"time"

	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/web/inventory"
	"github.com/monoplane/monoplane/internal/web/view"
)

//go:embed assets
var embedded embed.FS

// contentTypes are not left to the machine's own table, which a browser's check of a module could trip over.
var contentTypes = map[string]string{".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}

// Options say where a dashboard listens, and what it covers.
type Options struct {
	// Port is 0 for any free one.
	Port  int
	Scope inventory.Scope
}

// A Dashboard is one that is being served.
type Dashboard struct {
	guard  *guard
	server *http.Server
	stop   context.CancelFunc
}

// Start serves a dashboard until Close. It reads nothing from the plane before a page is opened.
func Start(ctx context.Context, config *rest.Config, options Options) (*Dashboard, error) {
	ctx, stop := context.WithCancel(ctx)
	viewer, err := view.New(ctx, config, options.Scope)
	if err != nil {
		stop()
		return nil, err
	}
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(options.Port)))
	if err != nil {
		stop()
		return nil, fmt.Errorf("cannot serve the dashboard: %w: pass another --port, or 0 for any free one", err)
	}
	d := &Dashboard{guard: newGuard(listener.Addr().String()), stop: stop}
	d.server = &http.Server{
		Handler: d.guard.protect(routes(viewer, d.guard)), ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: 32 << 10,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	go func() { _ = d.server.Serve(listener) }() // It ends with Close.
	return d, nil
}

// Link opens the dashboard. The token is in its fragment, which a browser sends nowhere.
func (d *Dashboard) Link() string { return "http://" + d.guard.address + "/#token=" + d.guard.token }

// Close ends the streams and the watches.
func (d *Dashboard) Close() {
	d.stop()
	_ = d.server.Close() // Nothing is left to do about a listener that fails to close.
}

func routes(v *view.Viewer, g *guard) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /api/overview", stream(v.Status, v.Overview))
	mux.Handle("GET /api/resources", stream(v.Status, v.Resources))
	mux.Handle("GET /api/resource", stream(v.Status, v.Resource))
	mux.Handle("GET /api/approvals", stream(v.Status, v.Approvals))
	mux.Handle("GET /api/apis", stream(v.Status, v.APIs))
	mux.Handle("GET /api/api", stream(v.Status, v.API))
	mux.HandleFunc("GET /token", g.redeem)
	assets, _ := fs.Sub(embedded, "assets") // The name is valid.
	files := http.FileServerFS(assets)
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		if contentType := contentTypes[path.Ext(r.URL.Path)]; contentType != "" {
			w.Header().Set("Content-Type", contentType)
		}
		files.ServeHTTP(w, r)
	})
	return mux
}
