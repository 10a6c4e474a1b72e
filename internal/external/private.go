package external

import (
	"encoding/json"
	"fmt"
)

// Recall reads private state that is kept as JSON. It is zero for a resource that has none.
func Recall[M any](private []byte) (memory M, err error) {
	if len(private) > 0 {
		if err = json.Unmarshal(private, &memory); err != nil {
			err = fmt.Errorf("cannot read the stored state: %w", err)
		}
	}
	return memory, err
}

// Remember encodes a struct of plain values as private state.
func Remember[M any](memory M) []byte {
	private, _ := json.Marshal(memory) // Plain values cannot fail to encode.
	return private
}
