// Package v1alpha1 holds the MySQL and MariaDB kinds of the provider sql.
//
// Each type has only its kind's own fields. References, Secret references, policies and conditions are added when the
// cluster-scoped kind and its namespaced twin are served.
//
// +groupName=mysql.sql.crossplane.io
package v1alpha1

import "embed"

//go:generate go tool controller-gen crd paths=. output:crd:dir=schemas

// Schemas holds what controller-gen makes of this package's types.
//
//go:embed schemas/*.yaml
var Schemas embed.FS
