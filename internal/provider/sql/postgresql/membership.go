package postgresql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/monoplane/monoplane/api/sql/postgresql/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
)

// perGrantorSince is the version from which a membership is held once from each grantor, and has options of its own.
const perGrantorSince = 16

// A membership is one row of pg_auth_members.
type membership struct {
	Grantor        string
	Admin, Inherit bool
	// Ours is set if the ProviderConfig's user granted it.
	Ours bool
}

func checkMembership(p v1alpha1.GrantParameters) error {
	switch {
	case p.Database != "" || p.Schema != "" || p.RevokePublicOnDB || len(p.Privileges)+len(p.Columns)+len(objectLists(p)) > 0:
		return errors.New(forProvider + "memberOf cannot be combined with privileges, a database or things in one: make a Grant for each")
	case p.WithOption != "" && p.WithOption != "ADMIN":
		return fmt.Errorf("%swithOption %s is for privileges: use ADMIN for a membership", forProvider, p.WithOption)
	}
	return cmp.Or(checkName(forProvider+"role", p.Role), checkName(forProvider+"memberOf", p.MemberOf))
}

func readMemberships(ctx context.Context, db session, p v1alpha1.GrantParameters) ([]membership, error) {
	columns, usable := `true, true`, `true`
	if db.Version >= perGrantorSince {
		// A superuser's grants are recorded as those of the first role, whose OID is 10.
		columns = `inherit_option, CASE current_setting('is_superuser') WHEN 'on' THEN grantor = 10 ELSE pg_has_role(grantor, 'USAGE') END`
		// A role's creator is listed as a member too, but may only administer it.
		usable = `(inherit_option OR set_option)`
	}
	rows, err := db.Query(ctx, `SELECT pg_get_userbyid(grantor), admin_option, `+columns+` FROM pg_auth_members
		JOIN pg_roles m ON m.oid = member JOIN pg_roles r ON r.oid = roleid
		WHERE m.rolname = $1 AND r.rolname = $2 AND `+usable+` ORDER BY grantor`, p.Role, p.MemberOf)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[membership])
}

func observeMembership(ctx context.Context, s *server, r grantResource) (seen grantObservation, err error) {
	p := r.Parameters
	seen.PartOf = roleIdentity(p.MemberOf)
	err = s.in(ctx, "", func(db session) error {
		if p.WithInherit != nil && db.Version < perGrantorSince && !r.Deleting {
			return fmt.Errorf("%swithInherit needs PostgreSQL %d, and the server is %d: leave it out", forProvider, perGrantorSince, db.Version)
		}
		memberships, err := readMemberships(ctx, db, p)
		for _, have := range memberships {
			option := ""
			if have.Admin {
				option = "ADMIN"
			}
			changes := slices.Concat(external.InPlace("withOption", option, &p.WithOption), external.InPlace("withInherit", have.Inherit, p.WithInherit))
			if have.Ours {
				seen.Exists, seen.Changes = true, changes
				break
			}
			// Somebody else's grant will do if it is just what is asked, but is not ours to change or revoke.
			seen.Exists = seen.Exists || len(changes) == 0 && !r.Deleting
		}
		return err
	})
	return seen, err
}

func grantMembership(ctx context.Context, s *server, p v1alpha1.GrantParameters, fresh bool) error {
	group, member, admin := identifier(p.MemberOf), identifier(p.Role), p.WithOption != ""
	grant := "GRANT " + group + " TO " + member
	return s.in(ctx, "", func(db session) error {
		switch {
		case db.Version < perGrantorSince && admin:
			return db.change(ctx, grant+" WITH ADMIN OPTION")
		case db.Version < perGrantorSince:
			return db.change(ctx, grant, "REVOKE ADMIN OPTION FOR "+group+" FROM "+member)
		case !fresh:
			return db.change(ctx, grant+" WITH ADMIN "+bare(admin)+clause(", INHERIT", p.WithInherit, bare))
		}
		// The defaults are spelled out, since the row of a role's creator would keep its own.
		role, _, err := readRole(ctx, db, p.Role)
		if err != nil {
			return err
		}
		return db.change(ctx, grant+" WITH SET true, ADMIN "+bare(admin)+clause(", INHERIT", cmp.Or(p.WithInherit, role.privileges.Inherit), bare))
	})
}

func revokeMembership(ctx context.Context, s *server, p v1alpha1.GrantParameters) error {
	return s.in(ctx, "", func(db session) error {
		memberships, err := readMemberships(ctx, db, p)
		if err != nil {
			return err
		}
		var statements []string
		for _, have := range memberships {
			statement := "REVOKE " + identifier(p.MemberOf) + " FROM " + identifier(p.Role)
			if db.Version >= perGrantorSince {
				statement += " GRANTED BY " + identifier(have.Grantor)
			}
			if have.Ours {
				statements = append(statements, statement)
			}
		}
		return db.change(ctx, statements...)
	})
}
