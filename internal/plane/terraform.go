package plane

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/controller/terraformprovider"
)

func (p *Plane) newTerraformProviders() *terraformprovider.Controller {
	return terraformprovider.New(p.options.Logger, terraformprovider.Options{
		Installer: p.options.Plugins, InstallCRDs: p.installCRDs, Run: p.runProvider,
	})
}

// Activate asks for a kind that is not served, and names the provider that is going to serve it, if any.
func (p *Plane) Activate(kind schema.GroupKind) (provider string) { return p.terraform.Activate(kind) }
