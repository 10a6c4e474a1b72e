package substitute

import (
	"slices"
	"strings"
)

const (
	contrib = "crossplane-contrib"
	upbound = "upbound"
)

// Only at the publishers' own domains does a path prove that a package is theirs: anywhere else, anyone may push a fork.
var publisherDomains = []string{".crossplane.io", ".upbound.io"}

// A Substitute is something in the plane that does the work of a published package.
type Substitute struct {
	// Name is the package's, as in "provider-sql" or "function-kro". All packages of a cloud share that of its family.
	Name string
	// Kind is KindProvider or KindFunction.
	Kind string
	// Publishers are the organisations whose package of that name it stands in for.
	Publishers []string
	// Oldest and Newest are releases. It stands in for those from Oldest to the end of Newest's minor version.
	Oldest, Newest string
	// Domains are the API groups of a provider, each with the groups below it.
	Domains []string
	// Bridge is set if a Terraform provider does the work.
	Bridge *Bridge

	// lenientUntil is the last minor version of a function that passed over the unknown fields of an input.
	lenientUntil string
}

// A Bridge is the Terraform provider that serves the kinds of a cloud.
type Bridge struct {
	// Cloud is the cloud's name in packages and API groups, and that of the TerraformProvider made for it.
	Cloud string
	// Source and Version are for the spec of that TerraformProvider.
	Source, Version string

	services string
}

// Services returns the services that have a package in the cloud's family.
func (b *Bridge) Services() []string { return strings.Fields(b.services) }

var table = []*Substitute{
	function("function-auto-ready", "v0.7.0", "v0.6"),
	function("function-environment-configs", "v0.7.0", ""),
	function("function-extra-resources", "v0.3.0", ""),
	function("function-go-templating", "v0.12.0", "v0.4"),
	function("function-kro", "v0.3.0", ""),
	function("function-patch-and-transform", "v0.10.8", "v0.3"),
	function("function-sequencer", "v0.6.0", "v0.3"),

	provider("provider-sql", "v0.16.0", "sql", "crossplane.io", contrib, upbound),
	provider("provider-kubernetes", "v1.2.1", "kubernetes", "crossplane.io", contrib, upbound),
	provider("provider-helm", "v1.4.0", "helm", "crossplane.io", contrib, upbound),
	provider("provider-nop", "v0.4.0", "nop", "crossplane.io", contrib, upbound),
	// The provider-terraform of crossplane-contrib is an older program, with other API groups.
	provider("provider-terraform", "v1.1.0", "tf", "upbound.io", upbound),
	provider("provider-opentofu", "v1.1.0", "opentofu", "upbound.io", upbound),

	cloud("v2.6.0", Bridge{Cloud: "aws", Source: "hashicorp/aws", Version: "~> 6.34", services: awsServices}),
	cloud("v3.0.0", Bridge{Cloud: "gcp", Source: "hashicorp/google", Version: "~> 7.33", services: gcpServices}),
	cloud("v2.7.0", Bridge{Cloud: "azure", Source: "hashicorp/azurerm", Version: "~> 4.74", services: azureServices}),
}

const firstRelease = "v0.1.0"

func function(name, newest, lenientUntil string) *Substitute {
	return &Substitute{Name: name, Kind: KindFunction, Publishers: []string{contrib, upbound}, Oldest: firstRelease, Newest: newest, lenientUntil: lenientUntil}
}

func provider(name, newest, group, domain string, publishers ...string) *Substitute {
	return &Substitute{
		Name: name, Kind: KindProvider, Publishers: publishers, Oldest: firstRelease, Newest: newest,
		Domains: []string{group + "." + domain, group + ".m." + domain},
	}
}

func cloud(newest string, bridge Bridge) *Substitute {
	s := provider("provider-family-"+bridge.Cloud, newest, bridge.Cloud, "upbound.io", contrib, upbound)
	s.Bridge = &bridge
	return s
}

// ForGroup returns the substitute that has kinds in an API group, or nil.
func ForGroup(group string) *Substitute {
	for _, s := range table {
		if slices.ContainsFunc(s.Domains, func(domain string) bool { return group == domain || strings.HasSuffix(group, "."+domain) }) {
			return s
		}
	}
	return nil
}

// Named returns the substitute that a package is named like, whoever published it and whatever its version, or nil.
func Named(kind, reference string) *Substitute {
	source := parse(reference)
	for _, s := range table {
		if s.Kind == kind && s.isNamed(source) {
			return s
		}
	}
	return nil
}

func (s *Substitute) isNamed(source source) bool {
	if source.repository == s.Name || s.Bridge == nil {
		return source.repository == s.Name
	}
	whole := "provider-" + s.Bridge.Cloud
	if service, found := strings.CutPrefix(source.repository, whole+"-"); found {
		return slices.Contains(s.Bridge.Services(), service)
	}
	// What crossplane-contrib calls provider-aws is a different provider, with other kinds.
	return source.repository == "provider-upjet-"+s.Bridge.Cloud || source.repository == whole && source.publisher != contrib
}
