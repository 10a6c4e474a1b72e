package postgresql

import (
	"cmp"
	"context"

	"github.com/monoplane/monoplane/api/sql/postgresql/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
)

type (
	schemaResource    = external.Resource[v1alpha1.SchemaParameters]
	schemaObservation = external.Observation[v1alpha1.SchemaParameters, v1alpha1.SchemaObservation]
)

const closeSchemaField = "revokePublicOnSchema"

var publicSchema = securable{Kind: kindSchema, Name: "public"}

type schemas struct{}

func (schemas) Identity(r schemaResource) (string, error) {
	return "schema " + identifier(r.ExternalName) + inDatabase(r.Parameters.Database), cmp.Or(
		checkName(externalName, r.ExternalName),
		checkName(forProvider+"database", r.Parameters.Database),
		checkOptional("role", valueOf(r.Parameters.Role)),
	)
}

func (schemas) Observe(ctx context.Context, s *server, r schemaResource) (seen schemaObservation, err error) {
	err = s.in(ctx, r.Parameters.Database, func(db session) error {
		owner, found, err := schemaOwner(ctx, db, r.ExternalName)
		if seen.Exists = found; !found || r.Deleting {
			return err
		}
		seen.AtProvider.Role, seen.LateInit = owner, &v1alpha1.SchemaParameters{Role: &owner}
		seen.PartOf = databaseIdentity(r.Parameters.Database)
		seen.Changes = external.InPlace("role", owner, nonEmpty(r.Parameters.Role))
		if r.Parameters.RevokePublicOnSchema {
			open, err := openToAll(ctx, db, publicSchema)
			seen.Changes = append(seen.Changes, external.InPlace(closeSchemaField, !open, new(true))...)
			return err
		}
		return nil
	})
	return seen, ifDatabaseExists(err)
}

func (schemas) Create(ctx context.Context, s *server, r schemaResource) (external.Result, error) {
	return external.Result{}, created(s.in(ctx, r.Parameters.Database, func(db session) error {
		if err := db.actFor(ctx, databaseOwner, valueOf(r.Parameters.Role)); err != nil {
			return err
		}
		if r.Parameters.RevokePublicOnSchema {
			if err := closeToAll(ctx, db, publicSchema); err != nil {
				return external.NothingCreated(err)
			}
		}
		return db.change(ctx, "CREATE SCHEMA "+identifier(r.ExternalName)+clause("AUTHORIZATION", nonEmpty(r.Parameters.Role), identifier))
	}))
}

func (schemas) Update(ctx context.Context, s *server, r schemaResource, changes external.Diff) (external.Result, error) {
	return external.Result{}, s.in(ctx, r.Parameters.Database, func(db session) error {
		if changes.Has("role") {
			role := valueOf(r.Parameters.Role)
			if err := changeSchema(ctx, db, r.ExternalName, "ALTER", "OWNER TO "+identifier(role), databaseOwner, role); err != nil {
				return err
			}
		}
		if changes.Has(closeSchemaField) {
			return closeToAll(ctx, db, publicSchema)
		}
		return nil
	})
}

func (schemas) Delete(ctx context.Context, s *server, r schemaResource) error {
	behavior := "RESTRICT"
	if r.Parameters.DropBehavior == "CASCADE" {
		behavior = "CASCADE"
	}
	return ifDatabaseExists(s.in(ctx, r.Parameters.Database, func(db session) error {
		return changeSchema(ctx, db, r.ExternalName, "DROP", behavior)
	}))
}

// changeSchema alters or drops a schema, if it is still there, acting for its owner and for the other roles.
func changeSchema(ctx context.Context, db session, name, verb, rest string, others ...string) error {
	owner, found, err := schemaOwner(ctx, db, name)
	if !found {
		return err
	}
	if err := db.actFor(ctx, append(others, owner)...); err != nil {
		return err
	}
	return db.change(ctx, verb+" SCHEMA "+identifier(name)+" "+rest)
}

func schemaOwner(ctx context.Context, db session, name string) (owner string, found bool, err error) {
	found, err = db.row(ctx, `SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = $1`, arguments{name}, &owner)
	return owner, found, err
}
