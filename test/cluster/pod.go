package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

const (
	probePeriod  = 200 * time.Millisecond
	volumePeriod = 3 * time.Second
	restartDelay = time.Second
)

// A pod is the life of one Pod on the node.
type pod struct {
	*kubelet
	spec                  *corev1.Pod
	container             corev1.Container
	dir, reported, listen string
	// wanted ends when the Pod is deleted.
	wanted    context.Context
	terminate context.CancelFunc
	process   atomic.Pointer[os.Process]
	token     []byte
	status    corev1.ContainerStatus
}

func (k *kubelet) newPod(ctx context.Context, spec *corev1.Pod) *pod {
	p := &pod{kubelet: k, spec: spec, container: spec.Spec.Containers[0], dir: filepath.Join(k.dir, string(spec.UID))}
	p.status = corev1.ContainerStatus{Name: p.container.Name, Image: p.container.Image}
	p.reported, p.listen = k.NewAddress()
	p.wanted, p.terminate = context.WithCancel(ctx)
	return p
}

func (p *pod) String() string { return p.spec.Namespace + "/" + p.spec.Name }

// run ignores the errors of writes to the Pod, which may have been removed at any time.
func (p *pod) run(ctx context.Context) {
	pods := p.client.CoreV1().Pods(p.spec.Namespace)
	_ = pods.Bind(ctx, &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: p.spec.Name}, Target: corev1.ObjectReference{Name: nodeName}}, metav1.CreateOptions{})
	for p.wanted.Err() == nil {
		code, err := p.runOnce(ctx)
		p.status.Ready = false
		ended := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: int32(code), FinishedAt: metav1.Now()}}
		switch policy := p.spec.Spec.RestartPolicy; {
		case err != nil:
			p.status.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CreateContainerError", Message: err.Error()}}
			if errors.Is(err, errPull) {
				p.status.State.Waiting.Reason = "ErrImagePull"
			}
			p.report(ctx, corev1.PodPending)
		case p.wanted.Err() != nil || policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure && code == 0:
			p.status.State = ended
			p.report(ctx, map[bool]corev1.PodPhase{true: corev1.PodSucceeded, false: corev1.PodFailed}[code == 0])
			<-p.wanted.Done()
		default:
			p.status.State, p.status.LastTerminationState = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}, ended
			p.status.RestartCount++
			p.report(ctx, corev1.PodRunning)
		}
		select {
		case <-p.wanted.Done():
		case <-time.After(restartDelay):
		}
	}
	_ = pods.Delete(ctx, p.spec.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(p.spec.UID))})
}

// runOnce returns the container's exit status, or why it could not be started.
func (p *pod) runOnce(ctx context.Context) (int, error) {
	process, exited, err := p.launch(ctx)
	if err != nil {
		return 0, err
	}
	p.process.Store(process)
	defer p.process.Store(nil)
	p.status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}}
	p.report(ctx, corev1.PodRunning)

	probes, volumes := time.NewTicker(probePeriod), time.NewTicker(volumePeriod)
	defer probes.Stop()
	defer volumes.Stop()
	deleted, stopped := p.wanted.Done(), ctx.Done()
	var term, kill <-chan time.Time
	for {
		select {
		case code := <-exited:
			return code, nil
		case <-probes.C:
			// A Pod stays ready until it ends, so that a loaded machine does not take it out of its Service.
			if !p.status.Ready && p.passes(ctx, p.container.StartupProbe) && p.passes(ctx, p.container.ReadinessProbe) && p.passes(ctx, p.container.LivenessProbe) {
				p.status.Ready = true
				p.report(ctx, corev1.PodRunning)
			}
		case <-volumes.C:
			_, _ = p.mounts(ctx) // What cannot be read keeps its last content.
		case <-deleted:
			var pause int64
			if hooks := p.container.Lifecycle; hooks != nil && hooks.PreStop != nil && hooks.PreStop.Sleep != nil {
				pause = hooks.PreStop.Sleep.Seconds
			}
			deleted, term = nil, time.After(time.Duration(pause)*time.Second)
			kill = time.After(time.Duration(ptr.Deref(p.spec.Spec.TerminationGracePeriodSeconds, 30)) * time.Second)
		case <-term:
			_ = process.Signal(syscall.SIGTERM) // It may have just ended.
		case <-kill:
			_ = process.Kill()
		case <-stopped:
			stopped, kill = nil, time.After(0)
		}
	}
}

// passes takes a probe that is not plain HTTP for a test of whether its port is open.
func (p *pod) passes(ctx context.Context, probe *corev1.Probe) bool {
	var port intstr.IntOrString
	switch {
	case probe == nil || probe.Exec != nil:
		return true
	case probe.HTTPGet != nil:
		port = probe.HTTPGet.Port
	case probe.TCPSocket != nil:
		port = probe.TCPSocket.Port
	case probe.GRPC != nil:
		port = intstr.FromInt32(probe.GRPC.Port)
	}
	for _, named := range p.container.Ports {
		if port.Type == intstr.String && named.Name == port.StrVal {
			port = intstr.FromInt32(named.ContainerPort)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	address := net.JoinHostPort(p.listen, strconv.Itoa(port.IntValue()))
	if probe.HTTPGet == nil || probe.HTTPGet.Scheme == corev1.URISchemeHTTPS {
		connection, err := p.Dial(ctx, "tcp", address)
		return err == nil && connection.Close() == nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+probe.HTTPGet.Path, nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode < http.StatusBadRequest
}

func (p *pod) report(ctx context.Context, phase corev1.PodPhase) {
	ready := map[bool]corev1.ConditionStatus{true: corev1.ConditionTrue, false: corev1.ConditionFalse}[p.status.Ready]
	patch, _ := json.Marshal(map[string]corev1.PodStatus{"status": { // Nothing in it can fail to be encoded.
		Phase: phase, PodIP: p.reported, PodIPs: []corev1.PodIP{{IP: p.reported}}, ContainerStatuses: []corev1.ContainerStatus{p.status},
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: ready, LastTransitionTime: metav1.Now()}},
	}})
	_, _ = p.client.CoreV1().Pods(p.spec.Namespace).Patch(ctx, p.spec.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
}
