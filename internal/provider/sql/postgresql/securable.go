package postgresql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// everyone is the role name that stands for all roles, quoted or not.
const everyone = "public"

// The kinds of securable. They are stored, and but for the columns and defaults they are GRANT's keywords.
const (
	kindDatabase = "DATABASE"
	kindSchema   = "SCHEMA"
	kindTable    = "TABLE"
	kindColumn   = "COLUMN"
	kindSequence = "SEQUENCE"
	kindRoutine  = "ROUTINE"
	kindWrapper  = "FOREIGN DATA WRAPPER"
	kindServer   = "FOREIGN SERVER"

	kindNewTables    = "TABLES"
	kindNewSequences = "SEQUENCES"
	kindNewFunctions = "FUNCTIONS"
	kindNewSchemas   = "SCHEMAS"
	kindNewTypes     = "TYPES"
)

// A securable is something that privileges are held on. For default privileges, Name is the role that creates objects.
type securable struct {
	Kind   string `json:"kind"`
	Schema string `json:"schema,omitempty"`
	Name   string `json:"name"`
	Column string `json:"column,omitempty"`
	// Arguments are a routine's argument types, each followed by NUL.
	Arguments string `json:"arguments,omitempty"`
}

// A securableKind says which privileges a kind has, and how to find one of the kind.
type securableKind struct {
	privileges []string
	// find selects the access list, the owner, and the name that GRANT takes, quoted by the server.
	find     string
	defaults bool
}

var (
	tablePrivileges    = []string{"SELECT", "INSERT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER", "MAINTAIN"}
	sequencePrivileges = []string{"USAGE", "SELECT", "UPDATE"}
	schemaPrivileges   = []string{"USAGE", "CREATE"}
)

const (
	relations = ` FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace AND nspname = @schema AND relname = @name`
	// A type is looked for as SQL spells it, then in the routine's schema, then in public.
	argumentTypes = `ARRAY(SELECT coalesce(to_regtype(t), to_regtype(format('%I.%I', nspname, lower(t))), to_regtype(format('public.%I', lower(t))))::oid
		FROM unnest(@arguments::text[]) WITH ORDINALITY a(t, i) ORDER BY i)`
)

var securableKinds = map[string]securableKind{
	kindDatabase: {
		privileges: []string{"CONNECT", "CREATE", "TEMPORARY"},
		find:       `SELECT coalesce(datacl, acldefault('d', datdba)), datdba, quote_ident(datname) FROM pg_database WHERE datname = @name`,
	},
	kindSchema: {
		privileges: schemaPrivileges,
		find:       `SELECT coalesce(nspacl, acldefault('n', nspowner)), nspowner, quote_ident(nspname) FROM pg_namespace WHERE nspname = @name`,
	},
	kindTable: {
		privileges: tablePrivileges,
		find:       `SELECT coalesce(relacl, acldefault('r', relowner)), relowner, c.oid::regclass::text` + relations + ` WHERE relkind IN ('r', 'p', 'v', 'm', 'f')`,
	},
	kindColumn: {
		privileges: []string{"SELECT", "INSERT", "UPDATE", "REFERENCES"},
		find:       `SELECT attacl, relowner, c.oid::regclass::text` + relations + ` JOIN pg_attribute ON attrelid = c.oid AND attname = @column`,
	},
	kindSequence: {
		privileges: sequencePrivileges,
		find:       `SELECT coalesce(relacl, acldefault('s', relowner)), relowner, c.oid::regclass::text` + relations + ` WHERE relkind = 'S'`,
	},
	kindRoutine: {
		privileges: []string{"EXECUTE"},
		find: `SELECT coalesce(proacl, acldefault('f', proowner)), proowner, p.oid::regprocedure::text
			FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
			WHERE nspname = @schema AND proname = @name AND ARRAY(SELECT unnest(proargtypes)) = ` + argumentTypes,
	},
	kindWrapper: {
		privileges: []string{"USAGE"},
		find:       `SELECT coalesce(fdwacl, acldefault('F', fdwowner)), fdwowner, quote_ident(fdwname) FROM pg_foreign_data_wrapper WHERE fdwname = @name`,
	},
	kindServer: {
		privileges: []string{"USAGE"},
		find:       `SELECT coalesce(srvacl, acldefault('S', srvowner)), srvowner, quote_ident(srvname) FROM pg_foreign_server WHERE srvname = @name`,
	},
	kindNewTables:    defaultsInSchema("r", tablePrivileges...),
	kindNewSequences: defaultsInSchema("S", sequencePrivileges...),
	kindNewFunctions: defaultsInSchema("f", "EXECUTE"),
	kindNewTypes:     defaultsInSchema("T", "USAGE"),
	kindNewSchemas: {
		privileges: schemaPrivileges,
		defaults:   true,
		find: `SELECT coalesce(defaclacl, acldefault('n', r.oid)), r.oid, quote_ident(rolname) FROM pg_roles r
			LEFT JOIN pg_default_acl ON defaclrole = r.oid AND defaclobjtype = 'n' WHERE rolname = @name`,
	},
}

