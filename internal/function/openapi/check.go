package openapi

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/nearest"
)

const (
	namesShown = 8
	// searchDepth is how far down a misplaced field is looked for.
	searchDepth = 4
)

// CheckPath says why a path leads nowhere in objects of a kind, and what may have been meant. It returns "" if it can exist.
func (s Schema) CheckPath(kind string, path fieldpath.Path) string {
	current := s
	for i, segment := range path {
		next, allowed := current.step(segment)
		if !allowed {
			return fmt.Sprintf("%s has no field %s%s", kind, path, advice(current, path, i))
		}
		current = next
	}
	return ""
}

// CheckObject is CheckPath for each field that an object sets.
func (s Schema) CheckObject(kind string, object function.Object) []string {
	var problems []string
	var visit func(schema Schema, path fieldpath.Path, value any)
	enter := func(parent Schema, path fieldpath.Path, segment fieldpath.Segment, value any) {
		path = append(slices.Clip(path), segment)
		if schema, allowed := parent.step(segment); !allowed {
			problems = append(problems, s.CheckPath(kind, path))
		} else if schema != nil {
			visit(schema, path, value)
		}
	}
	visit = func(schema Schema, path fieldpath.Path, value any) {
		switch value := value.(type) {
		case function.Object:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				enter(schema, path, fieldpath.Segment{Key: key}, value[key])
			}
		case []any:
			for i, element := range value {
				enter(schema, path, fieldpath.Segment{Kind: fieldpath.Index, Index: i}, element)
			}
		}
	}
	visit(s, nil, object)
	return problems
}

func (s Schema) step(segment fieldpath.Segment) (Schema, bool) {
	switch kind := s.Type(); {
	case segment.Kind == fieldpath.Field:
		return s.Field(segment.Key)
	case kind == "array", kind == "":
		return s.Items(), true
	default:
		return s.Values(), kind == "object" && segment.Kind == fieldpath.Wildcard
	}
}

// advice explains the segment at which a path leaves the schema. The parent is the schema before that segment.
func advice(parent Schema, path fieldpath.Path, at int) string {
	before, segment, after := path[:at], path[at], path[at+1:]
	if parent.Type() != "object" || segment.Kind != fieldpath.Field {
		return fmt.Sprintf(": %s is of type %s", before, parent.Type())
	}
	names := parent.Names()
	meant := parent.search(segment.Key)
	if name := nearest.Name(segment.Key, names); name != "" && (meant == nil || strings.EqualFold(name, segment.Key)) {
		meant = fieldpath.Path{{Key: name}}
	}
	if meant != nil {
		return fmt.Sprintf("; did you mean %s?", slices.Concat(before, meant, after))
	}
	if len(names) > namesShown {
		names = append(names[:namesShown], "…")
	}
	if at == 0 {
		return "; it has " + strings.Join(names, ", ")
	}
	return fmt.Sprintf("; %s has %s", before, strings.Join(names, ", "))
}

// search returns the shortest path to a field of that name further down, as when forProvider is forgotten.
func (s Schema) search(name string) fieldpath.Path {
	type place struct {
		schema Schema
		path   fieldpath.Path
	}
	for queue := []place{{s, nil}}; len(queue) > 0; queue = queue[1:] {
		for _, key := range queue[0].schema.Names() {
			path := append(slices.Clip(queue[0].path), fieldpath.Segment{Key: key})
			if key == name {
				return path
			}
			// What Crossplane adds to every composite resource is seldom what was meant.
			if field, _ := queue[0].schema.Field(key); len(path) < searchDepth && key != "crossplane" && !strings.HasSuffix(key, "Ref") {
				queue = append(queue, place{field, path})
			}
		}
	}
	return nil
}
