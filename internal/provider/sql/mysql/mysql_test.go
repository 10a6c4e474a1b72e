package mysql

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/sql/login"
	"github.com/monoplane/monoplane/test/mysql"
)

type fields = external.Fields

var serial atomic.Int32

// awkward returns an unused name that only works if it is quoted properly.
func awkward(stem string) string { return fmt.Sprintf("%s%d \"Ü'`;?@a--", stem, serial.Add(1)) }

// A world is a server as one ProviderConfig sees it.
type world struct {
	*testing.T
	*mysql.Server
	connection external.Connection
	mariaDB    bool
}

func configFor(s *mysql.Server, user, password string, spec fields) external.Config {
	admin := login.Login{Host: mysql.Host, Port: uint16(s.Port), User: user, Password: password}
	return external.Config{Spec: spec, Secrets: map[string]map[string][]byte{login.SecretField: admin.Details()}}
}

func (w world) as(user, password string) world {
	connection, err := connect(w.Context(), configFor(w.Server, user, password, nil))
	w.expect(err, "")
	w.Cleanup(connection.Close)
	w.connection = connection
	return w
}

func onEachServer(t *testing.T, test func(world)) {
	for _, flavor := range []*mysql.Flavor{mysql.MySQL, mysql.MariaDB} {
		t.Run(flavor.Name, func(t *testing.T) {
			t.Parallel()
			s := flavor.Get(t)
			test(world{T: t, Server: s, mariaDB: flavor == mysql.MariaDB}.as(s.User, s.Password))
		})
	}
}

// expect wants no error for an empty text.
func (w world) expect(err error, text string) {
	w.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		w.Fatalf("got error %v, want %q", err, text)
	}
}

// An object makes the calls that the life cycle would.
type object struct {
	external.Resource[fields]
	w       world
	handler external.Handler[external.Connection, fields, fields]
	seen    external.Observation[fields, fields]
}

func (w world) object(kind, name string, parameters fields) *object {
	handlers := map[string]external.Handler[external.Connection, fields, fields]{
		"Database": external.Typed(databases{}), "User": external.Typed(users{}), "Grant": external.Typed(grants{}),
	}
	return &object{Resource: external.Resource[fields]{ExternalName: name, Parameters: parameters}, w: w, handler: handlers[kind]}
}

func (o *object) password(value string) *object {
	o.Secrets = map[string]external.Secret{passwordField: {Value: value}}
	return o
}

func (o *object) set(edits fields) *object {
	maps.Copy(o.Parameters, edits)
	return o
}

func (o *object) look() (err error) {
	if _, err = o.handler.Identity(o.Resource); err == nil {
		o.seen, err = o.handler.Observe(o.w.Context(), o.w.connection, o.Resource)
	}
	return err
}

// step makes one change, which must be enough, and says what it was.
func (o *object) step() (did string, err error) {
	var result external.Result
	switch err = o.look(); {
	case err != nil:
	case !o.seen.Exists:
		did = "create"
		result, err = o.handler.Create(o.w.Context(), o.w.connection, o.Resource)
	case len(o.seen.Changes) > 0:
		did = strings.ReplaceAll(o.seen.Changes.String(), forProvider, "")
		result, err = o.handler.Update(o.w.Context(), o.w.connection, o.Resource, o.seen.Changes)
	}
	if err != nil {
		return did, err
	}
	if result.Private != nil {
		o.Private = result.Private
	}
	for field, secret := range o.Secrets {
		o.Secrets[field] = external.Secret{Value: secret.Value, Applied: true}
	}
	if err = o.look(); err == nil && (!o.seen.Exists || len(o.seen.Changes) > 0) {
		err = fmt.Errorf("after %q: exists=%t, changes=%+v", did, o.seen.Exists, o.seen.Changes)
	}
	return did, err
}

func (o *object) sync(want string) *object {
	o.w.Helper()
	if did, err := o.step(); err != nil || did != want {
		o.w.Fatalf("%v: did %q, want %q: %v", o.Parameters, did, want, err)
	}
	return o
}

