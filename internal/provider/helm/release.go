package helm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"helm.sh/helm/v4/pkg/action"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage/driver"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	helmapi "github.com/monoplane/monoplane/api/helm"
	kubernetesapi "github.com/monoplane/monoplane/api/kubernetes"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/cluster"
)

const (
	// The labels of a revision hold digests of what Helm does not record: where its chart came from, and its patches.
	chartLabel   = "monoplane.dev/chart"
	patchesLabel = "monoplane.dev/patches"

	defaultTimeout = 5 * time.Minute
	// retryPause comes before a failed release is tried again.
	retryPause = 5 * time.Second
)

type (
	resource    = external.Resource[parameters]
	observation = external.Observation[parameters, helmapi.ReleaseObservation]
)

// memory is a Release's private state.
type memory struct {
	// Failures counts the failed tries of the input with the digest Input.
	Input    string `json:"input,omitempty"`
	Failures int32  `json:"failures,omitempty"`
	// OwnershipTaken is set once takeOwnership has been used up.
	OwnershipTaken bool `json:"ownershipTaken,omitempty"`
}

func digest[T any](value T) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(external.Remember(value)))
}

func (p parameters) labels() map[string]string {
	return map[string]string{chartLabel: digest([]string{p.address(), p.Chart.Name, p.Chart.Digest}), patchesLabel: digest(p.Patches)}
}

// input tells a spec that has been tried from one that has not.
func (p parameters) input() string {
	p.RollbackLimit, p.Details = 0, nil
	return digest(p)
}

func (p parameters) timeout() (time.Duration, error) {
	timeout, err := time.ParseDuration(cmp.Or(p.WaitTimeout, defaultTimeout.String()))
	if err != nil || timeout <= 0 {
		return 0, fmt.Errorf("spec.forProvider.waitTimeout is %q: write a time such as 10m", p.WaitTimeout)
	}
	return timeout, nil
}

type releases struct{}

func (releases) Identity(r resource) (string, error) {
	if r.Parameters.Namespace == "" {
		return "", errors.New("spec.forProvider.namespace is required")
	}
	if err := chartutil.ValidateReleaseName(r.ExternalName); err != nil {
		return "", fmt.Errorf("the external name %q: %w", r.ExternalName, err)
	}
	_, err := r.Parameters.timeout()
	if !r.ReadOnly {
		err = cmp.Or(err, r.Parameters.checkChart())
	}
	return "release " + r.Parameters.Namespace + "/" + r.ExternalName, err
}

// lastRevision is nil if the release is not installed.
func lastRevision(actions *action.Configuration, name string) (*release.Release, error) {
	found, err := actions.Releases.Last(name)
	if errors.Is(err, driver.ErrReleaseNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	last, ok := found.(*release.Release)
	if !ok || last.Info == nil || last.Chart == nil || last.Chart.Metadata == nil {
		return nil, errors.New("the release is stored in a format that is not known")
	}
	if last.Info.Status == common.StatusUninstalled {
		return nil, nil
	}
	return last, nil
}

// within stops waiting for a call that takes no context.
func within[T any](ctx context.Context, call func() (T, error)) (result T, err error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return result, ctx.Err()
	}
}

