package helm

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"helm.sh/helm/v4/pkg/action"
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
	p := r.Parameters
	actions, err := actionsIn(c, p.Namespace)
	if err != nil {
		return external.Result{}, external.NothingCreated(err)
	}
	loaded, err := fetchChart(ctx, r)
	if err != nil {
		return external.Result{}, external.NothingCreated(err)
	}
	install := action.NewInstall(actions)
	install.ReleaseName, install.Namespace, install.CreateNamespace = r.ExternalName, p.Namespace, !p.SkipCreateNamespace
	install.Labels, install.PostRenderer, install.SkipCRDs = p.labels(), p.postRenderer(), p.SkipCRDs
	install.TakeOwnership, install.ForceConflicts, install.WaitStrategy = p.TakeOwnership, p.SSAForceConflicts, p.waiting()
	install.Timeout, _ = p.timeout()
	// Replacing is for a release that was uninstalled with its history kept, but Helm would also replace a failed one.
	last, err := lastRevision(actions, r.ExternalName)
	if install.Replace = true; last != nil || err != nil {
		return external.Result{}, external.NothingCreated(cmp.Or(err, driver.ErrReleaseExists))
	}
	_, failure := install.RunWithContext(ctx, loaded, p.Merged)
	if failure != nil {
		taken := errors.Is(failure, driver.ErrReleaseExists) || strings.Contains(failure.Error(), "cannot reuse a name")
		if last, err := lastRevision(actions, r.ExternalName); taken || last == nil && err == nil {
			return external.Result{}, external.NothingCreated(failure)
		}
	}
	return memory{}.after(p, failure), failure
}

func (releases) Update(ctx context.Context, c *cluster.Cluster, r resource, _ external.Diff) (external.Result, error) {
	p := r.Parameters
	remembered, wrong := external.Recall[memory](r.Private)
	actions, err := actionsIn(c, p.Namespace)
	if err := cmp.Or(wrong, err); err != nil {
		return external.Result{}, err
	}
	loaded, err := fetchChart(ctx, r)
	if err != nil {
		return external.Result{}, err
	}
	if err := settle(actions, r, remembered); err != nil {
		return remembered.after(p, err), err
	}
	upgrade := action.NewUpgrade(actions)
	upgrade.Namespace, upgrade.ResetValues, upgrade.MaxHistory = p.Namespace, true, p.history()
	upgrade.Labels, upgrade.PostRenderer, upgrade.SkipCRDs = p.labels(), p.postRenderer(), p.SkipCRDs
	upgrade.TakeOwnership, upgrade.WaitStrategy = p.TakeOwnership && !remembered.OwnershipTaken, p.waiting()
	upgrade.Timeout, _ = p.timeout()
	if upgrade.ForceConflicts = p.SSAForceConflicts; upgrade.ForceConflicts {
		upgrade.ServerSideApply = "true"
	}
	_, err = upgrade.RunWithContext(ctx, r.ExternalName, loaded, p.Merged)
	return remembered.after(p, err), err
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
	actions, err := actionsIn(c, r.Parameters.Namespace)
	if err != nil {
		return err
	}
	uninstall := action.NewUninstall(actions)
	uninstall.IgnoreNotFound, uninstall.DeletionPropagation, uninstall.WaitStrategy = true, "background", r.Parameters.waiting()
	uninstall.Timeout, _ = r.Parameters.timeout()
	_, err = uninstall.Run(r.ExternalName)
	return err
}
