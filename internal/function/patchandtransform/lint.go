package patchandtransform

import (
	"fmt"
	"slices"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/openapi"
)

// A linter collects the paths that the schema of their place does not have.
type linter struct {
	kinds    [placeCount]string
	schemas  [placeCount]openapi.Schema
	legacy   bool
	warnings []string
}

// Lint implements function.Linter. A path that leads nowhere stops nothing, so it is only ever a warning.
func (p *program) Lint(kind function.SchemaSelector, schemas function.Schemas) ([]string, error) {
	l := &linter{legacy: p.legacy, warnings: slices.Clone(p.repeats)}
	l.kinds[composite], l.schemas[composite] = kind.Kind, openapi.Resource(schemas(kind))
	l.patches("environment", p.environmentPatches)
	for i := range p.templates {
		t := &p.templates[i]
		kind := function.KindOf(t.base)
		l.kinds[composed], l.schemas[composed] = kind.Kind, nil
		if !t.changesKind() {
			l.schemas[composed] = openapi.Resource(schemas(kind))
		}
		l.template(t)
	}
	l.patches("writeConnectionSecretToRef", p.secret.patches)
	return l.warnings, nil
}

// changesKind reports whether a patch may make the resource another kind than its base.
func (t *template) changesKind() bool {
	return slices.ContainsFunc(t.patches, func(p patch) bool {
		return p.to == composed && (p.target[0].Key == "kind" || p.target[0].Key == "apiVersion")
	})
}

func (l *linter) template(t *template) {
	owner := fmt.Sprintf("resource %q", t.name)
	for _, problem := range l.schemas[composed].CheckObject(l.kinds[composed], t.base) {
		l.warnings = append(l.warnings, owner+", base: "+problem)
	}
	l.patches(owner, t.patches)
	for _, read := range t.reads {
		l.path(owner+", "+read.label, composed, read.path)
	}
}

func (l *linter) patches(owner string, patches []patch) {
	for _, p := range patches {
		where := owner + ", " + p.label
		for i, source := range p.sources {
			field := "fromFieldPath"
			if p.combine != nil {
				field = fmt.Sprintf("combine.variables[%d].fromFieldPath", i)
			}
			l.path(where+", "+field, p.from, source)
		}
		l.path(where+", toFieldPath", p.to, p.target)
		if p.to == composite && !l.legacy && p.target[0].Key != "status" {
			l.warnings = append(l.warnings, fmt.Sprintf("%s, toFieldPath: a pipeline writes only the composite resource's status, so %s is dropped", where, p.target))
		}
	}
}

func (l *linter) path(where string, in place, path fieldpath.Path) {
	if problem := l.schemas[in].CheckPath(l.kinds[in], path); problem != "" {
		l.warnings = append(l.warnings, where+": "+problem)
	}
}

// A read is a path in the observed resource that a readiness check or a connection detail uses.
type read struct {
	label string
	path  fieldpath.Path
}

func readsOf(spec *templateSpec) []read {
	var reads []read
	note := func(noun string, list []function.Object, field string) {
		for i, element := range list {
			if path, err := fieldpath.Parse(function.Field[string](element, field)); err == nil {
				reads = append(reads, read{function.ElementName(noun, i, element) + ", " + field, path})
			}
		}
	}
	note("connection detail", spec.ConnectionDetails, "fromFieldPath")
	note("readiness check", spec.ReadinessChecks, "fieldPath")
	return reads
}
