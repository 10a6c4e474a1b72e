package mysql

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/monoplane/monoplane/api/sql/mysql/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/sql/login"
)

const pluginField = "authenticationPlugin"

// userParameters adds the field that tells a given password from a generated one.
type userParameters struct {
	v1alpha1.UserParameters
	PasswordSecretRef *struct{} `json:"passwordSecretRef,omitempty"`
}

type (
	userResource    = external.Resource[userParameters]
	userObservation = external.Observation[userParameters, v1alpha1.UserObservation]
)

// userMemory is an account's private state.
type userMemory struct {
	// Stored is a digest of what the server stored when it was last given a password. Any other means drift.
	Stored string `json:"stored,omitempty"`
	// Plugin is set if the account was last given a plugin in place of a password.
	Plugin bool `json:"plugin,omitempty"`
}

// A limit is one of an account's resource options.
type limit struct {
	field, keyword string
	value          *int32
}

func limitsOf(o v1alpha1.ResourceOptions) []limit {
	return []limit{
		{"resourceOptions.maxQueriesPerHour", "MAX_QUERIES_PER_HOUR", o.MaxQueriesPerHour},
		{"resourceOptions.maxUpdatesPerHour", "MAX_UPDATES_PER_HOUR", o.MaxUpdatesPerHour},
		{"resourceOptions.maxConnectionsPerHour", "MAX_CONNECTIONS_PER_HOUR", o.MaxConnectionsPerHour},
		{"resourceOptions.maxUserConnections", "MAX_USER_CONNECTIONS", o.MaxUserConnections},
	}
}

func (l limit) clause() string { return fmt.Sprint(l.keyword, " ", *l.value) }

// storedUser is an account as the server has it.
type storedUser struct {
	plugin, authentication string
	limits                 v1alpha1.ResourceOptions
}

func (u storedUser) digest() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(u.plugin+" "+u.authentication)))
}

func readUser(ctx context.Context, db session, a account) (have storedUser, found bool, err error) {
	var authentication []byte
	l := &have.limits
	err = db.QueryRowContext(ctx, `SELECT plugin, authentication_string, max_questions, max_updates, max_connections, max_user_connections
		FROM mysql.user WHERE user = ? AND host = ?`, a.user, a.host).
		Scan(&have.plugin, &authentication, &l.MaxQueriesPerHour, &l.MaxUpdatesPerHour, &l.MaxConnectionsPerHour, &l.MaxUserConnections)
	if have.authentication = string(authentication); errors.Is(err, sql.ErrNoRows) {
		return have, false, nil
	}
	return have, err == nil, err
}

type users struct{}

func (users) Identity(r userResource) (string, error) {
	a := accountOf(r.ExternalName)
	if r.Parameters.AuthenticationPlugin != nil && r.Parameters.PasswordSecretRef != nil {
		return "", errors.New(forProvider + pluginField + " and " + passwordField + " are both set: remove one")
	}
	if secret, set := r.Secrets[passwordField]; set && (secret.Value == "" || strings.ContainsRune(secret.Value, 0)) {
		return "", errors.New(forProvider + passwordField + ": the password is empty or holds a NUL character: choose another")
	}
	return a.identity(), a.check(externalName)
}

