// Package postgresql is the part of the provider sql that manages PostgreSQL servers. Hand [Provider] to the life cycle.
//
// Users' text reaches the server as a query's argument, through identifier or literal, or after being matched against
// a fixed list of keywords.
package postgresql

import (
	"context"

	"github.com/monoplane/monoplane/api/sql/postgresql/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/sql/login"
	"github.com/monoplane/monoplane/internal/provider/sql/postgresql/pool"
)

const passwordField = "passwordSecretRef"

// Provider returns the provider, with a pool of connections of its own.
func Provider() (*external.Provider, error) {
	shapes, err := external.ReadShapes(v1alpha1.Schemas)
	if err != nil {
		return nil, err
	}
	to := func(field, kind string) external.Reference {
		return external.Reference{Field: field, To: shapes[kind].GroupKind()}
	}
	role, database := to("role", "Role"), to("database", "Database")
	connections := &pool.Pool{}
	return &external.Provider{
		Name:   "sql",
		Config: external.ConfigKind{Shape: shapes["ProviderConfig"], SecretRefs: []string{login.SecretField}},
		Connect: func(_ context.Context, config external.Config) (external.Connection, error) {
			target, err := readTarget(config)
			if err != nil {
				return nil, err
			}
			return &server{pool: connections, target: target}, nil
		},
		Kinds: []external.Kind{{
			Shape:      shapes["Database"],
			References: []external.Reference{to("owner", "Role")},
			Usual:      external.Fields{"allowConnections": true, "connectionLimit": -1, "isTemplate": false, "tablespace": "pg_default"},
			Handler:    external.Typed(databases{}),
		}, {
			Shape: shapes["Role"],
			Secrets: []external.SecretInput{{
				Field:       passwordField,
				Description: "PasswordSecretRef is the key of a Secret that holds the role's password. Without it, one is generated.",
				Generate:    true,
			}},
			Usual: external.Fields{"connectionLimit": -1, "privileges": map[string]any{
				"superUser": false, "inherit": true, "createDb": false, "createRole": false, "login": false, "replication": false, "bypassRls": false,
			}},
			Handler: external.Typed(roles{}),
		}, {
			Shape:      shapes["Grant"],
			References: []external.Reference{role, database, to("schema", "Schema"), to("memberOf", "Role")},
			Handler:    external.Typed(grants{}),
		}, {
			Shape:      shapes["Schema"],
			References: []external.Reference{role, database},
			Handler:    external.Typed(schemas{}),
		}, {
			Shape:      shapes["Extension"],
			References: []external.Reference{database},
			Handler:    external.Typed(extensions{}),
		}, {
			Shape:      shapes["DefaultPrivileges"],
			References: []external.Reference{role, database},
			Handler:    external.Typed(defaultPrivileges{}),
		}},
	}, nil
}
