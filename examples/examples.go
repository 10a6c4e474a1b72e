// Package examples holds the examples that need nothing but a plane, so that `monoplane up --example` needs no checkout.
package examples

import "embed"

// Files has a folder for each example.
//
//go:embed quickstart/claim.yaml quickstart/composition.yaml quickstart/definition.yaml
var Files embed.FS
