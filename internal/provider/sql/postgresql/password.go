package postgresql

import (
	"context"
	"crypto/md5"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/sql/postgresql/scram"
)

const rotationField = "passwordRotationTrigger"

// roleMemory is a role's private state.
type roleMemory struct {
	// OID tells a role that was dropped and made again by hand, and so has another password.
	OID     uint32       `json:"oid,omitempty"`
	Changed *metav1.Time `json:"changed,omitempty"`
	// Trigger is the last rotation trigger that was dealt with. It is stored together with the rotated password, so if
	// the process dies before that, the password is rotated again.
	Trigger *metav1.Time `json:"trigger,omitempty"`
}

// rolePassword is the password that a role should have.
type rolePassword struct {
	role string
	// value is empty for an adopted role, which keeps the password that it has.
	value string
	// sent is set if the server was given value.
	sent bool
	// due is the rotation trigger, if it calls for a rotation.
	due    *metav1.Time
	memory roleMemory
}

func passwordOf(r roleResource) (*rolePassword, error) {
	memory, err := external.Recall[roleMemory](r.Private)
	if err != nil {
		return nil, err
	}
	secret, present := r.Secrets[passwordField]
	if present && (secret.Value == "" || strings.ContainsRune(secret.Value, 0)) {
		return nil, fmt.Errorf("%s%s: the password is empty or holds a NUL character, so nobody could log in with it", forProvider, passwordField)
	}
	p := &rolePassword{role: r.ExternalName, value: secret.Value, sent: secret.Applied, memory: memory}
	switch trigger := r.Parameters.PasswordRotationTrigger; {
	case r.Parameters.PasswordSecretRef != nil || trigger == nil || trigger.After(time.Now()) || !trigger.After(valueOf(memory.Trigger).Time):
	case len(r.Private) == 0 || trigger.Before(memory.Changed):
		p.memory.Trigger = trigger
	default:
		p.due = trigger
	}
	return p, nil
}

// changes compares the password with the stored one where that can be read, and with what was sent where not.
func (p *rolePassword) changes(ctx context.Context, db session, have storedRole) (external.Diff, error) {
	if p.memory.OID == 0 {
		p.memory.OID = have.oid
	}
	if p.due != nil {
		return external.Sensitive(rotationField), nil
	}
	right := p.sent && p.memory.OID == have.oid
	if p.value != "" && have.passwordReadable {
		var stored string
		if _, err := db.row(ctx, `SELECT coalesce(rolpassword, '') FROM pg_authid WHERE oid = $1`, arguments{have.oid}, &stored); err != nil {
			return nil, err
		}
		right = scram.Matches(stored, p.value) || stored == fmt.Sprintf("md5%x", md5.Sum([]byte(p.value+p.role)))
	}
	if right || p.value == "" {
		return nil, nil
	}
	return external.Sensitive(passwordField), nil
}

// clause returns the part of a statement that sets the password, if there is one to set.
func (p *rolePassword) clause(ctx context.Context, db session) (string, error) {
	if p.value == "" {
		return "", nil
	}
	p.memory.Changed = new(metav1.Now())
	var iterations int
	if _, err := db.row(ctx, `SELECT coalesce(current_setting('scram_iterations', true)::int, $1)`, arguments{scram.DefaultIterations}, &iterations); err != nil {
		return "", err
	}
	verifier, err := scram.Verifier(p.value, iterations)
	return " PASSWORD " + literal(verifier), err
}

// send gives an existing role its password, rotated if that is due.
func (p *rolePassword) send(ctx context.Context, db session, have storedRole) (external.Result, error) {
	var rotated map[string]string
	if p.due != nil {
		p.value, p.memory.Trigger = rand.Text(), p.due
		rotated = map[string]string{passwordField: p.value}
	}
	clause, err := p.clause(ctx, db)
	if err != nil {
		return external.Result{}, err
	}
	if err := db.change(ctx, "ALTER ROLE "+identifier(p.role)+clause); err != nil {
		return external.Result{}, err
	}
	p.memory.OID = have.oid
	return external.Result{Private: external.Remember(p.memory), Rotated: rotated}, nil
}
