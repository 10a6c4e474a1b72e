package postgresql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/external"
)

const closeDatabaseField = "revokePublicOnDb"

// privilegeMemory is the private state of a Grant or of DefaultPrivileges.
type privilegeMemory struct {
	// Database keeps privileges that name none where they are when the ProviderConfig's defaultDatabase changes.
	Database string `json:"database"`
	// Granted is what the resource answers for, and so revokes: not what the role held anyway.
	Granted []granted `json:"granted"`
}

type granted struct {
	On         securable `json:"on"`
	Privileges []string  `json:"privileges"`
}

// A privilegeSet is the privileges that a Grant or DefaultPrivileges asks for.
type privilegeSet struct {
	role, database string
	// on has at least one member, and all are of one kind.
	on         []securable
	privileges []string
	withOption string
	// exclusive takes away what PUBLIC holds on the database.
	exclusive bool
	private   []byte
	deleting  bool
}

func (set privilegeSet) check() error {
	switch {
	case len(set.privileges) == 0:
		return fmt.Errorf("%sprivileges is empty: list at least one", forProvider)
	case set.withOption != "" && set.withOption != "GRANT":
		return fmt.Errorf("%swithOption %s is for memberships: use GRANT for privileges", forProvider, set.withOption)
	}
	_, err := spellPrivileges(set.on[0].Kind, set.privileges, false, 0)
	return cmp.Or(checkName(forProvider+"role", set.role), checkOptional("database", set.database), err)
}

// A standing compares what a role holds on one securable with what is asked.
type standing struct {
	access
	want []string
	// ours is what the resource granted, or is about to.
	ours []string
}

func (st standing) missing() []string { return minus(st.want, st.held) }
func (st standing) surplus() []string { return minus(within(st.ours, st.held), st.want) }

// A survey is a privilegeSet as the server has it.
type survey struct {
	database  string
	standings []standing
	// open is set if PUBLIC holds something that it should not.
	open   bool
	exists bool
}

// with calls work with a session and the survey taken in it.
func (set privilegeSet) with(ctx context.Context, s *server, work func(session, survey) error) error {
	memory, err := external.Recall[privilegeMemory](set.private)
	if err != nil {
		return err
	}
	memory.Database = cmp.Or(set.database, memory.Database, s.target.DefaultDatabase)
	// Privileges on a database itself can be reached from any other, even while it takes no connections.
	connectTo := memory.Database
	if set.on[0].Kind == kindDatabase && !slices.ContainsFunc(memory.Granted, func(g granted) bool { return g.On.Kind != kindDatabase }) {
		connectTo = ""
	}
	return s.in(ctx, connectTo, func(db session) error {
		found, err := set.survey(ctx, db, memory)
		if err != nil {
			return err
		}
		return work(db, found)
	})
}

func (set privilegeSet) survey(ctx context.Context, db session, memory privilegeMemory) (survey, error) {
	found := survey{database: memory.Database}
	want, err := spellPrivileges(set.on[0].Kind, set.privileges, set.withOption != "", db.Version)
	if err != nil {
		return found, err
	}
	var securables []securable
	byObject := map[securable]*standing{}
	entry := func(on securable) *standing {
		if byObject[on] == nil {
			byObject[on], securables = &standing{}, append(securables, on)
		}
		return byObject[on]
	}
	for _, on := range set.on {
		entry(on).want = want
	}
	for _, g := range memory.Granted {
		entry(g.On).ours = g.Privileges
	}
	list, err := readAccess(ctx, db, set.role, securables...)
	if err != nil {
		return found, err
	}
	// Two spellings of a routine's types are one routine.
	position := map[[3]string]int{}
	for _, a := range list {
		st, key := *byObject[a.on], [3]string{a.on.Kind, a.sqlName, a.on.Column}
		st.access = a
		if i, seen := position[key]; seen && a.found {
			first := &found.standings[i]
			first.want, first.ours = union(first.want, st.want), union(first.ours, st.ours)
			continue
		}
		position[key], found.standings = len(found.standings), append(found.standings, st)
	}
	if set.exclusive && !set.deleting {
		found.open, err = openToAll(ctx, db, set.on[0])
	}
	set.settle(&found)
	return found, err
}

