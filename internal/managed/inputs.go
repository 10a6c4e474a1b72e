package managed

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/managed/config"
	"github.com/monoplane/monoplane/internal/managed/reference"
)

// resolve fills in the references and reads the secret inputs.
func (l *look) resolve(ctx context.Context) error {
	parameters, err := reference.Resolve(ctx, l.pass.Client, l.kind, l.pass.Object)
	if err != nil {
		return err
	}
	l.setParameters(parameters)

	l.secrets, l.supplied = map[string]string{}, nil
	for _, use := range config.SecretUses(parameters, l.kind.Secrets, l.pass.Object.GetNamespace()) {
		if parameters[use.Input.GenerateIf] == true && l.policy.changes() {
			l.supplied = append(l.supplied, use.Path)
			if err := l.supplyPassword(ctx, use); err != nil {
				return fmt.Errorf("spec.forProvider.%s: cannot store a generated password: %w", use.Path, err)
			}
		}
		if l.secrets[use.Path], err = use.Read(ctx, l.pass.Client); err != nil {
			return fmt.Errorf("spec.forProvider.%w", err)
		}
	}
	needs, err := l.prepare(ctx)
	if err != nil {
		return err
	}
	return l.hold(ctx, needs)
}

// specField returns a copy of forProvider or initProvider.
func (l *look) specField(name string) map[string]any {
	fields, _, _ := unstructured.NestedMap(l.pass.Object.Object, "spec", name)
	if fields == nil {
		fields = map[string]any{}
	}
	return fields
}

func (l *look) parameters() map[string]any { return l.specField("forProvider") }

func (l *look) setParameters(parameters map[string]any) {
	_ = unstructured.SetNestedMap(l.pass.Object.Object, parameters, "spec", "forProvider") // The schema makes spec an object.
}

// wanted is the resource as the spec asks for it.
func (l *look) wanted() request {
	r := request{
		Namespace:    l.pass.Object.GetNamespace(),
		Name:         l.pass.Object.GetName(),
		ConfigName:   l.config.Ref.Name,
		ReadOnly:     !l.policy.changes(),
		Imported:     l.imported(),
		ExternalName: l.annotation(crossplane.AnnotationExternalName),
		Parameters:   l.input(),
		Secrets:      map[string]external.Secret{},
	}
	record := l.recordOfWanted()
	if record.Applied {
		r.Applied = new(external.Fields(record.Parameters))
	}
	r.Private = record.Private
	for _, values := range []map[string]string{record.Passwords, l.secrets} {
		for field, value := range values {
			r.Secrets[field] = external.Secret{Value: value, Applied: record.Digests[field] == digest(value)}
		}
	}
	return r
}

// initial is the resource as it is to be created.
func (l *look) initial() request {
	r := l.wanted()
	fill(r.Parameters, l.specField("initProvider"), nil)
	r.Applied, r.Private = nil, nil
	for field, secret := range r.Secrets {
		r.Secrets[field] = external.Secret{Value: secret.Value}
	}
	return r
}

// recorded is the resource that the object owns, whatever the spec says by now. It serves to delete it.
func (l *look) recorded() request {
	parameters := external.Fields(l.record.Parameters)
	r := request{
		Namespace: l.pass.Object.GetNamespace(), Name: l.pass.Object.GetName(), ConfigName: l.config.Ref.Name, ExternalName: l.record.ExternalName,
		Parameters: parameters, Private: l.record.Private, Deleting: true, Latest: l.input(),
	}
	if l.kind.Prepare != nil {
		r.Secrets = l.wanted().Secrets // Only for redacting.
	}
	if l.record.Applied {
		r.Applied = &parameters
	}
	return r
}

// identify works out which external resource the spec asks for.
func (l *look) identify() (err error) {
	l.identity = ""
	r := l.wanted()
	if r.ExternalName == "" {
		return nil
	}
	if l.identity, err = l.identityOf(r); err != nil || len(l.specField("initProvider")) == 0 {
		return redact(err, r)
	}
	initial, err := l.identityOf(l.initial())
	if err == nil && initial != l.identity {
		err = fmt.Errorf("spec.initProvider turns %s into %s: fields that say which resource this is belong in spec.forProvider", l.identity, initial)
	}
	return redact(err, r)
}

func (l *look) identityOf(r request) (string, error) {
	identity, err := l.kind.Handler.Identity(r)
	if qualifier, qualifies := l.connection.(external.Qualifier); qualifies {
		identity = qualifier.Qualify(identity)
	}
	if identity != "" && identity == l.record.Alias {
		l.alias, identity = identity, l.record.Place.Identity
	}
	return identity, err
}

// generatePasswords leaves the ones that the record has.
func (l *look) generatePasswords() {
	for _, input := range l.kind.Secrets {
		if _, given := l.secrets[input.Field]; !input.Generate || given || l.record.Passwords[input.Field] != "" {
			continue
		}
		if l.record.Passwords == nil {
			l.record.Passwords = map[string]string{}
		}
		l.record.Passwords[input.Field] = rand.Text()
	}
}

// noteApplied records that the external resource is as the spec asks.
func (l *look) noteApplied() {
	r := l.wanted()
	l.record.Parameters, l.record.Applied, l.record.ExternalName = r.Parameters, true, r.ExternalName
	l.record.Digests, l.record.Supplied = map[string]string{}, map[string]string{}
	for _, path := range l.supplied {
		l.record.Supplied[path] = l.secrets[path]
	}
	for field, secret := range r.Secrets {
		l.record.Digests[field] = digest(secret.Value)
	}
}

func digest(value string) string {
	sum := sha256.Sum256([]byte(value))
	return hex.EncodeToString(sum[:])
}

// fill copies the fields that into and except both lack. It takes a list whole or not at all, since
// an item added to one that a Composition owns would be taken out again.
func fill(into, from, except map[string]any) {
	for name, value := range from {
		nested, isObject := value.(map[string]any)
		present, alreadyObject := into[name].(map[string]any)
		excepted, partlyExcepted := except[name].(map[string]any)
		switch {
		case isObject && alreadyObject:
			fill(present, nested, excepted)
		case into[name] != nil || value == nil:
		case isObject && (partlyExcepted || except[name] == nil):
			part := map[string]any{}
			if fill(part, nested, excepted); len(part) > 0 {
				into[name] = part
			}
		case except[name] == nil:
			into[name] = runtime.DeepCopyJSONValue(value)
		}
	}
}

// redact is the backstop for a provider whose error quotes what it was sent.
func redact(err error, r request) error {
	if err == nil {
		return nil
	}
	// A new error also keeps a provider's own Kubernetes conflicts from passing for ours.
	return cause.Mark(cause.ProviderError, cause.Object{}, errors.New(external.Redact(err.Error(), r.Secrets)))
}
