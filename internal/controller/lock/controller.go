package lock

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/solve"
	"github.com/monoplane/monoplane/internal/xpkg"
)

// crossplaneFinalizer is on a Lock that Crossplane made. It guards nothing here, as the Lock is made again.
const crossplaneFinalizer = "lock.pkg.crossplane.io"

// A Controller keeps the Lock.
type Controller struct {
	Packages *xpkg.Client
	// Namespace holds the pull Secrets.
	Namespace string
	// Upgrades and Downgrades are as in solve.Solver.
	Upgrades, Downgrades bool
}

// Start runs the controller until the context ends or stop is called.
func (c Controller) Start(ctx context.Context, client *kube.Client, log *slog.Logger) (stop func()) {
	answers := newAnswers(ctx)
	running := loop.Start(ctx, client, log, loop.Spec{
		Name: "lock", Kind: v1beta1.LockGroupVersionKind, Finalizer: crossplaneFinalizer,
		Reconcile: func(ctx context.Context, pass *loop.Pass) error { return c.reconcile(ctx, pass, answers) },
		Finalize:  func(context.Context, *loop.Pass) (bool, error) { return true, nil },
	})
	answers.notify(func() { running.Wake("", v1beta1.LockName) })
	return func() {
		running.Stop()
		answers.stop()
	}
}

func (c Controller) reconcile(ctx context.Context, pass *loop.Pass, answers *answers) error {
	if pass.Ref() != ref {
		return loop.Waiting(fmt.Errorf("only the Lock named %s is used; delete this one", ref.Name))
	}
	lock, err := kube.Decode[v1beta1.Lock](pass.Object)
	if err != nil {
		return err
	}
	all, err := members(ctx, pass.Client, lock.Packages)
	if err != nil {
		return err
	}
	held := holders(all)
	var entries []v1beta1.LockPackage
	var roots []string
	for _, source := range slices.Sorted(maps.Keys(held)) {
		if entries = append(entries, *held[source].entry); held[source].resolves {
			roots = append(roots, source)
		}
	}
	if err := save(ctx, pass, entries); err != nil {
		return err
	}

	answers.expire()
	index := &index{Controller: c, ctx: ctx, client: pass.Client, answers: answers, members: all, held: held, entries: entries}
	plan := solve.Solver{Index: index, Upgrades: c.Upgrades, Downgrades: c.Downgrades}.Solve(installedIn(entries), roots)
	var failures []error
	for _, change := range plan.Changes {
		failures = append(failures, install(ctx, pass, change, held[change.Source]))
	}
	return report(pass, plan, errors.Join(failures...))
}

func save(ctx context.Context, pass *loop.Pass, entries []v1beta1.LockPackage) error {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&v1beta1.Lock{Packages: entries})
	if err != nil {
		return err
	}
	if pass.Object.Object["packages"] = content["packages"]; len(entries) == 0 {
		delete(pass.Object.Object, "packages")
	}
	return pass.Save(ctx)
}

// install makes a package, or changes the version of the one that holds its source.
func install(ctx context.Context, pass *loop.Pass, change solve.Package, holder *member) (err error) {
	var object *unstructured.Unstructured
	if holder == nil {
		object = kube.Ref{Kind: pkg.GroupVersion.WithKind(change.Kind), Name: nameFor(change.Source)}.Empty()
		object.Object["spec"] = map[string]any{"package": change.String()}
		_, err = pass.Client.Create(ctx, object)
	} else {
		object = holder.object
		_, err = pass.Client.Patch(ctx, kube.RefOf(object), map[string]any{
			"metadata": map[string]any{"resourceVersion": object.GetResourceVersion()}, "spec": map[string]any{"package": change.String()},
		})
	}
	if err != nil {
		return fmt.Errorf("cannot install %s as %s: %w", change, kube.RefOf(object), err)
	}
	pass.Event("InstalledDependency", fmt.Sprintf("Set %s to %s", kube.RefOf(object), change))
	return nil
}

// report gives each package a line of its own, by which its revision finds the cause.
func report(pass *loop.Pass, plan solve.Plan, failure error) error {
	var lines []string
	retry := false
	for _, source := range slices.Sorted(maps.Keys(plan.Problems)) {
		problem := plan.Problems[source]
		if errors.Is(problem, errAsking) {
			// What was said before stands until the registry answers, so that a retry or a restart writes nothing.
			if said := pass.Condition(v1beta1.TypeResolved); said.IsFalse() {
				pass.Undecided()
				return failure
			}
			lines = append(lines, "Asking the registries for the dependencies of "+source)
			continue
		}
		retry = true
		lines = append(lines, source+": "+strings.Join(strings.Fields(problem.Error()), " "))
	}
	for _, change := range plan.Changes {
		lines = append(lines, "Installing "+change.String())
	}
	if failure != nil {
		lines = append(lines, failure.Error())
	}
	if retry {
		pass.After(answerLifetime)
	}
	if len(lines) == 0 {
		pass.SetCondition(crossplane.True(v1beta1.TypeResolved, v1beta1.ReasonResolved))
		return nil
	}
	pass.SetCondition(crossplane.False(v1beta1.TypeResolved, v1beta1.ReasonUnresolved, strings.Join(lines, "\n")))
	return failure
}
