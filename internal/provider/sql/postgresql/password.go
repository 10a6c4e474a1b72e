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
	// Trigger is the last rotation trigger that was dealt with.
	Trigger *metav1.Time `json:"trigger,omitempty"`
	// Rotated takes the place of the generated password. If the process dies before it is stored, Trigger is not
	// stored either, so the password is rotated again.
	Rotated string `json:"rotated,omitempty"`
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
	memory, err := recall[roleMemory](r.Private)
	if err != nil {
		return nil, err
	}
	secret, present := r.Secrets[passwordField]
	if present && (secret.Value == "" || strings.ContainsRune(secret.Value, 0)) {
		return nil, fmt.Errorf("%s%s: the password is empty or holds a NUL character, so nobody could log in with it", forProvider, passwordField)
	}
	p := &rolePassword{role: r.ExternalName, value: secret.Value, sent: secret.Applied, memory: memory}
	if r.Parameters.PasswordSecretRef != nil {
		p.sent = p.sent && memory.Rotated == ""
		return p, nil
	}
	if memory.Rotated != "" {
		p.value, p.sent = memory.Rotated, true
	}
	switch trigger := r.Parameters.PasswordRotationTrigger; {
	case trigger == nil || trigger.After(time.Now()) || !trigger.After(valueOf(memory.Trigger).Time):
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

// renew returns the clause that sets the password, rotated if that is due, and notes it in the memory.
func (p *rolePassword) renew(ctx context.Context, db session) (string, error) {
	if p.due != nil {
		p.value = rand.Text()
		p.memory.Rotated, p.memory.Trigger = p.value, p.due
	}
	if p.value == "" {
		return "", nil
	}
	if p.value != p.memory.Rotated {
		p.memory.Rotated = ""
	}
	p.memory.Changed = new(metav1.Now())
	var iterations int
	if _, err := db.row(ctx, `SELECT coalesce(current_setting('scram_iterations', true)::int, $1)`, arguments{scram.DefaultIterations}, &iterations); err != nil {
		return "", err
	}
	verifier, err := scram.Verifier(p.value, iterations)
	return " PASSWORD " + literal(verifier), err
}
