package config

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
)

// A SecretUse is one place where a spec names a Secret.
type SecretUse struct {
	Input external.SecretInput
	// Path is the key of its value, as in external.Resource.Secrets.
	Path   string
	Secret kube.Ref
	Key    string
	// foreign is a namespace that a tenant has named in vain.
	foreign string
}

// SecretUses finds the inputs that are set in a spec. Those of a namespaced object never lead out of its namespace.
func SecretUses(spec external.Fields, inputs []external.SecretInput, namespace string) []SecretUse {
	var uses []SecretUse
	for _, input := range inputs {
		named, _ := spec.Holders(input.Field + ".name")
		for _, holder := range named {
			text := func(field string) string { value, _ := holder.Fields[field].(string); return value }
			use := SecretUse{
				Input: input, Path: holder.Prefix[:len(holder.Prefix)-1],
				Secret: kube.SecretRef(cmp.Or(namespace, text("namespace")), text("name")), Key: text("key"),
			}
			if text("namespace") != use.Secret.Namespace {
				use.foreign = text("namespace")
			}
			uses = append(uses, use)
		}
	}
	return uses
}

// Read returns the value. Its error starts with the path.
func (u SecretUse) Read(ctx context.Context, client *kube.Client) (string, error) {
	value, err := u.read(ctx, client)
	if err != nil {
		return "", fmt.Errorf("%s: %w", u.Path, err)
	}
	return string(value), nil
}

func (u SecretUse) read(ctx context.Context, client *kube.Client) ([]byte, error) {
	if u.foreign != "" {
		return nil, fmt.Errorf("namespace is %q, and a namespaced object reads only its own namespace", u.foreign)
	}
	if u.Input.Form != external.WholeSecret {
		return SecretValue(ctx, client, u.Secret, u.Key)
	}
	data, err := readSecret(ctx, client, u.Secret)
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for key, value := range data {
		values[key] = string(value)
	}
	return json.Marshal(values)
}
