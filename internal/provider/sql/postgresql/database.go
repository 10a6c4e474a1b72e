package postgresql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/api/sql/postgresql/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
)

type (
	databaseResource    = external.Resource[v1alpha1.DatabaseParameters]
	databaseObservation = external.Observation[v1alpha1.DatabaseParameters, v1alpha1.DatabaseObservation]
)

// halfDropped is the connection limit that marks a database whose drop was interrupted.
const halfDropped = -2

type databases struct{}

func (databases) Identity(r databaseResource) (string, error) {
	p := r.Parameters
	if strategy := valueOf(p.Strategy); !slices.Contains([]string{"", "WAL_LOG", "FILE_COPY"}, strategy) {
		return "", fmt.Errorf("%sstrategy %q is neither WAL_LOG nor FILE_COPY", forProvider, strategy)
	}
	return databaseIdentity(r.ExternalName), cmp.Or(
		checkName(externalName, r.ExternalName),
		checkOptional("owner", valueOf(p.Owner)),
		checkOptional("template", valueOf(p.Template)),
		checkOptional("tablespace", valueOf(p.Tablespace)),
		checkOptional("encoding", valueOf(p.Encoding)),
		checkText(forProvider+"lcCollate", valueOf(p.LCCollate)),
		checkText(forProvider+"lcCType", valueOf(p.LCCType)),
	)
}

func (databases) Observe(ctx context.Context, s *server, r databaseResource) (seen databaseObservation, err error) {
	err = s.in(ctx, "", func(db session) error {
		have, found, err := readDatabase(ctx, db, r.ExternalName)
		if seen.Exists = found; !found || r.Deleting {
			return err
		}
		seen.AtProvider = have
		if have.ConnectionLimit == halfDropped {
			seen.NotReady = "a DROP DATABASE was interrupted, and the database can only be dropped"
			return nil
		}
		want, err := spellOut(ctx, db, r.Parameters)
		if err != nil {
			return err
		}
		seen.Changes = slices.Concat(
			external.InPlace("owner", have.Owner, want.Owner),
			external.InPlace("tablespace", have.Tablespace, want.Tablespace),
			external.InPlace("allowConnections", have.AllowConnections, want.AllowConnections),
			external.InPlace("connectionLimit", have.ConnectionLimit, want.ConnectionLimit),
			external.InPlace("isTemplate", have.IsTemplate, want.IsTemplate),
			external.Replacing("encoding", have.Encoding, want.Encoding),
			localeChange("lcCollate", have.LCCollate, want.LCCollate),
			localeChange("lcCType", have.LCCType, want.LCCType),
		)
		seen.LateInit = &v1alpha1.DatabaseParameters{
			Owner: &have.Owner, Encoding: &have.Encoding, LCCollate: &have.LCCollate, LCCType: &have.LCCType, Tablespace: &have.Tablespace,
			AllowConnections: &have.AllowConnections, ConnectionLimit: &have.ConnectionLimit, IsTemplate: &have.IsTemplate,
		}
		return nil
	})
	return seen, err
}

func (databases) Create(ctx context.Context, s *server, r databaseResource) (external.Result, error) {
	template := cmp.Or(valueOf(chosen(r.Parameters.Template)), "template1")
	return external.Result{}, created(s.without(ctx, template, func(db session) error {
		want, err := spellOut(ctx, db, r.Parameters)
		if err != nil {
			return err
		}
		if err := checkStrategy(db, want); err != nil {
			return err
		}
		source, _, err := readDatabase(ctx, db, template)
		if err != nil {
			return err
		}
		// Naming a tablespace takes a privilege that keeping the template's does not.
		if valueOf(want.Tablespace) == source.Tablespace {
			want.Tablespace = nil
		}
		owners := []string{valueOf(want.Owner)}
		if !source.IsTemplate {
			owners = append(owners, source.Owner)
		}
		if err := db.actFor(ctx, owners...); err != nil {
			return err
		}
		return db.change(ctx, "CREATE DATABASE "+identifier(r.ExternalName)+" TEMPLATE "+identifier(template)+
			clause("OWNER", want.Owner, identifier)+clause("TABLESPACE", want.Tablespace, identifier)+
			clause("STRATEGY", want.Strategy, literal)+clause("ENCODING", want.Encoding, literal)+
			clause("LC_COLLATE", want.LCCollate, literal)+clause("LC_CTYPE", want.LCCType, literal)+databaseOptions(want))
	}))
}

func checkStrategy(db session, want v1alpha1.DatabaseParameters) error {
	if want.Strategy != nil && db.Version < 15 {
		return fmt.Errorf("%sstrategy needs PostgreSQL 15, and the server is %d: leave it out", forProvider, db.Version)
	}
	return nil
}

