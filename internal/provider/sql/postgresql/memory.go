package postgresql

import (
	"encoding/json"
	"fmt"

	"github.com/monoplane/monoplane/internal/external"
)

// recall reads a resource's private state, which is zero if it has none.
func recall[M any](private []byte) (memory M, err error) {
	if len(private) > 0 {
		if err = json.Unmarshal(private, &memory); err != nil {
			err = fmt.Errorf("cannot read the stored state: %w", err)
		}
	}
	return memory, err
}

// remember encodes private state.
func remember[M roleMemory | privilegeMemory | extensionMemory](memory M) []byte {
	private, _ := json.Marshal(memory) // None of these types can fail to encode.
	return private
}

// remembering is the Result of a change that leaves private state.
func remembering[M roleMemory | privilegeMemory | extensionMemory](memory M) external.Result {
	return external.Result{Private: remember(memory)}
}