func (users) Observe(ctx context.Context, s *server, r userResource) (seen userObservation, err error) {
	var have storedUser
	a := accountOf(r.ExternalName)
	err = s.look(ctx, func(db session) (err error) {
		have, seen.Exists, err = readUser(ctx, db, a)
		return err
	})
	if !seen.Exists || r.Deleting {
		return seen, err
	}
	memory, err := external.Recall[userMemory](r.Private)
	if err != nil {
		return seen, err
	}
	published := login.Login{Host: s.admin.Host, Port: s.admin.Port, User: a.user}
	if plugin := r.Parameters.AuthenticationPlugin; plugin != nil {
		if !strings.EqualFold(plugin.Name, have.plugin) || plugin.AuthString != nil && *plugin.AuthString != have.authentication {
			seen.Changes = external.Sensitive(pluginField)
		}
	} else if password, set := r.Secrets[passwordField]; set {
		published.Password = password.Value
		if password.Applied && len(r.Private) == 0 {
			// It is being taken over from another provider, which says that it set this password.
			memory.Stored = have.digest()
			seen.Private = external.Remember(memory)
		}
		if !password.Applied || memory.Plugin || memory.Stored != have.digest() {
			seen.Changes = external.Sensitive(passwordField)
		}
	}
	if r.Imported && r.ReadOnly {
		seen.LateInit = &userParameters{UserParameters: v1alpha1.UserParameters{ResourceOptions: have.limits}}
	}
	wanted := limitsOf(r.Parameters.ResourceOptions)
	for i, limit := range limitsOf(have.limits) {
		seen.AtProvider.ResourceOptionsAsClauses = append(seen.AtProvider.ResourceOptionsAsClauses, limit.clause())
		seen.Changes = append(seen.Changes, external.InPlace(limit.field, *limit.value, wanted[i].value)...)
	}
	seen.AtProvider.AuthenticationPlugin = &v1alpha1.AuthenticationPlugin{Name: have.plugin}
	seen.ConnectionDetails = published.Details()
	return seen, nil
}

func (users) Create(ctx context.Context, s *server, r userResource) (external.Result, error) {
	result, err := defineUser(ctx, s, "CREATE", r, true)
	return result, created(err)
}

func (users) Update(ctx context.Context, s *server, r userResource, changes external.Diff) (external.Result, error) {
	return defineUser(ctx, s, "ALTER", r, changes.Has(passwordField) || changes.Has(pluginField))
}

func defineUser(ctx context.Context, s *server, verb string, r userResource, identify bool) (result external.Result, err error) {
	memory, err := external.Recall[userMemory](r.Private)
	if err != nil {
		return result, err
	}
	a := accountOf(r.ExternalName)
	err = s.change(ctx, r.Parameters.Logging, func(db session) error {
		statement := verb + " USER " + a.String()
		if identify {
			if err := checkNotSelf(db, a); err != nil {
				return err
			}
			statement += identification(db, r, memory)
		}
		with := " WITH"
		for _, limit := range limitsOf(r.Parameters.ResourceOptions) {
			if limit.value != nil {
				statement, with = statement+with+" "+limit.clause(), ""
			}
		}
		if err := db.run(ctx, statement); err != nil || !identify {
			return err
		}
		// The change is made, so this must not fail it. Without the digest, the password is only sent again.
		have, _, _ := readUser(ctx, db, a)
		result.Private = external.Remember(userMemory{Stored: have.digest(), Plugin: r.Parameters.AuthenticationPlugin != nil})
		return nil
	})
	return result, err
}

func identification(db session, r userResource, memory userMemory) string {
	password := literal(r.Secrets[passwordField].Value)
	switch plugin := r.Parameters.AuthenticationPlugin; {
	case plugin != nil && plugin.AuthString != nil:
		return " IDENTIFIED WITH " + literal(plugin.Name) + " AS " + literal(*plugin.AuthString)
	case plugin != nil:
		return " IDENTIFIED WITH " + literal(plugin.Name)
	case !db.mariaDB && (memory.Plugin || r.Applied != nil && r.Applied.AuthenticationPlugin != nil):
		return " IDENTIFIED WITH caching_sha2_password BY " + password // MySQL would keep the plugin.
	}
	return " IDENTIFIED BY " + password
}

func (users) Delete(ctx context.Context, s *server, r userResource) error {
	a := accountOf(r.ExternalName)
	return s.change(ctx, r.Parameters.Logging, func(db session) error {
		if err := checkNotSelf(db, a); err != nil {
			return err
		}
		return db.run(ctx, "DROP USER IF EXISTS "+a.String())
	})
}

// checkNotSelf keeps the provider from locking itself out, which MySQL would allow.
func checkNotSelf(db session, a account) error {
	if accountOf(db.self) == a {
		return errors.New("the ProviderConfig signs in with this account: use another config, or set spec.managementPolicies to [Observe]")
	}
	return nil
}
