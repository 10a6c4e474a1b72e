package composite

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/gather"
)

// nestingRecheck stands in for following the ancestors, each of whose changes would wake a whole level.
const nestingRecheck = time.Minute

// limitNesting refuses to make composite resources past the limits. Those that exist are kept, and updated.
func (w *work) limitNesting(ctx context.Context, outcome *compose.Outcome) error {
	if !slices.ContainsFunc(outcome.Children, creates) {
		return nil
	}
	client, own := w.Client.Untracked(), compose.Level{Composite: w.Object}
	var fresh []int
	for i, child := range outcome.Children {
		if child.Action != compose.Apply {
			continue
		}
		if nests, err := gather.Nests(ctx, client, child.Desired.GroupVersionKind().GroupKind()); err != nil {
			return err
		} else if !nests {
			continue
		}
		if own.Nested++; creates(child) {
			fresh = append(fresh, i)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	line, err := gather.Ancestors(ctx, client, w.Object)
	if err != nil {
		return fmt.Errorf("cannot tell how deep it is nested: %w", err)
	}
	line = append(line, own)
	excess := compose.CheckNesting(line)
	for _, i := range fresh {
		if err := cmp.Or(compose.CheckNotAbove(line, outcome.Children[i].Desired), excess); err != nil {
			outcome.Refuse(i, err.Error())
			outcome.Children[i].Cause = cause.Of(err)
			w.After(nestingRecheck)
		}
	}
	return nil
}
