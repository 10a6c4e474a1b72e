package web

import (
	"crypto/rand"
	"crypto/subtle"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// ticketLife is how long a browser has to start.
const ticketLife = 2 * time.Minute

var safetyHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "no-referrer",
	"X-Content-Type-Options":       "nosniff",
}

// A guard lets in only the dashboard's own page, in a browser that was given the link.
// The token is no cookie, since a browser would send that to every port of the machine.
type guard struct {
	address, token string
	ticket         atomic.Pointer[string]
}

func newGuard(address string) *guard { return &guard{address: address, token: rand.Text()} }

func (g *guard) protect(next http.Handler) http.Handler {
	_, port, _ := net.SplitHostPort(g.address) // It is a listener's.
	hosts := []string{g.address, net.JoinHostPort("localhost", port)}
	if port == "80" {
		hosts = append(hosts, "127.0.0.1", "localhost")
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range safetyHeaders {
			w.Header().Set(name, value)
		}
		switch {
		case !slices.Contains(hosts, r.Host):
			http.Error(w, "The dashboard answers only at "+g.address+".", http.StatusForbidden)
		case isForeign(r):
			http.Error(w, "The dashboard answers only its own pages.", http.StatusForbidden)
		case r.Method != http.MethodGet:
			http.Error(w, "The dashboard is read-only.", http.StatusMethodNotAllowed)
		case strings.HasPrefix(r.URL.Path, "/api/") && !bears(r, g.token):
			http.Error(w, "Open the link that 'monoplane ui' printed.", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isForeign reports whether another site's page made a request. Such a page may only link to the first one.
func isForeign(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
		return true
	}
	followsLink := r.Header.Get("Sec-Fetch-Dest") == "document" && r.URL.Path == "/"
	return !followsLink && !slices.Contains([]string{"", "none", "same-origin"}, r.Header.Get("Sec-Fetch-Site"))
}

func bears(r *http.Request, token string) bool {
	return subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) == 1
}

// issueTicket returns a link that works once, and soon. It is for a command line, which other users can read.
func (g *guard) issueTicket() string {
	ticket := new(rand.Text())
	g.ticket.Store(ticket)
	time.AfterFunc(ticketLife, func() { g.ticket.CompareAndSwap(ticket, nil) })
	return "http://" + g.address + "/#ticket=" + *ticket
}

// redeem gives the token for the ticket.
func (g *guard) redeem(w http.ResponseWriter, r *http.Request) {
	if ticket := g.ticket.Load(); ticket == nil || !bears(r, *ticket) || !g.ticket.CompareAndSwap(ticket, nil) {
		http.Error(w, "Open the link that 'monoplane ui' printed.", http.StatusUnauthorized)
		return
	}
	_, _ = io.WriteString(w, g.token) // The browser may have left.
}
