package cluster

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// deploymentName is that of the chart's Deployment.
const deploymentName = "monoplane"

// Drain scales the replicas to zero, and returns once they have ended. The chart does this before it is uninstalled,
// since Helm would take their rights away while the leader still has external changes to record.
func Drain(ctx context.Context, config *rest.Config, namespace string) error {
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	deployment, err := client.AppsV1().Deployments(namespace).Patch(ctx, deploymentName, types.MergePatchType, []byte(`{"spec":{"replicas":0}}`), metav1.PatchOptions{})
	if err != nil {
		return unlessNotFound(fmt.Errorf("cannot scale down the Deployment %s/%s: %w", namespace, deploymentName, err))
	}
	running := metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(deployment.Spec.Selector), FieldSelector: "status.phase=Running"}
	return wait.PollUntilContextCancel(ctx, 500*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		pods, err := client.CoreV1().Pods(namespace).List(ctx, running)
		return err == nil && len(pods.Items) == 0, err
	})
}
