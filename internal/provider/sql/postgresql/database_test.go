package postgresql

import (
	"strings"
	"testing"

	"github.com/monoplane/monoplane/internal/external"
)

func TestDatabaseLifeCycle(t *testing.T) {
	asEachAdmin(t, func(w world) {
		first, second := w.role(), w.role()
		db := w.object("Database", awkward("db"), fields{"owner": first, "connectionLimit": 5}).create()
		const query = "SELECT pg_get_userbyid(datdba), datconnlimit, datallowconn, datistemplate FROM pg_database WHERE datname = #"
		w.expect(first+"|5|t|f", "postgres", query, db.ExternalName)

		db.set(*db.observe().LateInit).sync("")
		w.sql("postgres", "DROP DATABASE ?", db.ExternalName)
		db.create()

		db.set(fields{"owner": second, "connectionLimit": -1, "allowConnections": false, "isTemplate": true})
		db.sync("allowConnections, connectionLimit, isTemplate, owner")
		w.expect(second+"|-1|f|t", "postgres", query, db.ExternalName)
		db.delete()
		w.expect("", "postgres", query, db.ExternalName)
	})
}

func TestDatabaseSpellingsAreNoChange(t *testing.T) {
	w := asSuperuser(t)
	db := w.object("Database", awkward("db"), fields{
		"template": "template0", "strategy": "FILE_COPY", "encoding": "iso-8859-1", "lcCollate": "POSIX", "lcCType": "DEFAULT",
		"tablespace": "DEFAULT", "owner": "DEFAULT",
	})
	if w.version() < 15 {
		_ = db.fails("strategy needs PostgreSQL 15")
		db.set(fields{"strategy": nil})
	}
	db.create()
	for _, encoding := range []string{"LATIN1", "latin1", "8", "DEFAULT"} {
		db.set(fields{"encoding": encoding, "template": "other"}).sync("")
	}
	_ = db.set(fields{"encoding": "UTF-9'"}).fails("not one that the server knows")
	_ = db.set(fields{"encoding": "utf-8", "lcCollate": "de_DE", "lcCType": "de_DE"}).fails(
		"would replace: spec.forProvider.encoding, spec.forProvider.lcCType, spec.forProvider.lcCollate")
}

func TestDatabaseMovesTablespace(t *testing.T) {
	w, space := asSuperuser(t), awkward("space")
	w.sql("postgres", "ALTER ROLE postgres SET allow_in_place_tablespaces = on")
	w.sql("postgres", "CREATE TABLESPACE ? LOCATION ''", space)
	db := w.object("Database", awkward("db"), fields{"tablespace": space}).create()
	w.object("Schema", "s", fields{"database": db.ExternalName}).create()
	db.set(fields{"tablespace": "pg_default"}).sync("tablespace")
}

func TestDatabaseJustUsedIsCopiedAndDropped(t *testing.T) {
	asEachAdmin(t, func(w world) {
		source := w.object("Database", awkward("db"), fields{"owner": w.role()}).create()
		schema := w.object("Schema", "copied", fields{"database": source.ExternalName}).create()
		copied := w.object("Database", awkward("db"), fields{"template": source.ExternalName}).create()
		w.expect("1", copied.ExternalName, "SELECT count(*) FROM pg_namespace WHERE nspname = 'copied'")
		schema.sync("")
		source.delete()
		schema.delete()
	})
}

func TestServersOwnDatabasesAreNotDropped(t *testing.T) {
	for _, name := range []string{"postgres", "template0", "template1"} {
		if err := asSuperuser(t).object("Database", name, fields{}).tryDelete(); err == nil || !strings.Contains(err.Error(), "is not dropped") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCreateOfWhatExistsFailsAndSaysNothingWasCreated(t *testing.T) {
	w := asSuperuser(t)
	for _, o := range []*object{
		w.object("Database", "postgres", fields{}),
		w.object("Role", "postgres", fields{}),
		w.object("Schema", "public", fields{"database": "postgres"}),
		w.object("Extension", "x", fields{"extension": "plpgsql"}),
	} {
		if _, err := o.handler.Create(t.Context(), w.connection, o.Resource); !external.IsNothingCreated(err) {
			t.Errorf("%s: %v", o.ExternalName, err)
		}
	}
}

func TestInterruptedCreateMayHaveCreated(t *testing.T) {
	w := asSuperuser(t)
	err := created(w.connection.(*server).in(t.Context(), "", func(db session) error {
		return db.change(t.Context(), "SELECT pg_terminate_backend(pg_backend_pid())")
	}))
	if err == nil || external.IsNothingCreated(err) {
		t.Errorf("got %v", err)
	}
}

func TestSchemaLifeCycle(t *testing.T) {
	asEachAdmin(t, func(w world) {
		first, second := w.role(), w.role()
		db := w.database(first)
		if w.version() < 15 {
			w.sql(db, "ALTER SCHEMA public OWNER TO ?", first)
		}
		schema := w.object("Schema", awkward("schema"), fields{"database": db, "role": first, "revokePublicOnSchema": true}).create()
		w.expect("f", db, "SELECT has_schema_privilege(#, 'public', 'USAGE')", second)
		w.sql(db, "DROP SCHEMA ?", schema.ExternalName)
		schema.create()
		w.sql(db, "GRANT USAGE ON SCHEMA public TO PUBLIC")
		schema.set(fields{"role": second}).sync("revokePublicOnSchema, role")
		w.expect(second, db, "SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = #", schema.ExternalName)

		w.sql(db, "CREATE TABLE ?.kept ()", schema.ExternalName)
		if err := schema.tryDelete(); err == nil || !strings.Contains(err.Error(), "kept") {
			w.Errorf("deleting a schema with a table in it: %v", err)
		}
		schema.set(fields{"dropBehavior": "CASCADE"}).delete()
	})
}

func TestExtensionLifeCycle(t *testing.T) {
	asEachAdmin(t, func(w world) {
		db := w.database(w.role())
		extension := w.object("Extension", "x", fields{"database": db, "extension": "hstore", "version": "1.6"}).create()
		const query = "SELECT extversion, nspname FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace WHERE extname = 'hstore'"
		w.expect("1.6|public", db, query)
		extension.set(fields{"version": "1.7"}).sync("version")
		w.sql(db, "DROP EXTENSION hstore")
		schema := w.object("Schema", awkward("schema"), fields{"database": db}).create().ExternalName
		extension.set(fields{"schema": schema}).create()
		w.expect("1.7|"+schema, db, query)
		_ = extension.set(fields{"version": `1'; DROP`}).fails("no update path")
		extension.delete()
		w.expect("", db, query)
	})
}

func TestExtensionMovesIfItCan(t *testing.T) {
	w := asSuperuser(t)
	db := w.database("postgres")
	w.sql(db, "CREATE SCHEMA other")
	w.object("Extension", "x", fields{"database": db, "extension": "hstore"}).create().set(fields{"schema": "other"}).sync("schema")
	_ = w.object("Extension", "x", fields{"database": db, "extension": "plpgsql", "schema": "other"}).fails("would replace")
}

func TestExtensionStaysWhenTheDefaultDatabaseChanges(t *testing.T) {
	w := asSuperuser(t)
	db := w.database("postgres")
	extension := connect(t, w.pg, w.admin.In(db)).object("Extension", "x", fields{"extension": "hstore"}).create()
	extension.w = w
	extension.sync("").delete()
	w.expect("0", db, "SELECT count(*) FROM pg_extension WHERE extname = 'hstore'")
}
