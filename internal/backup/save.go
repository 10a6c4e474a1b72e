package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"filippo.io/age"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/backup/archive"
	"github.com/monoplane/monoplane/internal/backup/pause"
	"github.com/monoplane/monoplane/internal/datadir"
	"github.com/monoplane/monoplane/internal/version"
)

const (
	pageSize = 500
	// CRDs are large.
	crdPageSize = 50
	// saveTries is how often SaveFile begins.
	saveTries = 3
)

// fleeting are the resources that mean nothing in another plane.
var fleeting = []string{"events", "events.events.k8s.io", "leases.coordination.k8s.io"}

// errOvertaken is for a change to the plane after which a backup has to begin again.
var errOvertaken = errors.New("the plane changed before all was read")

// SaveOptions say what else goes into a backup, and who can read it.
type SaveOptions struct {
	// Dir, if set, is the plane's data directory, whose keys and local files are included.
	Dir datadir.Dir
	// With any Recipients, the backup is encrypted.
	Recipients []age.Recipient
}

// A Summary says what was saved or restored.
type Summary struct {
	Objects, Files int
	// Notes are what the user should know, such as what was left out.
	Notes []string
	// contents is the same for two backups of a plane that has not changed.
	contents string
}

func (s *Summary) note(format string, values ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, values...))
}

type saving struct {
	*Plane
	Summary
	out *archive.Writer
	// revision is that of every object. The first list sets it.
	revision string
}

// SaveFile is Save to a file, which is replaced only by a whole backup.
func (p *Plane) SaveFile(ctx context.Context, path string, options SaveOptions) (summary Summary, err error) {
	for range saveTries {
		err = datadir.Replace(path, func(file io.Writer) (err error) {
			summary, err = p.Save(ctx, file, options)
			return err
		})
		if !errors.Is(err, errOvertaken) {
			break
		}
		if err := p.discover(); err != nil {
			return summary, err
		}
	}
	return summary, err
}

// Save writes a backup of a plane that goes on working. It writes nothing to the plane.
func (p *Plane) Save(ctx context.Context, out io.Writer, options SaveOptions) (_ Summary, err error) {
	if paused, err := pause.Get(ctx, p.typed); err != nil {
		return Summary{}, err
	} else if paused != nil && paused.Phase() != pause.Restored {
		return Summary{}, errors.New("the plane is in the middle of a restore: finish that first")
	}
	s := &saving{Plane: p}
	header := archive.Header{TakenAt: time.Now().UTC().Truncate(time.Second), Release: version.Monoplane(), Mode: p.Mode, Namespace: p.Namespace}
	if s.out, err = archive.NewWriter(out, header, options.Recipients...); err != nil {
		return Summary{}, err
	}
	save := s.saveEverything
	if p.Mode == archive.Cluster {
		save = s.savePlanesPart
	}
	if err := save(ctx); err != nil {
		return Summary{}, err
	}
	if options.Dir != "" {
		if err := s.saveFiles(options.Dir); err != nil {
			return Summary{}, err
		}
	}
	s.contents = s.out.Contents()
	return s.Summary, s.out.Close()
}

func (s *saving) saveEverything(ctx context.Context) error {
	custom, err := s.saveCRDs(ctx, func(*unstructured.Unstructured) bool { return true })
	if err != nil {
		return err
	}
	rest := maps.Clone(s.served)
	delete(rest, crds)
	for _, kind := range custom {
		delete(rest, kind.String())
		if dormant, err := s.isDormant(ctx, kind); err != nil {
			return err
		} else if !dormant {
			rest[kind.String()] = kind
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rest)) {
		if slices.Contains(fleeting, name) {
			continue
		}
		err := s.saveKind(ctx, rest[name], "", func(object *unstructured.Unstructured) bool {
			ofThePause := object.GetNamespace() == pause.Namespace && object.GetName() == pause.Name
			return !ofThePause && object.GetLabels()["kube-aggregator.kubernetes.io/automanaged"] == ""
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// saveCRDs returns the kinds of those that it saved. They come from the CRDs, since discovery is of another moment.
func (s *saving) saveCRDs(ctx context.Context, wanted func(*unstructured.Unstructured) bool) (kinds []kind, err error) {
	err = s.saveKind(ctx, s.served[crds], "", func(crd *unstructured.Unstructured) bool {
		if !wanted(crd) {
			return false
		}
		switch kind, served := readableKind(crd); {
		case !crossplane.ConditionOf(crd.Object, "Established").IsTrue():
		case !served:
			s.note("%s serves no version, so any objects of it are left out", kind)
		default:
			kinds = append(kinds, kind)
		}
		return true
	})
	return kinds, err
}

// isDormant reports whether a kind has been empty since before the revision. Asking for the revision itself would wake it.
func (s *saving) isDormant(ctx context.Context, kind kind) (bool, error) {
	list, err := s.list(ctx, kind, metav1.ListOptions{Limit: 1})
	if err != nil || len(list.Items) > 0 {
		return false, err
	}
	order, err := resourceversion.CompareResourceVersion(list.GetResourceVersion(), s.revision)
	return order <= 0, err
}

// saveKind saves the wanted objects among those that match a label selector.
func (s *saving) saveKind(ctx context.Context, kind kind, selector string, wanted func(*unstructured.Unstructured) bool) error {
	options := metav1.ListOptions{Limit: pageSize, LabelSelector: selector}
	if kind.String() == crds {
		options.Limit = crdPageSize
	}
	if s.revision != "" {
		options.ResourceVersion, options.ResourceVersionMatch = s.revision, metav1.ResourceVersionMatchExact
	}
	for {
		page, err := s.list(ctx, kind, options)
		if err != nil {
			return err
		}
		if s.revision == "" {
			s.revision = page.GetResourceVersion()
		}
		for i := range page.Items {
			if object := &page.Items[i]; wanted(object) {
				s.Objects++
				if err := s.out.AddObject(kind.resource.GroupResource(), object); err != nil {
					return err
				}
			}
		}
		if options.Continue, options.ResourceVersion, options.ResourceVersionMatch = page.GetContinue(), "", ""; options.Continue == "" {
			return nil
		}
	}
}

func (s *saving) list(ctx context.Context, kind kind, options metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	list, err := s.objects.Resource(kind.resource).List(ctx, options)
	switch {
	case apierrors.IsNotFound(err):
		err = fmt.Errorf("%w, and the kind is gone: try again", errOvertaken)
	case apierrors.IsResourceExpired(err) && s.Mode == archive.Cluster:
		err = fmt.Errorf("%w, and the cluster has dropped its history: try again, from nearer to it", errOvertaken)
	case apierrors.IsResourceExpired(err):
		err = fmt.Errorf("%w, and its history is dropped. If the plane logs \"Writes are refused\", it does that to make room: "+
			"stop it, and back up its --data-dir. Otherwise lengthen its --compaction-interval", errOvertaken)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", kind, err)
	}
	return list, nil
}
