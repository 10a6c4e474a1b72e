package packagerevision

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/imageconfig"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/xpkg"
)

// accept verifies, pulls and checks the image. A refusal clears status.digest, so that its program is not started;
// a registry that cannot be reached does not.
func (w *work) accept(ctx context.Context) error {
	if w.revision.Status.Digest == "" {
		// An ImageConfig that was applied just before the package must not be missed: it may demand a signature.
		if _, err := w.Client.CatchUp(ctx, v1beta1.ImageConfigGroupVersionKind, ""); err != nil {
			return err
		}
	}
	spec := w.revision.Spec
	settings, err := imageconfig.For(ctx, w.Client, w.Namespace, spec.Image, spec.PackagePullSecrets)
	if err != nil {
		return err
	}
	w.Status()["resolvedImage"] = settings.Image
	settings.Record(w.Status())
	digest, err := w.pin(ctx, settings)
	if err != nil {
		return settings.Explain(err)
	}
	source := w.withPolicy(settings.At(digest))
	signed, err := w.verify(ctx, settings, source)
	if err != nil {
		return settings.Explain(err)
	}
	w.pull = sync.OnceValues(func() (content *xpkg.Package, err error) {
		w.Slowly(func() { content, err = w.Packages.Pull(ctx, source) })
		return content, settings.Explain(err)
	})
	if w.memory.digest != digest {
		content, err := w.pull()
		if err != nil {
			return err
		}
		*w.memory = memory{digest: digest, meta: content.Meta}
	}
	meta := w.memory.meta
	if _, _, pinned := imageconfig.Split(meta.Image); signed && meta.Image != "" && pinned == "" {
		return loop.Waiting(w.distrust(fmt.Errorf("the package runs another image, %s, which its signature does not cover; use a version that holds its own program, or names the image by digest", meta.Image)))
	}
	w.RemoveCondition(pkg.TypeVerified)
	if err := w.check(meta); err != nil {
		delete(w.Status(), "digest")
		return loop.Waiting(err)
	}
	w.describe(meta)
	w.Status()["digest"] = digest
	return w.Save(ctx)
}

func (w *work) withPolicy(source xpkg.Source) xpkg.Source {
	source.Offline = w.revision.Spec.PackagePullPolicy == pkg.PullNever
	return source
}

// pin returns the image's digest. A revision that Crossplane made has only the start of it, in its name.
func (w *work) pin(ctx context.Context, settings *imageconfig.Settings) (digest string, err error) {
	if digest = w.revision.Annotations[pkg.AnnotationDigest]; digest != "" {
		return digest, nil
	}
	if w.Slowly(func() { digest, err = w.Packages.Digest(ctx, w.withPolicy(settings.Source(settings.Image))) }); err != nil {
		return "", err
	}
	// Under the pull policy Never, Crossplane names a revision after something other than its digest.
	start := "sha256:" + w.revision.Name[strings.LastIndex(w.revision.Name, "-")+1:]
	if w.revision.Spec.PackagePullPolicy != pkg.PullNever && !strings.HasPrefix(digest, start) {
		return "", fmt.Errorf("the tag of %s has moved since revision %s was made; set spec.package to the digest that you want, which is %s for the image that it has now",
			settings.Image, w.revision.Name, digest)
	}
	w.Object.SetAnnotations(labels.Merge(w.Object.GetAnnotations(), map[string]string{pkg.AnnotationDigest: digest}))
	return digest, w.Save(ctx)
}

// verify asks again only when the demands have changed. It reports whether there are any.
func (w *work) verify(ctx context.Context, settings *imageconfig.Settings, source xpkg.Source) (signed bool, err error) {
	verification, err := settings.Verification(ctx, w.Client)
	if signed = verification.Hash != ""; err != nil || verification.Hash == w.revision.Status.VerifiedWith {
		return signed, err
	}
	w.Slowly(func() { err = verification.Check(ctx, w.Packages, source) })
	if err != nil && ctx.Err() != nil {
		// A plane that is stopping has learnt nothing of the image.
		return signed, err
	}
	if delete(w.Status(), "verifiedWith"); signed && err == nil {
		w.Status()["verifiedWith"] = verification.Hash
	}
	if err != nil {
		return signed, w.distrust(err)
	}
	return signed, nil
}

// distrust has the program stopped. A missing digest alone does not, as a revision of Crossplane's starts with none.
func (w *work) distrust(cause error) error {
	delete(w.Status(), "digest")
	w.SetCondition(crossplane.False(pkg.TypeVerified, pkg.ReasonVerificationFailed, cause.Error()))
	return cause
}

func (w *work) check(meta xpkg.Meta) error {
	if kind := w.parent.GetKind(); string(meta.Kind) != kind {
		return fmt.Errorf("%s is a %s package, not a %s; install it as a %[2]s", w.revision.Spec.Image, meta.Kind, kind)
	}
	if w.revision.Spec.IgnoreCrossplaneConstraints {
		return nil
	}
	return meta.CheckConstraint()
}

// describe copies to the revision what other controllers need to know of the package.
func (w *work) describe(meta xpkg.Meta) {
	var capabilities, dependencies []any
	for _, capability := range meta.Capabilities {
		capabilities = append(capabilities, capability)
	}
	for _, d := range meta.Dependencies {
		dependencies = append(dependencies, map[string]any{"kind": string(d.Kind), "package": d.Package, "version": d.Version})
	}
	w.SetStatus("capabilities", capabilities)
	w.SetStatus("dependencies", dependencies)
	w.SetStatus("runtimeImage", meta.Image)
	if family := meta.Labels[pkg.LabelProviderFamily]; family != "" {
		w.Object.SetLabels(labels.Merge(w.Object.GetLabels(), map[string]string{pkg.LabelProviderFamily: family}))
	}
}
