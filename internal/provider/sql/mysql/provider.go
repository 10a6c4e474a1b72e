// Package mysql is the part of the provider sql that manages MySQL and MariaDB servers. Hand [Provider] to the life cycle.
//
// Users' text reaches the server as a query's argument, through identifier or literal, or as a privilege that
// parsePrivileges has found to be plain words.
package mysql

import (
	"github.com/monoplane/monoplane/api/sql/mysql/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/sql/login"
)

const passwordField = "passwordSecretRef"

// Provider returns the provider.
func Provider() (*external.Provider, error) {
	shapes, err := external.ReadShapes(v1alpha1.Schemas)
	if err != nil {
		return nil, err
	}
	return &external.Provider{
		Name: "sql",
		Config: external.ConfigKind{Shape: shapes["ProviderConfig"], SecretRefs: []string{login.SecretField}, Secrets: []external.SecretInput{
			{Field: caField, Description: "The certificates to trust in place of the system's."},
			{Field: certificateField, Description: "The certificate to show to the server."},
			{Field: keyField, Description: "That certificate's private key."},
		}},
		Connect: connect,
		Kinds: []external.Kind{{
			Shape:   shapes["Database"],
			Handler: external.Typed(databases{}),
		}, {
			Shape: shapes["User"],
			Secrets: []external.SecretInput{{
				Field:       passwordField,
				Description: "PasswordSecretRef is the key of a Secret that holds the account's password. Without it, one is generated.",
				Generate:    true,
			}},
			Usual: external.Fields{"resourceOptions": map[string]any{
				"maxQueriesPerHour": 0, "maxUpdatesPerHour": 0, "maxConnectionsPerHour": 0, "maxUserConnections": 0,
			}},
			Handler: external.Typed(users{}),
		}, {
			Shape: shapes["Grant"],
			References: []external.Reference{
				{Field: "user", To: shapes["User"].GroupKind()},
				{Field: "database", To: shapes["Database"].GroupKind()},
			},
			Handler: external.Typed(grants{}),
		}},
	}, nil
}