// settle decides what the resource answers for, and whether it exists.
func (set privilegeSet) settle(found *survey) {
	known := len(set.private) > 0
	// Privileges that are all in place at first sight are adopted, as any other resource would be.
	adopted := !known && !slices.ContainsFunc(found.standings, func(st standing) bool { return len(st.missing()) > 0 })
	for i := range found.standings {
		st := &found.standings[i]
		if st.ours = union(within(st.ours, st.held), st.missing()); adopted {
			st.ours = st.want
		}
		// An owner's privileges come with the object, and stay with it.
		if st.owner == set.role && (!securableKinds[st.on.Kind].defaults || st.on.Schema == "") {
			st.ours = slices.DeleteFunc(slices.Clone(st.ours), func(p string) bool { return !strings.HasSuffix(p, optionMark) })
		}
		if set.deleting {
			st.want = nil
		}
		found.exists = found.exists || (known || adopted && !found.open) && len(within(st.held, union(st.want, st.ours))) > 0
	}
}

func (found survey) memory() privilegeMemory {
	memory := privilegeMemory{Database: found.database}
	for _, st := range found.standings {
		if len(st.ours) > 0 {
			memory.Granted = append(memory.Granted, granted{st.on, st.ours})
		}
	}
	return memory
}

// observePrivileges is Observe for a kind whose parameters are P, and whose status O lists the privileges held.
func observePrivileges[P any, O ~struct {
	Privileges []string `json:"privileges,omitempty"`
}](ctx context.Context, s *server, set privilegeSet) (seen external.Observation[P, O], err error) {
	err = set.with(ctx, s, func(_ session, found survey) error {
		memory := found.memory()
		seen.Exists, seen.Private = found.exists, external.Remember(memory)
		seen.PartOf, seen.Adoptable = databaseIdentity(found.database), len(memory.Granted) == 0
		seen.Changes = external.InPlace(closeDatabaseField, !found.open, new(true))
		if found.open {
			seen.NotReady = "every role still has privileges on " + seen.PartOf
		}
		var held []string
		for _, st := range found.standings {
			held = union(held, within(st.held, st.want))
			if len(st.missing()) > 0 {
				seen.NotReady = roleIdentity(set.role) + " lacks " + st.describe(st.missing())
			}
			if len(st.missing())+len(st.surplus()) > 0 {
				seen.Changes = append(seen.Changes, external.Change{
					Field: "privileges", From: st.describe(within(st.held, union(st.want, st.ours))), To: st.describe(st.want),
				})
			}
		}
		seen.AtProvider = O{Privileges: slices.DeleteFunc(held, func(p string) bool { return strings.HasSuffix(p, optionMark) })}
		return nil
	})
	return seen, ifDatabaseExists(err)
}

func (st standing) describe(privileges []string) string {
	var words []string
	for _, privilege := range privileges {
		if !slices.Contains(privileges, privilege+optionMark) {
			words = append(words, strings.Replace(privilege, optionMark, " with grant option", 1))
		}
	}
	return cmp.Or(strings.Join(words, ", "), "nothing") + " on " + st.on.String()
}

// apply grants what is missing and revokes what is no longer asked for, in one transaction.
func (set privilegeSet) apply(ctx context.Context, s *server) (result external.Result, err error) {
	err = set.with(ctx, s, func(db session, found survey) error {
		var statements, owners []string
		for _, st := range found.standings {
			if !st.found && len(st.want) > 0 {
				return fmt.Errorf("cannot find %s", st.on)
			}
			changes := slices.Concat(st.statements("REVOKE", set.role, st.surplus()), st.statements("GRANT", set.role, st.missing()))
			if len(changes) > 0 {
				statements, owners = append(statements, changes...), append(owners, st.owner)
			}
		}
		if err := db.actFor(ctx, union(owners)...); err != nil {
			return err
		}
		if err := db.change(ctx, statements...); err != nil {
			return err
		}
		result.Private = external.Remember(found.memory())
		if found.open {
			if err := closeToAll(ctx, db, set.on[0]); err != nil {
				return err
			}
		}
		return set.confirm(ctx, db, found.memory())
	})
	return result, err
}

// confirm checks that the statements had their effect.
func (set privilegeSet) confirm(ctx context.Context, db session, memory privilegeMemory) error {
	set.private = external.Remember(memory)
	after, err := set.survey(ctx, db, memory)
	if err != nil {
		return err
	}
	for _, st := range after.standings {
		if len(st.missing())+len(st.surplus()) > 0 {
			return st.ineffective()
		}
	}
	return nil
}

func (set privilegeSet) create(ctx context.Context, s *server) (external.Result, error) {
	result, err := set.apply(ctx, s)
	if result.Private == nil {
		err = created(err)
	}
	return result, err
}

func (set privilegeSet) revoke(ctx context.Context, s *server) error {
	set.deleting = true
	_, err := set.apply(ctx, s)
	return ifDatabaseExists(err)
}
