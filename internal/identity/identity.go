// Package identity gives a substitute the service account that the package it stands in for would have run as.
//
// Wanted says which account the Providers ask for. Give Accounts.Of to a provider's kind of config, and its
// connections use that account's tokens wherever they would have used the plane's own identity.
package identity

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/imageconfig"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/runner"
	"github.com/monoplane/monoplane/internal/xpkg/substitute"
)

// AccountKind is the kind of a service account.
var AccountKind = schema.GroupVersionKind{Version: "v1", Kind: "ServiceAccount"}

const defaultConfig = "default"

// Providers returns those that are named like a substitute's packages, in order of name, real ones included.
func Providers(ctx context.Context, client *kube.Client, s *substitute.Substitute) ([]*unstructured.Unstructured, error) {
	all, err := client.List(ctx, pkg.ProviderGroupVersionKind, "", nil)
	return slices.DeleteFunc(all, func(provider *unstructured.Unstructured) bool {
		return substitute.Named(substitute.KindProvider, Package(provider)) != s
	}), err
}

// Package returns a Provider's spec.package.
func Package(provider *unstructured.Unstructured) string {
	reference, _, _ := unstructured.NestedString(provider.Object, "spec", "package")
	return reference
}

// An Account is a service account in the plane's namespace, as a runtime config asks for it.
type Account struct {
	v1beta1.TemplateMetadata
	// Given says that the config names one that somebody else makes.
	Given bool
}

// AccountOf returns the account of a Provider or its revision, which has the fallback name unless its runtime config gives one.
func AccountOf(ctx context.Context, client *kube.Client, namespace string, object *unstructured.Unstructured, image, fallback string) (Account, error) {
	settings, err := imageconfig.For(ctx, client, namespace, image, nil)
	if err != nil {
		return Account{}, err
	}
	name := settings.RuntimeConfig
	if name == "" {
		name, _, _ = unstructured.NestedString(object.Object, "spec", "runtimeConfigRef", "name")
	}
	if name == "" {
		name = defaultConfig
	}
	ref := kube.Ref{Kind: v1beta1.DeploymentRuntimeConfigGroupVersionKind, Name: name}
	config := &v1beta1.DeploymentRuntimeConfig{}
	switch stored, err := client.Get(ctx, ref); {
	case err != nil:
		return Account{}, err
	case stored != nil:
		if config, err = kube.Decode[v1beta1.DeploymentRuntimeConfig](stored); err != nil {
			return Account{}, err
		}
	case name != defaultConfig:
		return Account{}, fmt.Errorf("%s, which %s uses, does not exist: create it", ref, kube.RefOf(object))
	}
	var account Account
	if template := config.Spec.ServiceAccountTemplate; template != nil && template.Metadata != nil {
		account.TemplateMetadata = *template.Metadata
	}
	if template := config.Spec.DeploymentTemplate; template != nil && template.Spec != nil {
		account.Given = template.Spec.Template.Spec.ServiceAccountName != ""
	}
	account.Name = runner.AccountName(fallback, config)
	return account, nil
}

// Wanted returns the account that a substitute is to use, or nil if no Provider asks for the substitute.
// Of a cloud's packages, those that say nothing of an account go with those that do.
func Wanted(ctx context.Context, client *kube.Client, namespace string, s *substitute.Substitute) (*Account, error) {
	providers, err := Providers(ctx, client, s)
	if err != nil || len(providers) == 0 {
		return nil, err
	}
	// The name fits the patterns, such as provider-aws-*, by which the accounts of revisions are trusted.
	fallback := strings.Replace(s.Name, "family-", "", 1) + "-monoplane"
	wanted := &Account{TemplateMetadata: v1beta1.TemplateMetadata{Name: fallback}}
	var decider *unstructured.Unstructured
	for _, provider := range providers {
		account, err := AccountOf(ctx, client, namespace, provider, Package(provider), fallback)
		switch {
		case err != nil:
			return nil, err
		case account.Name == fallback && len(account.Annotations)+len(account.Labels) == 0:
		case decider == nil:
			wanted, decider = &account, provider
		case account.Name != wanted.Name || !maps.Equal(account.Annotations, wanted.Annotations):
			return nil, fmt.Errorf("%s and %s ask for different service accounts, and %s has only one: give them the same runtime config",
				kube.RefOf(decider), kube.RefOf(provider), s)
		}
	}
	return wanted, nil
}

// Accounts finds the accounts of one plane's substitutes.
type Accounts struct {
	Client    *kube.Client
	Namespace string
	Tokens    *Tokens
}

// Of returns the value for external.ConfigKind.Account of the provider whose configs are in an API group.
func (a Accounts) Of(group string) func(context.Context) (*external.ServiceAccount, error) {
	s := substitute.ForGroup(group)
	if s == nil {
		return nil
	}
	return func(ctx context.Context) (*external.ServiceAccount, error) {
		wanted, err := Wanted(ctx, a.Client, a.Namespace, s)
		if err != nil {
			return &external.ServiceAccount{Unusable: err.Error()}, nil
		} else if wanted == nil {
			return nil, nil
		}
		account := &external.ServiceAccount{Namespace: a.Namespace, Name: wanted.Name, Tokens: a.Tokens}
		stored, err := a.Client.Get(ctx, kube.Ref{Kind: AccountKind, Namespace: a.Namespace, Name: wanted.Name})
		if stored == nil {
			account.Unusable = account.String() + " does not exist: see the conditions of the Provider that names it"
			return account, err
		}
		account.UID, account.Annotations = string(stored.GetUID()), stored.GetAnnotations()
		return account, nil
	}
}
