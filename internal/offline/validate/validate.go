// Package validate checks manifests as a plane would on apply, without one.
//
// Run takes the manifests that define kinds and those to check, and returns a Verdict for each of the latter.
package validate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/offline/kinds"
	"github.com/monoplane/monoplane/internal/offline/render"
	"github.com/monoplane/monoplane/internal/seed"
	"github.com/monoplane/monoplane/internal/xpkg"
)

// A Source is the check that a finding comes from.
type Source string

// The checks.
const (
	Schema      Source = "schema"
	CEL         Source = "CEL"
	Composition Source = "Composition"
)

// A Finding is a mistake, at the line of the field that holds it.
type Finding struct {
	manifest.Position
	Source  Source
	Message string
	// Warning says that a plane would take the object all the same.
	Warning bool
}

// A Verdict is what was found in one document.
type Verdict struct {
	manifest.Document
	// Known says that there is a schema for its kind. Without one nothing was checked.
	Known    bool
	Findings []Finding
}

// Failed reports whether a plane would refuse the document.
func (v Verdict) Failed() bool {
	return slices.ContainsFunc(v.Findings, func(finding Finding) bool { return !finding.Warning })
}

// Run checks each resource. XRDs, CRDs and Functions count whether they are among the extensions or the resources.
func Run(ctx context.Context, extensions, resources []manifest.Document) ([]Verdict, error) {
	world := &render.World{Kinds: kinds.New(), Functions: render.NewFunctions(slices.Concat(extensions, resources), nil)}
	defer world.Close()
	for _, document := range extensions {
		if err := world.Kinds.Learn(document); err != nil {
			return nil, err
		}
	}
	for _, document := range resources {
		_ = world.Kinds.Learn(document) // Its own verdict says what is wrong with it.
	}
	var verdicts []Verdict
	for _, document := range resources {
		if render.IsResource(document.Object) {
			verdicts = append(verdicts, check(ctx, world, document))
		}
	}
	return verdicts, nil
}

func check(ctx context.Context, world *render.World, document manifest.Document) Verdict {
	if seed.DescribesPackage(document.Object) {
		return checkPackage(document)
	}
	problems, known, err := world.Kinds.Check(ctx, document.Object)
	if err != nil {
		problems, known = []kinds.Problem{{Message: err.Error()}}, true
	}
	verdict := Verdict{Document: document, Known: known}
	for _, problem := range problems {
		finding := Finding{Position: document.Locate(problem.Field), Source: Schema, Message: problem.Message}
		if problem.CEL {
			finding.Source = CEL
		}
		verdict.Findings = append(verdict.Findings, finding)
	}
	if document.Object.GroupVersionKind() == v1.CompositionGroupVersionKind {
		verdict.Findings = append(verdict.Findings, lint(ctx, world, document)...)
	}
	slices.SortStableFunc(verdict.Findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return verdict
}

// checkPackage reads a crossplane.yaml as a build does.
func checkPackage(document manifest.Document) Verdict {
	verdict := Verdict{Document: document, Known: true}
	if _, err := xpkg.FromDocuments([]manifest.Document{document}); err != nil {
		message := strings.TrimPrefix(err.Error(), document.String()+": ")
		verdict.Findings = []Finding{{Position: document.Position, Source: Schema, Message: message}}
	}
	return verdict
}

func lint(ctx context.Context, world *render.World, document manifest.Document) []Finding {
	composition, err := kube.Decode[v1.Composition](document.Object)
	if err != nil {
		return nil // The schema has found it.
	}
	var findings []Finding
	for _, found := range compose.Lint(ctx, &composition.Spec, world, world.Names()) {
		findings = append(findings, Finding{Position: document.Locate(found.Field), Source: Composition, Message: found.Message, Warning: !found.Fatal})
	}
	return findings
}
