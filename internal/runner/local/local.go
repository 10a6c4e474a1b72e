// Package local runs packages on this machine, each as a supervised program in a sandbox.
//
// New returns the runner.Runner of a plane that has no cluster. Its Resolve stands in for the Services of webhooks.
// StartFunction runs one function for a command that has no plane.
package local

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/runner"
	"github.com/monoplane/monoplane/internal/runner/logs"
	"github.com/monoplane/monoplane/internal/runner/pod"
	"github.com/monoplane/monoplane/internal/runner/sandbox"
	"github.com/monoplane/monoplane/internal/xpkg"
)

// Options are the settings of a Runner.
type Options struct {
	// Dir is a private folder for what programs are given while they run.
	Dir      string
	Logs     logs.Folder
	Packages *xpkg.Client
	Logger   *slog.Logger
}

// API is how programs reach the API server.
type API struct {
	Host, Port string
	// LoopbackOnly says that it listens on no other address.
	LoopbackOnly bool
	// AuthorityFile holds the certificate that it is trusted by.
	AuthorityFile string
	// Accounts issues tokens.
	Accounts corev1client.ServiceAccountsGetter
}

// A Runner implements runner.Runner. Nothing that it starts outlives the process.
type Runner struct {
	options Options
	api     API

	finding  sync.Mutex
	launcher sandbox.Launcher

	mu sync.Mutex
	// instances are those that have not ended, oldest first. Of a package's, all but the last have been told to.
	instances []*instance
	changed   func(kube.Ref)
	closed    bool
}

// New returns a runner, which does nothing until it is given a workload.
func New(options Options) *Runner {
	// A plane that was killed leaves tokens and keys behind. What cannot be removed is tried again at the next start.
	for _, kind := range []string{logs.Provider, logs.Function} {
		_ = removeAll(filepath.Join(options.Dir, kind))
	}
	return &Runner{options: options}
}

// Connect says how programs reach the API server. It comes before the first Run.
func (r *Runner) Connect(api API) { r.api = api }

// Run implements runner.Runner.
func (r *Runner) Run(ctx context.Context, client *kube.Client, w runner.Workload) (runner.Status, error) {
	if err := w.KeepAccount(ctx, client); err != nil {
		return runner.Status{}, err
	}
	ignored := ignoredFields(w)
	if *w.Deployment.Spec.Replicas == 0 {
		stopped, err := r.Stop(ctx, client, w.Revision)
		return runner.Status{Ready: stopped && !w.Function, Message: "Does not run, as the runtime config asks for no replicas", Ignored: ignored}, err
	}
	wanted, err := newTask(ctx, client, w)
	if err != nil {
		return runner.Status{}, err
	}
	status := r.assign(wanted)
	status.Ignored = slices.Concat(ignored, wanted.pod.Ignored)
	return status, nil
}

func newTask(ctx context.Context, client *kube.Client, w runner.Workload) (*task, error) {
	template := w.Deployment.Spec.Template
	template.Namespace, template.Name = w.Deployment.Namespace, w.Deployment.Name
	ref := kube.Ref{Kind: corev1.SchemeGroupVersion.WithKind("ServiceAccount"), Namespace: template.Namespace, Name: template.Spec.ServiceAccountName}
	account, err := client.GetConfirmed(ctx, ref)
	if err != nil {
		return nil, err
	}
	if account == nil {
		return nil, fmt.Errorf("the runtime config names %s, which does not exist; create it", ref)
	}
	resolved, err := pod.Resolve(ctx, client, template)
	if err != nil {
		return nil, fmt.Errorf("cannot apply the runtime config: %w", err)
	}
	return &task{Workload: w, pod: resolved, account: account.GetUID()}, nil
}

// assign hands a task to its package's instance, or to a new one that starts when the last has ended.
func (r *Runner) assign(wanted *task) runner.Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return runner.Status{Message: "The plane is stopping"}
	}
	last := r.latest(wanted.name())
	if last != nil && last.ctx.Err() == nil && last.task.Load().sameProgram(wanted) {
		last.update(wanted)
		return *last.status.Load()
	}
	if last != nil {
		last.cancel()
	}
	next := newInstance(r, wanted)
	r.instances = append(r.instances, next)
	status := *next.status.Load()
	go func() {
		if last != nil {
			<-last.done
		}
		next.supervise()
		r.mu.Lock()
		r.instances = slices.DeleteFunc(r.instances, func(i *instance) bool { return i == next })
		r.mu.Unlock()
		close(next.done)
		r.notify(wanted.Revision)
	}()
	return status
}

func (r *Runner) latest(name logs.Name) *instance {
	for _, instance := range slices.Backward(r.instances) {
		if instance.task.Load().name() == name {
			return instance
		}
	}
	return nil
}

// Stop implements runner.Runner.
func (r *Runner) Stop(_ context.Context, _ *kube.Client, revision kube.Ref) (bool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	stopped := true
	for _, instance := range r.instances {
		if instance.task.Load().Revision == revision {
			instance.cancel()
			stopped = false
		}
	}
	return stopped, nil
}

// Tidy implements runner.Runner.
func (r *Runner) Tidy(ctx context.Context, client *kube.Client) error {
	for kind, revisionKind := range map[string]schema.GroupVersionKind{
		logs.Provider: pkg.ProviderRevisionGroupVersionKind, logs.Function: pkg.FunctionRevisionGroupVersionKind,
	} {
		for _, name := range r.options.Logs.Names(kind) {
			revisions, err := client.List(ctx, revisionKind, "", map[string]string{pkg.LabelPackage: name.Package})
			if err == nil && len(revisions) == 0 {
				err = r.options.Logs.Remove(name)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// OnChange implements runner.Runner.
func (r *Runner) OnChange(changed func(kube.Ref)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.changed, r.closed = changed, r.closed && changed == nil
}

func (r *Runner) notify(revision kube.Ref) {
	r.mu.Lock()
	changed := r.changed
	r.mu.Unlock()
	if changed != nil {
		changed(revision)
	}
}

// Close implements runner.Runner.
func (r *Runner) Close() {
	r.mu.Lock()
	r.closed = true
	instances := slices.Clone(r.instances)
	r.mu.Unlock()
	for _, instance := range instances {
		instance.cancel()
	}
	for _, instance := range instances {
		<-instance.done
	}
}

// Resolve returns the host and port at which a provider's Service answers.
func (r *Runner) Resolve(namespace, name string, port int32) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// The oldest is the one that runs, and it answers while it finishes its work.
	for _, instance := range r.instances {
		if task := instance.task.Load(); !task.Function && task.Package == name && task.Service.Namespace == namespace && port == runner.Port {
			if process := instance.process.Load(); process != nil && process.Address(task.port()) != "" {
				return process.Address(task.port()), nil
			}
			return "", fmt.Errorf("provider %s does not answer webhooks at present: see its conditions", name)
		}
	}
	return "", fmt.Errorf("this plane has no Services but those of running providers, so it cannot reach %s/%s: see the provider's conditions, or give a url instead", namespace, name)
}

// findLauncher asks again after a failure, so that an engine that is started later is found.
func (r *Runner) findLauncher(ctx context.Context) (_ sandbox.Launcher, err error) {
	r.finding.Lock()
	defer r.finding.Unlock()
	if r.launcher == nil {
		r.launcher, err = sandbox.Find(ctx)
	}
	return r.launcher, err
}
