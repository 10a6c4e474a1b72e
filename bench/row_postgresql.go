package main

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/monoplane/monoplane/test/postgres"
)

const postgresAPI = "postgresql.sql.m.crossplane.io/v1alpha1"

// measurePostgreSQL makes many Roles, and then reads in the server's own log when each of them is checked.
func measurePostgreSQL(ctx context.Context, o options, r *report) error {
	server, err := postgres.Run()
	if err != nil {
		return err
	}
	defer server.Stop()
	return withPlane(ctx, o, func(p *plane) error {
		roles, err := p.newManaged(ctx, postgresAPI, "Role", "roles",
			fields{"endpoint": postgres.Host, "port": strconv.Itoa(server.Port), "username": server.Admin.User, "password": server.Admin.Password},
			func(string) fields {
				return fields{"sslMode": "disable", "credentials": fields{"source": "PostgreSQLConnectionSecret", "connectionSecretRef": fields{"name": credentials}}}
			})
		if err != nil {
			return err
		}
		for _, statement := range []string{"ALTER SYSTEM SET log_line_prefix = '%n '", "ALTER SYSTEM SET log_statement = 'all'", "SELECT pg_reload_conf()"} {
			if _, err := server.Query(ctx, statement); err != nil {
				return err
			}
		}
		names := numbered("role", o.managed)
		took, err := seconds(func() error { return roles.create(ctx, fields{}, names...) })
		if err != nil {
			return err
		}
		r.note(fmt.Sprint("Create ", o.managed, " Roles"), took, "s")
		return watchChecks(ctx, p, server, names, r)
	})
}

// watchChecks leaves the plane alone for two poll intervals.
func watchChecks(ctx context.Context, p *plane, server *postgres.Server, names []string, r *report) error {
	var from, to time.Time
	var before, after usage
	connections := 0
	writes, err := p.writesOf(ctx, func() (err error) {
		if before, err = p.usage(); err != nil {
			return err
		}
		for from = time.Now(); time.Since(from) < 2*p.options.pollInterval; {
			count, err := server.Query(ctx, "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()")
			if err != nil {
				return err
			}
			open, err := strconv.Atoi(count)
			if err != nil {
				return err
			}
			connections = max(connections, open)
			if err := sleep(ctx, p.options.pollInterval/60); err != nil {
				return err
			}
		}
		to = time.Now()
		after, err = p.usage()
		return err
	})
	if err != nil {
		return err
	}
	r.atMost("Longest that any Role went unchecked", longestGap(server.Log(), names, from, to).Seconds(), p.options.pollInterval.Seconds(), "s")
	r.atMost("Most connections at once", float64(connections), 8, "")
	r.atMost(fmt.Sprint("Writes in ", quantity(to.Sub(from).Seconds(), "s"), " of checking"), writes, 0, "")
	r.note("Processor use meanwhile", 100*(after.cpuSeconds-before.cpuSeconds)/to.Sub(from).Seconds(), "% of a core")
	r.note("Peak memory", after.peakMebibytes, "MiB")
	return nil
}

// roleQuery matches the line in which PostgreSQL logs a query's first parameter.
var roleQuery = regexp.MustCompile(`(?mi)^(\d+\.\d+) DETAIL: +parameters: \$1 = '([^']*)'`)

// longestGap returns the longest time without a query about one of the names, within a window.
func longestGap(log string, names []string, from, to time.Time) (longest time.Duration) {
	last := map[string]time.Time{}
	for _, name := range names {
		last[name] = from
	}
	for _, match := range roleQuery.FindAllStringSubmatch(log, -1) {
		epoch, _ := strconv.ParseFloat(match[1], 64) // The pattern lets only a number through.
		at := time.UnixMilli(int64(epoch * 1000))
		if before, known := last[match[2]]; known && at.After(from) && !at.After(to) {
			longest, last[match[2]] = max(longest, at.Sub(before)), at
		}
	}
	for _, at := range last {
		longest = max(longest, to.Sub(at))
	}
	return longest
}