func (o *object) fails(text string) error {
	o.w.Helper()
	_, err := o.step()
	o.w.expect(err, text)
	return err
}

func (o *object) delete() {
	o.w.Helper()
	o.Deleting, o.Secrets = true, nil
	o.w.expect(o.handler.Delete(o.w.Context(), o.w.connection, o.Resource), "")
	if o.w.expect(o.look(), ""); o.seen.Exists {
		o.w.Fatalf("%v is still there", o.Parameters)
	}
}

func TestDatabase(t *testing.T) {
	onEachServer(t, func(w world) {
		db := w.object("Database", awkward(`d\`), fields{"defaultCharacterSet": "UTF8", "defaultCollation": "utf8_bin"}).sync("create").sync("")
		if _, err := db.handler.Create(w.Context(), w.connection, db.Resource); !external.IsNothingCreated(err) {
			w.Errorf("a second create gave %v", err)
		}
		db.set(fields{"defaultCharacterSet": "utf8mb4", "defaultCollation": "utf8mb4_bin"}).sync("defaultCharacterSet, defaultCollation")
		w.SQL(w, "ALTER DATABASE "+identifier(db.ExternalName)+" COLLATE utf8mb4_general_ci")
		db.sync("defaultCollation")
		_ = db.set(fields{"defaultCollation": "x'; DROP DATABASE mysql; --"}).fails("Unknown collation")
		rehearse := func(parameters fields) error {
			return db.handler.(external.Rehearser[external.Connection, fields]).Rehearse(w.Context(), w.connection, db.Resource, w.object("Database", "next", parameters).Resource)
		}
		w.expect(rehearse(fields{"defaultCollation": "utf8_bin"}), "")
		w.expect(rehearse(fields{"defaultCharacterSet": "none"}), "Unknown character set")
		w.expect(rehearse(fields{"defaultCharacterSet": "latin1", "defaultCollation": "utf8mb4_bin"}), "is not valid for")
		db.delete()

		_ = w.object("Database", "#mysql50#mysql", nil).fails("another spelling")
		_ = w.object("Database", "MySQL", nil).fails("the server's own")
		_ = w.object("Database", "a😀", nil).fails("cannot store")
		_ = w.object("Database", strings.Repeat("a", 65), nil).fails("name")
	})
}

func TestWhatMayNotBeSeenIsNotMissing(t *testing.T) {
	onEachServer(t, func(w world) {
		db := w.object("Database", awkward("d"), nil).sync("create")
		w.object("User", "nobody", nil).password("secret").sync("create")
		blind := w.as("nobody", "secret")
		_ = blind.object("Database", db.ExternalName, nil).fails("denied")
		_ = blind.object("User", w.User, nil).fails("denied")
		_ = blind.object("Grant", "g", fields{"user": w.User, "privileges": []string{"SELECT"}}).fails("denied")
	})
}

func TestUser(t *testing.T) {
	onEachServer(t, func(w world) {
		name, password := awkward(`u\`), "p'a\\'s\"s`?\n😀\\"
		user := w.object("User", name+"@127.0.0.%", fields{"resourceOptions": fields{"maxUserConnections": 5}}).password(password).sync("create").sync("")
		signsIn := func(password, problem string) {
			w.Helper()
			_, err := w.As(name, password, "SELECT 1")
			w.expect(err, problem)
		}
		signsIn(password, "")
		if got := user.seen.ConnectionDetails; string(got["username"]) != name || string(got["password"]) != password || string(got["port"]) != strconv.Itoa(w.Port) {
			w.Errorf("published %q", got)
		}
		user.password("second").sync(passwordField)
		signsIn(password, "denied")
		w.SQL(w, "ALTER USER "+accountOf(user.ExternalName).String()+" IDENTIFIED BY 'by hand' WITH MAX_USER_CONNECTIONS 1")
		user.sync(passwordField + ", resourceOptions.maxUserConnections")
		user.set(fields{"resourceOptions": fields{"maxQueriesPerHour": 900, "maxUpdatesPerHour": 8, "maxConnectionsPerHour": 70}})
		user.sync("resourceOptions.maxConnectionsPerHour, resourceOptions.maxQueriesPerHour, resourceOptions.maxUpdatesPerHour")
		w.object("User", user.ExternalName, nil).sync("") // Adopted, it keeps its password.
		signsIn("second", "")

		plugin := fields{"name": "sha256_password"}
		if w.mariaDB {
			plugin = fields{"name": "unix_socket", "authString": "some'one"}
		}
		if user.set(fields{pluginField: plugin}).sync(pluginField); user.seen.ConnectionDetails["password"] != nil {
			w.Error("a password is published for an account that has none")
		}
		user.set(fields{pluginField: nil}).sync(passwordField)
		signsIn("second", "")
		_ = user.password("").fails("password is empty")
		user.delete()

		_ = w.object("User", w.User, nil).password("other").fails("signs in with this account")
	})
}

func TestGrant(t *testing.T) {
	onEachServer(t, func(w world) {
		user := w.object("User", awkward("u")+"@%", nil).password("secret").sync("create").ExternalName
		db, table := w.object("Database", awkward("d"), nil).sync("create").ExternalName, awkward("t")
		w.SQL(w, "CREATE TABLE "+identifier(db)+"."+identifier(table)+" (a INT, `b ON c` INT)")
		steps := []struct{ database, table, privileges, held string }{
			{db, "", "select;Insert", "[INSERT SELECT]"},
			{db, "", "ALL;GRANT OPTION", "[ALL PRIVILEGES GRANT OPTION]"},
			{db, "", "SELECT;CREATE TEMPORARY TABLES", "[CREATE TEMPORARY TABLES SELECT]"},
			{db, "", "GRANT OPTION", "[GRANT OPTION]"},
			{db, table, "SELECT;UPDATE (`b ON c`, a)", "[SELECT UPDATE (`a`) UPDATE (`b ON c`)]"},
			{db, table, "SELECT (`A`);UPDATE (a)", ""},
			{db, table, "ALL PRIVILEGES", "[ALL PRIVILEGES]"},
			{db, table, "DELETE;SELECT (a);GRANT OPTION", "[DELETE GRANT OPTION SELECT (`a`)]"},
			{"*", "*", "REPLICATION CLIENT;PROCESS", ""},
			{"*", "*", "ALL", ""},
			{"*", "*", "PROCESS", "[PROCESS]"},
		}
		made := map[string]*object{}
		for _, step := range steps {
			did := "privileges"
			if made[step.table] == nil {
				did, made[step.table] = "create", w.object("Grant", "g", fields{"user": user, "database": step.database, "table": step.table})
			}
			g := made[step.table].set(fields{"privileges": strings.Split(step.privileges, ";")}).sync(did).sync("")
			if held := fmt.Sprint(g.seen.AtProvider["privileges"]); step.held != "" && held != step.held {
				w.Errorf("%s: holds %s, want %s", step.privileges, held, step.held)
			}
		}
		g := made[table]
		w.SQL(w, "GRANT DROP ON "+identifier(db)+"."+identifier(table)+" TO "+accountOf(user).String())
		g.sync("privileges")
		_ = g.set(fields{"privileges": []string{"SELECT ON *.* TO x"}}).fails("is not a privilege")
		_ = g.set(fields{"privileges": []string{"SELEKT"}}).fails("Error")
		g.set(fields{"privileges": []string{"DELETE", "SELECT (a)", "GRANT OPTION"}}).sync("")
		for _, g := range made {
			g.delete()
		}
		if left := w.SQL(w, "SHOW GRANTS FOR "+accountOf(user).String()); strings.Count(left, "GRANT") != 1 || !strings.Contains(left, "USAGE ON *.*") {
			w.Errorf("left over: %s", left)
		}
		w.object("Grant", "g", fields{"user": user, "privileges": []string{"USAGE"}}).sync("").delete()

		if err := w.object("Grant", "g", fields{"user": "missing", "privileges": []string{"SELECT"}}).fails("Error"); !external.IsNothingCreated(err) {
			w.Errorf("not marked: %v", err)
		}
	})
}

func TestBinlog(t *testing.T) {
	onEachServer(t, func(w world) {
		w.object("Database", "unlogged", fields{"binlog": false}).sync("create")
		w.object("Database", "afterwards", nil).sync("create")
		log, err := os.ReadFile(filepath.Join(w.Data, "binlog.000001"))
		if w.expect(err, ""); strings.Contains(string(log), "unlogged") || !strings.Contains(string(log), "afterwards") {
			w.Error("the binary log should hold the second database alone")
		}
	})
}

func TestConnecting(t *testing.T) {
	onEachServer(t, func(w world) {
		reach := func(config external.Config) (string, error) {
			connection, err := connect(w.Context(), config)
			if err != nil {
				return "", err
			}
			defer connection.Close()
			return connection.Server(w.Context())
		}
		config := func(spec fields) external.Config { return configFor(w.Server, w.User, w.Password, spec) }
		want := "MariaDB at " + mysql.Host + ":" + strconv.Itoa(w.Port)
		if !w.mariaDB {
			want = "MySQL server " + w.SQL(w, "SELECT @@server_uuid")
		}
		if name, err := reach(config(nil)); name != want {
			w.Errorf("got %q and %v, want %q", name, err, want)
		}
		_, err := reach(config(fields{"tls": "custom"}))
		w.expect(err, "go together")
		socket := config(nil)
		socket.Secrets[login.SecretField]["endpoint"] = []byte(filepath.Join(w.Data, "..", "socket"))
		_, err = reach(socket)
		w.expect(err, "unix socket")
		if w.mariaDB {
			return
		}

		// MySQL makes itself certificates, which name no host.
		_, err = reach(config(fields{"tls": "true"}))
		w.expect(err, "certificate")
		w.SQL(w, "CREATE USER certified IDENTIFIED BY 'secret' REQUIRE X509")
		custom := configFor(w.Server, "certified", "secret", fields{"tls": "custom", "tlsConfig": fields{"insecureSkipVerify": true}})
		_, err = reach(custom)
		w.expect(err, "denied")
		custom.Values = map[string]string{}
		for field, file := range map[string]string{caField: "ca.pem", certificateField: "client-cert.pem", keyField: "client-key.pem"} {
			text, err := os.ReadFile(filepath.Join(w.Data, file))
			w.expect(err, "")
			custom.Values[field] = string(text)
		}
		_, err = reach(custom)
		w.expect(err, "")

		host := filepath.Join(w.TempDir(), "host-file")
		w.expect(os.WriteFile(host, []byte("1\n"), 0o600), "")
		w.SQL(w, "SET GLOBAL local_infile = 1; CREATE DATABASE loads; CREATE TABLE loads.t (a INT)")
		w.expect(w.connection.(*server).look(w.Context(), func(db session) error {
			return db.run(w.Context(), "LOAD DATA LOCAL INFILE "+literal(host)+" INTO TABLE loads.t")
		}), "not registered")
	})
}

func FuzzPrivileges(f *testing.F) {
	for _, seed := range []string{"SELECT", "update (`a``b`, c), all", "GRANT SELECT (`a`) ON `d`.* TO `u`@`%` WITH GRANT OPTION", "a (", "`", "a (b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parseGrant(text)
		want, err := wantedPrivileges([]string{text})
		if err != nil {
			return
		}
		// Whatever is accepted stays a list of privileges inside a statement.
		line, ok := parseGrant(target{account{"u", "%"}, "d", "t"}.grant(want))
		if got := normal(line.privileges); !ok || line.database != "d" || line.table != "t" || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%q became %q, and then %+v", text, want, line)
		}
	})
}
