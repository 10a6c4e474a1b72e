package local

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/monoplane/monoplane/internal/runner/sandbox"
)

const (
	// keptOutput is well over shownOutput, so that a secret is whole when it is looked for.
	keptOutput  = 64 << 10
	shownOutput = 1500
	shownLines  = 10
	// shortestSecret keeps a value such as "1" from being struck out wherever it occurs.
	shortestSecret = 4
)

// lastOutput is a writer that remembers the end of what a program printed.
type lastOutput struct {
	mu   sync.Mutex
	text []byte
}

func (l *lastOutput) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.text = append(l.text, data...); len(l.text) > 2*keptOutput {
		l.text = slices.Clone(l.text[len(l.text)-keptOutput:])
	}
	return len(data), nil
}

// explain describes the end of a program.
func (l *lastOutput) explain(process *sandbox.Process, secrets []string) error {
	return fmt.Errorf("the program ended with %s. Its last output: %s", process.Outcome(), cmp.Or(l.lines(secrets), "none"))
}

func (l *lastOutput) lines(secrets []string) string {
	l.mu.Lock()
	text := string(l.text)
	l.mu.Unlock()
	// The longest go first, since one may hold another.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		if len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, "(hidden)")
		}
	}
	lines := strings.Split(strings.TrimSpace(text[max(0, len(text)-shownOutput):]), "\n")
	return strings.Join(lines[max(0, len(lines)-shownLines):], "\n")
}

// speaksTLS asks for more than a connection, which an engine's proxy grants before the program listens.
func speaksTLS(ctx context.Context, address string) bool {
	if address == "" {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	// Nothing is sent or believed here; callers check the certificate.
	dialer := tls.Dialer{Config: &tls.Config{InsecureSkipVerify: true, NextProtos: []string{"h2", "http/1.1"}}}
	connection, err := dialer.DialContext(ctx, "tcp", address)
	if err == nil {
		_ = connection.Close()
		return true
	}
	var refusal *net.OpError
	return errors.As(err, &refusal) && refusal.Op == "remote error"
}
