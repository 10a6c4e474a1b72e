package credentials

import (
	"context"
	"maps"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// A Fixed is an account that its config names outright, and whose resources all share one plugin.
type Fixed struct {
	Name   string
	Plugin dialect.Settings
	IDs    map[string]string
}

// Server implements dialect.Account.
func (f Fixed) Server(context.Context) (string, error) { return f.Name, nil }

// Settings implements dialect.Account.
func (f Fixed) Settings(context.Context, external.Fields) (dialect.Settings, error) {
	return f.Plugin, nil
}

// Values implements dialect.Account.
func (f Fixed) Values(context.Context) (map[string]string, error) { return f.IDs, nil }

// Given removes the arguments that are empty text or nil, and so leaves them to the provider's defaults.
func Given(arguments tfschema.Values) tfschema.Values {
	maps.DeleteFunc(arguments, func(_ string, value any) bool { return value == nil || value == "" })
	return arguments
}
