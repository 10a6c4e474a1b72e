// Package deployment runs packages in a cluster, each as a Deployment behind a Service.
package deployment

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/runner"
)

const (
	// annotationSpec holds a digest of the spec that the plane last wanted.
	annotationSpec = "monoplane.dev/runtime"
	// annotationAdopted marks a Deployment that still has the spec that Crossplane gave it.
	annotationAdopted = "monoplane.dev/adopted"
)

var kind = appsv1.SchemeGroupVersion.WithKind("Deployment")

// A Runner implements runner.Runner. What it starts outlives the plane.
type Runner struct {
	// Namespace is the plane's.
	Namespace string
	// Config is for listing the Pods there.
	Config *rest.Config

	changed atomic.Pointer[func(kube.Ref)]
	// wakes holds the revisions that are about to be woken.
	wakes sync.Map
}

// OnChange implements runner.Runner.
func (r *Runner) OnChange(changed func(kube.Ref)) { r.changed.Store(&changed) }

// Tidy implements runner.Runner. Logs go with their pods.
func (*Runner) Tidy(context.Context, *kube.Client) error { return nil }

// Close implements runner.Runner.
func (*Runner) Close() {}

// Run implements runner.Runner.
func (r *Runner) Run(ctx context.Context, client *kube.Client, w runner.Workload) (runner.Status, error) {
	if err := w.KeepAccount(ctx, client); err != nil {
		return runner.Status{}, err
	}
	leaving, err := r.remove(ctx, client, func(other *unstructured.Unstructured) bool {
		selector := selectorOf(other)
		if runs(other, w.Revision) {
			return other.GetName() != w.Deployment.Name || other.GetDeletionTimestamp() != nil
		}
		// A revision that has been deleted is no longer there to be stopped.
		return !w.Function && selector[runner.LabelProvider] == w.Package && runner.Stem(selector[runner.LabelRevision]) == runner.Stem(w.Revision.Name)
	})
	if err != nil || leaving != "" {
		return runner.Status{Message: "Waiting for the pods of Deployment " + leaving + " to end"}, err
	}
	if pod, err := r.forerunner(ctx, client, w); err != nil || pod != "" {
		return runner.Status{Message: "Waiting for Pod " + pod + ", which runs the same provider, to end"}, err
	}
	live, err := keepDeployment(ctx, client, w)
	if err != nil {
		return runner.Status{}, err
	}
	if err := keepService(ctx, client, w.Service, live.Spec.Selector.MatchLabels); err != nil {
		return runner.Status{}, err
	}
	status := statusOf(live, w)
	status.Endpoint = fmt.Sprintf("dns:///%s.%s:%d", w.Service.Name, w.Service.Namespace, runner.Port)
	return status, nil
}

// Stop implements runner.Runner.
func (r *Runner) Stop(ctx context.Context, client *kube.Client, revision kube.Ref) (bool, error) {
	leaving, err := r.remove(ctx, client, func(deployment *unstructured.Unstructured) bool { return runs(deployment, revision) })
	if leaving == "" && err == nil && runner.PackageLabel(revision) == runner.LabelProvider {
		leaving, err = r.awaitPod(ctx, revision, func(pod corev1.Pod) bool { return pod.Labels[runner.LabelRevision] == revision.Name })
	}
	return leaving == "" && err == nil, err
}

// remove deletes Deployments so that they stay until their pods have gone, and names one that is still there.
func (r *Runner) remove(ctx context.Context, client *kube.Client, unwanted func(*unstructured.Unstructured) bool) (leaving string, err error) {
	all, err := client.List(ctx, kind, r.Namespace, nil)
	for _, deployment := range all {
		if !unwanted(deployment) {
			continue
		}
		if deployment.GetDeletionTimestamp() == nil {
			if deployment, err = client.Delete(ctx, deployment, metav1.DeletePropagationForeground); err != nil {
				return "", err
			}
		}
		if deployment != nil {
			leaving = deployment.GetName()
		}
	}
	return leaving, err
}

