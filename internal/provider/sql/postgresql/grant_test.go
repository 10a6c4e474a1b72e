package postgresql

import (
	"maps"
	"sync"
	"testing"

	"github.com/monoplane/monoplane/test/postgres"
)

type list = []string

func TestGrantOnEachKindOfObject(t *testing.T) {
	asEachAdmin(t, func(w world) {
		owner, role, schema, name := w.role(), w.role(), awkward("schema"), awkward("object")
		db := w.database(owner)
		table := identifier(schema) + "." + identifier(name)
		w.sql(db, "CREATE FOREIGN DATA WRAPPER ?; CREATE SERVER ? FOREIGN DATA WRAPPER ?; ALTER SERVER ? OWNER TO ?", name, name, name, name, owner)
		w.sql(db, `SET ROLE ?; CREATE SCHEMA ?; SET search_path = ?; CREATE TABLE ? (? int, other int); CREATE VIEW v AS SELECT 1;
			CREATE SEQUENCE s; CREATE TYPE mood AS ENUM (); CREATE PROCEDURE ?(text, int, mood) LANGUAGE sql AS ''; CREATE PROCEDURE p() LANGUAGE sql AS '';
			REVOKE ALL ON ALL ROUTINES IN SCHEMA ? FROM PUBLIC`, owner, schema, schema, name, name, name, schema)
		for _, c := range []struct {
			on       fields
			function string
			values   list
		}{
			{fields{}, "database_privilege(#, #, #)", list{db, "CREATE"}},
			{fields{"schema": schema}, "schema_privilege(#, #, #)", list{schema, "USAGE"}},
			{fields{"schema": schema, "tables": list{name, "v", "v"}}, "table_privilege(#, #, #)", list{table, "TRUNCATE"}},
			{fields{"schema": schema, "tables": list{name}, "columns": list{name}}, "column_privilege(#, #, #, #)", list{table, name, "UPDATE"}},
			{fields{"schema": schema, "sequences": list{"s"}}, "sequence_privilege(#, #, #)", list{identifier(schema) + ".s", "USAGE"}},
			{
				fields{"schema": schema, "routines": []fields{{"name": name, "args": list{"TEXT", "integer", "Mood"}}, {"name": "p"}}},
				"function_privilege(#, #, #)", list{table + "(text, int, " + identifier(schema) + ".mood)", "EXECUTE"},
			},
			{fields{"foreignServers": list{name}}, "server_privilege(#, #, #)", list{name, "USAGE"}},
			{fields{"foreignDataWrappers": list{name}}, "foreign_data_wrapper_privilege(#, #, #)", list{name, "USAGE"}},
		} {
			holds := func(want, suffix string) {
				w.Helper()
				values := append(list{role}, c.values...)
				values[len(values)-1] += suffix
				w.expect(want, db, "SELECT has_"+c.function, values...)
			}
			grant := w.object("Grant", "g", c.on).set(fields{"role": role, "database": db, "privileges": list{"ALL"}})
			if c.on["foreignDataWrappers"] != nil && w.admin != w.pg.Admin {
				// Only a superuser can own a wrapper, and the server answers others' grants with a mere warning.
				w.sql(db, "GRANT USAGE ON FOREIGN DATA WRAPPER ? TO ?", name, w.admin.User)
				_ = grant.fails("must be a member of the owner")
				continue
			}
			grant.create()
			holds("t", "")
			w.sql(db, "DROP OWNED BY ?", role)
			grant.create().set(fields{"withOption": "GRANT"}).sync("privileges")
			holds("t", " WITH GRANT OPTION")
			grant.set(fields{"withOption": nil}).sync("privileges")
			holds("f", " WITH GRANT OPTION")
			grant.delete()
			holds("f", "")
		}
		w.object("Role", role, fields{}).delete()
	})
}

func (w world) holdsOnDatabase(role, db, want string) {
	w.Helper()
	w.expect(want, "postgres", `SELECT string_agg(privilege_type, ' ' ORDER BY privilege_type) FROM pg_database, aclexplode(datacl)
		WHERE datname = # AND pg_get_userbyid(grantee) = #`, db, role)
}

