package up

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"
)

// A Stopper is what Shutdown needs of a ControlPlane.
type Stopper interface {
	Stop() error
	ExternalChanges() []string
}

// Shutdown stops a control plane, and says which external changes hold it up. A signal ends the wait:
// the process must then exit, and its next start recovers as it would from a crash.
func Shutdown(running Stopper, force <-chan os.Signal, logger *slog.Logger) error {
	stopped := make(chan error, 1)
	go func() { stopped <- running.Stop() }()
	ticker := time.NewTicker(250 * time.Millisecond)
	defer ticker.Stop()
	var reported []string
	for {
		select {
		case err := <-stopped:
			return err
		case <-force:
			if changes := running.ExternalChanges(); len(changes) > 0 {
				return fmt.Errorf("forced to stop in the middle of: %s", strings.Join(changes, "; "))
			}
			return errors.New("forced to stop")
		case <-ticker.C:
			for _, change := range running.ExternalChanges() {
				if !slices.Contains(reported, change) {
					reported = append(reported, change)
					logger.Warn("Waiting for an external change to finish; press Ctrl-C again to stop at once", "change", change)
				}
			}
		}
	}
}