func defaultsInSchema(objectType string, privileges ...string) securableKind {
	return securableKind{
		privileges: privileges,
		defaults:   true,
		find: `SELECT defaclacl, r.oid, format('%I IN SCHEMA %I', rolname, nspname) FROM pg_roles r CROSS JOIN pg_namespace n
			LEFT JOIN pg_default_acl ON defaclrole = r.oid AND defaclnamespace = n.oid AND defaclobjtype = '` + objectType + `'
			WHERE rolname = @name AND nspname = @schema`,
	}
}

func (on securable) argumentTypes() []string {
	types := strings.Split(on.Arguments, "\x00")
	return types[:len(types)-1]
}

// String is for messages.
func (on securable) String() string {
	kind, name := strings.ToLower(on.Kind), identifier(on.Name)
	switch {
	case securableKinds[on.Kind].defaults && on.Schema != "":
		return kind + " made by role " + name + " in schema " + identifier(on.Schema)
	case securableKinds[on.Kind].defaults:
		return kind + " made by role " + name
	case on.Kind == kindColumn:
		name += "." + identifier(on.Column)
	case on.Kind == kindRoutine:
		name += "(" + strings.Join(on.argumentTypes(), ", ") + ")"
	}
	if on.Schema != "" {
		name = identifier(on.Schema) + "." + name
	}
	return kind + " " + name
}

// optionMark follows a privilege to stand for the right to pass it on, as in the server's own access lists.
const optionMark = "*"

// access is what one role holds on a securable.
type access struct {
	on      securable
	found   bool
	owner   string
	sqlName string
	// held leaves out what third parties granted, since only they can revoke it.
	held []string
}

// readAccess finds, in one round trip, what a role holds on each securable.
func readAccess(ctx context.Context, db session, role string, securables ...securable) ([]access, error) {
	list := make([]access, len(securables))
	var batch pgx.Batch
	for i, on := range securables {
		a := &list[i]
		a.on = on
		batch.Queue(`SELECT pg_get_userbyid(owner), name, ARRAY(
				SELECT DISTINCT privilege_type || mark FROM aclexplode(acl), (VALUES (''), ('`+optionMark+`')) marks(mark)
				WHERE (mark = '' OR is_grantable) AND (grantor = owner OR pg_get_userbyid(grantor) = current_user)
					AND CASE grantee WHEN 0 THEN '`+everyone+`' ELSE pg_get_userbyid(grantee) END = @role ORDER BY 1)
			FROM (`+securableKinds[on.Kind].find+`) found(acl, owner, name)`,
			pgx.NamedArgs{"role": role, "schema": on.Schema, "name": on.Name, "column": on.Column, "arguments": on.argumentTypes()},
		).QueryRow(func(row pgx.Row) error {
			err := row.Scan(&a.owner, &a.sqlName, &a.held)
			if a.found = err == nil; errors.Is(err, pgx.ErrNoRows) {
				return nil
			}
			return err
		})
	}
	return list, db.SendBatch(ctx, &batch).Close()
}

