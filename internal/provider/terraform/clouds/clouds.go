// Package clouds picks the dialect of AWS, Google Cloud or Azure for a Terraform provider. Each gives the provider
// Upbound's ProviderConfig, and the behaviour of single kinds that Compositions rely on.
package clouds

import (
	"path"

	"github.com/monoplane/monoplane/internal/provider/terraform/clouds/aws"
	"github.com/monoplane/monoplane/internal/provider/terraform/clouds/azure"
	"github.com/monoplane/monoplane/internal/provider/terraform/clouds/gcp"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
)

// Dialect returns the dialect for a source such as "hashicorp/aws", or nil if the provider has none.
func Dialect(source string) (dialect.Dialect, error) {
	switch path.Base(source) {
	case "aws":
		return aws.New()
	case "google":
		return gcp.New()
	case "azurerm":
		return azure.New()
	}
	return nil, nil
}
