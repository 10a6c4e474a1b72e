package postgresql

import "github.com/monoplane/monoplane/internal/external"

// remembering is the Result of a change that leaves private state.
func remembering[M roleMemory | privilegeMemory | extensionMemory](memory M) external.Result {
	return external.Result{Private: external.Remember(memory)}
}
