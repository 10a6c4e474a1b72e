package workspace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/external"
)

// AnnotationRestoredFrom is put on a Workspace by a restore, and holds the time of the backup. The state of then lacks
// what the original plane went on to make, and the edit that asked for it may arrive at any time. So nothing is added until this is removed.
const AnnotationRestoredFrom = "monoplane.dev/restored-from"

// added returns the resources that a plan would make, anew or for the first time.
func added(changes external.Diff) (addresses []string) {
	for _, change := range changes {
		if action, address, _ := strings.Cut(change.To, " "); action == "create" || action == "replace" {
			addresses = append(addresses, address)
		}
	}
	slices.Sort(addresses)
	return addresses
}

func (f *folder) checkRestored(changes external.Diff) error {
	addresses := added(changes)
	if f.RestoredFrom == "" || len(addresses) == 0 {
		return nil
	}
	return fmt.Errorf("it was restored from a backup of %s, and the original plane may have made %.1000s since: look in the external system. "+
		"If that is there, and there is no backend, copy the original's state to %s. Then, or if it is not there, remove the annotation %s",
		f.RestoredFrom, strings.Join(addresses, ", "), f.statePath(), AnnotationRestoredFrom)
}
