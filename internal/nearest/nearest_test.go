package nearest_test

import (
	"strings"
	"testing"

	"github.com/monoplane/monoplane/internal/nearest"
)

func TestName(t *testing.T) {
	names := []string{"region", "size", "storageGB", "id", "vpcId"}
	for word, want := range map[string]string{
		"regoin": "region", "szie": "size", "storage": "storageGB", "VPCID": "vpcId", "ID": "id",
		"colour": "", "": "", "region": "", strings.Repeat("region", 100): "",
	} {
		if got := nearest.Name(word, names); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}
