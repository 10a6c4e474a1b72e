package helm

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"helm.sh/helm/v4/pkg/action"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/kube"
	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage/driver"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/cluster"
)

const defaultMaxHistory = 20

func (p parameters) waiting() kube.WaitStrategy {
	if p.Wait {
		return kube.StatusWatcherStrategy
	}
	return kube.HookOnlyStrategy
}

func (p parameters) history() int { return int(*cmp.Or(p.MaxHistory, new(int32(defaultMaxHistory)))) }

// after returns the private state that a try leaves.
func (m memory) after(p parameters, failure error) external.Result {
	if failure == nil || m.Input != p.input() {
		m.Input, m.Failures = p.input(), 0
	}
	if failure != nil {
		m.Failures++
	}
	m.OwnershipTaken = m.OwnershipTaken || failure == nil && p.TakeOwnership
	return external.Result{Private: external.Remember(m)}
}

func (releases) Create(ctx context.Context, c *cluster.Cluster, r resource) (external.Result, error) {
	actions, err := actionsIn(c.Config, r.Parameters.Namespace)
	if err != nil {
		return external.Result{}, external.NothingCreated(err)
	}
	result := inChild(ctx, c, verbInstall, r, chartLimits)
	failure := result.err()
	if failure != nil {
		if last, err := lastRevision(actions, r.ExternalName); result.Untried || result.Taken || last == nil && err == nil {
			return external.Result{}, external.NothingCreated(failure)
		}
	}
	return memory{}.after(r.Parameters, failure), failure
}

// Rehearse implements external.Rehearser.
func (releases) Rehearse(ctx context.Context, c *cluster.Cluster, _, successor resource) error {
	return inChild(ctx, c, verbRehearse, successor, chartLimits).err()
}

func (releases) Update(ctx context.Context, c *cluster.Cluster, r resource, _ external.Diff) (external.Result, error) {
	remembered, err := external.Recall[memory](r.Private)
	if err != nil {
		return external.Result{}, err
	}
	result := inChild(ctx, c, verbUpgrade, r, chartLimits)
	if result.Untried {
		return external.Result{}, result.err()
	}
	return remembered.after(r.Parameters, result.err()), result.err()
}

// do runs in the child.
func (j job) do(ctx context.Context) outcome {
	actions, err := actionsIn(relayed(j.Socket), j.Resource.Parameters.Namespace)
	if err != nil {
		return failed(err, true)
	}
	loaded, err := fetchChart(ctx, j.Resource)
	if err != nil {
		return failed(err, true)
	}
	if j.Verb == verbUpgrade {
		return failed(upgrade(ctx, actions, j.Resource, loaded), false)
	}
	return install(ctx, actions, j.Resource, loaded, j.Verb == verbRehearse)
}

func install(ctx context.Context, actions *action.Configuration, r resource, loaded *chart.Chart, rehearsal bool) outcome {
	p := r.Parameters
	run := action.NewInstall(actions)
	run.ReleaseName, run.Namespace, run.CreateNamespace = r.ExternalName, p.Namespace, !p.SkipCreateNamespace
	run.Labels, run.PostRenderer, run.SkipCRDs = p.labels(), p.postRenderer(), p.SkipCRDs
	run.TakeOwnership, run.ForceConflicts, run.WaitStrategy = p.TakeOwnership, p.SSAForceConflicts, p.waiting()
	run.Timeout, _ = p.timeout()
	// Replacing is for a release that was uninstalled with its history kept, but Helm would also replace a failed one.
	run.Replace = true
	if rehearsal {
		run.DryRunStrategy, run.TakeOwnership = action.DryRunServer, true // The former release may still hold the same objects.
	} else if last, err := lastRevision(actions, r.ExternalName); last != nil || err != nil {
		return failed(cmp.Or(err, driver.ErrReleaseExists), true)
	}
	_, err := run.RunWithContext(ctx, loaded, p.Merged)
	result := failed(err, false)
	result.Taken = errors.Is(err, driver.ErrReleaseExists) || strings.Contains(result.Failure, "cannot reuse a name")
	return result
}

func upgrade(ctx context.Context, actions *action.Configuration, r resource, loaded *chart.Chart) error {
	p := r.Parameters
	remembered, _ := external.Recall[memory](r.Private) // Update has checked it.
	if err := settle(actions, r, remembered); err != nil {
		return err
	}
	run := action.NewUpgrade(actions)
	run.Namespace, run.ResetValues, run.MaxHistory = p.Namespace, true, p.history()
	run.Labels, run.PostRenderer, run.SkipCRDs = p.labels(), p.postRenderer(), p.SkipCRDs
	run.TakeOwnership, run.WaitStrategy = p.TakeOwnership && !remembered.OwnershipTaken, p.waiting()
	run.Timeout, _ = p.timeout()
	if run.ForceConflicts = p.SSAForceConflicts; run.ForceConflicts {
		run.ServerSideApply = "true"
	}
	_, err := run.RunWithContext(ctx, r.ExternalName, loaded, p.Merged)
	return err
}

// settle ends a revision that was cut short, and rolls a failed one back before the same input is tried again.
func settle(actions *action.Configuration, r resource, remembered memory) error {
	last, err := lastRevision(actions, r.ExternalName)
	if last == nil || last.Info.Status == common.StatusDeployed {
		return err
	}
	if last.Info.Status != common.StatusFailed {
		last.SetStatus(common.StatusFailed, "Cut short while "+last.Info.Status.String())
		return actions.Releases.Update(last)
	}
	found, err := actions.Releases.Deployed(r.ExternalName)
	deployed, ok := found.(*release.Release)
	if errors.Is(err, driver.ErrNoDeployedReleases) || remembered.Input != r.Parameters.input() {
		return nil
	} else if err != nil || !ok {
		return err
	}
	rollback := action.NewRollback(actions)
	rollback.Version, rollback.MaxHistory, rollback.WaitStrategy = deployed.Version, r.Parameters.history(), r.Parameters.waiting()
	rollback.Timeout, _ = r.Parameters.timeout()
	return rollback.Run(r.ExternalName)
}

func (releases) Delete(_ context.Context, c *cluster.Cluster, r resource) error {
	actions, err := actionsIn(c.Config, r.Parameters.Namespace)
	if err != nil {
		return err
	}
	uninstall := action.NewUninstall(actions)
	uninstall.IgnoreNotFound, uninstall.DeletionPropagation, uninstall.WaitStrategy = true, "background", r.Parameters.waiting()
	uninstall.Timeout, _ = r.Parameters.timeout()
	_, err = uninstall.Run(r.ExternalName)
	return err
}
