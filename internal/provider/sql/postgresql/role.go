package postgresql

import (
	"cmp"
	"context"
	"slices"

	"github.com/monoplane/monoplane/api/sql/postgresql/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/sql/login"
)

// roleParameters adds the field that tells a given password from a generated one.
type roleParameters struct {
	v1alpha1.RoleParameters
	PasswordSecretRef *struct{} `json:"passwordSecretRef,omitempty"`
}

type (
	roleResource    = external.Resource[roleParameters]
	roleObservation = external.Observation[roleParameters, v1alpha1.RoleObservation]
)

// An attribute is one field of a role's privileges.
type attribute struct {
	field, keyword string
	value          *bool
}

func attributesOf(p v1alpha1.RolePrivileges) []attribute {
	return []attribute{
		{"privileges.superUser", "SUPERUSER", p.SuperUser},
		{"privileges.inherit", "INHERIT", p.Inherit},
		{"privileges.createDb", "CREATEDB", p.CreateDB},
		{"privileges.createRole", "CREATEROLE", p.CreateRole},
		{"privileges.login", "LOGIN", p.Login},
		{"privileges.replication", "REPLICATION", p.Replication},
		{"privileges.bypassRls", "BYPASSRLS", p.BypassRLS},
	}
}

func (a attribute) clause() string {
	if *a.value {
		return a.keyword
	}
	return "NO" + a.keyword
}

// storedRole is a role as the catalog has it.
type storedRole struct {
	oid             uint32
	privileges      v1alpha1.RolePrivileges
	connectionLimit int32
	settings        []v1alpha1.ConfigurationParameter
	// passwordReadable is set if the user may read pg_authid.
	passwordReadable bool
}

func readRole(ctx context.Context, db session, name string) (have storedRole, found bool, err error) {
	var settings []string
	p := &have.privileges
	found, err = db.row(ctx, `SELECT oid, rolsuper, rolinherit, rolcreatedb, rolcreaterole, rolcanlogin, rolreplication, rolbypassrls,
			rolconnlimit, rolconfig, has_table_privilege('pg_authid', 'SELECT') FROM pg_roles WHERE rolname = $1`, arguments{name},
		&have.oid, &p.SuperUser, &p.Inherit, &p.CreateDB, &p.CreateRole, &p.Login, &p.Replication, &p.BypassRLS,
		&have.connectionLimit, &settings, &have.passwordReadable)
	have.settings = parseSettings(settings)
	return have, found, err
}

type roles struct{}

func (roles) Identity(r roleResource) (string, error) {
	return roleIdentity(r.ExternalName), cmp.Or(
		checkName(externalName, r.ExternalName),
		checkSettings(valueOf(r.Parameters.ConfigurationParameters)),
	)
}

func (roles) Observe(ctx context.Context, s *server, r roleResource) (seen roleObservation, err error) {
	err = s.in(ctx, "", func(db session) error {
		have, found, err := readRole(ctx, db, r.ExternalName)
		if seen.Exists = found; !found || r.Deleting {
			return err
		}
		password, err := passwordOf(r)
		if err != nil {
			return err
		}
		if seen.Changes, err = password.changes(ctx, db, have); err != nil {
			return err
		}
		wanted := attributesOf(r.Parameters.Privileges)
		for i, attribute := range attributesOf(have.privileges) {
			seen.AtProvider.PrivilegesAsClauses = append(seen.AtProvider.PrivilegesAsClauses, attribute.clause())
			seen.Changes = append(seen.Changes, external.InPlace(attribute.field, *attribute.value, wanted[i].value)...)
		}
		settings, _ := settingChanges(r, have.settings)
		seen.Changes = slices.Concat(seen.Changes, settings, external.InPlace("connectionLimit", have.connectionLimit, r.Parameters.ConnectionLimit))
		seen.AtProvider.ConfigurationParameters, seen.AtProvider.LastPasswordChange = have.settings, password.memory.Changed
		seen.LateInit = &roleParameters{RoleParameters: v1alpha1.RoleParameters{Privileges: have.privileges, ConnectionLimit: &have.connectionLimit}}
		seen.Private = external.Remember(password.memory)
		seen.ConnectionDetails = login.Login{Host: s.target.Host, Port: s.target.Port, User: r.ExternalName, Password: password.value}.Details()
		return nil
	})
	return seen, err
}

func (roles) Create(ctx context.Context, s *server, r roleResource) (result external.Result, err error) {
	password, err := passwordOf(r)
	if err != nil {
		return result, created(err)
	}
	err = s.in(ctx, "", func(db session) error {
		clause, err := password.clause(ctx, db)
		if err != nil {
			return err
		}
		_, settings := settingChanges(r, nil)
		create := "CREATE ROLE " + identifier(r.ExternalName) + clause + roleOptions(r, func(string) bool { return true })
		return db.change(ctx, slices.Insert(settings, 0, create)...)
	})
	if err != nil {
		return result, created(err)
	}
	return external.Result{Private: external.Remember(password.memory)}, nil
}

func (roles) Update(ctx context.Context, s *server, r roleResource, changes external.Diff) (result external.Result, err error) {
	password, err := passwordOf(r)
	if err != nil {
		return result, err
	}
	err = s.in(ctx, "", func(db session) error {
		have, _, err := readRole(ctx, db, r.ExternalName)
		// The password goes by itself: it is published even if the server refuses the rest.
		if err == nil && (changes.Has(passwordField) || changes.Has(rotationField)) {
			result, err = password.send(ctx, db, have)
		}
		if err != nil {
			return err
		}
		_, statements := settingChanges(r, have.settings)
		if options := roleOptions(r, changes.Has); options != "" {
			statements = append(statements, "ALTER ROLE "+identifier(r.ExternalName)+options)
		}
		return db.change(ctx, statements...)
	})
	return result, err
}

// roleOptions names only the fields that need it, since some take a superuser even to repeat.
func roleOptions(r roleResource, needs func(field string) bool) (options string) {
	for _, attribute := range attributesOf(r.Parameters.Privileges) {
		if attribute.value != nil && needs(attribute.field) {
			options += " " + attribute.clause()
		}
	}
	if needs("connectionLimit") {
		options += clause("CONNECTION LIMIT", r.Parameters.ConnectionLimit, bare)
	}
	return options
}

func (roles) Delete(ctx context.Context, s *server, r roleResource) error {
	return s.in(ctx, "", func(db session) error { return db.change(ctx, "DROP ROLE IF EXISTS "+identifier(r.ExternalName)) })
}
