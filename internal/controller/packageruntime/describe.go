package packageruntime

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/catalog/trust"
	"github.com/monoplane/monoplane/internal/imageconfig"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/runner"
)

// defaultConfig is the one runtime config that need not exist.
const defaultConfig = "default"

// disowning reports whether the garbage collector is deleting whatever the revision owns.
func (r revision) disowning() bool {
	return slices.Contains(r.Finalizers, metav1.FinalizerDeleteDependents)
}

func (r reconciler) describe(ctx context.Context, subject revision, certificate string) (runner.Workload, error) {
	client, namespace, name := subject.pass.Client, r.certificates.Namespace, subject.packageName()
	settings, err := imageconfig.For(ctx, client, namespace, subject.Spec.Image, subject.Spec.PackagePullSecrets)
	if err != nil {
		return runner.Workload{}, err
	}
	configName := defaultConfig
	if reference := subject.Spec.RuntimeConfigRef; reference != nil {
		configName = reference.Name
	}
	config, err := runtimeConfig(ctx, client, cmp.Or(settings.RuntimeConfig, configName, defaultConfig))
	if err != nil {
		return runner.Workload{}, err
	}
	// The digest makes sure that what runs is what was accepted, wherever the tag has moved.
	tagged, _, _ := strings.Cut(cmp.Or(subject.Status.ResolvedImage, settings.Image), "@")
	image := tagged + "@" + subject.Status.Digest
	if other := subject.Status.RuntimeImage; other != "" {
		if settings, err = imageconfig.For(ctx, client, namespace, other, subject.Spec.PackagePullSecrets); err != nil {
			return runner.Workload{}, err
		}
		image = settings.Image
	}
	workload := runner.Describe(runner.Revision{
		Ref: subject.pass.Ref(), UID: subject.UID, Package: name, Namespace: namespace, Disowning: subject.disowning(),
		// A kubelet has a default registry of its own.
		Image: imageconfig.Qualify(image), PullPolicy: subject.Spec.PackagePullPolicy, PullSecrets: settings.PullSecrets,
		ServerSecret: trust.ServerSecret(name), ClientSecret: trust.ClientSecret(name), Certificate: certificate,
		Webhooks: slices.ContainsFunc(subject.Status.ObjectRefs, func(ref pkg.ObjectReference) bool { return strings.HasSuffix(ref.Kind, "WebhookConfiguration") }),
	}, config)
	workload.Image = settings.Source(workload.Container().Image)
	workload.Image.Offline = workload.Container().ImagePullPolicy == pkg.PullNever
	return workload, nil
}

func runtimeConfig(ctx context.Context, client *kube.Client, name string) (*v1beta1.DeploymentRuntimeConfig, error) {
	ref := kube.Ref{Kind: v1beta1.DeploymentRuntimeConfigGroupVersionKind, Name: name}
	object, err := client.Get(ctx, ref)
	if object == nil && err == nil && name != defaultConfig {
		err = loop.Waiting(fmt.Errorf("%s does not exist; create it, or name another in the package's runtimeConfigRef", ref))
	}
	if object == nil {
		return nil, err
	}
	config, err := kube.Decode[v1beta1.DeploymentRuntimeConfig](object)
	if err != nil {
		return nil, loop.Waiting(fmt.Errorf("%w; correct its deploymentTemplate", err))
	}
	return config, nil
}
