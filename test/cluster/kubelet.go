package cluster

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

const nodeName = "stand-in"

// A kubelet runs every Pod of the cluster, and so stands in for the scheduler too.
type kubelet struct {
	*network
	client                   kubernetes.Interface
	dir, bubblewrap, apiPort string

	// names are the mounts through which Pods look up names.
	names []string

	mu       sync.Mutex
	pods     map[types.UID]*pod
	programs map[string]string
	stopped  bool
}

func (k *kubelet) start(ctx context.Context, caches informers.SharedInformerFactory) (stop func(), err error) {
	k.pods, k.programs = map[types.UID]*pod{}, map[string]string{}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	stop = func() {
		k.mu.Lock()
		k.stopped = true
		k.mu.Unlock()
		cancel()
		running.Wait()
	}
	if _, err := k.client.CoreV1().Nodes().Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: nodeName}}, metav1.CreateOptions{}); err != nil {
		return stop, err
	}
	if k.names, err = k.keepHosts(caches, k.dir); err != nil {
		return stop, err
	}
	notice := func(object any, gone bool) {
		spec, ok := object.(*corev1.Pod)
		k.mu.Lock()
		defer k.mu.Unlock()
		if !ok || k.stopped {
			return
		}
		p := k.pods[spec.UID]
		if p == nil {
			p = k.newPod(ctx, spec)
			k.pods[spec.UID] = p
			running.Go(func() { p.run(ctx) })
		}
		if gone || spec.DeletionTimestamp != nil {
			p.terminate()
		}
	}
	_, err = caches.Core().V1().Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { notice(object, false) },
		UpdateFunc: func(_, object any) { notice(object, false) },
		DeleteFunc: func(object any) { notice(object, true) },
	})
	caches.Start(ctx.Done())
	caches.WaitForCacheSync(ctx.Done())
	return stop, err
}

// Provide makes an image exist, whose only content, and entry point, is a static program on this machine.
func (k *kubelet) Provide(image, program string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.programs[image] = program
}

// matching returns the Pods, past and present, whose NAMESPACE/NAME starts with the prefix.
func (k *kubelet) matching(prefix string) []*pod {
	k.mu.Lock()
	defer k.mu.Unlock()
	all := slices.SortedFunc(maps.Values(k.pods), func(a, b *pod) int { return strings.Compare(a.String(), b.String()) })
	return slices.DeleteFunc(all, func(p *pod) bool { return !strings.HasPrefix(p.String(), prefix) })
}

// Logs returns all that was printed by the Pods, past and present, whose NAMESPACE/NAME starts with the prefix.
// It keeps the last bytes of each, up to a limit, or all if that is zero.
func (k *kubelet) Logs(prefix string, limit int) string {
	var all strings.Builder
	for _, p := range k.matching(prefix) {
		text, _ := os.ReadFile(filepath.Join(p.dir, "log")) // There is none before the first start.
		if limit > 0 {
			text = text[max(0, len(text)-limit):]
		}
		fmt.Fprintf(&all, "--- %s\n%s", p, text)
	}
	return all.String()
}

// Signal sends a signal to the process of the Pod NAMESPACE/NAME. One that ends is started again.
func (k *kubelet) Signal(name string, signal syscall.Signal) error {
	for _, p := range k.matching(name) {
		if process := p.process.Load(); p.String() == name && process != nil {
			return process.Signal(signal)
		}
	}
	return fmt.Errorf("the Pod %s has no process", name)
}