// statements grant or revoke privileges, which must come from securableKinds.
func (a access) statements(verb, role string, privileges []string) (statements []string) {
	var plain, options []string
	for _, privilege := range privileges {
		name, isOption := strings.CutSuffix(privilege, optionMark)
		if a.on.Kind == kindColumn {
			name += " (" + identifier(a.on.Column) + ")"
		}
		if isOption {
			options = append(options, name)
		} else {
			plain = append(plain, name)
		}
	}
	prefix, on := "", " ON "+a.on.Kind+" "+a.sqlName
	if securableKinds[a.on.Kind].defaults {
		prefix, on = "ALTER DEFAULT PRIVILEGES FOR ROLE "+a.sqlName+" ", " ON "+a.on.Kind
	} else if a.on.Kind == kindColumn {
		on = " ON TABLE " + a.sqlName
	}
	add := func(verb string, privileges []string, rest string) {
		if len(privileges) > 0 {
			statements = append(statements, prefix+verb+" "+strings.Join(privileges, ", ")+on+rest)
		}
	}
	if verb == "GRANT" {
		add(verb, plain, " TO "+identifier(role))
		add(verb, options, " TO "+identifier(role)+" WITH GRANT OPTION")
	} else {
		add(verb+" GRANT OPTION FOR", options, " FROM "+identifier(role))
		add(verb, plain, " FROM "+identifier(role))
	}
	return statements
}

// ineffective is the error for a GRANT or REVOKE that the server let pass with only a warning.
func (a access) ineffective() error {
	return fmt.Errorf("the server left the privileges on %s as they were: the ProviderConfig's user must be a member of the owner, %s",
		a.on, roleIdentity(a.owner))
}

// openToAll reports whether PUBLIC holds anything on a securable.
func openToAll(ctx context.Context, db session, on securable) (bool, error) {
	list, err := readAccess(ctx, db, everyone, on)
	return len(list[0].held) > 0, err
}

// closeToAll revokes what PUBLIC holds on a database or schema.
func closeToAll(ctx context.Context, db session, on securable) error {
	list, err := readAccess(ctx, db, everyone, on)
	if err != nil || len(list[0].held) == 0 {
		return err
	}
	if err := db.actFor(ctx, list[0].owner); err != nil {
		return err
	}
	if err := db.change(ctx, list[0].statements("REVOKE", everyone, securableKinds[on.Kind].privileges)...); err != nil {
		return err
	}
	open, err := openToAll(ctx, db, on)
	if open {
		return list[0].ineffective()
	}
	return err
}

// spellPrivileges checks privileges against a kind, and gives them the names that a server of that version uses.
func spellPrivileges(kind string, privileges []string, withOption bool, version int) ([]string, error) {
	known := securableKinds[kind].privileges
	var spelled []string
	for _, privilege := range privileges {
		switch {
		case privilege == "ALL" || privilege == "ALL PRIVILEGES":
			spelled = append(spelled, slices.DeleteFunc(slices.Clone(known), func(p string) bool { return p == "MAINTAIN" && version < 17 })...)
		case privilege == "TEMP" && kind == kindDatabase:
			spelled = append(spelled, "TEMPORARY")
		case slices.Contains(known, privilege):
			spelled = append(spelled, privilege)
		default:
			return nil, fmt.Errorf("%sprivileges: %q is not a privilege on %s: use ALL, %s", forProvider, privilege,
				strings.TrimSuffix(strings.ToLower(kind), "s")+"s", strings.Join(known, ", "))
		}
	}
	if withOption {
		for _, privilege := range spelled {
			spelled = append(spelled, privilege+optionMark)
		}
	}
	return union(spelled), nil
}

// union returns the sorted members of the lists.
func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

func minus(list, other []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(member string) bool { return slices.Contains(other, member) })
}

func within(list, other []string) []string { return minus(list, minus(list, other)) }
