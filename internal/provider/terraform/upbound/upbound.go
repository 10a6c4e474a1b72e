// Package upbound says how Upbound's providers for AWS, Google Cloud and Azure name and relate what
// Terraform's providers offer, so that manifests written for them apply unchanged.
//
// The facts are in tables/, whose README explains the columns and credits the sources. A cloud's
// tables are parsed when they are first asked for.
package upbound

import (
	"embed"
	"slices"
	"strings"
	"sync"
)

//go:embed tables/*/*.tsv
var tables embed.FS

// A Cloud is the API of one of Upbound's provider families.
type Cloud struct {
	// Name is "aws", "gcp" or "azure", and Domain the end of its cluster-scoped groups.
	Name, Domain string
	// Kinds is keyed by Terraform type.
	Kinds map[string]*Kind
}

// A Kind is what the tables say of one Terraform type. Paths are Terraform's names, joined by dots.
type Kind struct {
	Group, Kind, Plural string
	// Cluster and Namespaced are the served versions, the stored one first.
	Cluster, Namespaced []string
	// Lists are the cluster-scoped versions in which a block of at most one item is a list.
	Lists []string
	// Naming, Argument and IDFormat are the columns of those names.
	Naming, Argument, IDFormat string

	References []Reference
	// Facts holds the paths of which each Fact is true.
	Facts map[Fact][]string
	// Connection maps a connection key to the attribute that it copies.
	Connection map[string]string
}

// A Reference fills an argument from another resource.
type Reference struct {
	Field, Target, Value string
	// Ref and Selector are empty for the usual names.
	Ref, Selector string
}

// A Fact is a way in which a field differs from Terraform's.
type Fact string

// The facts.
const (
	Object     Fact = "object"
	StatusOnly Fact = "status-only"
	NoLateInit Fact = "no-late-init"
	Absent     Fact = "absent"
)

var clouds = map[string]func() *Cloud{
	"aws":     sync.OnceValue(func() *Cloud { return read("aws") }),
	"google":  sync.OnceValue(func() *Cloud { return read("gcp") }),
	"azurerm": sync.OnceValue(func() *Cloud { return read("azure") }),
}

// For returns the cloud of a Terraform provider, such as "azurerm", or nil.
func For(provider string) *Cloud {
	if read := clouds[provider]; read != nil {
		return read()
	}
	return nil
}

func read(name string) *Cloud {
	cloud := &Cloud{Name: name, Domain: name + ".upbound.io", Kinds: map[string]*Kind{}}
	for _, row := range rows(name, "kinds") {
		kind := &Kind{
			Group: strings.TrimPrefix(row[1]+"."+cloud.Domain, "."), Kind: row[2], Plural: row[3],
			Cluster: versions(row[4]), Lists: versions(row[5]), Namespaced: versions(row[6]),
			Naming: row[7], Argument: row[8], IDFormat: row[9],
			Facts: map[Fact][]string{}, Connection: map[string]string{},
		}
		if name == "gcp" && !slices.Contains(kind.Cluster, "v1beta1") && slices.Contains(kind.Cluster, "v1beta2") {
			// Upbound has dropped this version, but most manifests were written for it.
			kind.Cluster, kind.Lists = append(kind.Cluster, "v1beta1"), append(kind.Lists, "v1beta1")
		}
		cloud.Kinds[row[0]] = kind
	}
	for _, row := range rows(name, "references") {
		if kind := cloud.Kinds[row[0]]; kind != nil {
			kind.References = append(kind.References, Reference{row[1], row[2], row[3], row[4], row[5]})
		}
	}
	for _, row := range rows(name, "fields") {
		if kind := cloud.Kinds[row[0]]; kind != nil {
			kind.Facts[Fact(row[2])] = append(kind.Facts[Fact(row[2])], row[1])
		}
	}
	for _, row := range rows(name, "connection") {
		if kind := cloud.Kinds[row[0]]; kind != nil {
			kind.Connection[row[1]] = row[2]
		}
	}
	return cloud
}

// rows returns none for a table that a cloud does not have.
func rows(cloud, table string) [][]string {
	content, _ := tables.ReadFile("tables/" + cloud + "/" + table + ".tsv")
	_, body, _ := strings.Cut(string(content), "\n")
	var all [][]string
	for line := range strings.Lines(body) {
		all = append(all, strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
	}
	return all
}

func versions(list string) []string {
	var all []string
	for _, version := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) {
		if stored, isStored := strings.CutSuffix(version, "*"); isStored {
			all = slices.Insert(all, 0, stored)
		} else {
			all = append(all, version)
		}
	}
	return all
}
