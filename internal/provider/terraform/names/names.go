// Package names gives each type of a Terraform provider its group, kind, plural and versions.
//
// Stored objects and state are found by these names, so a type's must never change.
package names

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/layout"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
	"github.com/monoplane/monoplane/internal/provider/terraform/upbound"
)

const (
	domain         = "terraform.monoplane.dev"
	version        = "v1alpha1"
	upboundVersion = "v1beta1"
	// longestKind leaves room within 63 characters for the endings of the other names.
	longestKind = 57
)

var notInLabels = regexp.MustCompile(`[^a-z0-9]+`)

// Label turns a provider's name into a part of a group.
func Label(provider string) string {
	return strings.Trim(notInLabels.ReplaceAllString(strings.ToLower(provider), "-"), "-")
}

// Config returns the group and version of a provider's ProviderConfig. Cloud is nil for most providers.
func Config(provider string, cloud *upbound.Cloud) external.Shape {
	if cloud != nil {
		return external.Shape{Group: cloud.Domain, Version: upboundVersion}
	}
	return external.Shape{Group: Label(provider) + "." + domain, Version: version}
}

// Assign returns a shape, with nothing but names and versions, for each type. It keeps clear of the names
// of the reserved kinds.
func Assign(provider string, cloud *upbound.Cloud, types []tfschema.Type, reserved []external.Shape) []external.Shape {
	taken := registry{}
	for _, kind := range []string{"ProviderConfig", "ClusterProviderConfig", "ProviderConfigUsage"} {
		taken.claim(named(Config(provider, cloud), kind))
	}
	for _, shape := range reserved {
		taken.claim(shape)
	}
	if cloud != nil {
		for _, row := range cloud.Kinds {
			taken.claim(listed(row))
		}
	}
	shapes := make([]external.Shape, len(types))
	for i, t := range types {
		if cloud != nil && !t.Data && cloud.Kinds[t.Name] != nil {
			shapes[i] = listed(cloud.Kinds[t.Name])
			continue
		}
		if shapes[i] = regular(provider, cloud, t); len(shapes[i].Kind) > longestKind || !taken.claim(shapes[i]) {
			sum := sha256.Sum256([]byte(t.Name))
			shapes[i] = named(shapes[i], fmt.Sprintf("%.*s%X", longestKind-6, shapes[i].Kind, sum[:3]))
			taken.claim(shapes[i])
		}
	}
	for i, shape := range shapes {
		if singular := strings.ToLower(shape.Kind); singular != shape.Plural && taken[name{shape.Group, singular}] {
			shapes[i].Singular = singular + "-one"
		}
		if taken[name{shape.Group, shape.Kind + "List"}] {
			shapes[i].ListKind = shape.Kind + "-List"
		}
	}
	return shapes
}

type name struct{ group, word string }

// A registry holds the kinds and plurals that are in use.
type registry map[name]bool

func (r registry) claim(shape external.Shape) bool {
	kind, lower, plural := name{shape.Group, shape.Kind}, name{shape.Group, "/" + strings.ToLower(shape.Kind)}, name{shape.Group, shape.Plural}
	if r[lower] || r[plural] {
		return false
	}
	r[kind], r[lower], r[plural] = true, true, true
	return true
}

func listed(row *upbound.Kind) external.Shape {
	shape := external.Shape{Group: row.Group, Kind: row.Kind, Plural: row.Plural, Version: row.Cluster[0], TwinVersion: row.Namespaced[0]}
	for _, other := range row.Cluster[1:] {
		shape.Also = append(shape.Also, external.Version{Name: other, Lists: slices.Contains(row.Lists, other)})
	}
	for _, other := range row.Namespaced[1:] {
		shape.Also = append(shape.Also, external.Version{Name: other, Namespaced: true})
	}
	return shape
}

func regular(provider string, cloud *upbound.Cloud, t tfschema.Type) external.Shape {
	shape, words := Config(provider, nil), t.Name
	if _, rest, found := strings.Cut(t.Name, "_"); found {
		words = rest
	}
	switch {
	case t.Data:
		shape.Group = "data." + shape.Group
	case cloud != nil:
		service, rest, found := strings.Cut(words, "_")
		if shape.Group, shape.Version = Label(service)+"."+cloud.Domain, upboundVersion; found {
			words = rest
		}
	}
	kind := layout.Camel("_" + notInLabels.ReplaceAllString(strings.ToLower(words), "_"))
	if kind == "" || kind[0] < 'A' {
		kind = "X" + kind
	}
	return named(shape, kind)
}

var (
	takesES  = regexp.MustCompile(`(s|x|z|ch|sh)$`)
	takesIES = regexp.MustCompile(`[^aeiou]y$`)
)

func named(shape external.Shape, kind string) external.Shape {
	lower := strings.ToLower(kind)
	switch shape.Kind = kind; {
	case takesES.MatchString(lower):
		shape.Plural = lower + "es"
	case takesIES.MatchString(lower):
		shape.Plural = strings.TrimSuffix(lower, "y") + "ies"
	default:
		shape.Plural = lower + "s"
	}
	return shape
}
