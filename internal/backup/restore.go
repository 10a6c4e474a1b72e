package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/internal/backup/archive"
	"github.com/monoplane/monoplane/internal/backup/pause"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/state"
)

const (
	concurrentWrites = 16
	// mostNamed is how many refused objects an error names.
	mostNamed = 10
)

// A wave is when an object is created.
type wave int

const (
	namespacesWave wave = iota
	// Admission checks Compositions against XRDs, and those against CRDs, and may have reason to refuse what was stored long ago.
	compositionsWave
	definitionsWave
	crdsWave
	mainWave
	// dependentsWave has what needs another object's new UID, or its existence, from the start.
	dependentsWave
	// gatesWave has what can refuse writes. It comes once all else is finished.
	gatesWave
)

func waveOf(object archive.Object) wave {
	switch resource := object.Resource; {
	case resource.GroupResource().String() == namespaces:
		return namespacesWave
	case resource.GroupResource().String() == compositions:
		return compositionsWave
	case resource.GroupResource().String() == definitions:
		return definitionsWave
	case resource.GroupResource().String() == crds:
		return crdsWave
	case slices.Contains([]string{secrets, approvals}, resource.GroupResource().String()), strings.HasSuffix(resource.Resource, "usages"):
		return dependentsWave
	case resource.Group == "admissionregistration.k8s.io", slices.Contains([]string{"resourcequotas", apiServices}, resource.GroupResource().String()):
		return gatesWave
	}
	return mainWave
}

// An item is an object of the backup, and what has become of it.
type item struct {
	archive.Object
	wave wave
	// version is the resourceVersion of what was created. It is empty if the item needs no finishing.
	version string
	// hasStatus says that creating it stored its status too.
	hasStatus bool
	// unfinished is set for a Workspace whose first apply was running.
	unfinished bool
}

func (i *item) resource() string { return i.Resource.GroupResource().String() }

type restoring struct {
	*Plane
	backup *archive.Backup
	items  []*item
	// custom has the backup's CRDs, without their schemas, by name.
	custom map[string]customKind
	// authority is what the plane's own conversion webhook is trusted by, in base64.
	authority string
	// formerSystem is the UID of kube-system, if all that was in that cluster is in the backup.
	formerSystem types.UID

	mu sync.Mutex
	Summary
	// uids leads from the backup's UIDs to the plane's.
	uids map[types.UID]types.UID
}

type customKind struct {
	composite bool
	// version is that of the backup's objects, if it has any.
	version string
}

// Restore fills an empty plane, which it pauses first and leaves paused. After a failure it can be run again.
// Without lists the resources and objects to leave out, as the archive names them.
//
// Objects are created without owners, so the garbage collector has nothing to act on. Once all new UIDs are known, each is
// finished with its owners and references.
func (p *Plane) Restore(ctx context.Context, backup *archive.Backup, without []string) (Summary, error) {
	r := &restoring{Plane: p, backup: backup, custom: map[string]customKind{}, uids: map[types.UID]types.UID{}}
	if err := r.choose(without); err != nil {
		return Summary{}, err
	}
	paused, err := r.pause(ctx)
	if err != nil {
		return Summary{}, err
	}
	for _, step := range []struct {
		from, to pause.Phase
		run      func(context.Context) error
	}{{pause.Writing, pause.Deleting, r.write}, {pause.Deleting, pause.Restored, r.deleteAgain}} {
		if paused.Phase() != step.from {
			continue
		}
		if err = step.run(ctx); err == nil {
			err = paused.Advance(ctx, step.to)
		}
		if err != nil {
			return Summary{}, fmt.Errorf("the restore is unfinished, and the plane stays paused. Run it again once this is put right: %w", err)
		}
	}
	r.Objects = len(r.items)
	slices.Sort(r.Notes)
	return r.Summary, nil
}

func (r *restoring) note(format string, values ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Summary.note(format, values...)
}

// choose picks the items, and refuses a backup that the plane has no kinds for.
func (r *restoring) choose(without []string) error {
	unmatched, versions := slices.Clone(without), map[string]string{}
	for _, object := range r.backup.Objects {
		names := func(pattern string) bool { return strings.HasPrefix(object.String()+"/", pattern+"/") }
		if slices.ContainsFunc(without, names) {
			unmatched = slices.DeleteFunc(unmatched, names)
			continue
		}
		item := &item{Object: object, wave: waveOf(object)}
		if wanted, err := r.wants(item); err != nil {
			return fmt.Errorf("%s: %w", item, err)
		} else if wanted {
			r.items, versions[item.resource()] = append(r.items, item), item.Resource.Version
		}
	}
	if len(unmatched) > 0 {
		return fmt.Errorf("--without %s names nothing in the backup: pass RESOURCE.GROUP, with /NAMESPACE, /NAME or both", unmatched[0])
	}
	var unserved []string
	for _, resource := range slices.Sorted(maps.Keys(versions)) {
		if kind, defined := r.custom[resource]; defined {
			kind.version = versions[resource]
			r.custom[resource] = kind
		} else if !r.serves(resource) {
			unserved = append(unserved, resource)
		}
	}
	if len(unserved) > 0 {
		return fmt.Errorf("the backup has objects of %s, which this plane does not serve: install what does, or leave each out with --without", strings.Join(unserved, ", "))
	}
	return r.findUnfinishedApplies()
}