func (releases) Observe(ctx context.Context, c *cluster.Cluster, r resource) (seen observation, err error) {
	p := r.Parameters
	actions, err := actionsIn(c.Config, p.Namespace)
	if err != nil {
		return seen, err
	}
	last, err := within(ctx, func() (*release.Release, error) { return lastRevision(actions, r.ExternalName) })
	if seen.Exists = last != nil; last == nil || r.Deleting {
		return seen, err
	}
	remembered, err := external.Recall[memory](r.Private)
	if err != nil {
		return seen, err
	}
	status, description := last.Info.Status, external.Redact(last.Info.Description, r.Secrets)
	seen.AtProvider = helmapi.ReleaseObservation{
		State: status.String(), ReleaseDescription: description, Revision: last.Version, Version: last.Chart.Metadata.Version, OwnershipTaken: remembered.OwnershipTaken,
	}
	if last.Labels[chartLabel] == p.labels()[chartLabel] {
		seen.AtProvider.Digest = p.Chart.Digest
	}
	if status != common.StatusDeployed {
		seen.Conditions = []crossplane.Condition{crossplane.False(crossplane.TypeReady, crossplane.ReasonUnavailable, "The release is "+status.String()+": "+description)}
		seen.DetailsUnknown = true
		seen.Changes, seen.RenewIn = recovery(p, last, remembered)
		return seen, nil
	}
	if seen.Changes = changes(p, last); p.Chart.URL == "" && p.Chart.Digest == "" && !seen.Changes.Has("chart") {
		seen.LateInit = &parameters{ReleaseParameters: helmapi.ReleaseParameters{Chart: helmapi.Chart{Version: last.Chart.Metadata.Version}}}
	}
	seen.ConnectionDetails, seen.NotReady = details(ctx, c, r)
	seen.DetailsUnknown = seen.NotReady != ""
	return seen, nil
}

// changes takes a release that somebody else installed, and that so has no labels, to be from the same source.
func changes(p parameters, last *release.Release) (diff external.Diff) {
	have, want := last.Chart.Metadata, p.labels()
	source, labelled := last.Labels[chartLabel]
	if labelled && source != want[chartLabel] || !labelled && (p.Chart.Digest != "" || p.Chart.URL == "" && p.Chart.Name != have.Name) {
		diff = append(diff, external.Change{Field: "chart", From: have.Name + " " + have.Version, To: p.address()})
	}
	if !p.urlNamesVersion() && !satisfies(have.Version, p.Chart.Version) {
		diff = append(diff, external.InPlace("chart.version", have.Version, &p.Chart.Version)...)
	}
	if len(last.Config)+len(p.Merged) > 0 && digest(last.Config) != digest(p.Merged) {
		diff = append(diff, external.Sensitive("values")...)
	}
	if cmp.Or(last.Labels[patchesLabel], digest(patches(nil))) != want[patchesLabel] {
		diff = append(diff, external.Sensitive("patchesFrom")...)
	}
	return diff
}

// recovery says whether a release that is not deployed is to be tried again now, or else when to look at it.
func recovery(p parameters, last *release.Release, remembered memory) (external.Diff, time.Duration) {
	again := external.Diff{{Field: "chart", From: last.Info.Status.String(), To: common.StatusDeployed.String()}}
	timeout, _ := p.timeout() // Identity has checked it.
	age := time.Since(last.Info.LastDeployed)
	switch {
	case last.Info.Status.IsPending() && age < 3*timeout:
		// Somebody may be at work on it: the hooks before, the wait and the hooks after each get the timeout.
		return nil, retryPause
	case last.Info.Status.IsPending(), remembered.Input != p.input(), remembered.Failures == 0:
		return again, 0
	case remembered.Failures > p.RollbackLimit:
		return nil, 0
	case age < retryPause:
		return nil, retryPause - age
	}
	return again, 0
}

func details(ctx context.Context, c *cluster.Cluster, r resource) (values map[string][]byte, missing string) {
	wanted := make([]kubernetesapi.ConnectionDetail, len(r.Parameters.Details))
	for i, detail := range r.Parameters.Details {
		wanted[i] = detail.ConnectionDetail
	}
	return c.Details(ctx, wanted, r.Parameters.Namespace, func(i int, in *unstructured.Unstructured) error {
		owner := in.GetAnnotations()
		if r.Parameters.Details[i].SkipPartOfReleaseCheck ||
			owner["meta.helm.sh/release-name"] == r.ExternalName && owner["meta.helm.sh/release-namespace"] == r.Parameters.Namespace {
			return nil
		}
		return fmt.Errorf("%s %s is not part of the release: name another, or set skipPartOfReleaseCheck", in.GetKind(), in.GetName())
	})
}
