package lock

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/imageconfig"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/solve"
	"github.com/monoplane/monoplane/internal/xpkg/substitute"
)

// An index is the solver's view of the registries, for one pass.
type index struct {
	Controller
	ctx     context.Context
	client  *kube.Client
	answers *answers
	members []*member
	held    map[string]*member
	entries []v1beta1.LockPackage
}

func isSubstituted(d solve.Dependency) bool {
	return substitute.Version(d.Kind, d.Source, []string{d.Constraint}, nil) != ""
}

// checkFree keeps the solver off a source that someone has already chosen a version of, and off a name that is taken.
func (x *index) checkFree(kind, source string) error {
	holder := x.held[source]
	for _, m := range x.members {
		switch wanted := sourceOf(m.Spec.Package) == source; {
		case wanted && holder == nil, m == holder && !m.settled():
			cause := crossplane.ConditionOf(m.object.Object, pkg.TypeInstalled).Message
			return fmt.Errorf("%s is not installed yet: %s", kube.RefOf(m.object), cmp.Or(cause, "it has just been made"))
		case holder == nil && m.Kind == kind && m.Name == nameFor(source):
			return fmt.Errorf("its name is taken by %s, which is %s; install it yourself under another name", kube.RefOf(m.object), m.Spec.Package)
		}
	}
	return nil
}

// substitutes heeds the annotations of the package that holds the source, which may turn a substitute down.
func (x *index) substitutes(p solve.Package) (bool, error) {
	pulled, err := PulledProviders(x.ctx, x.client)
	wanted := substitute.Package{Kind: p.Kind, Reference: p.String(), Pulled: pulled}
	if holder := x.held[p.Source]; holder != nil {
		wanted.Annotations = holder.Annotations
	}
	decision, _ := substitute.Decide(wanted) // The package itself reports a bad annotation.
	return decision.Substitute != nil, err
}

// Tags implements solve.Index.
func (x *index) Tags(wanted []solve.Dependency) ([]string, error) {
	kind, source := wanted[0].Kind, wanted[0].Source
	if err := x.checkFree(kind, source); err != nil {
		return nil, err
	}
	constraints := make([]string, len(wanted))
	for i, d := range wanted {
		constraints[i] = d.Constraint
	}
	if tag := substitute.Version(kind, source, constraints, nil); tag != "" {
		if builtIn, err := x.substitutes(solve.Package{Kind: kind, Source: source, Tag: tag}); builtIn || err != nil {
			return []string{tag}, err
		}
	}
	settings, err := x.settings(source, source)
	if err != nil {
		return nil, err
	}
	got := x.answers.get(question("tags", settings, ""), func(ctx context.Context) answer {
		tags, err := x.Packages.Tags(ctx, settings.Source(settings.Image))
		return answer{tags: tags, err: err}
	})
	return got.tags, settings.Explain(got.err)
}

// Load implements solve.Index. What an image says of its dependencies counts only once its signature has passed.
func (x *index) Load(p solve.Package) (solve.Package, error) {
	if err := x.checkFree(p.Kind, p.Source); err != nil {
		return p, err
	}
	if builtIn, err := x.substitutes(p); builtIn || err != nil {
		return p, err
	}
	settings, err := x.settings(p.Source, p.String())
	if err != nil {
		return p, err
	}
	verification, err := settings.Verification(x.ctx, x.client)
	if err != nil {
		return p, err
	}
	got := x.answers.get(question("package", settings, verification.Hash), func(ctx context.Context) answer {
		digest, err := x.Packages.Resolve(ctx, settings.Source(settings.Image))
		if err == nil {
			err = verification.Check(ctx, x.Packages, settings.At(digest))
		}
		if err != nil {
			return answer{err: err}
		}
		pulled, err := x.Packages.Pull(ctx, settings.At(digest))
		if err != nil {
			return answer{err: err}
		}
		return answer{meta: pulled.Meta}
	})
	if got.err != nil {
		return p, settings.Explain(got.err)
	}
	if string(got.meta.Kind) != p.Kind {
		return p, fmt.Errorf("it is a %s, and is asked for as a %s; correct spec.dependsOn", got.meta.Kind, p.Kind)
	}
	for _, d := range got.meta.Dependencies {
		p.Dependencies = append(p.Dependencies, dependencyOn(x.entries, string(d.Kind), d.Package, d.Version))
	}
	return p, nil
}

// settings has the pull Secrets of the package that holds the source, if one does.
func (x *index) settings(source, reference string) (*imageconfig.Settings, error) {
	var spec pkg.ProviderSpec
	if holder := x.held[source]; holder != nil {
		spec = holder.Spec
	}
	return imageconfig.For(x.ctx, x.client, x.Namespace, reference, spec.PackagePullSecrets)
}

// question differs with the credentials, so that a corrected Secret is tried at once.
func question(what string, settings *imageconfig.Settings, verification string) string {
	return fmt.Sprintf("%s %s %s %x", what, settings.Image, verification, sha256.Sum256(fmt.Append(nil, settings.DockerConfigs)))
}