func (w world) grant(role, db string, privileges ...string) *object {
	return w.object("Grant", awkward("grant"), fields{"role": role, "database": db, "privileges": privileges})
}

func TestGrantRevokesOnlyWhatItGranted(t *testing.T) {
	asEachAdmin(t, func(w world) {
		owner, role := w.role(), w.role()
		db := w.database(owner)
		w.sql("postgres", "GRANT CONNECT ON DATABASE ? TO ?", db, role)
		first, second := w.grant(role, db, "CONNECT", "TEMP").create(), w.grant(role, db, "CREATE").create()
		if a, b := must(first.handler.Identity(first.Resource)), must(second.handler.Identity(second.Resource)); a == b {
			w.Errorf("two grants are both %s", a)
		}
		first.sync("").delete()
		w.holdsOnDatabase(role, db, "CONNECT CREATE")
		second.set(fields{"privileges": list{"TEMPORARY"}}).sync("privileges")
		second.delete()
		w.holdsOnDatabase(role, db, "CONNECT")

		w.grant(owner, db, "ALL PRIVILEGES").sync("").delete()
		w.holdsOnDatabase(owner, db, "CONNECT CREATE TEMPORARY")

		w.grant(role, db, "CONNECT").sync("").delete()
		w.holdsOnDatabase(role, db, "")
	})
}

func TestGrantLeavesAThirdPartysAlone(t *testing.T) {
	w := asSuperuser(t)
	other, role, db := w.role(), w.role(), w.database("postgres")
	w.sql("postgres", "GRANT CREATE ON DATABASE ? TO ? WITH GRANT OPTION; SET ROLE ?; GRANT CREATE ON DATABASE ? TO ?", db, other, other, db, role)
	w.grant(role, db, "CREATE").create().delete()
	w.holdsOnDatabase(role, db, "CREATE")
}

func TestGrantFollowsItsListOfObjects(t *testing.T) {
	w := asSuperuser(t)
	role, db := w.role(), w.database("postgres")
	w.sql(db, "CREATE TABLE a (); CREATE TABLE b (); CREATE FUNCTION f(int) RETURNS int LANGUAGE sql AS 'SELECT 1'")
	grant := w.grant(role, db, "SELECT").set(fields{"schema": "public", "tables": list{"a", "b"}}).create()
	grant.set(fields{"tables": list{"b"}}).sync("privileges")
	w.expect("f|t", db, "SELECT has_table_privilege(#, 'a', 'SELECT'), has_table_privilege(#, 'b', 'SELECT')", role, role)
	_ = grant.set(fields{"tables": list{"b", "c"}}).fails(`cannot find table "public"."c"`)

	routine := func(argument string) fields {
		return fields{"routines": []fields{{"name": "f", "args": list{argument}}}}
	}
	grant.set(fields{"tables": nil, "privileges": list{"EXECUTE"}}).set(routine("int4")).sync("privileges")
	grant.set(routine("integer")).sync("")
	grant.set(fields{"routines": nil, "schema": nil, "privileges": list{"CREATE"}}).sync("privileges").delete()
	w.object("Role", role, fields{}).delete()
}

func TestRevokePublicOnDatabase(t *testing.T) {
	asEachAdmin(t, func(w world) {
		owner, stranger := w.role(), w.role()
		db := w.database(owner)
		grant := w.grant(owner, db, "ALL").set(fields{closeDatabaseField: true}).create()
		w.sql("postgres", "GRANT CONNECT ON DATABASE ? TO PUBLIC", db)
		grant.sync(closeDatabaseField)
		for user, want := range map[string]bool{owner: true, stranger: false} {
			if _, err := w.pg.Psql(postgres.Login{User: user, Password: "secret", Database: db}, "SELECT 1"); (err == nil) != want {
				w.Errorf("%s connecting: %v", user, err)
			}
		}
		w.object("Schema", "still reachable", fields{"database": db}).create()

		open := w.grant(everyone, db, "CONNECT").create()
		w.expect("t", "postgres", "SELECT has_database_privilege(#, #, 'CONNECT')", stranger, db)
		open.delete()
		grant.sync("")
	})
}

