package generic

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

func TestAnUnmarkedCredentialComesFromASecret(t *testing.T) {
	provider := &tfschema.Block{Fields: []*tfschema.Field{
		{Name: "skip_token", Type: &cty.Bool, Optional: true},
		{Name: "token", Type: &cty.String, Optional: true},
		{Name: "token_url", Type: &cty.String, Optional: true},
	}}
	config := New(external.Shape{}, provider).Config()
	if _, plain := config.Spec.Properties["token"]; plain || len(config.Secrets) != 1 || config.Secrets[0].Field != "tokenSecretRef" {
		t.Errorf("the secret inputs are %v, and token is a plain field: %t", config.Secrets, plain)
	}
}
