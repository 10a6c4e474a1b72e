package dialect

import (
	"context"

	"github.com/monoplane/monoplane/internal/external"
)

// A Fixed is an Account that its config names outright, and whose resources all share one plugin.
type Fixed struct {
	Name   string
	Plugin Settings
	IDs    map[string]string
}

// Server implements Account.
func (f Fixed) Server(context.Context) (string, error) { return f.Name, nil }

// Settings implements Account.
func (f Fixed) Settings(context.Context, external.Fields) (Settings, error) {
	return f.Plugin, nil
}

// Values implements Account.
func (f Fixed) Values(context.Context) (map[string]string, error) { return f.IDs, nil }
