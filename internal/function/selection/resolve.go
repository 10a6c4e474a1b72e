package selection

import (
	"fmt"

	"github.com/monoplane/monoplane/internal/function"
)

// A Named is a Source under the key of its requirement.
type Named struct {
	Key    string
	Source *Source
}

// Resolve puts the sources' selectors in the response's requirements, and returns the objects picked for each key.
// A selector with no labels left, or an optional reference to nothing, has no entry.
// Until the request answers every requirement, answered is false.
func Resolve(sources []Named, request *function.Request, response *function.Response) (picked map[string][]function.Object, answered bool, err error) {
	asked := make(map[string]function.ResourceSelector, len(sources))
	answered = true
	for _, named := range sources {
		selector, selects, err := named.Source.selector(request.Observed.Composite.Object)
		if err != nil {
			return nil, false, fmt.Errorf("%s: %w", named.Key, err)
		}
		if selects {
			asked[named.Key] = selector
			_, lookedUp := request.RequiredResources[named.Key]
			answered = answered && lookedUp
		}
	}
	response.Requirements.Resources = asked
	if !answered {
		return nil, false, nil
	}
	picked = make(map[string][]function.Object, len(asked))
	for _, named := range sources {
		selector, selects := asked[named.Key]
		if !selects {
			continue
		}
		objects, err := named.Source.pick(selector, request.RequiredResources[named.Key])
		if err != nil {
			return nil, false, fmt.Errorf("%s: %w", named.Key, err)
		}
		if selector.MatchName == "" || len(objects) > 0 {
			picked[named.Key] = objects
		}
	}
	return picked, true, nil
}
