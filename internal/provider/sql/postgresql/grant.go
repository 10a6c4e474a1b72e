package postgresql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/monoplane/monoplane/api/sql/postgresql/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
)

type (
	grantResource    = external.Resource[v1alpha1.GrantParameters]
	grantObservation = external.Observation[v1alpha1.GrantParameters, v1alpha1.GrantObservation]
)

// maxSecurables bounds the work and the stored state of one Grant.
const maxSecurables = 2000

type grants struct{}

// Identity holds a privilege grant's own name, since several may give one role different privileges on the same thing.
func (grants) Identity(r grantResource) (string, error) {
	p := r.Parameters
	if p.MemberOf != "" {
		return "membership of " + roleIdentity(p.Role) + " in " + roleIdentity(p.MemberOf), checkMembership(p)
	}
	if err := checkGrant(p); err != nil {
		return "", err
	}
	return "grant " + identifier(r.ExternalName) + " to " + roleIdentity(p.Role) + inDatabase(p.Database), grantSet(r).check()
}

func (grants) Observe(ctx context.Context, s *server, r grantResource) (grantObservation, error) {
	if r.Parameters.MemberOf != "" {
		return observeMembership(ctx, s, r)
	}
	return observePrivileges[v1alpha1.GrantParameters, v1alpha1.GrantObservation](ctx, s, grantSet(r))
}

func (grants) Create(ctx context.Context, s *server, r grantResource) (external.Result, error) {
	if r.Parameters.MemberOf != "" {
		return external.Result{}, created(grantMembership(ctx, s, r.Parameters, true))
	}
	return grantSet(r).create(ctx, s)
}

func (grants) Update(ctx context.Context, s *server, r grantResource, _ external.Diff) (external.Result, error) {
	if r.Parameters.MemberOf != "" {
		return external.Result{}, grantMembership(ctx, s, r.Parameters, false)
	}
	return grantSet(r).apply(ctx, s)
}

func (grants) Delete(ctx context.Context, s *server, r grantResource) error {
	if r.Parameters.MemberOf != "" {
		return revokeMembership(ctx, s, r.Parameters)
	}
	return grantSet(r).revoke(ctx, s)
}

func grantSet(r grantResource) privilegeSet {
	p := r.Parameters
	return privilegeSet{
		role: p.Role, database: p.Database, on: securablesOf(p), privileges: p.Privileges, withOption: p.WithOption,
		exclusive: p.RevokePublicOnDB, private: r.Private, deleting: r.Deleting,
	}
}

// An objectList is one of the fields that say what, in a database, a grant is on.
type objectList struct {
	field, kind string
	names       []string
	inSchema    bool
}

// objectLists returns those that are set.
func objectLists(p v1alpha1.GrantParameters) (lists []objectList) {
	var routines []string
	for _, routine := range p.Routines {
		routines = append(routines, routine.Name)
	}
	for _, list := range []objectList{
		{"tables", kindTable, p.Tables, true},
		{"sequences", kindSequence, p.Sequences, true},
		{"routines", kindRoutine, routines, true},
		{"foreignDataWrappers", kindWrapper, p.ForeignDataWrappers, false},
		{"foreignServers", kindServer, p.ForeignServers, false},
	} {
		if len(list.names) > 0 {
			lists = append(lists, list)
		}
	}
	return lists
}

func securablesOf(p v1alpha1.GrantParameters) (securables []securable) {
	for _, list := range objectLists(p) {
		for i, name := range list.names {
			on := securable{Kind: list.kind, Schema: p.Schema, Name: name}
			if list.kind == kindRoutine && len(p.Routines[i].Arguments) > 0 {
				on.Arguments = strings.Join(p.Routines[i].Arguments, "\x00") + "\x00"
			}
			if len(p.Columns) == 0 {
				securables = append(securables, on)
			}
			for _, column := range p.Columns {
				on.Kind, on.Column = kindColumn, column
				securables = append(securables, on)
			}
		}
	}
	switch {
	case securables != nil:
		return securables
	case p.Schema != "":
		return []securable{{Kind: kindSchema, Name: p.Schema}}
	}
	return []securable{{Kind: kindDatabase, Name: p.Database}}
}

func checkGrant(p v1alpha1.GrantParameters) error {
	lists := objectLists(p)
	switch {
	case p.Database == "":
		return errors.New("spec.forProvider needs either memberOf, or database and privileges")
	case p.WithInherit != nil:
		return errors.New(forProvider + "withInherit is only for a grant with memberOf")
	case len(lists) > 1:
		return fmt.Errorf("spec.forProvider has both %s and %s: make a Grant for each", lists[0].field, lists[1].field)
	case len(p.Columns) > 0 && len(p.Tables) == 0:
		return errors.New(forProvider + "columns needs tables")
	case p.RevokePublicOnDB && (len(lists) > 0 || p.Schema != "" || p.Role == everyone):
		return errors.New(forProvider + closeDatabaseField + " is only for a grant on the database itself, to a role other than public")
	}
	problems := []error{checkOptional("schema", p.Schema), checkNames("columns", p.Columns)}
	for _, list := range lists {
		switch {
		case list.inSchema && p.Schema == "":
			return errors.New(forProvider + list.field + " needs schema")
		case !list.inSchema && p.Schema != "":
			return errors.New(forProvider + list.field + " are in no schema: leave out schema")
		case len(list.names)*max(len(p.Columns), 1) > maxSecurables:
			return fmt.Errorf("%s%s: a Grant covers at most %d objects or columns: split it", forProvider, list.field, maxSecurables)
		}
		problems = append(problems, checkNames(list.field, list.names))
	}
	for i, routine := range p.Routines {
		problems = append(problems, checkNames(fmt.Sprintf("routines[%d].args", i), routine.Arguments))
	}
	return cmp.Or(problems...)
}

func checkNames(field string, names []string) error {
	for i, name := range names {
		if err := checkName(fmt.Sprintf("%s%s[%d]", forProvider, field, i), name); err != nil {
			return err
		}
	}
	return nil
}
