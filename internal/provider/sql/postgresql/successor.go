package postgresql

import (
	"cmp"
	"context"
	"fmt"
)

// Rehearse implements external.Rehearser. CREATE DATABASE cannot be rolled back, so its checks are made from the catalog.
func (databases) Rehearse(ctx context.Context, s *server, former, successor databaseResource) error {
	template := cmp.Or(valueOf(chosen(successor.Parameters.Template)), "template1")
	return s.in(ctx, "", func(db session) error {
		want, err := spellOut(ctx, db, successor.Parameters)
		if err = cmp.Or(err, checkStrategy(db, want)); err != nil {
			return err
		}
		source, found, err := readDatabase(ctx, db, template)
		if err != nil {
			return err
		} else if !found || template == former.ExternalName {
			return fmt.Errorf("%stemplate %q does not exist, or is the database to be replaced: name another", forProvider, template)
		}
		encoding, collate, ctype := cmp.Or(valueOf(want.Encoding), source.Encoding), cmp.Or(valueOf(want.LCCollate), source.LCCollate), cmp.Or(valueOf(want.LCCType), source.LCCType)
		if template != "template0" && (encoding != source.Encoding || len(localeChange("", source.LCCollate, &collate))+len(localeChange("", source.LCCType, &ctype)) > 0) {
			return fmt.Errorf("the encoding or locale differs from that of the template %q: set %stemplate to template0", template, forProvider)
		}
		for _, check := range []struct {
			problem, query string
			with           arguments
		}{
			{"owner is not a role of the server", "SELECT $1::text = '' OR EXISTS (SELECT FROM pg_roles WHERE rolname = $1::text)", arguments{valueOf(want.Owner)}},
			{"tablespace does not exist", "SELECT $1::text = '' OR EXISTS (SELECT FROM pg_tablespace WHERE spcname = $1::text)", arguments{valueOf(want.Tablespace)}},
			{"encoding is only for clients", "SELECT pg_char_to_encoding($1::text::name) < pg_char_to_encoding('SJIS')", arguments{encoding}},
			{"lcCollate is not a locale that the server lists for the encoding", knownLocale, arguments{collate, encoding}},
			{"lcCType is not a locale that the server lists for the encoding", knownLocale, arguments{ctype, encoding}},
		} {
			var passes bool
			if _, err := db.row(ctx, check.query, check.with, &passes); err != nil {
				return err
			} else if !passes {
				return fmt.Errorf("%s%s: correct it", forProvider, check.problem)
			}
		}
		return nil
	})
}

const knownLocale = `SELECT $1::text IN ('C', 'POSIX') OR EXISTS (
	SELECT FROM (SELECT collcollate::text, collencoding FROM pg_collation WHERE collprovider = 'c'
		UNION ALL SELECT datcollate::text, encoding FROM pg_database UNION ALL SELECT datctype::text, encoding FROM pg_database) known (locale, encoding)
	WHERE encoding = pg_char_to_encoding($2::text::name) AND split_part(locale, '.', 1) = split_part($1::text, '.', 1)
		AND replace(lower(locale), '-', '') = replace(lower($1::text), '-', ''))`
