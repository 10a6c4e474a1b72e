package postgresql

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/sql/login"
	"github.com/monoplane/monoplane/test/postgres"
)

var (
	shared       postgres.Shared
	serial       atomic.Int32
	testProvider = sync.OnceValues(Provider)
)

type fields = external.Fields

// A world is a server as one ProviderConfig sees it.
type world struct {
	*testing.T
	pg         *postgres.Server
	admin      postgres.Login
	connection external.Connection
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func configFor(pg *postgres.Server, admin postgres.Login) external.Config {
	return external.Config{
		Spec: fields{"sslMode": "disable", "defaultDatabase": admin.Database},
		Secrets: map[string]map[string][]byte{login.SecretField: {
			"endpoint": []byte(postgres.Host), "port": []byte(strconv.Itoa(pg.Port)),
			"username": []byte(admin.User), "password": []byte(admin.Password),
		}},
	}
}

func connect(t *testing.T, pg *postgres.Server, admin postgres.Login) world {
	connection := must(must(testProvider()).Connect(t.Context(), configFor(pg, admin)))
	t.Cleanup(connection.Close)
	return world{t, pg, admin, connection}
}

func asSuperuser(t *testing.T) world {
	pg := shared.Get(t)
	return connect(t, pg, pg.Admin)
}

// asLimitedAdmin connects as a user like the one that hosted services hand out.
func asLimitedAdmin(t *testing.T) world {
	pg := shared.Get(t)
	admin := postgres.Login{User: awkward("admin"), Password: `a'd"m\in`, Database: "postgres"}
	pg.SQL(t, "CREATE ROLE "+identifier(admin.User)+" LOGIN CREATEDB CREATEROLE PASSWORD "+literal(admin.Password))
	return connect(t, pg, admin)
}

func asEachAdmin(t *testing.T, test func(world)) {
	t.Run("superuser", func(t *testing.T) { test(asSuperuser(t)) })
	t.Run("limited", func(t *testing.T) { test(asLimitedAdmin(t)) })
}

// awkward returns an unused name that only works if it is quoted properly.
func awkward(stem string) string { return fmt.Sprintf(`%s%d "Ü'\;$1@a--`, stem, serial.Add(1)) }

// sql runs statements as the superuser. Each ? stands for the next name, and each # for the next text.
func (w world) sql(database, statements string, values ...string) string {
	w.Helper()
	var filled strings.Builder
	for _, r := range statements {
		if quote := map[rune]func(string) string{'?': identifier, '#': literal}[r]; quote != nil {
			filled.WriteString(quote(values[0]))
			values = values[1:]
		} else {
			filled.WriteRune(r)
		}
	}
	return w.pg.SQLIn(w, database, filled.String())
}

func (w world) expect(want, database, query string, values ...string) {
	w.Helper()
	if got := w.sql(database, query, values...); got != want {
		w.Errorf("%s %q: got %q, want %q", query, values, got, want)
	}
}

func (w world) version() int {
	return must(strconv.Atoi(w.pg.SQL(w, "SHOW server_version_num"))) / 10000
}

// An object stands in for a managed resource, and makes the calls that the life cycle would.
type object struct {
	external.Resource[fields]
	w       world
	handler external.Handler[external.Connection, fields, fields]
}

func (w world) object(kind, name string, parameters fields) *object {
	for _, k := range must(testProvider()).Kinds {
		if k.Kind == kind {
			return &object{external.Resource[fields]{ExternalName: name, Parameters: parameters}, w, k.Handler}
		}
	}
	panic("no kind " + kind)
}

func (w world) role() string {
	w.Helper()
	return w.object("Role", awkward("role"), fields{"privileges": fields{"login": true}}).password("secret").create().ExternalName
}

func (w world) database(owner string) string {
	w.Helper()
	return w.object("Database", awkward("db"), fields{"owner": owner}).create().ExternalName
}

func (o *object) password(value string) *object {
	o.Secrets = map[string]external.Secret{passwordField: {Value: value}}
	return o
}

func (o *object) look() (external.Observation[fields, fields], error) {
	if _, err := o.handler.Identity(o.Resource); err != nil {
		return external.Observation[fields, fields]{}, err
	}
	seen, err := o.handler.Observe(o.w.Context(), o.w.connection, o.Resource)
	if seen.Private != nil {
		o.Private = seen.Private
	}
	return seen, err
}

func (o *object) observe() external.Observation[fields, fields] {
	o.w.Helper()
	seen, err := o.look()
	if err != nil {
		o.w.Fatal(err)
	}
	return seen
}

// step makes one change, which must be enough, and says what it was: "create", the fields updated, or "".
func (o *object) step() (did string, err error) {
	seen, err := o.look()
	var result external.Result
	switch {
	case err != nil:
	case !seen.Exists:
		did, o.Private, o.Applied = "create", nil, nil
		result, err = o.handler.Create(o.w.Context(), o.w.connection, o.Resource)
	case len(seen.Changes.Replacements()) > 0:
		err = fmt.Errorf("would replace: %s", seen.Changes.Replacements())
	case len(seen.Changes) > 0:
		did = strings.ReplaceAll(seen.Changes.String(), forProvider, "")
		result, err = o.handler.Update(o.w.Context(), o.w.connection, o.Resource, seen.Changes)
	}
	if result.Private != nil {
		o.Private = result.Private
	}
	if rotated, ok := result.Rotated[passwordField]; ok {
		o.password(rotated)
	}
	if err != nil {
		return did, err
	}
	for field, secret := range o.Secrets {
		o.Secrets[field] = external.Secret{Value: secret.Value, Applied: true}
	}
	if seen, err = o.look(); err == nil && (!seen.Exists || len(seen.Changes) > 0) {
		err = fmt.Errorf("after %q: exists=%t, changes=%+v", did, seen.Exists, seen.Changes)
	}
	o.Applied = new(maps.Clone(o.Parameters))
	return did, err
}

func (o *object) sync(want string) *object {
	o.w.Helper()
	if did, err := o.step(); err != nil || did != want {
		o.w.Fatalf("%v: did %q, want %q: %v", o.Parameters, did, want, err)
	}
	return o
}

func (o *object) create() *object {
	o.w.Helper()
	return o.sync("create")
}

// set edits the spec. A nil value removes the field.
func (o *object) set(edits fields) *object {
	maps.Copy(o.Parameters, edits)
	maps.DeleteFunc(o.Parameters, func(_ string, value any) bool { return value == nil })
	return o
}

func (o *object) fails(want string) error {
	o.w.Helper()
	_, err := o.step()
	if err == nil || !strings.Contains(err.Error(), want) {
		o.w.Errorf("%v: got %v, want an error with %q", o.Parameters, err, want)
	}
	return err
}

func (o *object) tryDelete() error {
	o.Deleting, o.Secrets = true, nil
	seen, err := o.look()
	if err != nil || !seen.Exists {
		return err
	}
	if err := o.handler.Delete(o.w.Context(), o.w.connection, o.Resource); err != nil {
		return err
	}
	if seen, err = o.look(); seen.Exists {
		return fmt.Errorf("%v is still there", o.Parameters)
	}
	return err
}

func (o *object) delete() {
	o.w.Helper()
	if err := o.tryDelete(); err != nil {
		o.w.Fatal(err)
	}
}
