// Package cronoperation makes the Operations that each CronOperation's schedule calls for. Call Start once.
package cronoperation

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	ops "github.com/monoplane/monoplane/api/ops/v1alpha1"
	"github.com/monoplane/monoplane/internal/controller/operation/series"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

const (
	typeScheduling = "Scheduling"
	reasonActive   = "ScheduleActive"
	reasonInvalid  = "ScheduleInvalid"

	// longestSleep is how often the clock is read, since timers stand still while a machine is suspended.
	longestSleep = time.Minute
)

// Start runs the controller until the context ends or stop is called.
func Start(ctx context.Context, client *kube.Client, log *slog.Logger) (stop func()) {
	return loop.Start(ctx, client, log, loop.Spec{Name: "cronoperation", Kind: ops.CronOperationGroupVersionKind, Synced: true, Reconcile: reconcile}).Stop
}

func reconcile(ctx context.Context, pass *loop.Pass) error {
	owner, err := kube.Decode[ops.CronOperation](pass.Object)
	if err != nil {
		return err
	}
	operations, err := series.Load(ctx, pass, ops.LabelCronOperation, owner.Spec.SeriesSpec)
	if err != nil {
		return err
	}
	schedule, invalid := parseSchedule(owner.Spec.Schedule, time.Now())
	if invalid != nil {
		pass.SetCondition(crossplane.False(typeScheduling, reasonInvalid, invalid.Error()))
		if err := operations.Finish(ctx); err != nil {
			return err
		}
		return loop.Waiting(loop.WithReason(reasonInvalid, invalid))
	}
	pass.SetCondition(crossplane.True(typeScheduling, reasonActive))
	return errors.Join(startDue(ctx, pass, owner, schedule, operations), operations.Finish(ctx))
}

func startDue(ctx context.Context, pass *loop.Pass, owner *ops.CronOperation, schedule schedule, operations *series.Series) error {
	since, now := owner.CreationTimestamp.Time, time.Now()
	if last := owner.Status.LastScheduleTime; last != nil {
		since = last.Time
	}
	due, next := schedule.around(since, now)
	pass.After(min(next.Sub(now), longestSleep))

	switch deadline := owner.Spec.StartingDeadlineSeconds; {
	case due.IsZero():
		return nil
	case deadline != nil && now.Unix()-due.Unix() > *deadline:
		pass.Warn("MissedSchedule", fmt.Sprintf("The Operation due at %s is skipped, as it could not start within spec.startingDeadlineSeconds", due.UTC().Format(time.RFC3339)))
		return nil
	case operations.Blocked():
		return nil
	}
	draft := operations.Draft(strconv.FormatInt(due.Unix(), 10))
	return operations.Start(ctx, draft, due, func(*unstructured.Unstructured) bool { return true })
}
