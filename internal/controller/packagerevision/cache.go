package packagerevision

import (
	"context"
	"log/slog"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/imageconfig"
	"github.com/monoplane/monoplane/internal/kube"
)

// sweepInterval is how often the cache is swept, and how long an image stays after its last use.
const sweepInterval = time.Hour

func (c Controller) keepCacheSmall(ctx context.Context, client *kube.Client, log *slog.Logger) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(sweepInterval):
		}
		keep, err := c.imagesInUse(ctx, client)
		if err == nil {
			err = c.Packages.Prune(ctx, keep, sweepInterval)
		}
		if err != nil && ctx.Err() == nil {
			log.Warn("Cannot remove unused packages from the cache", "err", err)
		}
	}
}

// imagesInUse returns the digests of all revisions, and the other images that their programs may run from.
func (c Controller) imagesInUse(ctx context.Context, client *kube.Client) (keep []string, err error) {
	var images []string
	for _, kind := range pkg.Kinds() {
		revisions, err := client.List(ctx, pkg.RevisionKindOf(kind), "", nil)
		if err != nil {
			return nil, err
		}
		for _, revision := range revisions {
			image, _, _ := unstructured.NestedString(revision.Object, "status", "runtimeImage")
			keep, images = append(keep, revision.GetAnnotations()[pkg.AnnotationDigest]), append(images, image)
		}
	}
	configs, err := client.List(ctx, v1beta1.DeploymentRuntimeConfigGroupVersionKind, "", nil)
	if err != nil {
		return nil, err
	}
	for _, config := range configs {
		containers, _, _ := unstructured.NestedSlice(config.Object, "spec", "deploymentTemplate", "spec", "template", "spec", "containers")
		for _, item := range containers {
			container, _ := item.(map[string]any)
			image, _ := container["image"].(string)
			images = append(images, image)
		}
	}
	for _, image := range images {
		if image == "" {
			continue
		}
		settings, err := imageconfig.For(ctx, client, c.Namespace, image, nil)
		if err != nil {
			return nil, err
		}
		keep = append(keep, image, settings.Image)
	}
	return keep, nil
}
