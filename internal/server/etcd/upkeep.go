package etcd

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/server/v3/storage/mvcc"
	"go.etcd.io/etcd/server/v3/storage/schema"

	"github.com/monoplane/monoplane/internal/datadir"
)

const (
	// upkeepInterval is how soon a lack of room is noticed. A look reads only counters.
	upkeepInterval = 2 * time.Second
	// worthDefragmenting is the least that must be gained, since every request waits meanwhile.
	worthDefragmenting = 16 << 20
)

// A keeper gives room back.
type keeper struct {
	*Server
	logger *slog.Logger
	// full is the lack of room that was last logged.
	full string
	// compacted is the revision up to which this dropped history.
	compacted    int64
	defragmented time.Time
}

func (s *Server) startUpkeep(ctx context.Context, logger *slog.Logger) error {
	s.backend.Store(new(s.etcd.Server.Backend()))
	// An earlier release left the limit to etcd, whose alarm outlasts its cause.
	for _, alarm := range s.etcd.Server.Alarms() {
		if alarm.GetAlarm() == etcdserverpb.AlarmType_NOSPACE {
			lift := &etcdserverpb.AlarmRequest{Action: etcdserverpb.AlarmRequest_DEACTIVATE, MemberID: alarm.GetMemberID(), Alarm: alarm.GetAlarm()}
			if _, err := s.etcd.Server.Alarm(ctx, lift); err != nil {
				return err
			}
		}
	}
	ctx, s.stopUpkeep = context.WithCancel(context.WithoutCancel(ctx))
	k := &keeper{Server: s, logger: logger}
	s.upkeep.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(min(upkeepInterval, s.options.CompactionInterval)):
			}
			if err := k.look(ctx); err != nil && ctx.Err() == nil {
				logger.Warn("Cannot free room in the database", "err", err)
			}
		}
	})
	return nil
}

func (k *keeper) look(ctx context.Context) error {
	defer k.report()
	if k.Room(Delete) != nil {
		return nil // Even tidying up writes.
	}
	if k.Room(Create) != nil {
		if err := k.dropHistory(ctx); err != nil {
			return err
		}
	}
	database := k.etcd.Server.Backend()
	size, used := database.Size(), database.SizeInUse()
	if !shouldDefragment(size, used, datadir.FreeBytes(k.folder)) || time.Since(k.defragmented) < k.options.CompactionInterval {
		return nil
	}
	k.defragmented = time.Now()
	if err := k.etcd.Server.Defragment(); err != nil {
		return err
	}
	k.logger.Debug("Defragmented the database", "before", size, "after", database.Size(), "took", time.Since(k.defragmented))
	return nil
}

// shouldDefragment wants most of the file to be free pages, and room for a copy of the others.
func shouldDefragment(size, used, free int64) bool {
	return size-used > max(used, worthDefragmenting) && free-reserves[Delete] > used
}

// dropHistory does not wait for the API server's turn. Its watches are up to date, and any that is not lists again.
func (k *keeper) dropHistory(ctx context.Context) error {
	revision := k.etcd.Server.KV().Rev()
	if revision == k.compacted {
		return nil
	}
	_, err := k.etcd.Server.Compact(ctx, &etcdserverpb.CompactionRequest{Revision: revision, Physical: true})
	if err != nil && !errors.Is(err, mvcc.ErrCompacted) {
		return err
	}
	k.compacted = revision
	// Pages count as free only some commits later, and no commit comes while writes are refused. These change nothing.
	database := k.etcd.Server.Backend()
	for range 3 {
		batch := database.BatchTx()
		batch.LockOutsideApply()
		batch.UnsafeCreateBucket(schema.Key)
		batch.Unlock()
		database.ForceCommit()
	}
	return nil
}

func (k *keeper) report() {
	var full string
	if err := k.Room(Create); err != nil {
		full = err.Error()
	}
	switch full {
	case k.full:
	case "":
		k.logger.Info("There is room again, and writes go on")
	default:
		k.logger.Error("Writes are refused", "err", full, "folder", k.folder)
	}
	k.full = full
}
