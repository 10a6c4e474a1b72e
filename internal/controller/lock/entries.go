package lock

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/imageconfig"
	"github.com/monoplane/monoplane/internal/kube"
)

// A member is a Provider, Configuration or Function.
type member struct {
	// Provider has the fields of all three kinds.
	*pkg.Provider
	object *unstructured.Unstructured
	// entry is what the Lock would say of it, and nil until it is installed.
	entry *v1beta1.LockPackage
	// listed says that the Lock had it before this pass.
	listed bool
	// resolves says that its dependencies are to be installed.
	resolves bool
}

// members returns all packages: those that the Lock lists, and then the others by age.
func members(ctx context.Context, client *kube.Client, before []v1beta1.LockPackage) ([]*member, error) {
	var all []*member
	for _, kind := range pkg.Kinds() {
		objects, err := client.List(ctx, kind, "", nil)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			m := &member{object: object}
			if m.Provider, err = kube.Decode[pkg.Provider](object); err != nil {
				return nil, err
			}
			if err := m.describe(ctx, client, before); err != nil {
				return nil, err
			}
			all = append(all, m)
		}
	}
	slices.SortStableFunc(all, func(a, b *member) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), a.CreationTimestamp.Compare(b.CreationTimestamp.Time))
	})
	return all, nil
}

// rank lets a Function that has to run go before one of the same repository that does not.
func (m *member) rank() int {
	rank := 0
	if m.Kind == pkg.FunctionGroupVersionKind.Kind && m.Status.ActiveRevision == "" {
		rank = 2
	}
	if !m.listed {
		rank++
	}
	return rank
}

func (m *member) describe(ctx context.Context, client *kube.Client, before []v1beta1.LockPackage) error {
	// Crossplane records only the current revision.
	name := cmp.Or(m.Status.ActiveRevision, m.Status.CurrentRevision)
	var earlier *v1beta1.LockPackage
	if i := slices.IndexFunc(before, func(entry v1beta1.LockPackage) bool {
		return cmp.Or(entry.Kind, entry.Type) == m.Kind && (entry.InstalledAs == m.Name || entry.Name == name)
	}); i >= 0 {
		earlier = new(before[i])
		earlier.Kind, earlier.InstalledAs = m.Kind, m.Name
	}
	defer func() { m.listed = earlier != nil && m.entry != nil && earlier.Source == m.entry.Source }()

	if name == "" {
		endpoint, _, _ := unstructured.NestedString(m.object.Object, "status", "endpoint")
		if (m.Status.BuiltIn != "" || endpoint != "") && m.Status.CurrentIdentifier != "" {
			m.entry = m.newEntry(m.Name, m.Status.CurrentIdentifier)
		}
		return nil
	}
	object, err := client.Get(ctx, kube.Ref{Kind: pkg.RevisionKindOf(m.object.GroupVersionKind()), Name: name})
	if object == nil || err != nil {
		m.entry = earlier
		return err
	}
	revision, err := kube.Decode[pkg.ConfigurationRevision](object)
	if err != nil {
		return err
	}
	switch active := revision.Spec.DesiredState == pkg.StateActive; {
	case !active && m.Status.ActiveRevision == "":
	case !active || revision.Status.Digest == "":
		// Between two revisions, the package keeps its place.
		m.entry = earlier
	default:
		m.entry = m.newEntry(name, revision.Spec.Image)
		m.resolves = !revision.Spec.SkipDependencyResolution && m.DeletionTimestamp == nil
		for _, d := range revision.Status.Dependencies {
			if !revision.Spec.SkipDependencyResolution {
				m.entry.Dependencies = append(m.entry.Dependencies, v1beta1.Dependency{PackageType: typeOf(d.Kind), Package: d.Package, Constraints: d.Version})
			}
		}
	}
	return nil
}

func typeOf(kind string) v1beta1.PackageType {
	return v1beta1.PackageType{APIVersion: pkg.GroupVersion.String(), Kind: kind, Type: kind}
}

func (m *member) newEntry(name, reference string) *v1beta1.LockPackage {
	source, tag, digest := imageconfig.Split(reference)
	entry := &v1beta1.LockPackage{
		PackageType: typeOf(m.Kind), Name: name, InstalledAs: m.Name, Source: source,
		Version: cmp.Or(digest, tag, "latest"), Dependencies: []v1beta1.Dependency{},
	}
	if digest != "" {
		entry.ResolvedVersion = tag
	}
	return entry
}

// settled reports whether the member's entry is for what its spec asks.
func (m *member) settled() bool {
	wanted := m.newEntry("", m.Spec.Package)
	return m.entry != nil && m.entry.Source == wanted.Source && m.entry.Version == wanted.Version
}

// holders returns the member that has each source's entry.
func holders(all []*member) map[string]*member {
	held := map[string]*member{}
	for _, m := range all {
		if m.entry != nil && held[m.entry.Source] == nil {
			held[m.entry.Source] = m
		}
	}
	return held
}
