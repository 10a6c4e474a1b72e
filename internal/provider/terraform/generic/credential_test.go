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

func TestServerHoldsNoPassword(t *testing.T) {
	g := generic{provider: &tfschema.Block{Fields: []*tfschema.Field{{Name: "url", Type: &cty.String, Optional: true}}}}
	for _, address := range []string{"db:5432", "sql://admin:secret@db:5432", "admin:secret@db:5432", "sql://admin:100%@db:5432"} {
		if server := g.server(tfschema.Values{"url": address}); server != "url=db:5432" {
			t.Errorf("%s is the server %s", address, server)
		}
	}
}
