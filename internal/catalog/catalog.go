// Package catalog finds the function that a pipeline step names.
//
// Choose decides between what is built in and what runs elsewhere, from a Function's manifest alone. A Catalog
// does so for the Functions that a plane has installed, and holds the connections to those that run elsewhere.
package catalog

import (
	"context"
	"fmt"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/catalog/trust"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/remote"
	"github.com/monoplane/monoplane/internal/kube"
)

// A Catalog holds the functions of one plane.
type Catalog struct {
	Certificates trust.Store
	Connections  remote.Pool
}

// New returns a catalog whose certificates are in a namespace.
func New(namespace string) *Catalog {
	return &Catalog{Certificates: trust.Store{Namespace: namespace}}
}

// Function implements gather.Functions for Compositions.
func (c *Catalog) Function(ctx context.Context, client *kube.Client, name string, input function.Object) (function.Function, error) {
	return c.find(ctx, client, name, input, pkg.CapabilityComposition)
}

// Operations is a Catalog as Operations see it.
type Operations struct{ Catalog *Catalog }

// Function implements gather.Functions.
func (o Operations) Function(ctx context.Context, client *kube.Client, name string, input function.Object) (function.Function, error) {
	return o.Catalog.find(ctx, client, name, input, pkg.CapabilityOperation)
}

func (c *Catalog) find(ctx context.Context, client *kube.Client, name string, input function.Object, capability string) (function.Function, error) {
	installed, err := installedFunction(ctx, client, name)
	if err != nil {
		return nil, err
	}
	choice, err := Choose(name, installed)
	if err != nil {
		return nil, err
	}
	found := measured{name: name, rehearsed: client.IsDraft()}
	if installed != nil {
		found.source = installed.Spec.Package
	}
	if found.function, err = choice.For(input); err != nil {
		return nil, err
	}
	if found.function == nil {
		if choice.Endpoint == "" {
			choice.Endpoint, err = packagedEndpoint(ctx, client, installed, capability)
		}
		if err == nil {
			found.function, err = c.Connect(ctx, client, name, choice)
		}
		if err != nil {
			return nil, fmt.Errorf("the Function %s cannot run: %w", name, err)
		}
		found.target = choice.Endpoint
	}
	return found, nil
}

func installedFunction(ctx context.Context, client *kube.Client, name string) (*pkg.Function, error) {
	object, err := client.Get(ctx, kube.Ref{Kind: pkg.FunctionGroupVersionKind, Name: name})
	if object == nil {
		return nil, err
	}
	// This runs for every step of every reconcile, so it reads only what is needed.
	installed := &pkg.Function{}
	installed.Annotations = object.GetAnnotations()
	installed.Spec.Package = function.Field[string](object.Object, "spec", "package")
	installed.Name, installed.Status.ActiveRevision = name, function.Field[string](object.Object, "status", "activeRevision")
	return installed, nil
}

// Connect returns the connection to a Function's endpoint.
func (c *Catalog) Connect(ctx context.Context, client *kube.Client, name string, choice Choice) (*remote.Connection, error) {
	if choice.Insecure {
		return c.Connections.Connect(name, remote.Target{Address: choice.Endpoint, Insecure: true})
	}
	target, err := c.Certificates.Target(ctx, client, name, choice.Endpoint)
	if err != nil {
		return nil, err
	}
	return c.Connections.Connect(name, target)
}
