// Package seed applies a set of manifests to a plane in whatever order they come, as `monoplane up -f` does.
//
// An object whose kind or namespace does not exist waits for it. One that is refused is reported with its file and
// line, and holds up no other. One that is already as its manifest says is not written.
package seed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/gather"
	"github.com/monoplane/monoplane/internal/manifest"
)

const (
	firstPause = 20 * time.Millisecond
	// settlingPause is the longest pause while the plane's start is held up.
	settlingPause = 250 * time.Millisecond
	longestPause  = 2 * time.Second
	// settling is how long after the last success a refusal or a wait is put down to controllers that are
	// still catching up, say with an XRD that adds a field. Only after that is it reported.
	settling = 3 * time.Second
)

// An item is a manifest that has not been applied yet.
type item struct {
	manifest.Document
	// obstacle is the outcome of the last try, and reported the last obstacle that the user was told of.
	obstacle error
	reported string
}

func (i *item) String() string {
	return i.Object.GetKind() + " " + strings.TrimPrefix(i.Object.GetNamespace()+"/"+i.Object.GetName(), "/")
}

type seeder struct {
	applier                    *applier
	logger                     *slog.Logger
	changed, unchanged, failed int
	// defined holds the kinds of the XRDs and CRDs that have been applied.
	defined []schema.GroupKind
}

// Apply returns once every manifest is applied or refused and the kinds that they define are served, or the context ends.
// The record file remembers, from one start to the next, what was applied.
// It calls stalled, perhaps many times, once all that is left has been reported as waiting.
func Apply(ctx context.Context, config *rest.Config, manifests manifest.Set, recordFile string, activate gather.Activator, logger *slog.Logger, stalled func()) error {
	applier, err := newApplier(config, recordFile, activate)
	if err != nil {
		return err
	}
	s := &seeder{applier: applier, logger: logger}
	for _, problem := range manifests.Problems {
		s.failed++
		logger.Error("Cannot read " + problem.Error())
	}
	pending := ordered(s.distinct(manifests.Documents))
	progressed, pause := time.Now(), firstPause
	for {
		before := len(pending)
		pending = s.tryAll(ctx, pending)
		if len(pending) < before {
			progressed, pause = time.Now(), firstPause
		}
		settled := ctx.Err() == nil && time.Since(progressed) > settling
		if settled {
			pending = slices.DeleteFunc(pending, s.report)
		}
		// A definition that is not valid never has its kinds served, and says why in its own conditions.
		if len(pending) == 0 && (settled || applier.serves(s.defined)) {
			logger.Info("Applied manifests", "changed", s.changed, "unchanged", s.unchanged, "failed", s.failed)
			return applier.record.save()
		}
		longest := settlingPause
		if settled {
			longest = longestPause
			stalled()
		}
		select {
		case <-ctx.Done():
			return applier.record.save()
		case <-time.After(pause):
			pause = min(2*pause, longest)
		}
	}
}

// distinct keeps the last manifest of each object, as applying them all in turn would.
func (s *seeder) distinct(documents []manifest.Document) []*item {
	var items []*item
	seen := map[string]*item{}
	for _, document := range documents {
		next := &item{Document: document}
		next.Object = next.Object.DeepCopy()
		key := next.Object.GroupVersionKind().Group + " " + next.String()
		switch earlier := seen[key]; {
		case DescribesPackage(next.Object):
		case next.Object.GetName() == "":
			next.obstacle = errors.New("metadata.name is missing, or is not text")
			s.report(next)
		case earlier != nil:
			s.logger.Warn(fmt.Sprintf("%s: %s replaces the one at %s", next.Position, next, earlier.Position))
			*earlier = *next
		default:
			seen[key] = next
			items = append(items, next)
		}
	}
	return items
}

func ordered(items []*item) []*item {
	slices.SortStableFunc(items, func(a, b *item) int { return cmp.Compare(Rank(a.Object), Rank(b.Object)) })
	return items
}

// tryAll returns the items that could not be applied.
func (s *seeder) tryAll(ctx context.Context, items []*item) []*item {
	s.applier.mapper.Reset()
	return slices.DeleteFunc(items, func(i *item) bool {
		var changed bool
		if changed, i.obstacle = s.applier.apply(ctx, i.Object); i.obstacle != nil {
			return false
		}
		s.defined = append(s.defined, definedBy(i.Object)...)
		if changed {
			s.changed++
		} else {
			s.unchanged++
		}
		if i.reported != "" {
			s.logger.Info(fmt.Sprintf("%s: %s is applied", i.Position, i))
		}
		return true
	})
}

// report tells the user of an item's obstacle, once, and returns whether to give the item up.
func (s *seeder) report(i *item) bool {
	if !errors.As(i.obstacle, new(waitError)) {
		s.failed++
		s.logger.Error(fmt.Sprintf("Cannot apply %s: %s: %v", i.Position, i, i.obstacle))
		return true
	}
	if i.reported != i.obstacle.Error() {
		i.reported = i.obstacle.Error()
		s.logger.Warn(fmt.Sprintf("%s: %s is waiting for %v", i.Position, i, i.obstacle))
	}
	return false
}
