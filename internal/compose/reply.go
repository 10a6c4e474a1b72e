package compose

import (
	"fmt"

	"github.com/monoplane/monoplane/internal/function"
)

// The limits on one reply of a function. Each of these items costs a lookup, an event or room in the status.
const (
	MaxRequirements = 5000
	MaxResults      = 10_000
	MaxConditions   = 1000
)

func checkReply(response *function.Response) error {
	wanted, written := response.Requirements, function.Field[[]any](response.Desired.Composite.Object, "status", "conditions")
	for _, part := range []struct {
		name         string
		count, limit int
	}{
		// A function may ask for each thing in both the old and the new way.
		{"requirements", max(len(wanted.Resources), len(wanted.ExtraResources)) + len(wanted.Schemas), MaxRequirements},
		{"results", len(response.Results), MaxResults},
		{"conditions", len(response.Conditions) + len(written), MaxConditions},
	} {
		if part.count > part.limit {
			return &FatalError{fmt.Sprintf("the function's reply has %d %s, and the limit is %d; have it return fewer", part.count, part.name, part.limit)}
		}
	}
	return nil
}
