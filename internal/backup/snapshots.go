package backup

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"filippo.io/age"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/datadir"
)

const (
	snapshotSuffix = ".backup"
	// settle keeps a snapshot that is overdue from slowing a start, and one that failed from being tried at once.
	settle = 5 * time.Minute
	// spare is the free space below which the disk is left to the database.
	spare = 256 << 20
)

// Snapshots are backups that a plane takes of itself, into its data directory.
type Snapshots struct {
	// Keep is how many there are at most. With 0, none is taken.
	Keep     int
	Interval time.Duration
	// With any Recipients, they are encrypted.
	Recipients []age.Recipient
}

// Run takes them until the context ends.
func (s Snapshots) Run(ctx context.Context, config *rest.Config, dir datadir.Dir, log *slog.Logger) {
	if s.Keep == 0 {
		return
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(time.Until(lastSnapshotTime(dir).Add(s.Interval)), min(s.Interval, settle))):
		}
		if err := s.take(ctx, config, dir, log); err != nil && ctx.Err() == nil {
			log.Error("Cannot take a snapshot", "err", err)
		}
	}
}

// snapshotsIn returns their paths, oldest first.
func snapshotsIn(dir datadir.Dir) []string {
	entries, _ := os.ReadDir(dir.Snapshots()) // Then there are none.
	var paths []string
	for _, entry := range entries {
		stamp, _, _ := strings.Cut(entry.Name(), "-")
		if _, err := time.Parse(datadir.Stamp, stamp); err == nil && strings.HasSuffix(entry.Name(), snapshotSuffix) {
			paths = append(paths, filepath.Join(dir.Snapshots(), entry.Name()))
		}
	}
	return paths
}

// lastSnapshotTime is that at which the newest was last found current, or else the directory was made.
func lastSnapshotTime(dir datadir.Dir) time.Time {
	if paths := snapshotsIn(dir); len(paths) > 0 {
		if info, err := os.Stat(paths[len(paths)-1]); err == nil && info.ModTime().Before(time.Now()) {
			return info.ModTime()
		}
	}
	return dir.Created()
}

// take names a snapshot after its time and its contents, and drops one that has the same as the last: a quiet day
// must not push out those from before a mistake.
func (s Snapshots) take(ctx context.Context, config *rest.Config, dir datadir.Dir, log *slog.Logger) error {
	// Also removes what a crash left.
	staging := filepath.Join(dir.Snapshots(), ".unfinished")
	if err := errors.Join(os.RemoveAll(staging), os.MkdirAll(staging, 0o700)); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	if free := datadir.FreeBytes(staging); free < spare {
		return fmt.Errorf("the disk has only %s free, which is left to the database", datadir.Size(free))
	}
	plane, err := Connect(ctx, config)
	if err != nil {
		return err
	}
	now, taken := time.Now(), filepath.Join(staging, "snapshot")
	summary, err := plane.SaveFile(ctx, taken, SaveOptions{Dir: dir, Recipients: s.Recipients})
	if err != nil {
		return err
	}
	paths, ending := snapshotsIn(dir), fmt.Sprintf("-%s%s", s.mark(summary), snapshotSuffix)
	if len(paths) > 0 && strings.HasSuffix(paths[len(paths)-1], ending) {
		err = os.Chtimes(paths[len(paths)-1], now, now)
	} else {
		paths = append(paths, filepath.Join(dir.Snapshots(), now.UTC().Format(datadir.Stamp)+ending))
		err = datadir.Rename(taken, paths[len(paths)-1])
		for _, note := range summary.Notes {
			log.Warn("A snapshot is not complete", "note", note)
		}
	}
	if err != nil {
		return err
	}
	for _, path := range paths[:max(0, len(paths)-s.Keep)] {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

// mark differs if the contents do, or who can read them.
func (s Snapshots) mark(summary Summary) string {
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, summary.contents, s.Recipients)))
}
