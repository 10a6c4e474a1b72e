package deployment

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/runner"
)

// podPause comes between looks at a Pod that is awaited. The plane has no right to watch Pods.
const podPause = time.Second

// forerunner names a Pod of the same provider, under any name, that has outlived its Deployment, while the workload
// has yet to get one. Whoever deletes a Deployment in the background leaves its Pods their grace period.
func (r *Runner) forerunner(ctx context.Context, client *kube.Client, w runner.Workload) (string, error) {
	if w.Function {
		return "", nil
	}
	deployments, err := client.List(ctx, kind, r.Namespace, nil)
	kept := func(revision string) bool {
		return slices.ContainsFunc(deployments, func(deployment *unstructured.Unstructured) bool {
			return deployment.GetDeletionTimestamp() == nil && selectorOf(deployment)[runner.LabelRevision] == revision
		})
	}
	if err != nil || kept(w.Revision.Name) {
		return "", err
	}
	return r.awaitPod(ctx, w.Revision, func(pod corev1.Pod) bool {
		return !kept(pod.Labels[runner.LabelRevision]) && (pod.Labels[runner.LabelProvider] == w.Package ||
			slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return programOf(c.Image) == programOf(w.Container().Image) }))
	})
}

// programOf returns the last part of an image's repository, which a mirror and most forks keep.
func programOf(image string) string {
	tagged, _, _ := strings.Cut(path.Base(image), "@")
	name, _, _ := strings.Cut(tagged, ":")
	return name
}

// awaitPod names a provider's Pod that is picked and may be running. If there is one, the revision is woken to ask again.
func (r *Runner) awaitPod(ctx context.Context, revision kube.Ref, pick func(corev1.Pod) bool) (string, error) {
	core, err := coreclient.NewForConfig(r.Config)
	if err != nil {
		return "", err
	}
	pods, err := core.Pods(r.Namespace).List(ctx, metav1.ListOptions{LabelSelector: runner.LabelProvider, FieldSelector: "status.phase!=Succeeded,status.phase!=Failed"})
	if err != nil {
		return "", fmt.Errorf("cannot tell whether a provider's Pod is left: %w", err)
	}
	i := slices.IndexFunc(pods.Items, pick)
	if i < 0 {
		return "", nil
	}
	if _, due := r.wakes.LoadOrStore(revision, true); !due {
		time.AfterFunc(podPause, func() {
			r.wakes.Delete(revision)
			if changed := r.changed.Load(); changed != nil && *changed != nil {
				(*changed)(revision)
			}
		})
	}
	return r.Namespace + "/" + pods.Items[i].Name, nil
}
