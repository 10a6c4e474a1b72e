// Package shutdown waits for a plane to stop, and tells whoever watches what holds it up.
package shutdown

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"
)

// ErrForced means that a second signal came. The process must exit, and its next start recovers as from a crash.
var ErrForced = errors.New("forced to stop")

// Await runs stop, and logs each of the external changes that are under way meanwhile. A signal ends the wait.
func Await(stop func() error, changes func() []string, force <-chan os.Signal, logger *slog.Logger) error {
	stopped := make(chan error, 1)
	go func() { stopped <- stop() }()
	ticker := time.NewTicker(250 * time.Millisecond)
	defer ticker.Stop()
	var reported []string
	for {
		select {
		case err := <-stopped:
			return err
		case <-force:
			if changes := changes(); len(changes) > 0 {
				return fmt.Errorf("%w in the middle of: %s", ErrForced, strings.Join(changes, "; "))
			}
			return ErrForced
		case <-ticker.C:
			for _, change := range changes() {
				if !slices.Contains(reported, change) {
					reported = append(reported, change)
					logger.Warn("Waiting for an external change to finish; press Ctrl-C again to stop at once", "change", change)
				}
			}
		}
	}
}
