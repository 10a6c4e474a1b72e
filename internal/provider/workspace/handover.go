package workspace

import "github.com/monoplane/monoplane/internal/external"

// HoldsState reports whether a Workspace's private state has the only copy of its Terraform state, or may have.
func HoldsState(private []byte) bool {
	remembered, err := external.Recall[memory](private)
	return err != nil || len(remembered.State) > 0
}
