// Package v1beta1 holds the kinds for Azure that do not come from the Terraform provider's schema.
//
// Each type has only its kind's own fields. Secret references and status are added when the kind is served.
//
// +groupName=azure.upbound.io
package v1beta1

import "embed"

//go:generate go tool controller-gen crd paths=. output:crd:dir=schemas

// Schemas holds what controller-gen makes of this package's types.
//
//go:embed schemas/*.yaml
var Schemas embed.FS
