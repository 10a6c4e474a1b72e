package e2e

import (
	"path/filepath"
	"testing"

	"github.com/monoplane/monoplane/test/plugins"
	"github.com/monoplane/monoplane/test/tfregistry"
)

func TestThePageOnTerraformResourcesCanBeFollowed(t *testing.T) {
	t.Parallel()
	dir, postgresql := plugins.Dir(t, "tls"), plugins.Find(t, "postgresql")
	postgresql.Source = "cyrilgdn/postgresql" // Its makers' address, which the packaged build does not use.
	plugins.Link(t, dir, postgresql)
	startPlane(t, "--plugin-dir", dir, "--plugin-mirror", tfregistry.Start(t).Mirror()).follow(t, filepath.Join("docs", "providers", "terraform.md"))
}
