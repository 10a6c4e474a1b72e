package composite

import (
	"errors"
	"sync"
	"time"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/gather"
)

// revisionPatience is how long a Composition may lack its revision before composite resources report it.
const revisionPatience = 5 * time.Second

// pendingRevisions keeps the moment between an edit to a Composition and its revision from showing as a failure.
type pendingRevisions struct {
	since sync.Map // The name of a Composition to a time.Time.
}

func (p *pendingRevisions) isBrief(xr gather.Composite, selection error) bool {
	composition := function.Field[string](xr.Object, xr.Definition.MachineryPath("compositionRef", "name")...)
	if !errors.Is(selection, gather.ErrRevisionPending) {
		p.since.Delete(composition)
		return false
	}
	since, _ := p.since.LoadOrStore(composition, time.Now())
	return time.Since(since.(time.Time)) < revisionPatience
}