func TestConcurrentGrantsOnOneDatabase(t *testing.T) {
	asEachAdmin(t, func(w world) {
		db := w.database(w.role())
		var grants []*object
		for range 40 {
			grants = append(grants, w.grant(w.object("Role", awkward("role"), fields{}).create().ExternalName, db, "CREATE"))
		}
		var group sync.WaitGroup
		for _, grant := range grants {
			group.Go(func() {
				if _, err := grant.step(); err != nil {
					w.Error(err)
				} else if err := grant.tryDelete(); err != nil {
					w.Error(err)
				}
			})
		}
		group.Wait()
	})
}

func TestMembership(t *testing.T) {
	asEachAdmin(t, func(w world) {
		group, member := w.role(), w.role()
		is := func(want string) {
			w.Helper()
			w.expect(want, "postgres", "SELECT pg_has_role(#, #, 'USAGE'), pg_has_role(#, #, 'MEMBER WITH ADMIN OPTION')", member, group, member, group)
		}
		grant := w.object("Grant", "g", fields{"role": member, "memberOf": group}).create()
		is("t|f")
		grant.set(fields{"withOption": "ADMIN"}).sync("withOption")
		is("t|t")
		grant.set(fields{"withOption": nil}).sync("withOption")
		w.sql("postgres", "SET ROLE ?; REVOKE ? FROM ?", w.admin.User, group, member)
		grant.create().set(fields{"withInherit": false})
		if w.version() >= perGrantorSince {
			grant.sync("withInherit")
			is("f|f")
		} else {
			_ = grant.fails("needs PostgreSQL 16")
		}
		grant.delete()
		w.expect("f", "postgres", "SELECT pg_has_role(#, #, 'MEMBER')", member, group)

		own := w.object("Grant", "g", fields{"role": w.admin.User, "memberOf": group}).create()
		w.expect("t", "postgres", "SELECT pg_has_role(#, #, 'USAGE')", w.admin.User, group)
		own.delete()
	})
}

func TestMembershipFromAnotherGrantorStays(t *testing.T) {
	w := asLimitedAdmin(t)
	group, member := w.role(), w.role()
	if w.version() < perGrantorSince {
		t.Skip("this server keeps one membership for all grantors")
	}
	grant := w.object("Grant", "g", fields{"role": member, "memberOf": group}).create()
	w.sql("postgres", "GRANT ? TO ?", group, member)
	grant.delete()
	w.expect("t", "postgres", "SELECT pg_has_role(#, #, 'USAGE')", member, group)
}

func TestDefaultPrivileges(t *testing.T) {
	asEachAdmin(t, func(w world) {
		creator, role := w.role(), w.role()
		db := w.database(creator)
		schema := w.object("Schema", awkward("schema"), fields{"database": db, "role": creator}).create().ExternalName
		common := fields{"role": role, "targetRole": creator, "database": db, "schema": schema, "privileges": list{"ALL"}}
		var all []*object
		for _, objectType := range (list{"table", "sequence", "function", "type", "schema"}) {
			defaults := w.object("DefaultPrivileges", "d", maps.Clone(common)).set(fields{"objectType": objectType})
			if objectType == "schema" {
				defaults.set(fields{"schema": nil})
			}
			defaults.create()
			w.sql(db, "DROP OWNED BY ?", role)
			all = append(all, defaults)
		}
		for _, defaults := range all {
			defaults.create().set(fields{"withOption": "GRANT"}).sync("privileges")
		}
		all[0].set(fields{"privileges": list{"SELECT"}, "withOption": nil}).sync("privileges")
		table := identifier(schema) + ".t"
		w.sql(db, "SET ROLE ?; CREATE TABLE ?.t ()", creator, schema)
		w.expect("t|f", db, "SELECT has_table_privilege(#, #, 'SELECT'), has_table_privilege(#, #, 'INSERT')", role, table, role, table)
		for _, defaults := range all {
			defaults.delete()
		}
		w.expect("0", db, "SELECT count(*) FROM pg_default_acl")
	})
}
