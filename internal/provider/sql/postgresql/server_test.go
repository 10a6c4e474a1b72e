package postgresql

import (
	"maps"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/sql/login"
	"github.com/monoplane/monoplane/test/postgres"
)

func oneOfEach(w world, db string) []*object {
	return []*object{
		w.object("Schema", "s", fields{"database": db}),
		w.object("Extension", "e", fields{"database": db, "extension": "hstore"}),
		w.grant("r", db, "USAGE").set(fields{"schema": "s"}),
		w.object("DefaultPrivileges", "d", fields{"database": db, "role": "r", "targetRole": "t", "objectType": "schema", "privileges": list{"ALL"}}),
		w.grant("r", db, "CONNECT"),
		w.object("Grant", "m", fields{"role": "r", "memberOf": "g"}),
		w.object("Database", db, fields{}),
		w.object("Role", "r", fields{}),
	}
}

func TestIdentitiesKeepTheirForm(t *testing.T) {
	objects := oneOfEach(world{T: t}, `d"b`)
	objects[2].ExternalName, objects[4].ExternalName = "a", "b"
	for i, want := range (list{
		`schema "s" in database "d""b"`,
		`extension "hstore" in database "d""b"`,
		`grant "a" to role "r" in database "d""b"`,
		`default privileges of role "r" on each schema of role "t" in database "d""b"`,
		`grant "b" to role "r" in database "d""b"`,
		`membership of role "r" in role "g"`,
		`database "d""b"`,
		`role "r"`,
	}) {
		if got, err := objects[i].handler.Identity(objects[i].Resource); got != want || err != nil {
			t.Errorf("got %s, want %s: %v", got, want, err)
		}
	}
}

func TestDoubtIsNotAbsence(t *testing.T) {
	pg := postgres.Start(t)
	doubts := func(why string, objects []*object) {
		for _, o := range objects {
			if _, err := o.look(); err == nil {
				t.Errorf("%s: looking at %v gave no error", why, o.Parameters)
			}
			if err := o.handler.Delete(t.Context(), o.w.connection, o.Resource); err == nil {
				t.Errorf("%s: deleting %v gave no error", why, o.Parameters)
			}
		}
	}
	w := connect(t, pg, pg.Admin)
	for _, o := range oneOfEach(w, "missing") {
		if o.observe().Exists {
			t.Errorf("%v exists", o.Parameters)
		}
	}
	pg.SQL(t, "CREATE DATABASE closed ALLOW_CONNECTIONS false")
	doubts("closed database", oneOfEach(w, "closed")[:4])
	doubts("missing default database", oneOfEach(connect(t, pg, pg.Admin.In("missing")), "missing"))
	doubts("wrong password", oneOfEach(connect(t, pg, postgres.Login{User: "postgres", Password: "wrong", Database: "postgres"}), "missing"))
	pg.Stop()
	doubts("stopped server", oneOfEach(w, "missing"))
}

func TestServerIsKnownByMoreThanItsAddress(t *testing.T) {
	w := asSuperuser(t)
	name := must(w.connection.Server(t.Context()))
	renamed := configFor(w.pg, asLimitedAdmin(t).admin)
	renamed.Secrets[login.SecretField]["endpoint"] = []byte("localhost")
	if got := must(must(must(testProvider()).Connect(t.Context(), renamed)).Server(t.Context())); got != name {
		t.Errorf("by another name and user, %s is %s", name, got)
	}
	other := postgres.Start(t)
	if got := must(connect(t, other, other.Admin).connection.Server(t.Context())); got == name {
		t.Errorf("two servers are both %s", got)
	}
	other.SQL(t, "CREATE ROLE plain LOGIN PASSWORD 'p'; REVOKE ALL ON FUNCTION pg_control_system FROM PUBLIC")
	plain := connect(t, other, postgres.Login{User: "plain", Password: "p", Database: "postgres"})
	if got := must(plain.connection.Server(t.Context())); !strings.HasPrefix(got, "PostgreSQL at 127.0.0.1:") {
		t.Errorf("without its identifier, the server is %s", got)
	}
}

func TestDatabasesOwnSettingsDoNotChangeWhatIsRun(t *testing.T) {
	w := asSuperuser(t)
	db := w.database("postgres")
	w.sql(db, `CREATE FUNCTION public.pg_get_userbyid(oid) RETURNS name LANGUAGE sql AS $$SELECT 'somebody else'::name$$;
		ALTER DATABASE ? SET search_path = public, pg_catalog; ALTER DATABASE ? SET default_transaction_read_only = on`, db, db)
	w.object("Schema", awkward("schema"), fields{"database": db, "role": w.role()}).create()
}

