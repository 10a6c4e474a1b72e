package postgresql

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/monoplane/monoplane/test/postgres"
)

func (o *object) logsIn(password string) {
	o.w.Helper()
	if _, err := o.w.pg.Psql(postgres.Login{User: o.ExternalName, Password: password, Database: "postgres"}, "SELECT 1"); err != nil {
		o.w.Errorf("with %+q: %v", password, err)
	}
}

func (o *object) publishedPassword() string { return string(o.observe().ConnectionDetails["password"]) }

func (w world) user(password string) *object {
	return w.object("Role", awkward("role"), fields{"privileges": fields{"login": true}}).password(password)
}

func TestRoleLifeCycle(t *testing.T) {
	asEachAdmin(t, func(w world) {
		role := w.user("first").set(fields{"connectionLimit": 3}).create()
		seen := role.observe()
		details := seen.ConnectionDetails
		if got, want := fmt.Sprintf("%s %s %s %s", details["endpoint"], details["port"], details["username"], details["password"]),
			fmt.Sprintf("127.0.0.1 %d %s first", w.pg.Port, role.ExternalName); got != want {
			w.Errorf("connection details: got %q, want %q", got, want)
		}
		role.set(*seen.LateInit).sync("")

		w.sql("postgres", "ALTER ROLE ? NOLOGIN CREATEDB CONNECTION LIMIT 0", role.ExternalName)
		role.sync("connectionLimit, privileges.createDb, privileges.login").logsIn("first")
		w.sql("postgres", "DROP ROLE ?", role.ExternalName)
		role.create().logsIn("first")
		role.password("second").sync(passwordField).logsIn("second")

		db := w.object("Database", awkward("db"), fields{"owner": role.ExternalName}).create()
		if err := role.tryDelete(); err == nil || !strings.Contains(err.Error(), "owner of database") {
			w.Errorf("deleting a database's owner: %v", err)
		}
		db.delete()
		role.delete()
	})
}

func TestAnyPasswordWorksAndStaysOutOfTheLog(t *testing.T) {
	w := asSuperuser(t)
	role := w.user("hunter0").create()
	for _, password := range []string{
		`hunter'"\ $$;--`, " hunter\n", "hunter \ufb01\u00ad\u00a0", "hunter🔑\ufb01", "hunter\xff", "SCRAM-SHA-256$4096:hunter", strings.Repeat("hunter", 150),
	} {
		role.password(password).sync(passwordField).logsIn(password)
	}
	_ = role.password("").fails("empty")
	refused := w.user("hunter1").set(fields{"configurationParameters": settings("no_such_setting", "1")})
	if err := refused.fails("no_such_setting"); strings.Contains(err.Error()+w.pg.Log(), "hunter") {
		t.Errorf("a password is in the server's log or in %q", err)
	}
	if refused.observe().Exists {
		t.Error("half a role was made")
	}
}

func TestPasswordChangedByHandIsPutBack(t *testing.T) {
	role := asSuperuser(t).user("right").create()
	for _, password := range []string{"'wrong'", "NULL"} {
		role.w.sql("postgres", "ALTER ROLE ? PASSWORD "+password, role.ExternalName)
		role.sync(passwordField).logsIn("right")
	}
	role.w.sql("postgres", "SET password_encryption = md5; ALTER ROLE ? PASSWORD 'right'", role.ExternalName)
	role.sync("")
}

func TestPasswordIsSetEvenIfTheRestIsRefused(t *testing.T) {
	role := asLimitedAdmin(t).user("first").create()
	_ = role.password("second").set(fields{"privileges": fields{"superUser": true}}).fails("42501")
	role.logsIn(role.publishedPassword())
}

func TestRoleMadeAgainByHandGetsItsPassword(t *testing.T) {
	w := asLimitedAdmin(t)
	role := w.user("right").create()
	w.sql("postgres", "SET ROLE ?; DROP ROLE ?; CREATE ROLE ? LOGIN", w.admin.User, role.ExternalName, role.ExternalName)
	role.sync(passwordField).logsIn("right")
}

func TestAdoptedRoleKeepsItsPassword(t *testing.T) {
	w := asSuperuser(t)
	role := w.object("Role", w.role(), fields{"connectionLimit": 9, rotationField: "2020-01-01T00:00:00Z"})
	role.sync("connectionLimit").sync("").logsIn("secret")
}

func TestPasswordRotation(t *testing.T) {
	asEachAdmin(t, func(w world) {
		at := func(offset time.Duration) fields {
			return fields{rotationField: time.Now().Add(offset).Format(time.RFC3339)}
		}
		role := w.user("generated").create()
		role.set(at(-time.Hour)).sync("").set(at(time.Hour)).sync("")
		rotated := role.set(at(0)).sync(rotationField).publishedPassword()
		if rotated == "generated" {
			w.Fatal("the password is the same")
		}
		role.set(fields{rotationField: nil}).sync("").logsIn(rotated)
		w.sql("postgres", "DROP ROLE ?", role.ExternalName)
		role.create().logsIn(rotated)

		role.set(fields{passwordField: fields{"name": "s", "key": "k"}}).password("given").sync(passwordField)
		role.set(at(0)).sync("").logsIn("given")
	})
}

func settings(pairs ...string) []fields {
	list := []fields{}
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, fields{"name": pair[0], "value": pair[1]})
	}
	return list
}

func TestConfigurationParameters(t *testing.T) {
	w := asSuperuser(t)
	role := w.user("secret").set(fields{settingsField: settings(
		"search_path", `"$user",public , 'a, b', "Say ""hi""", Upper`, "timezone", "UTC", "DateStyle", "ISO, MDY",
		"sort_mem", "8MB", "app.Note", `a=b, 'c' \`, "temp_tablespaces", "",
	)}).create()
	login := postgres.Login{User: role.ExternalName, Password: "secret", Database: "postgres"}
	got, err := w.pg.Psql(login, "SELECT current_setting('search_path'), current_setting('app.note'), current_setting('work_mem')")
	if want := `"$user", public, "a, b", "Say ""hi""", "Upper"|a=b, 'c' \|8MB`; got != want {
		t.Errorf("got %s, want %s: %v", got, want, err)
	}

	const query = "SELECT rolconfig FROM pg_roles WHERE rolname = #"
	if _, err := role.set(fields{settingsField: settings("work_mem", "9MB")}).step(); err != nil {
		t.Fatal(err)
	}
	w.expect("{work_mem=9MB}", "postgres", query, role.ExternalName)
	w.sql("postgres", "ALTER ROLE ? SET lock_timeout = 1", role.ExternalName)
	role.set(fields{settingsField: nil}).sync("configurationParameters[work_mem]")
	w.expect("{lock_timeout=1}", "postgres", query, role.ExternalName)
	role.set(fields{settingsField: settings()}).sync("configurationParameters[lock_timeout]")
}

func FuzzSplitList(f *testing.F) {
	f.Add(`"$user", public`, ` a,"b`)
	f.Fuzz(func(t *testing.T, first, second string) {
		splitList(first)
		if got := splitList(identifier(first) + ", " + identifier(second)); !slices.Equal(got, []string{first, second}) {
			t.Errorf("%q and %q came back as %q", first, second, got)
		}
	})
}
