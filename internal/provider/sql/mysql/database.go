package mysql

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/api/sql/mysql/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
)

type (
	databaseResource    = external.Resource[v1alpha1.DatabaseParameters]
	databaseObservation = external.Observation[v1alpha1.DatabaseParameters, v1alpha1.DatabaseObservation]
)

var systemDatabases = []string{"mysql", "sys", "information_schema", "performance_schema"}

type databases struct{}

func (databases) Identity(r databaseResource) (string, error) {
	if slices.Contains(systemDatabases, strings.ToLower(r.ExternalName)) && !r.ReadOnly {
		return "", fmt.Errorf("%s is the server's own: choose another name", databaseIdentity(r.ExternalName))
	}
	return databaseIdentity(r.ExternalName), checkName(externalName, r.ExternalName)
}

func (databases) Observe(ctx context.Context, s *server, r databaseResource) (seen databaseObservation, err error) {
	have := &seen.AtProvider
	err = s.look(ctx, func(db session) error {
		// Otherwise two spellings would be two owners of one database.
		if db.foldsCase && r.ExternalName != strings.ToLower(r.ExternalName) {
			return fmt.Errorf("this server ignores the case of names: write %s in lower case", externalName)
		}
		// The catalog hides what the user may not see, where this tells "missing" from "forbidden".
		var name, definition string
		if err := db.QueryRowContext(ctx, "SHOW CREATE DATABASE "+identifier(r.ExternalName)).Scan(&name, &definition); code(err) == codeUnknownDatabase {
			return nil
		} else if err != nil {
			return err
		}
		seen.Exists = true
		return db.each(ctx, func(rows *sql.Rows) error {
			var row v1alpha1.DatabaseObservation
			err := rows.Scan(&name, &row.DefaultCharacterSet, &row.DefaultCollation)
			if db.same(name, r.ExternalName) {
				*have = row
			}
			return err
		}, "SELECT schema_name, default_character_set_name, default_collation_name FROM information_schema.schemata WHERE schema_name = ?", r.ExternalName)
	})
	if r.Imported && r.ReadOnly {
		seen.LateInit = &v1alpha1.DatabaseParameters{DefaultCharacterSet: have.DefaultCharacterSet, DefaultCollation: have.DefaultCollation}
	}
	if want := r.Parameters.DefaultCharacterSet; want != "" && canonical(want) != canonical(have.DefaultCharacterSet) {
		seen.Changes = external.InPlace("defaultCharacterSet", have.DefaultCharacterSet, &want)
	}
	// MariaDB completes a collation such as uca1400_ai_ci with the character set.
	spellings := []string{canonical(have.DefaultCollation), strings.TrimPrefix(have.DefaultCollation, have.DefaultCharacterSet+"_")}
	if want := r.Parameters.DefaultCollation; want != "" && !slices.Contains(spellings, canonical(want)) {
		seen.Changes = append(seen.Changes, external.InPlace("defaultCollation", have.DefaultCollation, &want)...)
	}
	return seen, err
}

// canonical spells a character set or collation as the server does.
func canonical(name string) string {
	name = strings.ToLower(name)
	if name == "utf8" || strings.HasPrefix(name, "utf8_") {
		return "utf8mb3" + strings.TrimPrefix(name, "utf8")
	}
	return name
}

// Rehearse implements external.Rehearser. The server has already accepted the name, when it was looked for.
func (databases) Rehearse(ctx context.Context, s *server, _, successor databaseResource) error {
	set, collation := canonical(successor.Parameters.DefaultCharacterSet), canonical(successor.Parameters.DefaultCollation)
	if set == "" && collation == "" {
		return nil
	}
	if set == "" {
		set, _, _ = strings.Cut(collation, "_")
	}
	query := "SELECT CONVERT('' USING " + literal(set) + ")"
	if collation != "" {
		query += " COLLATE " + literal(collation)
	}
	return s.look(ctx, func(db session) error { return db.QueryRowContext(ctx, query).Scan(new(string)) })
}

func (databases) Create(ctx context.Context, s *server, r databaseResource) (external.Result, error) {
	return external.Result{}, created(defineDatabase(ctx, s, "CREATE", r))
}

func (databases) Update(ctx context.Context, s *server, r databaseResource, _ external.Diff) (external.Result, error) {
	return external.Result{}, defineDatabase(ctx, s, "ALTER", r)
}

func defineDatabase(ctx context.Context, s *server, verb string, r databaseResource) error {
	statement := verb + " DATABASE " + identifier(r.ExternalName)
	if set := r.Parameters.DefaultCharacterSet; set != "" {
		statement += " CHARACTER SET " + literal(canonical(set))
	}
	if collation := r.Parameters.DefaultCollation; collation != "" {
		statement += " COLLATE " + literal(canonical(collation))
	}
	return s.change(ctx, r.Parameters.Logging, func(db session) error { return db.run(ctx, statement) })
}

func (databases) Delete(ctx context.Context, s *server, r databaseResource) error {
	return s.change(ctx, r.Parameters.Logging, func(db session) error {
		return db.run(ctx, "DROP DATABASE IF EXISTS "+identifier(r.ExternalName))
	})
}
