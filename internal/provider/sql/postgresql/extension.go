package postgresql

import (
	"cmp"
	"context"
	"slices"

	"github.com/monoplane/monoplane/api/sql/postgresql/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
)

type (
	extensionResource    = external.Resource[v1alpha1.ExtensionParameters]
	extensionObservation = external.Observation[v1alpha1.ExtensionParameters, v1alpha1.ExtensionObservation]
)

// extensionMemory is an extension's private state.
type extensionMemory struct {
	// Database keeps an extension that names none where it is when the ProviderConfig's defaultDatabase changes.
	Database string `json:"database"`
}

// inExtensionDatabase calls work in the database that holds the extension, and returns that.
func inExtensionDatabase(ctx context.Context, s *server, r extensionResource, work func(session) error) (extensionMemory, error) {
	memory, err := external.Recall[extensionMemory](r.Private)
	if err != nil {
		return memory, err
	}
	memory.Database = cmp.Or(r.Parameters.Database, memory.Database, s.target.DefaultDatabase)
	return memory, s.in(ctx, memory.Database, work)
}

type extensions struct{}

func (extensions) Identity(r extensionResource) (string, error) {
	p := r.Parameters
	return "extension " + identifier(p.Extension) + inDatabase(p.Database), cmp.Or(
		checkName(forProvider+"extension", p.Extension),
		checkOptional("database", p.Database),
		checkOptional("schema", valueOf(p.Schema)),
		checkText(forProvider+"version", valueOf(p.Version)),
	)
}

func (extensions) Observe(ctx context.Context, s *server, r extensionResource) (seen extensionObservation, err error) {
	have, movable := &seen.AtProvider, false
	memory, err := inExtensionDatabase(ctx, s, r, func(db session) (err error) {
		seen.Exists, err = db.row(ctx, `SELECT extversion, nspname, extrelocatable
			FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace WHERE extname = $1`,
			arguments{r.Parameters.Extension}, &have.Version, &have.Schema, &movable)
		return err
	})
	move := external.Replacing[string]
	if movable {
		move = external.InPlace[string]
	}
	seen.Changes = slices.Concat(
		external.InPlace("version", have.Version, nonEmpty(r.Parameters.Version)),
		move("schema", have.Schema, nonEmpty(r.Parameters.Schema)),
	)
	seen.PartOf, seen.Private = databaseIdentity(memory.Database), external.Remember(memory)
	return seen, ifDatabaseExists(err)
}

func (extensions) Create(ctx context.Context, s *server, r extensionResource) (external.Result, error) {
	p := r.Parameters
	_, err := inExtensionDatabase(ctx, s, r, func(db session) error {
		if err := db.actFor(ctx, databaseOwner); err != nil {
			return err
		}
		// The database's own search path picks the schema if the spec does not.
		return db.change(ctx, "SET LOCAL search_path TO DEFAULT", "CREATE EXTENSION "+identifier(p.Extension)+
			clause("SCHEMA", nonEmpty(p.Schema), identifier)+clause("VERSION", nonEmpty(p.Version), literal))
	})
	return external.Result{}, created(err)
}

func (extensions) Update(ctx context.Context, s *server, r extensionResource, changes external.Diff) (external.Result, error) {
	alter := "ALTER EXTENSION " + identifier(r.Parameters.Extension)
	var statements []string
	if changes.Has("version") {
		statements = append(statements, alter+clause("UPDATE TO", r.Parameters.Version, literal))
	}
	if changes.Has("schema") {
		statements = append(statements, alter+clause("SET SCHEMA", r.Parameters.Schema, identifier))
	}
	return external.Result{}, changeExtension(ctx, s, r, statements...)
}

func (extensions) Delete(ctx context.Context, s *server, r extensionResource) error {
	return ifDatabaseExists(changeExtension(ctx, s, r, "DROP EXTENSION IF EXISTS "+identifier(r.Parameters.Extension)))
}

func changeExtension(ctx context.Context, s *server, r extensionResource, statements ...string) error {
	_, err := inExtensionDatabase(ctx, s, r, func(db session) error {
		var owner string
		if _, err := db.row(ctx, `SELECT pg_get_userbyid(extowner) FROM pg_extension WHERE extname = $1`, arguments{r.Parameters.Extension}, &owner); err != nil {
			return err
		}
		if err := db.actFor(ctx, owner); err != nil {
			return err
		}
		return db.change(ctx, statements...)
	})
	return err
}