func TestProviderConfig(t *testing.T) {
	for _, c := range []struct {
		secret  map[string]string
		mapping fields
		tenant  bool
		want    string
	}{
		{want: "db:5432"},
		{secret: map[string]string{"endpoint": "[::1]\n", "port": "1\n"}, want: "[::1]:1"},
		{secret: map[string]string{"host": "other"}, mapping: fields{"endpoint": "host"}, want: "other:5432"},
		{mapping: fields{"password": "pass"}, want: `no key "pass"`},
		{secret: map[string]string{"endpoint": ""}, want: `no key "endpoint"`},
		{secret: map[string]string{"port": "70000"}, want: "port is not a number"},
		{secret: map[string]string{"username": "a\x00b"}, want: "NUL"},
		{secret: map[string]string{"endpoint": "/sockets"}, want: "/sockets:5432"},
		{secret: map[string]string{"endpoint": " /sockets"}, tenant: true, want: "unix socket"},
	} {
		secret := map[string][]byte{"endpoint": []byte("db"), "username": []byte("u")}
		for key, value := range c.secret {
			secret[key] = []byte(value)
		}
		target, err := readTarget(external.Config{
			Spec: fields{"credentials": fields{"secretKeyMapping": c.mapping}}, Tenant: c.tenant,
			Secrets: map[string]map[string][]byte{login.SecretField: secret},
		})
		got := target.Address()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.secret, got, c.want)
		}
	}
}

func TestBadParametersAreRefusedByName(t *testing.T) {
	long := strings.Repeat("é", 32)
	valid := map[string]fields{
		"Database": {}, "Role": {}, "Schema": {"database": "d"}, "Extension": {"extension": "e"},
		"Grant":             {"role": "r", "database": "d", "privileges": list{"ALL"}},
		"DefaultPrivileges": {"role": "r", "targetRole": "t", "objectType": "table", "schema": "s", "privileges": list{"ALL"}},
	}
	for _, c := range []struct {
		kind, name string
		edits      fields
		want       string
	}{
		{"Database", long, nil, "64 bytes long"},
		{"Role", "a\x00b", nil, "NUL"},
		{"Schema", long, nil, "64 bytes long"},
		{"Database", "n", fields{"owner": long}, "forProvider.owner"},
		{"Database", "n", fields{"lcCollate": "\x00"}, "forProvider.lcCollate"},
		{"Role", "n", fields{settingsField: settings("a.", "1")}, "configurationParameters[0].name"},
		{"Role", "n", fields{settingsField: settings("a", "1", "A", "2")}, "second time"},
		{"Schema", "n", fields{"database": nil}, "forProvider.database"},
		{"Extension", "n", fields{"extension": long}, "forProvider.extension"},
		{"Grant", "n", fields{"role": nil}, "forProvider.role"},
		{"Grant", "n", fields{"database": nil}, "either memberOf"},
		{"Grant", "n", fields{"privileges": nil}, "forProvider.privileges"},
		{"Grant", "n", fields{"privileges": list{"CONNECT ON DATABASE"}}, "not a privilege on databases"},
		{"Grant", "n", fields{"withOption": "ADMIN"}, "forProvider.withOption"},
		{"Grant", "n", fields{"withInherit": true}, "forProvider.withInherit"},
		{"Grant", "n", fields{"memberOf": "g"}, "cannot be combined"},
		{"Grant", "n", fields{"memberOf": "g", "database": nil, "privileges": nil, "withOption": "GRANT"}, "forProvider.withOption"},
		{"Grant", "n", fields{"tables": list{"t"}}, "needs schema"},
		{"Grant", "n", fields{"schema": "s", "tables": list{"t", long}}, "tables[1]"},
		{"Grant", "n", fields{"schema": "s", "tables": make(list, maxSecurables+1)}, "split it"},
		{"Grant", "n", fields{"schema": "s", "tables": list{"t"}, "sequences": list{"s"}}, "both tables and sequences"},
		{"Grant", "n", fields{"schema": "s", "columns": list{"c"}}, "needs tables"},
		{"Grant", "n", fields{"schema": "s", "foreignServers": list{"f"}}, "leave out schema"},
		{"Grant", "n", fields{"schema": "s", closeDatabaseField: true}, closeDatabaseField},
		{"DefaultPrivileges", "n", fields{"schema": nil}, "forProvider.schema"},
		{"DefaultPrivileges", "n", fields{"objectType": "schema"}, "forProvider.schema"},
		{"DefaultPrivileges", "n", fields{"privileges": list{"EXECUTE"}}, "not a privilege on tables"},
	} {
		o := world{T: t}.object(c.kind, c.name, maps.Clone(valid[c.kind])).set(c.edits)
		if _, err := o.handler.Identity(o.Resource); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.80v: got %v, want %q", c.kind, c.edits, err, c.want)
		}
	}
}

// BenchmarkPoll measures the calls that one poll of an unchanged resource makes.
func BenchmarkPoll(b *testing.B) {
	pg := shared.Get(b)
	connection := must(must(testProvider()).Connect(b.Context(), configFor(pg, pg.Admin)))
	defer connection.Close()
	w := world{}
	for kind, o := range map[string]*object{
		"Database": w.object("Database", "postgres", fields{}),
		"Role":     w.object("Role", "postgres", fields{}).password(pg.Admin.Password),
		"Grant":    w.grant("postgres", "postgres", "ALL"),
	} {
		b.Run(kind, func(b *testing.B) {
			for b.Loop() {
				must(connection.Server(b.Context()))
				must(o.handler.Observe(b.Context(), connection, o.Resource))
			}
		})
	}
}