// wants leaves out what the plane makes again for itself, and what would mean more here than it did there.
func (r *restoring) wants(item *item) (bool, error) {
	moved := item.resource() == secrets && item.Namespace == r.backup.Namespace && r.Namespace != r.backup.Namespace
	if item.resource() == namespaces && item.Name == metav1.NamespaceSystem && r.backup.Mode == archive.Up {
		r.formerSystem = item.UID
	}
	if !moved && !slices.Contains([]string{crds, validatingWebhooks, mutatingWebhooks, clusterRoleBindings}, item.resource()) {
		return true, nil
	}
	object, err := decode(item)
	if err != nil {
		return false, err
	}
	switch item.resource() {
	case crds:
		r.custom[item.Name] = customKind{composite: hasCategory(object, "composite")}
	case secrets:
		// Certificates name their namespace.
		return object.GetLabels()["monoplane.dev/certificate"] == "", nil
	case clusterRoleBindings:
		role := text(object, "roleRef", "name")
		if r.backup.Mode == archive.Up && r.Mode == archive.Cluster && item.Name != role && slices.Contains([]string{"cluster-admin", "admin", "edit", "view"}, role) {
			r.note("%s is left out, since here it would grant %s over a whole cluster", item, role)
			return false, nil
		}
	default:
		// A provider's webhook would refuse every write until the provider runs.
		return custody.Owner(object) == nil, nil
	}
	return true, nil
}

func (r *restoring) pause(ctx context.Context) (*pause.Pause, error) {
	paused, err := pause.Get(ctx, r.typed)
	if err == nil && paused == nil {
		if err = cmp.Or(r.checkEmpty(ctx), r.checkDeletions(ctx)); err == nil {
			paused, err = pause.Begin(ctx, r.typed, r.backup.Checksum)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case paused.Backup() != r.backup.Checksum:
		return nil, errors.New("another backup is being restored into this plane, or has been: go on with that one, or restore into a new plane")
	}
	if err := paused.Publish(ctx); err != nil {
		return nil, err
	}
	return paused, paused.AwaitStop(ctx)
}

// checkEmpty keeps two planes' records from being mixed, and a package's program from running through the pause.
func (r *restoring) checkEmpty(ctx context.Context) error {
	if !r.serves(definitions) {
		return errors.New("this server does not have Monoplane's kinds: install Monoplane there first")
	}
	asked := map[kind]metav1.ListOptions{r.served[secrets]: {FieldSelector: state.RecordSelector}, r.served[definitions]: {Limit: 1}}
	for _, kind := range r.served {
		if kind.acts {
			asked[kind] = metav1.ListOptions{Limit: 1}
		}
	}
	for _, kind := range slices.SortedFunc(maps.Keys(asked), func(a, b kind) int { return strings.Compare(a.String(), b.String()) }) {
		list, err := r.objects.Resource(kind.resource).List(ctx, asked[kind])
		if err != nil {
			return fmt.Errorf("cannot tell whether the plane is empty: %w", err)
		}
		if len(list.Items) > 0 {
			return fmt.Errorf("the plane is in use, since it has %s %s: restore into a new plane", kind.name, list.Items[0].GetName())
		}
	}
	return nil
}

// checkDeletions keeps a deletion that was under way there from taking a namesake here.
func (r *restoring) checkDeletions(ctx context.Context) error {
	for _, item := range r.items {
		if kind, served := r.served[item.resource()]; item.Deleted && served {
			if _, err := r.objects.Resource(kind.resource).Namespace(item.Namespace).Get(ctx, item.Name, metav1.GetOptions{}); err == nil {
				return fmt.Errorf("%s was being deleted, and this plane has its own, which would be deleted too: pass --without %[1]s", item)
			} else if !apierrors.IsNotFound(err) {
				return err
			}
		}
	}
	return nil
}

func (r *restoring) write(ctx context.Context) (err error) {
	if r.authority, err = r.ownAuthority(ctx); err != nil {
		return err
	}
	type step struct {
		from, to wave
		do       func(context.Context, *item) error
	}
	var steps []step
	for wave := namespacesWave; wave < gatesWave; wave++ {
		steps = append(steps, step{wave, wave, r.create})
	}
	// CRDs get their schemas back last.
	steps = append(steps, step{namespacesWave, definitionsWave, r.finish}, step{mainWave, dependentsWave, r.finish}, step{crdsWave, crdsWave, r.finish},
		step{gatesWave, gatesWave, r.create}, step{gatesWave, gatesWave, r.finish})
	for _, step := range steps {
		if err := r.each(ctx, func(i *item) bool { return step.from <= i.wave && i.wave <= step.to }, step.do); err != nil {
			return err
		}
	}
	return nil
}

// each goes on past an item that fails, so that one run names them all.
func (r *restoring) each(ctx context.Context, wanted func(*item) bool, do func(context.Context, *item) error) error {
	var group errgroup.Group
	group.SetLimit(concurrentWrites)
	refusedUntil := time.Now().Add(retryFor)
	failures := make([]error, len(r.items))
	for i, item := range r.items {
		if wanted(item) && ctx.Err() == nil {
			group.Go(func() error {
				if err := retry(ctx, refusedUntil, func() error { return do(ctx, item) }); err != nil {
					failures[i] = fmt.Errorf("  %s: %s", item, err.Error()) // A refusal here is not for want of rights.
				}
				return nil
			})
		}
	}
	_ = group.Wait() // They are in failures.
	failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil })
	if len(failures) == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%d of the objects could not be written (--without leaves one out):\n%w", len(failures), errors.Join(failures[:min(len(failures), mostNamed)]...))
}

func decode(item *item) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	if object.UnmarshalJSON(item.JSON) != nil {
		return nil, errors.New("it cannot be decoded") // The decoder's own error could quote a Secret.
	}
	return object, nil
}
