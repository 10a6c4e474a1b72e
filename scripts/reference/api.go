package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/version"
)

const apiIntroduction = `# API reference

Every field of the kinds that a new plane serves. [Kinds](../kinds.md) leads to the page that explains each.
For the kinds of your XRDs and of installed providers, ask ` + "`monoplane kubectl explain`" + `.

| Group | Kinds |
|---|---|
`

// A variant is one version of a kind, in one scope.
type variant struct {
	crd     extv1.CustomResourceDefinition
	version extv1.CustomResourceDefinitionVersion
}

func (v variant) apiVersion() string { return v.crd.Spec.Group + "/" + v.version.Name }

// apiPages returns a page for each group, shared with its namespaced twin, and their index.
func apiPages(crds []extv1.CustomResourceDefinition) map[string]string {
	groups := map[string]map[string][]variant{}
	for _, crd := range crds {
		group, kind := strings.Replace(crd.Spec.Group, ".m.", ".", 1), crd.Spec.Names.Kind
		if groups[group] == nil {
			groups[group] = map[string][]variant{}
		}
		for _, served := range crd.Spec.Versions {
			if served.Served {
				groups[group][kind] = append(groups[group][kind], variant{crd, served})
			}
		}
	}
	pages, index := map[string]string{}, apiIntroduction
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		page, links := "# "+group+"\n", []string(nil)
		for _, kind := range slices.Sorted(maps.Keys(groups[group])) {
			page += "\n## " + kind + "\n" + describeKind(groups[group][kind])
			links = append(links, fmt.Sprintf("[%s](%s.md#%s)", kind, group, strings.ToLower(kind)))
		}
		pages[group+".md"] = page
		index += fmt.Sprintf("| `%s` | %s |\n", group, strings.Join(links, ", "))
	}
	pages["api.md"] = index
	return pages
}

// describeKind lists the fields of the first variant, and of the others only how they differ.
func describeKind(variants []variant) string {
	slices.SortFunc(variants, func(a, b variant) int {
		return cmp.Or(cmp.Compare(len(a.crd.Spec.Group), len(b.crd.Spec.Group)), version.CompareKubeAwareVersionStrings(b.version.Name, a.version.Name))
	})
	first := variants[0].version.Schema.OpenAPIV3Schema
	base := fieldsOf(*first)
	var text strings.Builder
	if first.Description != "" {
		fmt.Fprintf(&text, "\n%s\n", prose(first.Description))
	}
	fmt.Fprintf(&text, "\n`%s`, %s.\n%s", variants[0].apiVersion(), scopeOf(variants[0]), table(base))
	for _, other := range variants[1:] {
		fields := fieldsOf(*other.version.Schema.OpenAPIV3Schema)
		fmt.Fprintf(&text, "\n`%s`, %s, has the same fields", other.apiVersion(), scopeOf(other))
		if absent := absentFrom(fields, base); len(absent) > 0 {
			fmt.Fprintf(&text, ", without `%s`", strings.Join(absent, "`, `"))
		}
		if changed := slices.DeleteFunc(fields, func(f field) bool { return slices.Contains(base, f) }); len(changed) > 0 {
			fmt.Fprintf(&text, ". These differ, or are added:\n%s", table(changed))
		} else {
			text.WriteString(".\n")
		}
	}
	return text.String()
}

func scopeOf(v variant) string {
	if v.crd.Spec.Scope == extv1.NamespaceScoped {
		return "namespaced"
	}
	return "cluster-scoped"
}

// absentFrom names the outermost of the wanted fields that are missing.
func absentFrom(fields, wanted []field) []string {
	var absent []string
	for _, want := range wanted {
		inAbsent := slices.ContainsFunc(absent, func(outer string) bool {
			return strings.HasPrefix(want.path, outer+".") || strings.HasPrefix(want.path, outer+"[")
		})
		if !inAbsent && !slices.ContainsFunc(fields, func(f field) bool { return f.path == want.path }) {
			absent = append(absent, want.path)
		}
	}
	return absent
}
