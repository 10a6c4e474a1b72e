// Package catalog finds the function that a pipeline step names.
package catalog

import (
	"context"
	"fmt"
	"strings"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/builtin"
	"github.com/monoplane/monoplane/internal/kube"
)

// A Catalog holds the functions of one plane.
type Catalog struct{}

// Function implements gather.Functions.
func (*Catalog) Function(_ context.Context, _ *kube.Client, name string, _ function.Object) (function.Function, error) {
	if found, ok := builtin.Named(name); ok {
		return found, nil
	}
	return nil, fmt.Errorf("there is no function %s; use one of %s", name, strings.Join(builtin.Names(), ", "))
}
