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
	defaultsResource    = external.Resource[v1alpha1.DefaultPrivilegesParameters]
	defaultsObservation = external.Observation[v1alpha1.DefaultPrivilegesParameters, v1alpha1.DefaultPrivilegesObservation]
)

type defaultPrivileges struct{}

func defaultsSet(r defaultsResource) privilegeSet {
	p := r.Parameters
	return privilegeSet{
		role: p.Role, database: p.Database, privileges: p.Privileges, withOption: p.WithOption, private: r.Private, deleting: r.Deleting,
		on: []securable{{Kind: strings.ToUpper(p.ObjectType) + "S", Schema: p.Schema, Name: p.TargetRole}},
	}
}

func (defaultPrivileges) Identity(r defaultsResource) (string, error) {
	p, set := r.Parameters, defaultsSet(r)
	identity := "default privileges of " + roleIdentity(p.Role) + " on each " + p.ObjectType + " of " + roleIdentity(p.TargetRole)
	switch kind := set.on[0].Kind; {
	case !securableKinds[kind].defaults:
		return "", fmt.Errorf("%sobjectType %q is not one of table, sequence, function, schema and type", forProvider, p.ObjectType)
	case (kind == kindNewSchemas) != (p.Schema == ""):
		return "", errors.New(forProvider + "schema must be left out if objectType is schema, and set if it is not")
	case p.Schema != "":
		identity += " in schema " + identifier(p.Schema)
	}
	return identity + inDatabase(p.Database), cmp.Or(checkName(forProvider+"targetRole", p.TargetRole), checkOptional("schema", p.Schema), set.check())
}

func (defaultPrivileges) Observe(ctx context.Context, s *server, r defaultsResource) (defaultsObservation, error) {
	return observePrivileges[v1alpha1.DefaultPrivilegesParameters, v1alpha1.DefaultPrivilegesObservation](ctx, s, defaultsSet(r))
}

func (defaultPrivileges) Create(ctx context.Context, s *server, r defaultsResource) (external.Result, error) {
	return defaultsSet(r).create(ctx, s)
}

func (defaultPrivileges) Update(ctx context.Context, s *server, r defaultsResource, _ external.Diff) (external.Result, error) {
	return defaultsSet(r).apply(ctx, s)
}

func (defaultPrivileges) Delete(ctx context.Context, s *server, r defaultsResource) error {
	return defaultsSet(r).revoke(ctx, s)
}
