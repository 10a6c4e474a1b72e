package packages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/controller/lock"
	"github.com/monoplane/monoplane/internal/imageconfig"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/xpkg"
)

// recheckInterval is how often the pull policy Always asks where a tag points.
const recheckInterval = time.Minute

// followed are the fields of a package's spec that its current revision has too.
var followed = []string{
	"packagePullPolicy", "packagePullSecrets", "ignoreCrossplaneConstraints", "skipDependencyResolution",
	"commonLabels", "commonAnnotations", "runtimeConfigRef", "controllerConfigRef",
}

// A revision is a stored revision of any kind, in two forms.
type revision struct {
	*pkg.ConfigurationRevision
	object *unstructured.Unstructured
}

// set takes the result of a read or a write.
func (r *revision) set(object *unstructured.Unstructured, err error) error {
	if err != nil {
		return err
	}
	r.object = object
	r.ConfigurationRevision, err = kube.Decode[pkg.ConfigurationRevision](object)
	return err
}

func (w *work) readRevisions(ctx context.Context) error {
	objects, err := w.Client.List(ctx, pkg.RevisionKindOf(w.Ref().Kind), "", map[string]string{pkg.LabelPackage: w.object.Name})
	for _, object := range objects {
		r := &revision{}
		if err := r.set(object, nil); err != nil {
			return err
		}
		w.revisions = append(w.revisions, r)
	}
	w.sortRevisions()
	return err
}

func (w *work) sortRevisions() {
	slices.SortStableFunc(w.revisions, func(a, b *revision) int { return cmp.Compare(a.Spec.Revision, b.Spec.Revision) })
}

// revisionName is Crossplane's, so that its revisions carry on.
func revisionName(packageName, digest string) string {
	_, hex, _ := strings.Cut(digest, ":")
	return xpkg.ObjectName(packageName[:min(len(packageName), 50)] + "-" + hex[:min(len(hex), 12)])
}

// currentRevision finds or makes the revision that spec.package stands for, and brings it in line with the spec.
func (m Manager) currentRevision(ctx context.Context, w *work) (*revision, error) {
	spec := w.object.Spec
	if err := w.checkSpec(); err != nil {
		return nil, loop.Waiting(err)
	}
	if err := lock.CheckUnique(ctx, w.Client, w.Stored(), spec.Package); errors.As(err, new(lock.DuplicateError)) {
		return nil, loop.Waiting(err)
	} else if err != nil {
		return nil, err
	}
	settings, err := imageconfig.For(ctx, w.Client, m.Namespace, spec.Package, spec.PackagePullSecrets)
	if err != nil {
		return nil, err
	}
	current := w.newest(func(r *revision) bool { return r.Spec.Image == spec.Package })
	if current == nil || spec.PackagePullPolicy == pkg.PullAlways {
		switch digest, err := m.resolve(ctx, w, settings); {
		case err == nil:
			current = w.revisionFor(digest)
		case current == nil || loop.IsStale(err):
			return nil, err
		default:
			w.Warn("CannotRecheck", err.Error())
		}
	}
	if current.DeletionTimestamp != nil {
		return nil, loop.Waiting(fmt.Errorf("revision %s is being deleted, and is made again once it is gone", current.Name))
	}
	if err := w.follow(ctx, current); err != nil {
		return nil, err
	}
	w.SetStatus("currentRevision", current.Name)
	w.SetStatus("currentIdentifier", spec.Package)
	w.SetStatus("resolvedPackage", settings.Image)
	settings.Record(w.Status())
	return current, nil
}

func (w *work) checkSpec() error {
	if len(w.object.Name) > validation.LabelValueMaxLength {
		return fmt.Errorf("metadata.name labels the revisions, and so may have at most %d characters; install the package under a shorter name", validation.LabelValueMaxLength)
	}
	if _, err := xpkg.ParseReference(w.object.Spec.Package); err != nil {
		return fmt.Errorf("spec.package: %w", err)
	}
	return nil
}

func (m Manager) resolve(ctx context.Context, w *work, settings *imageconfig.Settings) (digest string, err error) {
	policy := w.object.Spec.PackagePullPolicy
	if policy == pkg.PullAlways {
		w.Poll(recheckInterval)
	}
	if w.Condition(pkg.TypeInstalled).ObservedGeneration != w.object.Generation && w.object.Status.CurrentIdentifier != w.object.Spec.Package {
		// A registry may be slow, and until it answers the conditions would speak of the version before.
		waiting := "Looking up " + settings.Image
		w.SetCondition(crossplane.False(pkg.TypeInstalled, pkg.ReasonUnpacking, waiting))
		w.SetCondition(crossplane.False(pkg.TypeHealthy, pkg.ReasonUnhealthy, waiting))
		if err := w.SaveStatus(ctx); err != nil {
			return "", err
		}
	}
	source := settings.Source(settings.Image)
	w.Slowly(func() {
		if policy != pkg.PullNever {
			if digest, err = m.Packages.Resolve(ctx, source); err == nil || policy == pkg.PullAlways {
				return
			}
		}
		source.Offline = true
		if cached, cacheErr := m.Packages.Digest(ctx, source); cacheErr == nil || policy == pkg.PullNever {
			digest, err = cached, cacheErr
		}
	})
	return digest, settings.Explain(err)
}

// revisionFor returns the revision of a digest, which is not stored yet if it is new.
func (w *work) revisionFor(digest string) *revision {
	name := revisionName(w.object.Name, digest)
	if known := w.newest(func(r *revision) bool { return r.Name == name }); known != nil {
		return known
	}
	fresh := &revision{ConfigurationRevision: &pkg.ConfigurationRevision{}, object: kube.Ref{Kind: pkg.RevisionKindOf(w.Ref().Kind), Name: name}.Empty()}
	fresh.Name, fresh.Spec.DesiredState = name, pkg.StateInactive
	if w.automatic() && len(w.revisions) == 0 {
		fresh.Spec.DesiredState = pkg.StateActive
	}
	fresh.object.SetAnnotations(map[string]string{pkg.AnnotationDigest: digest})
	fresh.object.SetLabels(map[string]string{pkg.LabelPackage: w.object.Name})
	fresh.object.SetFinalizers([]string{pkg.RevisionFinalizer})
	fresh.object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(w.Stored(), w.Ref().Kind)})
	fresh.object.Object["spec"] = map[string]any{"desiredState": fresh.Spec.DesiredState}
	return fresh
}

// follow stores the current revision with the package's settings, as the last in its history.
func (w *work) follow(ctx context.Context, current *revision) error {
	wanted := current.object.DeepCopy()
	spec, _ := wanted.Object["spec"].(map[string]any)
	own, _ := w.Object.Object["spec"].(map[string]any)
	for _, field := range followed {
		if spec[field] = own[field]; own[field] == nil {
			delete(spec, field)
		}
	}
	spec["image"], spec["revision"] = w.object.Spec.Package, max(current.Spec.Revision, 1)
	if other := w.newest(func(r *revision) bool { return r != current }); other != nil && other.Spec.Revision >= current.Spec.Revision {
		spec["revision"] = other.Spec.Revision + 1
	}
	var err error
	switch {
	case current.UID == "":
		if err = current.set(w.Client.Create(ctx, wanted)); err == nil {
			w.revisions = append(w.revisions, current)
		}
	case !reflect.DeepEqual(spec, current.object.Object["spec"]):
		err = current.set(w.Client.Update(ctx, wanted))
	}
	if err != nil {
		return fmt.Errorf("cannot store revision %s: %w", wanted.GetName(), err)
	}
	w.sortRevisions()
	return nil
}
