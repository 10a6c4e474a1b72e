package apply_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/test/apiserver"
)

func TestMain(m *testing.M) { apiserver.Main(m, nil) }

func TestObjectWritesOnlyWhenNeeded(t *testing.T) {
	const (
		quota   = `kind: ResourceQuota, spec: {hard: {secrets: 1000m}}`
		account = `kind: ServiceAccount, secrets: [{name: a}], imagePullSecrets: [{name: p}, {name: q}]`
	)
	for name, test := range map[string]struct {
		applied, edit, next string
		needed              bool
	}{
		"nothing changed":                 {applied: `kind: ConfigMap, data: {a: b}`},
		"the server normalised a value":   {applied: quota},
		"the server dropped empty values": {applied: `kind: ConfigMap, data: {}, binaryData: null`},
		"an ignored status":               {applied: quota + `, status: {used: {secrets: "7"}}`},
		"stringData":                      {applied: `kind: Secret, stringData: {a: b}`},
		"another's field":                 {applied: `kind: ConfigMap, data: {a: b}`, edit: `{data: {c: d}}`},
		"another's item in a keyed list":  {applied: account, edit: `{secrets: [{name: z}, {name: a}]}`},

		"a changed value":            {applied: `kind: ConfigMap, data: {a: b}`, edit: `{data: {a: c}}`, needed: true},
		"a changed normalised value": {applied: quota, edit: `{spec: {hard: {secrets: "2"}}}`, needed: true},
		"a removed value":            {applied: `kind: ConfigMap, data: {a: b}`, edit: `{data: null}`, needed: true},
		"changed stringData":         {applied: `kind: Secret, stringData: {a: b}`, edit: `{stringData: {a: c}}`, needed: true},
		"a replaced keyed item":      {applied: account, edit: `{secrets: [{name: z}]}`, needed: true},
		"a reordered atomic list":    {applied: account, edit: `{imagePullSecrets: [{name: q}, {name: p}]}`, needed: true},
		"a longer atomic list":       {applied: account, edit: `{imagePullSecrets: [{name: p}, {name: q}, {name: r}]}`, needed: true},
		"a field no longer desired":  {applied: `kind: ConfigMap, data: {a: b, c: d}`, next: `kind: ConfigMap, data: {a: b}`, needed: true},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, client := t.Context(), apiserver.Client(t)
			ns := apiserver.Namespace(t, client)
			object := func(fields string) *unstructured.Unstructured {
				return apiserver.Object(t, `{apiVersion: v1, metadata: {namespace: %s, name: x}, %s}`, ns, fields)
			}
			desired := object(test.applied)
			live := apiserver.Must(apply.Object(ctx, client, "test", desired, nil))(t)
			if test.edit != "" {
				live = apiserver.Must(client.Patch(ctx, kube.RefOf(live), apiserver.Object(t, "%s", test.edit).Object))(t)
			}
			if test.next != "" {
				desired = object(test.next)
			}
			// Without a write, the very object comes back. A write may lose a race with Kubernetes' own controllers.
			writes := func(live *unstructured.Unstructured) bool {
				applied, err := apply.Object(ctx, client, "test", desired, live)
				if err != nil && !kube.IsLostRace(err) {
					t.Fatal(err)
				}
				return applied != live
			}
			if got := writes(live); got != test.needed {
				t.Fatalf("needed is %t for %v", got, live.Object)
			}
			apiserver.Eventually(t, func() error {
				applied, err := apply.Object(ctx, client, "test", desired, apiserver.Must(client.GetLive(ctx, kube.RefOf(live)))(t))
				if err == nil && writes(applied) {
					t.Fatalf("another write is needed for %v", applied.Object)
				}
				return err
			})
		})
	}
}

func TestObjectDoesNotOverwriteWhatItHasNotSeen(t *testing.T) {
	ctx, client := t.Context(), apiserver.Client(t)
	desired := apiserver.Object(t, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: x}}`, apiserver.Namespace(t, client))
	seen := apiserver.Must(client.Create(ctx, desired))(t)
	apiserver.Must(client.Patch(ctx, kube.RefOf(seen), map[string]any{"data": map[string]any{"a": "b"}}))(t)
	for _, live := range []*unstructured.Unstructured{nil, seen} {
		if _, err := apply.Object(ctx, client, "test", desired, live); !kube.IsLostRace(err) {
			t.Errorf("got %v", err)
		}
	}
}

func TestConnectionSecret(t *testing.T) {
	ctx, client := t.Context(), apiserver.Client(t)
	ns := apiserver.Namespace(t, client)
	create := func(kind, name string) *unstructured.Unstructured {
		return apiserver.Must(client.Create(ctx, apiserver.Object(t, `{apiVersion: v1, kind: %s, metadata: {namespace: %s, name: %s}}`, kind, ns, name)))(t)
	}
	owner, rival := create("ConfigMap", "owner"), create("ConfigMap", "rival")
	create("Secret", "plain")
	both, one := map[string][]byte{"a": {1}, "b": {2}}, map[string][]byte{"a": {1}}
	stored := func(name string) int {
		return len(kube.SecretData(apiserver.Must(client.GetLive(ctx, kube.SecretRef(ns, name)))(t)))
	}

	for _, step := range []struct {
		name        string
		data        map[string][]byte
		wrote       bool
		first, next int
	}{{"first", both, true, 2, 0}, {"first", both, false, 2, 0}, {"first", one, true, 1, 0}, {"next", both, true, 0, 2}} {
		wrote := apiserver.Must(apply.ConnectionSecret(ctx, client, owner, ns, step.name, step.data))(t)
		if wrote != step.wrote || stored("first") != step.first || stored("next") != step.next {
			t.Fatalf("after %+v: wrote is %t, and the Secrets have %d and %d keys", step, wrote, stored("first"), stored("next"))
		}
	}
	for name, cause := range map[string]string{"next": "belongs to ConfigMap owner", "plain": "not a connection Secret"} {
		if _, err := apply.ConnectionSecret(ctx, client, rival, ns, name, one); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("publishing over %s gave %v", name, err)
		}
	}
}