func (databases) Update(ctx context.Context, s *server, r databaseResource, changes external.Diff) (external.Result, error) {
	want, alter := r.Parameters, "ALTER DATABASE "+identifier(r.ExternalName)
	err := s.in(ctx, "", func(db session) error {
		have, _, err := readDatabase(ctx, db, r.ExternalName)
		if err != nil {
			return err
		}
		var statements []string
		if options := databaseOptions(want); options != "" {
			statements = append(statements, alter+options)
		}
		if changes.Has("owner") {
			statements = append(statements, alter+clause("OWNER TO", want.Owner, identifier))
		}
		if err := db.actFor(ctx, have.Owner, valueOf(chosen(want.Owner))); err != nil {
			return err
		}
		return db.change(ctx, statements...)
	})
	if err != nil || !changes.Has("tablespace") {
		return external.Result{}, err
	}
	return external.Result{}, s.without(ctx, r.ExternalName, func(db session) error {
		return db.change(ctx, alter+clause("SET TABLESPACE", want.Tablespace, identifier))
	})
}

func (databases) Delete(ctx context.Context, s *server, r databaseResource) error {
	if slices.Contains([]string{s.target.DefaultDatabase, "template0", "template1"}, r.ExternalName) {
		return fmt.Errorf("%s is one of the server's templates or the ProviderConfig's defaultDatabase, and is not dropped: "+
			"orphan it with spec.deletionPolicy or spec.managementPolicies", databaseIdentity(r.ExternalName))
	}
	return s.without(ctx, r.ExternalName, func(db session) error {
		have, found, err := readDatabase(ctx, db, r.ExternalName)
		if !found {
			return err
		}
		if err := db.actFor(ctx, have.Owner); err != nil {
			return err
		}
		if have.IsTemplate {
			if err := db.change(ctx, "ALTER DATABASE "+identifier(r.ExternalName)+" IS_TEMPLATE false"); err != nil {
				return err
			}
		}
		return db.change(ctx, "DROP DATABASE IF EXISTS "+identifier(r.ExternalName))
	})
}

func readDatabase(ctx context.Context, db session, name string) (have v1alpha1.DatabaseObservation, found bool, err error) {
	found, err = db.row(ctx, `SELECT pg_get_userbyid(datdba), pg_encoding_to_char(encoding), datcollate, datctype,
			spcname, datallowconn, datconnlimit, datistemplate
		FROM pg_database JOIN pg_tablespace t ON t.oid = dattablespace WHERE datname = $1`, arguments{name},
		&have.Owner, &have.Encoding, &have.LCCollate, &have.LCCType, &have.Tablespace, &have.AllowConnections, &have.ConnectionLimit, &have.IsTemplate)
	return have, found, err
}

// spellOut drops the parameters that are left to the server, and gives the encoding the name that the server uses.
func spellOut(ctx context.Context, db session, p v1alpha1.DatabaseParameters) (v1alpha1.DatabaseParameters, error) {
	for _, field := range []**string{&p.Owner, &p.Encoding, &p.LCCollate, &p.LCCType, &p.Tablespace, &p.Strategy} {
		*field = chosen(*field)
	}
	if p.Encoding == nil || *p.Encoding == "UTF8" {
		return p, nil
	}
	var encoding string
	_, err := db.row(ctx, `SELECT pg_encoding_to_char(CASE WHEN $1::text ~ '^[0-9]{1,4}$' THEN $1::text::int
		ELSE pg_char_to_encoding($1::text::name) END)`, arguments{*p.Encoding}, &encoding)
	if err == nil && encoding == "" {
		err = fmt.Errorf("%sencoding %q is not one that the server knows, such as UTF8", forProvider, *p.Encoding)
	}
	p.Encoding = &encoding
	return p, err
}

// chosen returns nil for a parameter that is left to the server.
func chosen(value *string) *string {
	if valueOf(value) == "DEFAULT" {
		return nil
	}
	return nonEmpty(value)
}

// localeChange takes spellings such as en_US.UTF-8 and en_US.utf8 for the same locale.
func localeChange(field, have string, want *string) external.Diff {
	plain := func(locale string) string {
		return strings.NewReplacer("-", "", "posix", "c").Replace(strings.ToLower(locale))
	}
	if plain(have) == plain(valueOf(want)) {
		return nil
	}
	return external.Replacing(field, have, want)
}

func databaseOptions(p v1alpha1.DatabaseParameters) string {
	return clause("ALLOW_CONNECTIONS", p.AllowConnections, bare) + clause("CONNECTION LIMIT", p.ConnectionLimit, bare) +
		clause("IS_TEMPLATE", p.IsTemplate, bare)
}
