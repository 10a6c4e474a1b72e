package sandbox

import "text/template"

// merger returns Sprig's merge or mergeOverwrite, paying as it goes. No price can be set beforehand: where the
// arguments share a dict, merging can make it contain itself halfway through.
func (m *meter) merger(overwrite bool) func(target map[string]any, sources ...map[string]any) any {
	return func(target map[string]any, sources ...map[string]any) any {
		for _, source := range sources {
			if target == nil && source != nil {
				target = map[string]any{}
			}
			m.merge(target, source, overwrite, 0)
		}
		return target
	}
}

func (m *meter) merge(target, source map[string]any, overwrite bool, depth int) {
	if depth > maxValueDepth {
		panic(errValueDepth)
	}
	m.work(float64(1 + len(source)))
	for key, value := range source {
		existing, exists := target[key]
		inner, sourceIsDict := value.(map[string]any)
		innerTarget, _ := existing.(map[string]any)
		if sourceIsDict && innerTarget != nil {
			if m.merge(innerTarget, inner, overwrite, depth+1); len(innerTarget) > 0 {
				continue
			}
		}
		if filled, _ := template.IsTrue(existing); overwrite || (!filled && value != nil) {
			if !exists {
				m.allocate(entryBytes)
			}
			target[key] = value
		}
	}
}
