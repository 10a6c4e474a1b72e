package local

import (
	"maps"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/runner"
	"github.com/monoplane/monoplane/internal/runner/logs"
	"github.com/monoplane/monoplane/internal/runner/pod"
)

const (
	providerGrace = 30 * time.Second
	// functionGrace is short because a function has nothing to finish.
	functionGrace = 2 * time.Second
)

// A task is a workload with everything looked up. It is never changed.
type task struct {
	runner.Workload
	pod *pod.Pod
	// account tells the service account from an earlier one of its name, whose tokens are void.
	account types.UID
}

func (t *task) name() logs.Name {
	if t.Function {
		return logs.Name{Kind: logs.Function, Package: t.Package}
	}
	return logs.Name{Kind: logs.Provider, Package: t.Package}
}

// sameProgram reports whether a program that was started for one task can go on for another.
func (t *task) sameProgram(other *task) bool {
	return t.Revision == other.Revision && t.account == other.account && t.Image.Reference == other.Image.Reference &&
		t.port() == other.port() && t.wantsToken() == other.wantsToken() && reflect.DeepEqual(t.pod.Spec(""), other.pod.Spec("")) &&
		maps.Equal(t.Deployment.Spec.Template.Annotations, other.Deployment.Spec.Template.Annotations)
}

// port is the one that the Service leads to.
func (t *task) port() int {
	ports := t.Container().Ports
	i := slices.IndexFunc(ports, func(port corev1.ContainerPort) bool { return port.Name == t.Service.Spec.Ports[0].Name })
	return int(ports[i].ContainerPort)
}

func (t *task) wantsToken() bool {
	wish := t.Deployment.Spec.Template.Spec.AutomountServiceAccountToken
	return wish == nil || *wish
}

func (t *task) grace() time.Duration {
	if seconds := t.Deployment.Spec.Template.Spec.TerminationGracePeriodSeconds; seconds != nil {
		return time.Duration(*seconds) * time.Second
	}
	if t.Function {
		return functionGrace
	}
	return providerGrace
}

// ignoredFields names what a runtime config sets that means something only in a cluster.
func ignoredFields(w runner.Workload) []string {
	spec := w.Configured
	ignored := otherFields(&spec, "", "replicas", "selector", "template")
	for name, metadata := range map[string]metav1.ObjectMeta{"deploymentTemplate.metadata": w.Deployment.ObjectMeta, "serviceTemplate": w.Service.ObjectMeta} {
		if len(metadata.Labels)+len(metadata.Annotations) > 0 {
			ignored = append(ignored, name)
		}
	}
	if spec.Replicas != nil && *spec.Replicas > 1 {
		ignored = append(ignored, "replicas")
	}
	ignored = append(ignored, otherFields(&spec.Template.Spec, "",
		"containers", "volumes", "serviceAccountName", "serviceAccount", "automountServiceAccountToken", "imagePullSecrets", "terminationGracePeriodSeconds")...)
	for _, container := range spec.Template.Spec.Containers {
		if name := "containers[" + container.Name + "]"; container.Name != v1beta1.RuntimeContainer {
			ignored = append(ignored, name)
		} else {
			ignored = append(ignored, otherFields(&container, name+".", "name", "image", "command", "args", "workingDir", "env", "envFrom", "volumeMounts", "ports")...)
		}
	}
	slices.Sort(ignored)
	return ignored
}

// otherFields names the fields of a struct that are set, but for the known ones.
func otherFields[T any](object *T, prefix string, known ...string) (others []string) {
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object) // Kubernetes' own types convert.
	for name, value := range fields {
		if inner, isObject := value.(map[string]any); value != nil && (!isObject || len(inner) > 0) && !slices.Contains(known, name) {
			others = append(others, prefix+name)
		}
	}
	return others
}
