package plan

import (
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/mask"
)

// masks returns the mask of each root, and that of the Secrets among the manifests, which all the others include.
func (r *run) masks(findings []finding) (byRoot map[kube.Ref]*mask.Mask, given *mask.Mask) {
	byRoot, given = map[kube.Ref]*mask.Mask{}, mask.New(nil)
	for _, f := range findings {
		if byRoot[f.root()] == nil {
			byRoot[f.root()] = mask.New(given)
		}
		m := byRoot[f.root()]
		m.Learn(f.subject.secrets...)
		if r.given[f.ref] {
			m = given
		}
		if f.ref.Kind.GroupKind() == kube.SecretKind.GroupKind() {
			m.Learn(f.entry.before, f.entry.after)
		}
	}
	return byRoot, given
}
