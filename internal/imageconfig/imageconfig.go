// Package imageconfig says how a package's reference is to be pulled, verified and run.
//
// For applies the ImageConfigs and pull Secrets to a reference. It reads through the caller's client, so a pass is run
// again when any of them changes.
package imageconfig

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apiextensions "github.com/monoplane/monoplane/api/apiextensions/v1"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/xpkg"
	"github.com/monoplane/monoplane/internal/xpkg/credentials"
)

// Settings are what applies to one reference.
type Settings struct {
	// Image is the reference to pull.
	Image string
	// PullSecrets names the package's own Secrets and the ImageConfig's. DockerConfigs is the content of those that can be used.
	PullSecrets   []string
	DockerConfigs [][]byte
	// RuntimeConfig, if set, names the DeploymentRuntimeConfig to use in place of the package's.
	RuntimeConfig string
	// Applied lists the ImageConfigs that had a say.
	Applied []pkg.ImageConfigReference

	namespace string
	verifier  *v1beta1.ImageConfig
	// unusable says what is wrong with pull Secrets. That matters only if a pull then fails.
	unusable []string
}

// For returns the settings for a reference. Secrets are read from the namespace.
func For(ctx context.Context, client *kube.Client, namespace, image string, pullSecrets []apiextensions.NameReference) (*Settings, error) {
	objects, err := client.List(ctx, v1beta1.ImageConfigGroupVersionKind, "", nil)
	if err != nil {
		return nil, err
	}
	configs := make([]*v1beta1.ImageConfig, len(objects))
	for i, object := range objects {
		if configs[i], err = kube.Decode[v1beta1.ImageConfig](object); err != nil {
			return nil, err
		}
	}
	s := match(configs, image, pullSecrets)
	s.namespace = namespace
	for _, name := range s.PullSecrets {
		ref := kube.SecretRef(namespace, name)
		secret, err := client.Get(ctx, ref)
		if err != nil {
			return nil, err
		}
		if secret == nil {
			s.unusable = append(s.unusable, fmt.Sprintf("the pull %s does not exist", ref))
		} else if config, err := credentials.FromSecret(kube.SecretData(secret)); err != nil {
			s.unusable = append(s.unusable, fmt.Sprintf("the pull %s is not used, as %v", ref, err))
		} else {
			s.DockerConfigs = append(s.DockerConfigs, config)
		}
	}
	return s, nil
}

// match takes configs in the order of their names, which settles a tie.
func match(configs []*v1beta1.ImageConfig, image string, pullSecrets []apiextensions.NameReference) *Settings {
	s := &Settings{Image: image}
	best := func(reason string, has func(v1beta1.ImageConfigSpec) bool) (found *v1beta1.ImageConfig, rest string) {
		for _, config := range configs {
			for _, m := range config.Spec.MatchImages {
				// Leaving out the default registry is no way round a rule.
				for _, spelling := range []string{s.Image, Qualify(s.Image)} {
					if after, matches := strings.CutPrefix(spelling, m.Prefix); matches && has(config.Spec) && (found == nil || len(after) < len(rest)) {
						found, rest = config, after
					}
				}
			}
		}
		if found != nil {
			s.Applied = append(s.Applied, pkg.ImageConfigReference{Name: found.Name, Reason: reason})
		}
		return found, rest
	}
	if config, rest := best(pkg.ImageConfigRewrite, func(spec v1beta1.ImageConfigSpec) bool { return spec.RewriteImage != nil }); config != nil {
		s.Image = config.Spec.RewriteImage.Prefix + rest
	}
	if config, _ := best(pkg.ImageConfigPullSecret, func(spec v1beta1.ImageConfigSpec) bool {
		return spec.Registry != nil && spec.Registry.Authentication != nil
	}); config != nil {
		pullSecrets = append(slices.Clone(pullSecrets), config.Spec.Registry.Authentication.PullSecretRef)
	}
	for _, secret := range pullSecrets {
		if !slices.Contains(s.PullSecrets, secret.Name) {
			s.PullSecrets = append(s.PullSecrets, secret.Name)
		}
	}
	s.verifier, _ = best(pkg.ImageConfigVerify, func(spec v1beta1.ImageConfigSpec) bool { return spec.Verification != nil })
	if config, _ := best(pkg.ImageConfigRuntime, func(spec v1beta1.ImageConfigSpec) bool {
		return spec.Runtime != nil && spec.Runtime.ConfigRef != nil
	}); config != nil {
		s.RuntimeConfig = config.Spec.Runtime.ConfigRef.Name
	}
	return s
}

// Source returns a reference, which is the Image or another in its repository, with the credentials.
func (s *Settings) Source(reference string) xpkg.Source {
	return xpkg.Source{Reference: reference, PullSecrets: s.DockerConfigs}
}

// At returns the Source of one digest in the Image's repository.
func (s *Settings) At(digest string) xpkg.Source {
	repository, _, _ := Split(s.Image)
	return s.Source(repository + "@" + digest)
}

// Explain adds to the error of a pull what is wrong with the pull Secrets, if anything is.
func (s *Settings) Explain(err error) error {
	if err == nil || len(s.unusable) == 0 {
		return err
	}
	return fmt.Errorf("%w; %s", err, strings.Join(s.unusable, "; "))
}

// Record notes in the status of a package or revision which ImageConfigs had a say.
func (s *Settings) Record(status map[string]any) {
	const field = "appliedImageConfigRefs"
	delete(status, field)
	for _, applied := range s.Applied {
		earlier, _ := status[field].([]any)
		status[field] = append(earlier, map[string]any{"name": applied.Name, "reason": applied.Reason})
	}
}