func selectorOf(deployment *unstructured.Unstructured) map[string]string {
	selector, _, _ := unstructured.NestedStringMap(deployment.Object, "spec", "selector", "matchLabels")
	return selector
}

// runs goes by the selector, which can neither change nor be lost in a restore.
func runs(deployment *unstructured.Unstructured, revision kube.Ref) bool {
	selector := selectorOf(deployment)
	return selector[runner.LabelRevision] == revision.Name && selector[runner.PackageLabel(revision)] != ""
}

// keepDeployment leaves one that Crossplane made as it is, until something changes that it would have changed it for.
func keepDeployment(ctx context.Context, client *kube.Client, w runner.Workload) (*appsv1.Deployment, error) {
	desired := w.Deployment.DeepCopy()
	encoded, err := json.Marshal(desired.Spec)
	if err != nil {
		return nil, err
	}
	digest := fmt.Sprintf("%.10x", sha256.Sum256(encoded))
	metav1.SetMetaDataAnnotation(&desired.ObjectMeta, annotationSpec, digest)

	return runner.Keep(ctx, client, desired, func(live *appsv1.Deployment) error {
		if live.Spec.Selector.MatchLabels[runner.LabelRevision] != w.Revision.Name {
			return fmt.Errorf("the name of Deployment %s/%s is taken by one that runs something else; give the runtime config's deploymentTemplate another, or none", live.Namespace, live.Name)
		}
		// A selector cannot change, and older releases of Crossplane put another name in it.
		spec := desired.Spec.DeepCopy()
		spec.Selector, spec.Template.Labels = live.Spec.Selector, labels.Merge(spec.Template.Labels, live.Spec.Selector.MatchLabels)

		last, known := live.Annotations[annotationSpec]
		switch {
		case !known || last == digest && metav1.HasAnnotation(live.ObjectMeta, annotationAdopted):
			metav1.SetMetaDataAnnotation(&live.ObjectMeta, annotationAdopted, "true")
			live.Spec.Replicas = spec.Replicas
		case last != digest || !holds(live.Spec, *spec):
			delete(live.Annotations, annotationAdopted)
			live.Spec = *spec
		}
		return nil
	})
}

func keepService(ctx context.Context, client *kube.Client, desired *corev1.Service, selector map[string]string) error {
	desired = desired.DeepCopy()
	desired.Spec.Selector = maps.Clone(selector)
	_, err := runner.Keep(ctx, client, desired, func(live *corev1.Service) error {
		if live.Spec.Selector[runner.LabelRevision] == "" {
			return fmt.Errorf("the name of Service %s/%s is taken by one that is no package's; install the package under another name", live.Namespace, live.Name)
		}
		live.Spec.Selector = desired.Spec.Selector
		if !slices.ContainsFunc(live.Spec.Ports, func(port corev1.ServicePort) bool { return port.Port == runner.Port }) {
			live.Spec.Ports = desired.Spec.Ports
		}
		return nil
	})
	return err
}

func statusOf(live *appsv1.Deployment, w runner.Workload) runner.Status {
	name := "Deployment " + live.Namespace + "/" + live.Name
	cause := "it is starting"
	for _, condition := range live.Status.Conditions {
		switch {
		case live.Status.ObservedGeneration < live.Generation:
		case condition.Type == appsv1.DeploymentAvailable && condition.Status == corev1.ConditionTrue:
			return runner.Status{Ready: true, Message: "Runs as " + name}
		case condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue:
			cause = condition.Message
		case condition.Type == appsv1.DeploymentProgressing && condition.Status == corev1.ConditionFalse && cause == "it is starting":
			cause = condition.Message
		}
	}
	return runner.Status{Message: fmt.Sprintf("%s is not available: %s. See its pods, and 'monoplane logs %s'", name, cause, w.Package)}
}
