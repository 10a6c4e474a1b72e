package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/api/sql/mysql/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
)

type (
	grantResource    = external.Resource[v1alpha1.GrantParameters]
	grantObservation = external.Observation[v1alpha1.GrantParameters, v1alpha1.GrantObservation]
)

// grantMemory is what the server made of the privileges last granted. It spells some otherwise, and lists ALL one by one.
type grantMemory struct {
	Asked []string `json:"asked,omitempty"`
	Held  []string `json:"held,omitempty"`
}

// A target is an account, and what its privileges are on. The database and table are empty for *.
type target struct {
	account         account
	database, table string
}

func targetOf(p v1alpha1.GrantParameters) target {
	t := target{accountOf(p.User), p.Database, p.Table}
	for _, name := range []*string{&t.database, &t.table} {
		if *name == "*" {
			*name = ""
		}
	}
	return t
}

func (t target) on() string {
	parts := []string{"*", "*"}
	for i, name := range []string{t.database, t.table} {
		if name != "" {
			parts[i] = identifier(name)
		}
	}
	return strings.Join(parts, ".")
}

func (t target) held(ctx context.Context, db session) (privileges []string, err error) {
	err = db.each(ctx, func(rows *sql.Rows) error {
		var row string
		err := rows.Scan(&row)
		if line, ok := parseGrant(row); ok && db.same(line.database, t.database) && db.same(line.table, t.table) {
			privileges = append(privileges, line.privileges...)
		}
		return err
	}, "SHOW GRANTS FOR "+t.account.String())
	if code(err) == codeNoSuchGrant {
		return nil, nil
	}
	return normal(privileges), err
}

func (t target) grant(privileges []string) string {
	rest, option := withoutOption(privileges)
	statement := "GRANT " + cmp.Or(strings.Join(rest, ", "), usage) + " ON " + t.on() + " TO " + t.account.String()
	if option {
		statement += " WITH " + grantOption
	}
	return statement
}

// revoke takes the option first and by itself, since it cannot be listed beside ALL.
func (t target) revoke(privileges []string) (statements []string) {
	from := " ON " + t.on() + " FROM " + t.account.String()
	rest, option := withoutOption(privileges)
	if option {
		statements = append(statements, "REVOKE "+grantOption+from)
	}
	if len(rest) > 0 {
		statements = append(statements, "REVOKE "+strings.Join(rest, ", ")+from)
	}
	return statements
}

func withoutOption(privileges []string) (rest []string, option bool) {
	rest = slices.DeleteFunc(slices.Clone(privileges), func(p string) bool { return p == grantOption })
	return rest, len(rest) < len(privileges)
}

type grants struct{}

func (grants) Identity(r grantResource) (string, error) {
	t := targetOf(r.Parameters)
	if r.Parameters.User == "" {
		return "", errors.New(forProvider + "user is not set: set it, userRef or userSelector")
	}
	if t.database == "" && t.table != "" {
		return "", errors.New(forProvider + "table needs a database: set database, databaseRef or databaseSelector")
	}
	_, err := wantedPrivileges(r.Parameters.Privileges)
	return "privileges of " + t.account.identity() + " on " + t.on(), cmp.Or(err, t.account.check(forProvider+"user"),
		checkName(forProvider+"database", cmp.Or(t.database, "*")), checkName(forProvider+"table", cmp.Or(t.table, "*")))
}

func (grants) Observe(ctx context.Context, s *server, r grantResource) (seen grantObservation, err error) {
	t := targetOf(r.Parameters)
	want, wrong := wantedPrivileges(r.Parameters.Privileges)
	memory, err := external.Recall[grantMemory](r.Private)
	if err := cmp.Or(wrong, err); err != nil {
		return seen, err
	}
	var have []string
	err = s.look(ctx, func(db session) (err error) {
		have, err = t.held(ctx, db)
		// USAGE alone leaves no trace, and is there for as long as the account is.
		if seen.Exists = len(have) > 0; err == nil && !seen.Exists && len(want) == 0 && !r.Deleting {
			_, seen.Exists, err = readUser(ctx, db, t.account)
			seen.Adoptable = true
		}
		return err
	})
	if !slices.Equal(have, want) && (!slices.Equal(memory.Asked, want) || !slices.Equal(memory.Held, have)) {
		seen.Changes = external.Diff{{Field: "privileges", From: strings.Join(have, ", "), To: strings.Join(want, ", ")}}
	}
	if t.database != "" {
		seen.PartOf = databaseIdentity(t.database)
	}
	seen.AtProvider.Privileges = have
	return seen, err
}

// Compare implements external.Comparer, for a server that ignores the case of names.
func (grants) Compare(ctx context.Context, s *server, former, wanted grantResource) (likeness external.Likeness, err error) {
	a, b := targetOf(former.Parameters), targetOf(wanted.Parameters)
	err = s.look(ctx, func(db session) error {
		if likeness = external.Different; a.account == b.account && db.same(a.database, b.database) && db.same(a.table, b.table) {
			likeness = external.Same
		}
		return nil
	})
	return likeness, err
}

func (grants) Create(ctx context.Context, s *server, r grantResource) (external.Result, error) {
	// Only the first statement can be refused for what the spec says, and then nothing is granted.
	result, granted, err := setPrivileges(ctx, s, r)
	if !granted {
		err = created(err)
	}
	return result, err
}

func (grants) Update(ctx context.Context, s *server, r grantResource, _ external.Diff) (external.Result, error) {
	result, _, err := setPrivileges(ctx, s, r)
	return result, err
}

// setPrivileges grants before it revokes, so that a misspelt privilege takes none away.
func setPrivileges(ctx context.Context, s *server, r grantResource) (result external.Result, granted bool, err error) {
	t := targetOf(r.Parameters)
	want, err := wantedPrivileges(r.Parameters.Privileges)
	if err != nil {
		return result, false, err
	}
	err = s.change(ctx, r.Parameters.Logging, func(db session) error {
		before, err := t.held(ctx, db)
		if err != nil {
			return err
		}
		if err := db.run(ctx, t.grant(want)); err != nil {
			return err
		}
		granted = true
		surplus := slices.DeleteFunc(before, func(p string) bool {
			return slices.Contains(want, p) || p != grantOption && slices.Contains(want, all)
		})
		if len(surplus) > 0 {
			if err := checkNotSelf(db, t.account); err != nil {
				return err
			}
			// Revoking ALL, a whole table or another spelling also takes some of what is wanted.
			if err := db.run(ctx, append(t.revoke(surplus), t.grant(want))...); err != nil {
				return err
			}
		}
		held, err := t.held(ctx, db)
		if err == nil {
			result.Private = external.Remember(grantMemory{Asked: want, Held: held})
		}
		return err
	})
	return result, granted, err
}

func (grants) Delete(ctx context.Context, s *server, r grantResource) error {
	t := targetOf(r.Parameters)
	return s.change(ctx, r.Parameters.Logging, func(db session) error {
		held, err := t.held(ctx, db)
		if err := cmp.Or(err, checkNotSelf(db, t.account)); err != nil {
			return err
		}
		return db.run(ctx, t.revoke(held)...)
	})
}
